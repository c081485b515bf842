//! Kept bytes, and new readings taking over from old ones.

use std::fs;

use serde_json::{Value, json};

use crate::support::documents::{STOCK_HEADER, STOCK_ROWS, ingest_misread, stock};
use crate::support::{Kb, items, pdf, stderr_of, text};

const RENAMED: &str = "Warehouse,Product,Qty,Unit price";

/// Names the one ObjectType, so that its view is `holding`.
fn name_the_view(kb: &Kb) {
    kb.run(&[
        "review",
        "rename",
        &text(&kb.json(&["ontology"])["object_types"][0]["name"]),
        "Holding",
    ]);
}

fn stocked() -> Kb {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    name_the_view(&kb);
    kb
}

/// The `day` of each edition of the stock list that the view shows.
#[track_caller]
fn days(kb: &Kb) -> Value {
    kb.run(&["verify"]);
    let sql = "SELECT quantity - 100 AS day FROM holding WHERE product = 'Bolts' ORDER BY day";
    kb.list(&["query", sql]).iter().map(|row| row["day"].clone()).collect()
}

/// A page with the stock list, and a table of leave that never changes its shape.
fn report(header: &str, day: u32) -> String {
    let table = |csv: &str| {
        csv.lines().map(|line| format!("<tr><td>{}", line.replace(',', "<td>"))).collect::<String>()
    };
    let leave = format!("Leave type,Days allowed\nSick,{day}.5\nAnnual,2{day}.5\nStudy,3.5");
    format!(
        "<table>{}</table><h2>Leave</h2><table>{}</table>",
        table(&stock(header, day)),
        table(&leave)
    )
}

#[test]
fn every_change_to_the_views_rows_mints_a_version() {
    let kb = stocked();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 2))]);
    assert_eq!((days(&kb), kb.kept().len()), (json!([2]), 1));
    fs::rename(kb.path("stock.csv"), kb.path("march.csv")).unwrap();
    kb.run(&["ingest", "march.csv"]);
    assert_eq!(
        kb.each(&["query", "SELECT DISTINCT _document FROM holding"], "_document"),
        ["march.csv"]
    );
    kb.run(&["remove", "march.csv"]);
    assert_eq!(
        kb.each(&["versions"], "summary")[2..],
        ["1 document replaced", "1 document renamed", "removed march.csv"]
    );
    assert_eq!((days(&kb), kb.kept().len(), kb.alerts().len()), (json!([]), 0, 0));
}

#[test]
fn a_document_swaps_whole_and_only_its_parked_family_shows_meanwhile() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("report.html", report(STOCK_HEADER, 1))]);
    let (old, old_views) = (kb.contents(), kb.views());
    let said = kb.fail(0, &["ingest", &kb.file("report.html", report(RENAMED, 2))]);
    assert!(said.contains("report.html: its earlier reading stays in the views"), "{said}");
    let parked = format!("raw.f_{}", kb.each(&["review", "list"], "family")[0]);
    let waiting = kb.contents();
    let (new, rest): (Vec<_>, Vec<_>) = waiting.iter().cloned().partition(|row| row[0] == parked);
    assert_eq!((new.len() as u64, rest), (STOCK_ROWS, old));

    kb.run(&["review", "accept", "--all"]);
    let fresh = Kb::new();
    fresh.run(&["ingest", &fresh.file("report.html", report(RENAMED, 2))]);
    assert_eq!(kb.each(&["tables"], "id"), fresh.each(&["tables"], "id"));
    kb.assert_whole(STOCK_ROWS + 3);
    assert_eq!((kb.views(), kb.kept().len(), kb.alerts().len()), (old_views, 2, 0));

    kb.run(&["review", "undo"]);
    assert_eq!(kb.contents(), waiting);
    kb.run(&["remove", "report.html"]);
    assert_eq!((kb.raw_rows(), kb.kept().len(), kb.list(&["review", "list"]).len()), (0, 0, 0));
}

