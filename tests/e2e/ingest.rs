//! Documents in, a governed model out.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::documents::{ROWS_PER_TABLE, STOCK_HEADER, STOCK_ROWS, reports, stock};
use crate::support::{Kb, eventually, items, text};

#[test]
fn the_demo_corpus_gives_320_tables_in_23_families_with_every_number_governed() {
    let kb = Kb::new();
    kb.run(&["demo", "--write", "corpus"]);
    kb.run(&["ingest", "corpus/agreements"]);
    let status = kb.json(&["status"]);
    assert_eq!(
        [&status["documents"], &status["tables"], &status["families"], &status["parked"]],
        [40, 320, 23, 0]
    );

    let mut governed: HashMap<String, Vec<f64>> = HashMap::new();
    for row in kb.views().iter().flat_map(|view| kb.list(&["query", &format!("FROM {view}")])) {
        let cells = row.as_object().unwrap().iter().filter(|(name, _)| !name.starts_with('_'));
        governed
            .entry(text(&row["_document"]))
            .or_default()
            .extend(cells.filter_map(|(_, cell)| cell.as_f64()));
    }
    let generated: HashMap<String, Vec<f64>> =
        serde_json::from_slice(&std::fs::read(kb.path("corpus/numbers.json")).unwrap()).unwrap();
    assert_eq!(governed.len(), 40);
    for (document, mut found) in governed {
        for number in &generated[&document] {
            let position = found.iter().position(|value| value == number);
            found.swap_remove(
                position.unwrap_or_else(|| panic!("{number} of {document} is in no view")),
            );
        }
    }
}

#[test]
fn a_bad_file_fails_alone_with_its_name_and_cause() {
    let kb = Kb::new();
    kb.file("in/good.csv", stock(STOCK_HEADER, 1));
    kb.file("in/empty.pdf", "");
    let said = kb.fail(1, &["ingest", "in", "missing.csv"]);
    assert!(
        said.contains("empty.pdf: it is empty")
            && said.contains("missing.csv: there is no such file"),
        "{said}"
    );
    assert_eq!(kb.each(&["documents"], "state"), ["failed", "done"]);
    kb.assert_whole(STOCK_ROWS);
}

#[test]
fn a_flood_of_warnings_is_cut_short_and_kept() {
    let kb = Kb::new();
    let table = |ward| format!("<table><tr><th>Item<th>Ward {ward}</table>");
    let file = kb.file("wards.html", (1..=12).map(table).collect::<String>());
    let said = kb.fail(0, &["ingest", &file]);
    assert_eq!(said.matches("has no rows").count(), 10, "{said}");
    assert!(said.contains("wards.html: 2 more warnings"), "{said}");
    assert_eq!(items(&kb.json(&["documents"])[0]["warnings"]).len(), 12);
}

#[test]
fn ingest_tells_of_the_first_few_findings_in_the_order_of_their_tables() {
    let kb = Kb::new();
    let table = |ward| {
        format!(
            "<h2>Ward {ward}</h2><table><tr><th>Item<th>Cost<tr><td>Beds<td>120<tr><td>Linen<td>340<tr><td>Total<td>{}</table>",
            500 + ward
        )
    };
    let file = kb.file("wards.html", (1..=12).map(table).collect::<String>());
    let said = kb.fail(0, &["ingest", &file]);
    assert_eq!(said.matches("its rows add up to 460").count(), 5, "{said}");
    assert!(said.contains("printed as 505"), "{said}");
    assert_eq!(items(&kb.json(&["findings"])).len(), 12);
    assert_eq!(items(&kb.json(&["documents"])[0]["warnings"]).len(), 12);
}

#[test]
fn a_first_model_does_not_depend_on_order_or_worker_count() {
    let model = |workers: &str, backwards: bool| {
        let kb = Kb::new();
        let mut folders = [reports(&kb, 0..4, 3, 7), reports(&kb, 4..8, 3, 7)];
        folders.rotate_left(usize::from(backwards));
        kb.run(&["ingest", "--workers", workers, &folders[0], &folders[1]]);
        kb.assert_whole(24 * ROWS_PER_TABLE);
        let types = kb.json(&["ontology"])["object_types"].clone();
        items(&types)
            .iter()
            .map(|found| json!([found["name"], found["properties"], found["backing_families"]]))
            .collect::<Vec<Value>>()
    };
    assert_eq!(model("1", false), model("4", true));
}

