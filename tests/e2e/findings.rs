//! Findings, from the reading and from the model, and their dismissal.

use rustix::fs::FlockOperation::LockExclusive;
use serde_json::{Value, json};

use crate::support::documents::{STOCK_HEADER, deliveries, ingest_misread, park_a_rename, stock};
use crate::support::{Kb, text};

const TAKINGS: &str = "Shop,Takings\nLeeds,10.5\nDerby,20.5\nYork,30.5\n";
const WORDS: &str = "Shop,Takings\nHull,ask Jo\nBath,to follow\nEly,shop was shut\n";
const BARE: &str = "Leeds,10,2.5\nDerby,20,3.5\nYork,30,4.5\n";

fn kinds(kb: &Kb) -> Vec<String> {
    kb.each(&["findings"], "kind")
}

/// One document each whose total differs, whose cells the view drops, and that is in no view.
fn troubled() -> Kb {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("takings.csv", TAKINGS), &kb.file("bare.csv", BARE)]);
    let wrong = kb.file("wrong.csv", deliveries("Total", "1960.50"));
    kb.run(&["ingest", &kb.file("words.csv", WORDS), &wrong]);
    kb
}

fn table_of(kb: &Kb, document: &str) -> Value {
    kb.list(&["tables"]).into_iter().find(|table| table["document"] == document).unwrap()
}

#[test]
fn findings_come_worst_first_with_their_place_and_are_counted_everywhere() {
    let kb = troubled();
    assert_eq!(kinds(&kb), ["total_differs", "misfit", "unplaced"]);
    assert_eq!(kb.each(&["findings"], "document"), ["wrong.csv", "words.csv", "bare.csv"]);
    for finding in kb.list(&["findings"]) {
        let table = table_of(&kb, &text(&finding["document"]));
        assert_eq!([&finding["table"], &finding["page"]], [&table["id"], &json!(1)]);
    }
    assert!(kb.run(&["findings"]).contains("shows NULL for 3 cells in takings, such as “ask Jo”"));
    assert!(kb.run(&["status"]).contains("Findings       3 open"));
    for command in [&["ingest", "words.csv"][..], &["reread"]] {
        assert!(kb.run(command).ends_with("3 findings are open: `strata findings`\n"));
        assert_eq!(kb.json(command)["findings"], 3);
    }
    assert_eq!(kb.json(&["status", "--check"])["findings"], 3);
}

#[test]
fn tables_say_where_they_show_or_why_not_and_whether_their_totals_agree() {
    let kb = troubled();
    kb.run(&["ingest", &kb.file("right.csv", deliveries("Total", "960.50"))]);
    let totals =
        ["right.csv", "wrong.csv", "bare.csv"].map(|name| table_of(&kb, name)["totals"].clone());
    assert_eq!(json!(totals), json!(["agree", "differ", null]));
    assert!(kb.run(&["tables"]).contains("differ"));
    let (placed, bare) = (table_of(&kb, "right.csv"), table_of(&kb, "bare.csv"));
    assert!(placed["object_type"].is_string() && placed["reason"].is_null(), "{placed}");
    assert!(bare["object_type"].is_null() && text(&bare["reason"]).contains("no header"), "{bare}");
}

#[test]
fn clean_and_parked_documents_have_none() {
    let kb = Kb::new();
    park_a_rename(&kb);
    let said = kb.run(&["ingest", &kb.file("right.csv", deliveries("Total", "960.50"))]);
    assert!(!said.contains("finding"), "{said}");
    assert_eq!(kb.run(&["findings"]), "No finding is open.\n");
}

#[test]
fn ingest_prints_only_the_worst_few_and_warnings_keeps_them_all() {
    let kb = Kb::new();
    for n in 1..=8 {
        kb.file(&format!("in/{n}.csv"), deliveries("Total", &format!("{n}960.50")));
    }
    assert_eq!(kb.fail(0, &["ingest", "in"]).matches(".csv: ").count(), 5);
    for (document, finding) in kb.list(&["documents"]).iter().zip(kb.list(&["findings"])) {
        assert_eq!(document["warnings"], json!([finding["message"]]));
    }
    assert_eq!(kinds(&kb).len(), 8);
}