#[test]
fn keep_leaves_the_old_reading_and_every_other_verdict_completes_the_swap() {
    let kb = stocked();
    kb.run(&["ingest", &kb.file("stock.csv", stock(RENAMED, 2))]);
    let family = kb.each(&["review", "list"], "family").remove(0);
    for (verdict, shown) in [
        (vec!["retire", "--all"], json!([])),
        (vec!["reassign", &family, "--to", "Holding"], json!([2])),
        (vec!["keep", "--all"], json!([1])),
    ] {
        kb.run(&[&["review"], &verdict[..]].concat());
        assert_eq!(days(&kb), shown, "{verdict:?}");
        kb.run(&["review", "undo"]);
        assert_eq!(days(&kb), json!([1]));
    }
    kb.run(&["review", "keep", "--all"]);
    let said = kb.fail(0, &["ingest", &kb.file("stock.csv", stock(RENAMED, 3))]);
    assert!(said.contains("was kept out, until you reassign or retire it"), "{said}");
    assert_eq!((days(&kb), &kb.json(&["status"])["waiting"]), (json!([1]), &json!(1)));
}

#[test]
fn a_waiting_edition_gives_way_to_a_later_one_or_to_the_old_content() {
    for (next, day) in [(stock(STOCK_HEADER, 3), 3), (stock(STOCK_HEADER, 1), 1)] {
        let kb = stocked();
        kb.run(&["ingest", &kb.file("stock.csv", stock(RENAMED, 2))]);
        kb.run(&["ingest", &kb.file("stock.csv", next)]);
        assert_eq!(
            (days(&kb), kb.kept().len(), kb.list(&["review", "list"]).len()),
            (json!([day]), 1, 0)
        );
        kb.assert_whole(STOCK_ROWS);
    }
}

#[test]
fn undo_brings_back_an_edition_that_a_later_round_replaced_on_the_strength_of_it() {
    let kb = stocked();
    kb.run(&["ingest", &kb.file("other.csv", stock(RENAMED, 5))]);
    kb.run(&["review", "accept", "--all"]);
    kb.run(&["ingest", &kb.file("stock.csv", stock(RENAMED, 2))]);
    assert_eq!(days(&kb), json!([2, 5]));
    kb.run(&["review", "undo"]);
    assert_eq!(days(&kb), json!([1]));
}

#[test]
fn a_replacements_values_widen_the_view_in_the_version_that_shows_them() {
    let kb = stocked();
    kb.run(&["ingest", &kb.file("stock.csv", stock(RENAMED, 2).replace(".25", ".125"))]);
    kb.run(&["review", "accept", "--all"]);
    assert_eq!(
        kb.json(&["query", "SELECT min(unit_price) AS n FROM holding"]),
        json!([{"n": 3.125}])
    );
}

#[test]
fn a_moved_or_copied_and_deleted_folder_is_the_same_files() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a/stock.csv", stock(STOCK_HEADER, 1))]);
    name_the_view(&kb);
    fs::rename(kb.path("a"), kb.path("b")).unwrap();
    kb.run(&["ingest", "b"]);
    assert_eq!(kb.each(&["query", "FROM _documents"], "path"), [kb.path("b/stock.csv")]);
    kb.run(&["ingest", &kb.file("c/stock.csv", stock(STOCK_HEADER, 1))]);
    fs::remove_dir_all(kb.path("b")).unwrap();
    kb.run(&["ingest", &kb.file("c/stock.csv", stock(STOCK_HEADER, 2))]);
    assert_eq!((days(&kb), kb.list(&["documents"]).len()), (json!([2]), 1));
}

#[test]
fn a_rereading_that_changes_nothing_mints_nothing_and_needs_no_file() {
    let kb = stocked();
    fs::remove_file(kb.path("stock.csv")).unwrap();
    let done = json!({"version": 2, "parked": 0, "findings": 0, "documents": [{"name": "stock.csv", "outcome": "unchanged", "reason": null}]});
    assert_eq!(kb.json(&["reread", "stock.csv"]), done);
    assert!(kb.fail(1, &["reread", "ghost.csv"]).contains("there is no document ghost.csv"));
}

