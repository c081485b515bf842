//! Files that are streamed, and loads that take several holds.

use crate::support::Kb;
use crate::support::documents::ledger;

/// Just enough to be streamed, and to need two portions.
const ROWS: u64 = 150_000;

/// Its rows, their last number and their sum, as its view has them.
fn totals(kb: &Kb) -> Vec<String> {
    kb.answer(&format!(
        "SELECT count(*), max(_row), (sum(amount) * 100)::BIGINT FROM {}",
        kb.views()[0]
    ))
}

#[test]
fn a_long_ledger_goes_in_by_parts_and_is_stored_like_any_other() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("long.csv", ledger(0..ROWS))]);
    assert!(kb.run(&["events"]).contains("long.csv, part 2 of 2"));
    let whole = [format!("{ROWS}|{ROWS}|{}", 125 * (0..ROWS).sum::<u64>())];
    assert_eq!(totals(&kb), whole);
    kb.run(&["verify"]);

    // Its statistics were kept, so it need not be read when other rows leave its family.
    let stats = || -> String {
        kb.catalog()
            .query_row("SELECT facts ->> 'columns' FROM family_facts", [], |row| row.get(0))
            .unwrap()
    };
    let before = stats();
    kb.run(&["ingest", &kb.file("short.csv", ledger(900_000..900_004))]);
    assert_ne!(stats(), before);
    kb.run(&["remove", "short.csv"]);
    assert_eq!(stats(), before);

    let csv = kb.run(&["query", "--format", "csv", &format!("FROM {}", kb.views()[0])]);
    assert_eq!(csv.lines().count() as u64, ROWS + 1);
    kb.run(&["rebuild"]);
    assert_eq!(totals(&kb), whole);
}

#[cfg(debug_assertions)]
#[test]
fn a_load_that_is_stopped_or_killed_half_way_shows_nothing_and_holds_up_nothing() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("first.csv", ledger(900_000..900_004))]);
    let loading = kb.stop_at("stage:1", &["ingest", &kb.file("long.csv", ledger(0..ROWS))]);
    assert_eq!(kb.json(&["documents"])[1]["percent"], 0);
    kb.run(&["ingest", &kb.file("second.csv", ledger(800_000..800_004))]);
    assert_eq!(kb.count(&kb.views()), 8);
    kb.run(&["verify"]);

    drop(loading);
    kb.crash_at("replace", &["rebuild"]);
    assert_eq!(kb.count(&kb.views()), 8);
    kb.run(&["ingest", "long.csv"]);
    kb.assert_whole(ROWS + 8);
}

#[cfg(debug_assertions)]
#[test]
fn a_document_that_is_removed_half_way_leaves_no_row() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("first.csv", ledger(900_000..900_004))]);
    let loading = kb.stop_at("stage:1", &["ingest", &kb.file("long.csv", ledger(0..ROWS))]);
    kb.run(&["remove", "long.csv"]);
    loading.signal(rustix::process::Signal::CONT);
    crate::support::eventually("its rows are deleted", || kb.raw_rows() == 4);
    kb.assert_whole(4);
    kb.run(&["verify"]);
}
