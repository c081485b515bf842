//! The console and the demos in a real pseudo-terminal.

use std::path::Path;
use std::time::Duration;

use rustix::fs::FlockOperation::LockExclusive;

use crate::support::documents::{ROWS_PER_TABLE, STOCK_ROWS, park_a_rename, reports};
use crate::support::llm::Llm;
use crate::support::terminal::Terminal;
use crate::support::{Kb, eventually, pdf};

#[test]
fn a_steward_decides_while_the_warehouse_is_locked() {
    let kb = Kb::new();
    park_a_rename(&kb);
    let terminal = Terminal::open(&kb, "exec $STRATA");
    let hold = kb.foreign_hold(LockExclusive);
    terminal.shows(&std::process::id().to_string());
    terminal.press(&["5", "a", "y"]);
    terminal.shows("waiting");
    drop(hold);
    eventually("it is published", || kb.json(&["status"])["published"] == 3);
    kb.assert_whole(2 * STOCK_ROWS);
}

#[test]
fn a_read_only_console_queries_but_changes_nothing() {
    let kb = Kb::new();
    park_a_rename(&kb);
    let terminal = Terminal::open(&kb, "exec $STRATA --read-only");
    terminal.shows("read-only");
    terminal.press(&["5", "a", "y", "7", "SELECT 6 * 70007", "Enter"]);
    terminal.shows("420042");
    assert_eq!((kb.list(&["review", "list"]).len(), kb.list(&["versions"]).len()), (1, 2));
}

#[test]
fn the_first_key_after_a_resize_is_answered() {
    let kb = Kb::new();
    let terminal = Terminal::open(&kb, "exec $STRATA");
    terminal.shows("Lock holders");
    terminal.tmux(&["resize-window", "-x", "100", "-y", "30", ";", "send-keys", "2"]);
    terminal.shows("Timeline");
}

#[test]
fn a_terminal_that_closes_in_mid_round_frees_the_lease_and_a_restart_resumes() {
    let llm = Llm::start(Duration::from_secs(3));
    let kb = llm.advise(Kb::new());
    let terminal = Terminal::open(&kb, &format!("exec $STRATA {}", reports(&kb, 0..1, 1, 1)));
    let pid = terminal.tmux(&["display-message", "-p", "#{pane_pid}"]);
    eventually("a round runs", || kb.json(&["locks"])["round"]["running"] == true);
    drop(terminal);
    eventually("the console ends", || !Path::new("/proc").join(pid.trim()).join("fd/0").exists());
    assert_eq!(kb.json(&["locks"])["round"]["running"], false);

    let _restarted = Terminal::open(&kb, "exec $STRATA");
    eventually("the round is run again", || kb.json(&["status"])["published"] == 1);
    assert_eq!(kb.raw_rows(), ROWS_PER_TABLE);
}

#[test]
fn the_demo_tells_its_story_up_to_a_decision_and_leaves_nothing_behind() {
    let kb = Kb::new();
    let terminal = Terminal::open(&kb, "$STRATA demo --speed 20; echo status $?; sleep 600");
    terminal.shows("paced 20×");
    terminal.shows("The rest are yours");
    terminal.shows("set “164” to “146”");
    terminal.shows("accepted");
    terminal.press(&["7", "r"]);
    // Of the 44 employers, one has its salary table still parked.
    terminal.shows("43 rows in");
    terminal.press(&["q"]);
    terminal.shows("status 0");
    let left =
        std::fs::read_dir(kb.scratch.path()).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.collect::<Vec<_>>(), ["tmux"]);
}

#[test]
fn the_storm_demo_ends_with_exactly_one_trailing_round() {
    let kb = Kb::new();
    let terminal = Terminal::open(&kb, "exec $STRATA demo --scenario storm --speed 2");
    terminal.shows("long-reader");
    let screen = terminal.shows("Trailing rounds");
    assert!(screen.contains("Trailing rounds: 1. Failed documents: 0."), "{screen}");
}

/// The steps of the worked example in docs/example.md.
#[test]
fn the_manuals_example_ends_in_a_view_that_is_checked_against_its_page() {
    let kb = Kb::new();
    kb.run(&["demo", "--write", "corpus"]);
    kb.run(&["ingest", "corpus/agreements", "corpus/reports"]);
    let terminal = Terminal::open(&kb, "exec $STRATA");
    let step = |keys: &[&str], shown: &str| {
        terminal.press(keys);
        terminal.shows(shown)
    };
    step(&[], "1 finding");
    step(&["5", "v"], "e set cell");
    step(&["kkk", "e", "C-u", "146", "Enter"], "its totals agree");
    step(&["y"], "164 → 146");
    step(&["q"], "no finding is open");

    step(&["8", "/silverfen-health-report", "Enter"], "Staff by site");
    step(&["e", "Enter", "Silverfen Health", "Enter", "y"], "(set by a steward)");
    step(&["6", "i", "employer", "Enter", "party", "Enter"], "gains employer");
    step(&["y"], "filled Salary.employer");
    eventually("it is published", || kb.json(&["status"])["published"] == 4);

    let sql = "SELECT salary, employer, period, _table, _row FROM salary \
               WHERE classification_key = 'Officer 1' ORDER BY salary DESC";
    step(&["7", sql, "Enter"], "rows in");
    step(&["v"], "Data in the column salary");
    assert_eq!(kb.answer("SELECT count(DISTINCT employer) FROM salary"), ["40"]);
    assert_eq!(kb.answer("SELECT full_time FROM staff WHERE _corrected NOT NULL"), ["146"]);
}

#[test]
fn the_console_opens_a_file_at_its_page_and_goes_to_another_knowledgebase() {
    let kb = Kb::new().with("VIEWER", "cp {file} page-{page}.pdf");
    kb.run(&["ingest", &kb.file("depots.pdf", pdf::printed())]);
    kb.run(&["ingest", "--kb", "other", &reports(&kb, 0..1, 1, 1)]);
    std::fs::remove_file(kb.path("depots.pdf")).unwrap();
    let terminal = Terminal::open(&kb, "exec $STRATA");
    terminal.shows("1 document");
    terminal.press(&["8", "o"]);
    terminal.shows("opened a copy of depots.pdf at page 1");
    assert_eq!(std::fs::read(kb.path("page-1.pdf")).unwrap(), pdf::printed());
    terminal.press(&["K", "other", "Enter"]);
    terminal.shows("Strata  other");
}
