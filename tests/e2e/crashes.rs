//! A crash at each step between the two stores, and parsers that misbehave.

use crate::support::documents::{
    ROWS_PER_TABLE, STOCK_HEADER, STOCK_ROWS, park_a_rename, reports, stock,
};
use crate::support::terminal::Terminal;
use crate::support::{Kb, eventually, stderr_of};

#[test]
fn a_crash_at_any_step_of_an_ingest_loses_and_doubles_nothing() {
    for step in ["intent", "append", "commit", "checkpoint", "phase:gate", "mint", "publish"] {
        let kb = Kb::new();
        let folder = reports(&kb, 0..3, 2, 3);
        kb.crash_at(step, &["ingest", &folder]);
        kb.run(&["ingest", &folder]);
        kb.assert_whole(6 * ROWS_PER_TABLE);
        assert_eq!(kb.alerts(), [""; 0], "after {step}");
    }
}

#[test]
fn a_crash_in_a_replacement_leaves_the_old_rows_or_the_new() {
    for (step, least) in
        [("append", 101), ("commit", 101), ("mint", 101), ("intent:upkeep", 101), ("publish", 105)]
    {
        let kb = Kb::new();
        kb.run(&["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 1))]);
        let summary = || {
            kb.json(&[
                "query",
                &format!("SELECT min(quantity) AS least, count(*) AS n FROM {}", kb.views()[0]),
            ])
        };
        kb.crash_at(step, &["ingest", &kb.file("stock.csv", stock(STOCK_HEADER, 5))]);
        assert_eq!(summary(), serde_json::json!([{"least": least, "n": STOCK_ROWS}]));
        assert_eq!(kb.raw_rows(), STOCK_ROWS, "after {step}");
        kb.run(&["verify"]);
        kb.run(&["ingest", "stock.csv"]);
        assert_eq!((summary()[0]["least"].clone(), kb.kept().len()), (105.into(), 1));
        kb.assert_whole(STOCK_ROWS);
    }
}

#[test]
fn a_crash_in_a_removal_is_finished_by_the_next_writer() {
    for step in ["intent", "publish"] {
        let kb = Kb::new();
        kb.run(&[
            "ingest",
            &kb.file("a.csv", stock(STOCK_HEADER, 1)),
            &kb.file("b.csv", stock(STOCK_HEADER, 2)),
        ]);
        kb.crash_at(step, &["remove", "a.csv"]);
        kb.run(&["ingest", "b.csv"]);
        assert_eq!(kb.kept().len(), 1);
        kb.assert_whole(STOCK_ROWS);
    }
}

#[test]
fn a_crash_at_any_step_of_a_migration_changes_no_row() {
    let whole = Kb::new();
    whole.unpack(1);
    for step in ["migrate:catalog", "migrate:warehouse", "checkpoint"] {
        let kb = Kb::new();
        kb.unpack(1);
        kb.crash_at(step, &["ingest", &kb.file("empty.html", "<p>No table")]);
        let format: i64 =
            kb.catalog().query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap();
        assert_eq!(format, if step == "migrate:catalog" { 1 } else { 6 });
        kb.run(&["ingest", "empty.html"]);
        kb.run(&["remove", "empty.html"]);
        assert!(kb.contents() == whole.contents(), "after {step}");
        kb.run(&["verify"]);
    }
}

#[test]
fn a_crash_in_a_rebuild_leaves_the_old_warehouse() {
    let kb = Kb::new();
    park_a_rename(&kb);
    let before = kb.contents();
    kb.crash_at("replace", &["rebuild"]);
    assert_eq!(kb.contents(), before);
    kb.run(&["rebuild"]);
    assert_eq!((kb.contents(), kb.own("rebuild").exists()), (before, false));
}

#[test]
fn a_rebuild_after_a_crash_between_the_stores_doubles_nothing() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", stock(STOCK_HEADER, 1))]);
    kb.crash_at("commit", &["ingest", &kb.file("b.csv", stock(STOCK_HEADER, 2))]);
    kb.run(&["rebuild"]);
    kb.assert_whole(2 * STOCK_ROWS);
    kb.run(&["verify"]);
}

#[test]
fn a_decision_survives_a_crash_before_it_is_published() {
    let kb = Kb::new();
    kb.crash_at("intent", &["review", "accept", &park_a_rename(&kb)]);
    assert!(
        stderr_of(0, &mut kb.command(&["query", "SELECT 1"]))
            .contains("may still show version 2, not 3")
    );
    kb.run(&["model"]);
    kb.assert_whole(2 * STOCK_ROWS);
}

#[test]
fn a_parser_that_hangs_aborts_or_panics_fails_one_document() {
    for (action, cause) in [
        ("hang", "made no progress for 3 s"),
        ("abort", "crashed (signal: 6"),
        ("panic", "crashed (failpoint parse)"),
    ] {
        let kb =
            Kb::new().with("FAILPOINT", format!("parse:bad.csv={action}")).with("PAGE_TIMEOUT", 3);
        let said = kb.fail(
            1,
            &[
                "ingest",
                &kb.file("bad.csv", stock(STOCK_HEADER, 1)),
                &kb.file("good.csv", stock(STOCK_HEADER, 2)),
            ],
        );
        assert!(said.contains(&format!("bad.csv: its reader {cause}")), "{said}");
        kb.assert_whole(STOCK_ROWS);
    }
}

#[test]
fn the_console_adopts_the_documents_of_a_process_that_died() {
    let kb = Kb::new();
    kb.crash_at("intent", &["ingest", &reports(&kb, 0..2, 2, 2)]);
    assert_eq!(kb.alerts(), ["ingest_abandoned"]);
    let _console = Terminal::open(&kb, "exec $STRATA");
    eventually("they are published", || kb.json(&["status"])["published"] == 1);
    kb.assert_whole(4 * ROWS_PER_TABLE);
}

#[test]
fn a_panic_in_a_job_fails_one_document_and_the_console_carries_on() {
    let kb = Kb::new().with("FAILPOINT", "job=panic");
    kb.file("stock.csv", stock(STOCK_HEADER, 1));
    let terminal = Terminal::open(&kb, "$STRATA stock.csv; echo status $?; sleep 600");
    eventually("it fails", || kb.each(&["documents"], "state") == ["failed"]);
    terminal.shows("Lock holders");
    terminal.press(&["8"]);
    assert!(!terminal.shows("an internal error").contains("panicked"));
    terminal.press(&["q"]);
    terminal.shows("status 1");
}

#[test]
fn a_panic_in_the_console_gives_the_terminal_back() {
    let kb = Kb::new().with("FAILPOINT", "draw=panic");
    // A backtrace would scroll the message off the screen.
    let line = "RUST_BACKTRACE=0 $STRATA; stty -a | grep -o ' icanon'; echo ended; sleep 600";
    let terminal = Terminal::open(&kb, line);
    let screen = terminal.shows("ended");
    assert!(screen.contains("failpoint draw") && screen.contains(" icanon"), "{screen}");
    assert_eq!(
        terminal.tmux(&["display-message", "-p", "#{alternate_on}#{mouse_any_flag}"]).trim(),
        "00"
    );
}
