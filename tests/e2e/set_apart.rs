//! `_set_apart`, which follows the readings that are shown.

use serde_json::json;

use crate::support::Kb;
use crate::support::documents::{STOCK_HEADER, deliveries, ingest_misread, stock};

/// Each cell as its document and value.
fn cells(kb: &Kb) -> Vec<String> {
    let sql = "SELECT _document || ' ' || value AS cell FROM _set_apart ORDER BY ALL";
    kb.each(&["query", sql], "cell")
}

#[test]
fn a_total_has_a_row_for_each_cell_and_a_note_one_without() {
    let kb = Kb::new();
    assert_eq!(cells(&kb), [""; 0]);
    let rows = "<tr><th>Port<th>Crates<th>Freight<tr><td>Cork<td>12<td>800.25<tr><td>Riga<td>7<td>310.50\
                <tr><td>Total<td>19<td>1,110.75<tr><td colspan=3>Source: the harbour master's own book";
    kb.run(&["ingest", &kb.file("a.html", format!("<table>{rows}</table>"))]);
    let table = kb.each(&["tables"], "id").remove(0);
    let row = |kind: &str, label: &str, column: Option<&str>, value: Option<&str>| json!({"_document": "a.html", "_page": 1, "_table": table, "kind": kind, "label": label, "column_name": column, "value": value});
    assert_eq!(
        kb.list(&["query", "FROM _set_apart ORDER BY column_name"]),
        [
            row("total", "Total", Some("crates"), Some("19")),
            row("total", "Total", Some("freight"), Some("1110.75")),
            row("note", "Source: the harbour master's own book", None, None),
        ]
    );
}

#[test]
fn it_follows_a_rename_a_rebuild_a_backup_and_a_removal() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", deliveries("Total", "960.50"))]);
    std::fs::rename(kb.path("a.csv"), kb.path("b.csv")).unwrap();
    kb.run(&["ingest", "b.csv"]);
    assert_eq!(cells(&kb), ["b.csv 960.50"]);
    std::fs::remove_file(kb.own("warehouse.duckdb")).unwrap();
    kb.run(&["rebuild"]);
    assert_eq!(cells(&kb), ["b.csv 960.50"]);
    kb.run(&["backup", "--out", "copy"]);
    kb.run(&["remove", "b.csv"]);
    assert_eq!(kb.count(&["apart.cells".to_owned()]), 0);
    assert_eq!(kb.each(&["--home", "copy", "query", "FROM _set_apart"], "value"), ["960.50"]);
}

#[test]
fn it_shows_one_reading_through_a_takeover_and_its_undo() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", stock(STOCK_HEADER, 1) + "Total,,1161,\n")]);
    let edition = stock("Warehouse,Product,Qty,Unit price", 2) + "Total,,1167,\n";
    kb.run(&["ingest", &kb.file("a.csv", edition)]);
    assert_eq!(cells(&kb), ["a.csv 1161"]);
    kb.run(&["review", "accept", "--all"]);
    assert_eq!(cells(&kb), ["a.csv 1167"]);
    kb.run(&["rebuild"]);
    kb.run(&["review", "undo"]);
    assert_eq!(cells(&kb), ["a.csv 1161"]);
}

#[test]
fn a_rereading_that_changes_only_these_cells_brings_them_and_mints_nothing() {
    let kb = Kb::new();
    ingest_misread(&kb, "a.csv", &deliveries("Total", "960.50"), &deliveries("Total", "860.50"));
    assert_eq!(kb.json(&["reread"])["version"], 1);
    assert_eq!(cells(&kb), ["a.csv 960.50"]);
}

#[test]
fn format_1s_rows_come_with_the_first_write_and_have_their_text_as_the_label() {
    let kb = Kb::new();
    kb.unpack(1);
    let stored = json!([{"kind": "total", "page": 2, "text": "Total | 19"}]).to_string();
    kb.catalog().execute("UPDATE tables SET set_apart = ? WHERE rowid = 1", [stored]).unwrap();
    kb.run(&["model"]);
    assert_eq!(
        kb.json(&["query", "SELECT _page, kind, label, value FROM _set_apart"]),
        json!([{"_page": 2, "kind": "total", "label": "Total | 19", "value": null}])
    );
}
