//! Trouble in the stores: what fails stays apart from what does not.

use serde_json::json;

use crate::support::documents::{STOCK_HEADER, STOCK_ROWS, stock, word};
use crate::support::{Kb, text};

fn stocked() -> Kb {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    kb
}

#[test]
fn a_wide_table_gets_every_comment_over_many_commits() {
    let (kb, columns) = (Kb::new(), 300);
    let line =
        |cell: &dyn Fn(usize) -> String| (0..columns).map(cell).collect::<Vec<_>>().join(",");
    let rows = [line(&word), line(&|n| format!("{n}.25")), line(&|n| format!("{n}.75"))];
    kb.run(&["ingest", &kb.file("wide.csv", rows.join("\n"))]);
    let sql = "SELECT count(comment) AS n FROM duckdb_columns() WHERE database_name = 'warehouse'";
    assert_eq!(kb.json(&["query", sql]), json!([{"n": 2 * columns}]));
}

#[test]
fn a_comment_that_fails_stops_neither_a_load_nor_a_removal() {
    let kb = stocked();
    let relation = kb.each(&["families"], "relation").remove(0);
    kb.tamper(&format!("ALTER TABLE {relation} DROP COLUMN product"));
    let catalog = rusqlite::Connection::open(kb.path("home/default/catalog.sqlite")).unwrap();
    catalog.execute("UPDATE families SET annotated = 0", []).unwrap();

    kb.run(&["ingest", &kb.file("leave.csv", "Kind,Days\nSick,10.5\nAnnual,20.5\n")]);
    assert!(kb.run(&["events"]).contains("some comments were left out"));
    kb.run(&["remove", "leave.csv"]);
    assert_eq!(kb.raw_rows(), STOCK_ROWS);
}

#[test]
fn a_view_whose_name_is_taken_is_named_and_stops_no_load() {
    for own in ["TABLE", "VIEW"] {
        let kb = stocked();
        let name = text(&kb.json(&["ontology"])["object_types"][0]["name"]);
        kb.tamper(&format!("CREATE {own} holding AS SELECT 'mine' AS whose"));
        kb.run(&["review", "rename", &name, "Holding"]);
        let said = kb.fail(0, &["ingest", &kb.file("more.csv", stock(STOCK_HEADER, 2))]);
        assert!(said.contains("the view holding cannot be made"), "{said}");
        assert_eq!((kb.alerts(), kb.raw_rows()), (vec!["view_failing".to_owned()], 2 * STOCK_ROWS));
        assert_eq!(kb.json(&["query", "FROM holding"]), json!([{"whose": "mine"}]));

        kb.tamper(&format!("DROP {own} holding"));
        kb.run(&["model"]);
        kb.assert_whole(2 * STOCK_ROWS);
        assert_eq!(kb.alerts(), [""; 0]);
    }
}