#[test]
fn a_repeat_changes_nothing_and_a_copy_adds_no_rows() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a/stock.csv", stock(STOCK_HEADER, 1))]);
    kb.run(&["ingest", "a", &kb.file("b/stock.csv", stock(STOCK_HEADER, 1))]);
    assert_eq!(kb.each(&["documents"], "state"), ["done", "duplicate"]);
    assert_eq!(kb.json(&["model"]), json!({"outcome": "unchanged", "version": 1}));
    kb.assert_whole(STOCK_ROWS);
}

#[test]
fn rows_go_with_the_last_path_and_the_family_keeps_its_place() {
    let kb = Kb::new();
    kb.run(&[
        "ingest",
        &kb.file("first.csv", stock(STOCK_HEADER, 1)),
        &kb.file("second.csv", stock(STOCK_HEADER, 1)),
    ]);
    let view = kb.views().remove(0);
    kb.run(&["remove", "first.csv"]);
    assert_eq!(
        kb.each(&["query", &format!("SELECT DISTINCT _document FROM {view}")], "_document"),
        ["second.csv"]
    );
    kb.assert_whole(STOCK_ROWS);

    kb.run(&["remove", "second.csv"]);
    kb.assert_whole(0);
    assert_eq!((kb.views(), kb.each(&["families"], "tables")), (vec![view], vec!["0".to_owned()]));
    assert!(kb.fail(1, &["remove", "second.csv"]).contains("there is no document second.csv"));
    kb.run(&["ingest", "first.csv"]);
    kb.assert_whole(STOCK_ROWS);
}

#[test]
fn a_changed_file_replaces_its_rows_but_only_once_it_has_been_read() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    let least = || {
        kb.json(&["query", &format!("SELECT min(quantity) AS n FROM {}", kb.views()[0])])[0]["n"]
            .clone()
    };

    kb.fail(1, &["ingest", &kb.file("stock.csv", "")]);
    assert_eq!(least(), 101);
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 5))]);
    assert_eq!(least(), 105);
    kb.assert_whole(STOCK_ROWS);
}

#[test]
fn a_misfit_is_null_in_the_view_and_traceable_raw() {
    let kb = Kb::new();
    kb.run(&[
        "ingest",
        &kb.file("a/stock.csv", stock(STOCK_HEADER, 1)),
        &kb.file("b/stock.csv", stock(STOCK_HEADER, 2).replace("102", "unknown")),
    ]);
    let sql = format!(
        "SELECT _document, _page, _row, raw._printed_quantity AS printed FROM {} AS governed
         JOIN {} AS raw USING (_document, _page, _row) WHERE governed.quantity IS NULL",
        kb.views()[0],
        kb.each(&["families"], "relation")[0],
    );
    assert_eq!(
        kb.json(&["query", &sql]),
        json!([{"_document": "b/stock.csv", "_page": 1, "_row": 1, "printed": "unknown"}])
    );
}

#[test]
fn a_watched_folder_takes_in_new_and_changed_files() {
    let kb = Kb::new();
    kb.file("inbox/monday.csv", stock(STOCK_HEADER, 1));
    let watching = kb.start(&["ingest", "--watch", "inbox"]);
    eventually("the first file is modelled", || kb.each(&["documents"], "stage") == ["done"]);
    kb.file("inbox/monday.csv", stock(STOCK_HEADER, 2) + "Leeds,Nails,5,1.25\n");
    kb.file("inbox/tuesday.csv", stock(STOCK_HEADER, 3));
    eventually("both are governed", || kb.count(&kb.views()) == 2 * STOCK_ROWS + 1);
    watching.signal(rustix::process::Signal::TERM);
    watching.succeeds();
}
