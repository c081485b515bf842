//! From a stored cell to where it is printed.

use std::fs;

use rustix::fs::FlockOperation::LockExclusive;
use serde_json::json;

use crate::support::documents::{STOCK_HEADER, ingest_misread, stock};
use crate::support::{Kb, items, pdf, stderr_of};

/// Ingests a file and deletes it. Returns the id of its last table.
fn table_of(kb: &Kb, name: &str, content: impl AsRef<[u8]>) -> String {
    kb.run(&["ingest", &kb.file(name, content)]);
    fs::remove_file(kb.path(name)).unwrap();
    kb.each(&["tables"], "id").pop().unwrap()
}

#[test]
fn a_csvs_cell_counts_every_line_and_is_shown_while_the_warehouse_is_locked() {
    let kb = Kb::new();
    let csv = "Stock list\n\nProduct,Units\n\"Bolts,\nzinc\",14\nHinges\x1b[2J,250\nRivets,31\n";
    let table = table_of(&kb, "stock.csv", csv);
    let _hold = kb.foreign_hold(LockExclusive);
    assert_eq!(
        kb.json(&["source", &table, "2", "units"]),
        json!({"document": "stock.csv", "page": 1, "printed": "250", "header": "Units", "cell": "B6", "box": null, "sheet": null, "table": null, "corrected": null})
    );
    let shown = kb.run(&["source", &table, "2", "Units"]);
    assert!(
        shown.lines().any(|line| line.starts_with("> 6") && line.ends_with("[[250]]")),
        "{shown}"
    );
    assert!(!shown.contains('\x1b'));
}

#[test]
fn a_web_pages_cell_names_its_table() {
    let kb = Kb::new();
    let html = "<table><tr><td>Menu</table><table><tr><th>Depot<th>Crates<tr><td>Leeds<td>41<tr><td>Hull<td>60</table>";
    let table = table_of(&kb, "depots.html", html);
    assert!(
        kb.run(&["source", &table, "2", "crates"]).starts_with("depots.html, table 2, cell B3\n")
    );
}

#[test]
fn a_printed_or_scanned_cell_has_its_box_without_reading_the_pdf_again() {
    for bytes in [pdf::printed(), pdf::scanned()] {
        let kb = Kb::new();
        let table = table_of(&kb, "depots.pdf", bytes);
        let args = ["source", &table, "2", "crates", "--png", "page.png"];
        stderr_of(0, kb.command(&args).env("PATH", ""));
        assert!(fs::read(kb.path("page.png")).unwrap().starts_with(b"\x89PNG"));

        let found = kb.json(&args[..4]);
        let edges: Vec<f32> =
            items(&found["box"]).iter().map(|edge| edge.as_f64().unwrap() as f32).collect();
        let (x, baseline) = pdf::origin(2, 2);
        assert_eq!([&found["printed"], &found["header"]], ["3,895", "Crates"]);
        assert!(
            (edges[0] - x).abs() < 3.0 && (25.0..36.0).contains(&(edges[2] - edges[0])),
            "{edges:?}"
        );
        assert!(
            (edges[1]..edges[3]).contains(&(baseline - 2.0)) && edges[3] - edges[1] < 18.0,
            "{edges:?}"
        );
    }
}

#[test]
fn what_cannot_be_shown_is_refused_with_the_reason() {
    let kb = Kb::new();
    let table = table_of(&kb, "stock.csv", stock(STOCK_HEADER, 1));
    let refusal = |args: &[&str]| kb.fail(1, &[&["source"], args].concat());
    assert!(refusal(&["ghost-1", "1", "product"]).contains("there is no table ghost-1"));
    assert!(refusal(&[&table, "7", "product"]).contains("from 1 to 6"));
    assert!(refusal(&[&table, "1", "ghost"]).contains("it has warehouse, product"));
    assert!(refusal(&[&table, "1", "product", "--png", "x.png"]).contains("is not a PDF"));
    fs::write(&kb.kept()[0], "x").unwrap();
    assert!(refusal(&[&table, "1", "product"]).contains("stock.csv: its kept file is damaged"));

    // A newer reader's cell at that row may be another.
    ingest_misread(&kb, "old.csv", &stock(STOCK_HEADER, 2), &stock(STOCK_HEADER, 3));
    let table = kb.each(&["tables"], "id").pop().unwrap();
    assert!(refusal(&[&table, "1", "product"]).contains("`strata reread`"));
}