#[test]
fn decisions_follow_a_table_to_the_family_that_a_newer_reader_gives_it() {
    let kb = Kb::new();
    ingest_misread(
        &kb,
        "stock.csv",
        &stock(STOCK_HEADER, 1),
        &stock("Ware house,Pro duct,Qu antity,Unit price", 1),
    );
    let family = kb.each(&["families"], "id").remove(0);
    kb.run(&["review", "reassign", &family, "--to", "Holding", "--map", "qu_antity=quantity"]);
    kb.run(&["review", "rename", "Holding.pro_duct", "item"]);
    kb.run(&["review", "alias", "Holding.item", "Bolts", "Fixings"]);
    assert!(kb.run(&["status"]).contains("1 document was read by an older reader"));

    assert_eq!(kb.json(&["reread"])["documents"][0]["outcome"], "replaced");
    assert_eq!(
        kb.json(&["query", "SELECT quantity FROM holding WHERE item = 'Fixings'"]),
        json!([{"quantity": 101}])
    );
    kb.assert_whole(STOCK_ROWS);
    let heir = kb.each(&["tables"], "family").remove(0);
    assert!(
        heir != family && kb.fail(1, &["review", "reconsider", &heir]).contains("a steward placed")
    );
    assert_eq!([&kb.json(&["status"])["older_reader"], &kb.json(&["status"])["parked"]], [0, 0]);
}

#[test]
fn a_newer_reader_that_would_change_the_views_is_parked_with_the_difference() {
    let kb = Kb::new();
    let misread = stock(STOCK_HEADER, 1).replace("101", "109") + "Hull,Nails,7,9.25\n";
    ingest_misread(&kb, "stock.csv", &stock(STOCK_HEADER, 1), &misread);
    name_the_view(&kb);
    assert_eq!(kb.json(&["reread"])["documents"][0]["outcome"], "waiting");
    let item = &kb.json(&["review", "list"])[0];
    let reason = text(&item["reason"]);
    assert_eq!([&item["kind"], &item["document"]], ["reread", "stock.csv"]);
    assert!(
        reason.contains("lose 1 row and change 1 row")
            && reason.contains("quantity “109” becomes “101”"),
        "{reason}"
    );
    assert_eq!((days(&kb), kb.raw_rows()), (json!([9]), STOCK_ROWS + 1));

    kb.run(&["review", "accept", "--all"]);
    assert_eq!((days(&kb), kb.raw_rows()), (json!([1]), STOCK_ROWS));
    kb.run(&["review", "undo"]);
    assert_eq!((days(&kb), kb.list(&["review", "list"]).len()), (json!([9]), 1));
    kb.run(&["review", "keep", "--all"]);
    assert!(kb.fail(0, &["reread"]).contains("a steward kept it"));
    assert_eq!((days(&kb), kb.list(&["review", "list"]).len()), (json!([9]), 0));
}

#[test]
fn a_scan_is_read_by_the_next_ingest_that_can_and_never_unread_again() {
    let kb = Kb::new();
    let without_tesseract =
        |status, args: &[&str]| stderr_of(status, kb.command(args).env("PATH", ""));
    let said = without_tesseract(0, &["ingest", &kb.file("scan.pdf", pdf::scanned())]);
    assert!(said.contains("scanned, and not read"), "{said}");
    fs::remove_file(kb.path("scan.pdf")).unwrap();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    assert_eq!(
        (kb.raw_rows(), items(&kb.json(&["documents"])[0]["warnings"]).len()),
        (STOCK_ROWS + 3, 0)
    );

    assert!(without_tesseract(1, &["reread"]).contains("scan.pdf: it has scanned pages"));
    without_tesseract(0, &["rebuild"]);
    assert_eq!(
        (kb.raw_rows(), kb.each(&["documents"], "state")),
        (STOCK_ROWS + 3, vec!["done".to_owned(); 2])
    );
}

#[test]
fn a_description_follows_its_familys_rows() {
    let kb = Kb::new();
    let sales = |months: std::ops::Range<u32>| {
        let rows = months.map(|month| format!("2024-{month:02}-01,Leeds,{month}00.50\n"));
        format!("Date,Shop,Takings\n{}", rows.collect::<String>())
    };
    let forecast = || {
        let sql = "SELECT profile -> 'forecast' FROM families";
        kb.catalog().query_row(sql, [], |row| row.get::<_, String>(0)).unwrap()
    };
    kb.run(&["ingest", &kb.file("spring.csv", sales(1..7))]);
    assert!(forecast().contains("6 of the 12"), "{}", forecast());
    kb.run(&["ingest", &kb.file("autumn.csv", sales(7..13))]);
    assert!(forecast().contains("monthly"), "{}", forecast());
    kb.run(&["remove", "spring.csv"]);
    assert!(forecast().contains("6 of the 12"), "{}", forecast());
}