#[test]
fn a_dismissal_is_logged_outlasts_model_reread_and_rebuild_and_can_be_undone() {
    let kb = troubled();
    let (ids, version) = (kb.each(&["findings"], "id"), kb.json(&["status"])["version"].clone());
    let said = kb.fail(1, &["review", "dismiss", &ids[0], "ghost", "--note", "a misprint"]);
    assert!(said.contains("there is no open finding ghost"), "{said}");
    kb.run(&["review", "dismiss", "--all"]);
    assert_eq!(kb.each(&["review", "log"], "note"), ["", "", "a misprint"]);
    for command in ["model", "reread", "rebuild"] {
        kb.run(&[command]);
        assert_eq!(kinds(&kb), [""; 0], "{command}");
    }
    kb.run(&["review", "undo"]);
    assert_eq!(kb.each(&["findings"], "id"), ids[2..]);
    assert_eq!(kb.json(&["status"])["version"], version);
}

#[test]
fn findings_are_listed_dismissed_and_reopened_while_the_warehouse_is_locked() {
    let kb = troubled();
    let _hold = kb.foreign_hold(LockExclusive);
    assert_eq!(kb.fail(0, &["review", "dismiss", "--all"]), "");
    assert_eq!(kb.fail(0, &["review", "undo"]), "");
    assert_eq!(kinds(&kb), ["unplaced"]);
}

#[test]
fn findings_follow_the_model() {
    let kb = troubled();
    let [bare, words] = ["bare.csv", "words.csv"].map(|name| text(&table_of(&kb, name)["family"]));
    kb.run(&["review", "reassign", &bare, "--to", "Site"]);
    kb.run(&["review", "retire", &words]);
    assert_eq!(kinds(&kb), ["total_differs"]);
    kb.run(&["review", "undo"]);
    assert_eq!(kinds(&kb), ["total_differs", "misfit"]);
}

#[test]
fn amounts_that_a_view_serves_as_text_are_a_misfit() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("words.csv", WORDS)]);
    kb.run(&["ingest", &kb.file("takings.csv", TAKINGS)]);
    let [message] = kb.each(&["findings"], "message").try_into().unwrap();
    assert!(message.ends_with("has text for 3 amounts in takings, such as “10.5”"), "{message}");
}

#[test]
fn findings_go_with_their_document_and_only_the_shown_reading_has_any() {
    let kb = troubled();
    std::fs::rename(kb.path("bare.csv"), kb.path("sites.csv")).unwrap();
    kb.run(&["ingest", "sites.csv"]);
    kb.run(&["remove", "words.csv"]);
    assert_eq!(kb.each(&["findings"], "document"), ["wrong.csv", "sites.csv"]);
    kb.run(&["ingest", &kb.file("wrong.csv", deliveries("Total", "960.50"))]);
    assert_eq!(kinds(&kb), ["unplaced"]);

    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
    let edition = stock("Warehouse,Product,Qty,Unit price", 2) + "Total,,9999,99.50\n";
    kb.run(&["ingest", &kb.file("stock.csv", edition)]);
    assert_eq!(kinds(&kb), [""; 0]);
    kb.run(&["review", "accept", "--all"]);
    assert_eq!(kinds(&kb), ["total_differs"]);
    kb.run(&["review", "undo"]);
    assert_eq!(kinds(&kb), [""; 0]);
}

#[test]
fn a_rereading_with_the_same_rows_brings_its_findings() {
    let kb = Kb::new();
    ingest_misread(&kb, "a.csv", &deliveries("Total", "1960.50"), &deliveries("Total", "960.50"));
    assert_eq!(kb.json(&["reread"])["documents"][0]["outcome"], "unchanged");
    assert_eq!(kinds(&kb), ["total_differs"]);
    assert_eq!(kb.each(&["tables"], "totals"), ["differ"]);
}