#[test]
fn undo_leaves_an_edition_that_no_longer_leans_on_the_decision() {
    let kb = stocked();
    kb.run(&["ingest", &kb.file("stock.csv", stock(RENAMED, 2))]);
    kb.run(&["review", "accept", "--all"]);
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 3))]);
    assert_eq!(kb.kept().len(), 1);
    kb.fail(1, &["ingest", &kb.file("stock.csv", "")]);
    assert!(text(&kb.json(&["documents"])[0]["waiting"]).contains("stays in the views"));
    kb.run(&["review", "undo"]);
    assert_eq!(days(&kb), json!([3]));
}

#[test]
fn a_copy_that_outlives_its_original_waits_at_the_gate_and_keeps_its_undo() {
    for accept_first in [false, true] {
        let kb = stocked();
        kb.run(&["ingest", &kb.file("stock.csv", stock(RENAMED, 2))]);
        accept_first.then(|| kb.run(&["review", "accept", "--all"]));
        kb.run(&["ingest", &kb.file("copy/stock.csv", stock(RENAMED, 2))]);
        fs::remove_file(kb.path("stock.csv")).unwrap();
        kb.run(&["ingest", "copy"]);
        accept_first.then(|| kb.run(&["review", "undo"]));
        assert_eq!((days(&kb), kb.list(&["documents"]).len()), (json!([1]), 1));
        kb.run(&["ingest", &kb.file("copy/stock.csv", stock(STOCK_HEADER, 3))]);
        assert_eq!(days(&kb), json!([3]));
    }
}

#[test]
fn a_file_is_followed_when_changed_in_a_moved_folder_or_moved_over_another() {
    let kb = Kb::new();
    kb.run(&[
        "ingest",
        &kb.file("old/a.csv", stock(STOCK_HEADER, 1)),
        &kb.file("old/b.csv", stock(STOCK_HEADER, 2)),
    ]);
    name_the_view(&kb);
    fs::rename(kb.path("old"), kb.path("new")).unwrap();
    kb.file("new/a.csv", stock(STOCK_HEADER, 3));
    kb.run(&["ingest", "new"]);
    assert_eq!(days(&kb), json!([2, 3]));

    fs::rename(kb.path("new/a.csv"), kb.path("new/b.csv")).unwrap();
    kb.run(&["ingest", "new"]);
    assert_eq!(
        (days(&kb), kb.each(&["tables"], "document")),
        (json!([3]), vec!["b.csv".to_owned()])
    );
    // Its new name promises another format, and its bytes are still what they were.
    fs::rename(kb.path("new/b.csv"), kb.path("new/b.pdf")).unwrap();
    kb.run(&["ingest", "new"]);
    assert_eq!(kb.json(&["reread"])["documents"][0]["outcome"], "unchanged");
}

#[test]
fn an_edition_with_fewer_tables_says_so() {
    let kb = stocked();
    let said = kb.fail(0, &["ingest", &kb.file("stock.csv", "Service unavailable\n")]);
    assert!(said.contains("it has 0 tables, and has replaced an edition with 1 table"), "{said}");
}

#[test]
fn a_scanned_edition_takes_over_only_once_it_has_been_read() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("depots.pdf", pdf::printed())]);
    let said = stderr_of(
        0,
        kb.command(&["ingest", &kb.file("depots.pdf", pdf::scanned())]).env("PATH", ""),
    );
    assert!(said.contains("scanned pages that wait for tesseract"), "{said}");
    kb.assert_whole(3);
    kb.run(&["ingest", "depots.pdf"]);
    kb.assert_whole(3);
    assert_eq!((kb.kept().len(), &kb.json(&["documents"])[0]["recipe"]["ocr"]), (1, &json!("ran")));

    // A rebuild that has to go without its rows still keeps its bytes.
    [kb.path("depots.pdf").into(), kb.own("warehouse.duckdb")]
        .iter()
        .for_each(|file| fs::remove_file(file).unwrap());
    stderr_of(0, kb.command(&["rebuild", "--without-lost"]).env("PATH", ""));
    kb.assert_whole(0);
    kb.run(&["reread"]);
    kb.assert_whole(3);
}
