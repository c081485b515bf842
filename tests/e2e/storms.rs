//! Lock storms, and rounds that meet each other.

use std::collections::HashSet;
use std::time::Duration;

use rustix::fs::FlockOperation::{LockExclusive, LockShared};
use rustix::process::Signal;
use serde_json::json;

use crate::support::documents::{ROWS_PER_TABLE, STOCK_HEADER, STOCK_ROWS, reports, stock};
use crate::support::llm::Llm;
use crate::support::{Kb, Running, eventually, items, stderr_of, text};

fn waiting_processes(kb: &Kb) -> usize {
    items(&kb.json(&["locks"])["waiters"])
        .iter()
        .map(|waiter| text(&waiter["pid"]))
        .collect::<HashSet<_>>()
        .len()
}

fn outcomes(kb: &Kb) -> Vec<String> {
    kb.rounds().iter().map(|round| text(&round["outcome"])).collect()
}

#[test]
fn three_ingests_name_a_foreign_holder_and_wait_it_out() {
    for (lock, mode, alert) in
        [(LockShared, "read", "writer_starved"), (LockExclusive, "write", "warehouse_blocked")]
    {
        let kb = Kb::new();
        kb.run(&["ingest", &reports(&kb, 0..1, 20, 20)]);
        let hold = kb.foreign_hold(lock);
        let ingests = [1, 2, 3].map(|id| kb.start(&["ingest", &reports(&kb, id..id + 1, 20, 20)]));
        eventually("all three wait", || waiting_processes(&kb) == 3);
        let holder = &kb.json(&["locks"])["holders"][0];
        assert_eq!((&holder["pid"], &holder["mode"]), (&json!(std::process::id()), &json!(mode)));
        eventually("the alert fires", || kb.alerts().contains(&alert.to_owned()));
        kb.fail(1, &["status", "--check"]);

        drop(hold);
        ingests.into_iter().for_each(Running::succeeds);
        kb.assert_whole(80 * ROWS_PER_TABLE);
        kb.run(&["status", "--check"]);
        assert!(
            kb.run(&["events", "--since", "10m"])
                .contains(&format!("behind PID {}", std::process::id()))
        );
    }
}

#[test]
fn a_hold_longer_than_the_wait_fails_a_query_but_no_document() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", stock(STOCK_HEADER, 1))]);
    let hold = kb.foreign_hold(LockExclusive);
    let ingest = kb.start(&["ingest", &kb.file("b.csv", stock(STOCK_HEADER, 2))]);
    eventually("it waits", || waiting_processes(&kb) == 1);
    assert!(
        kb.fail(1, &["query", "SELECT 1"])
            .contains(&format!("locked by PID {}", std::process::id()))
    );
    drop(hold);
    ingest.succeeds();
    kb.assert_whole(2 * STOCK_ROWS);
}

#[test]
fn eight_processes_write_one_knowledgebase_one_through_a_symlink() {
    let kb = Kb::new();
    std::fs::create_dir(kb.path("home")).unwrap();
    std::os::unix::fs::symlink(kb.path("home"), kb.path("link")).unwrap();
    let start = |id: usize| {
        kb.start(&[
            "ingest",
            &reports(&kb, id..id + 1, 3, 3),
            "--home",
            if id == 0 { "link" } else { "home" },
        ])
    };
    let ingests: Vec<_> = (0..8).map(start).collect();
    ingests.into_iter().for_each(Running::succeeds);
    kb.assert_whole(24 * ROWS_PER_TABLE);
}

/// Starts an ingest, and stops its process while its round waits on the LLM.
fn freeze_in_a_round(kb: &Kb, llm: &Llm) -> Running {
    let ingest = kb.start(&["ingest", &reports(kb, 0..1, 2, 2)]);
    eventually("the round asks the LLM", || llm.take_calls().iter().any(|call| call != "describe"));
    ingest.signal(Signal::STOP);
    ingest
}

#[test]
fn a_round_asked_for_three_times_during_a_slow_one_reruns_once() {
    let llm = Llm::start(Duration::from_secs(4));
    let kb = llm.advise(Kb::new());
    let ingest = kb.start(&["ingest", "--watch", &reports(&kb, 0..1, 1, 1)]);
    eventually("a round runs", || kb.json(&["locks"])["round"]["running"] == true);
    let hold = kb.foreign_hold(LockShared);
    for _ in 0..3 {
        assert_eq!(kb.json(&["model"])["outcome"], "skipped_already_running");
    }
    assert_eq!(kb.json(&["locks"])["round"]["rerun"], true);
    drop(hold);
    eventually("the rerun ends", || outcomes(&kb).last().unwrap() == "unchanged");
    ingest.signal(Signal::TERM);
    ingest.succeeds();
    let skipped = "skipped_already_running";
    assert_eq!(outcomes(&kb), ["minted", skipped, skipped, skipped, "unchanged"]);
    assert_eq!(kb.each(&["versions"], "version"), ["1"]);
}

#[test]
fn a_holder_that_stalls_past_its_heartbeat_is_replaced_and_cannot_mint() {
    let llm = Llm::start(Duration::from_secs(1));
    let kb = llm.advise(Kb::new());
    let stalled = freeze_in_a_round(&kb, &llm);
    eventually("the heartbeat lapses", || {
        kb.alerts().contains(&"lease_without_heartbeat".to_owned())
    });
    assert_eq!(kb.json(&["model"])["outcome"], "minted");
    stalled.signal(Signal::CONT);
    stalled.succeeds();
    assert_eq!(text(&kb.rounds()[0]["error"]), "the round lost its lease");
    assert_eq!(kb.each(&["versions"], "version"), ["1"]);
}

#[test]
fn on_call_can_pause_ingest_and_cancel_a_round() {
    let llm = Llm::start(Duration::from_secs(3));
    let kb = llm.advise(Kb::new());
    kb.run(&["control", "pause"]);
    let ingest = kb.start(&["ingest", &reports(&kb, 0..1, 1, 1)]);
    eventually("it is queued", || kb.each(&["documents"], "stage") == ["queued"]);
    assert_eq!(llm.take_calls(), [""; 0]);
    kb.run(&["control", "resume"]);

    eventually("a round is cancelled", || {
        kb.command(&["control", "cancel"]).output().unwrap().status.success()
    });
    assert_eq!(ingest.exit_code(), Some(1));
    assert_eq!(
        (outcomes(&kb), &kb.json(&["locks"])["round"]["running"]),
        (vec!["cancelled".to_owned()], &json!(false))
    );
    assert_eq!(kb.json(&["model"])["outcome"], "minted");
}

#[test]
fn a_full_disk_gives_a_clear_message_and_a_full_recovery() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("small.csv", stock(STOCK_HEADER, 1))]);
    let mut rng = fastrand::Rng::with_seed(1);
    let rows = (0..20_000).map(|n| format!("Leeds,{:032x}x,{n},1.25\n", rng.u128(..)));
    kb.file("large.csv", format!("{STOCK_HEADER}\n{}", rows.collect::<String>()));

    // No file may grow past 1 MiB, which the catalog and the CSV fit in, and its rows do not.
    let limited = "trap '' XFSZ; ulimit -f 2048; exec $STRATA ingest large.csv";
    let said = stderr_of(1, kb.program("sh").args(["-c", limited]));
    assert!(said.contains("File too large") && said.contains("warehouse"), "{said}");
    assert!(kb.alerts().contains(&"store_failing".to_owned()));

    kb.run(&["ingest", "large.csv"]);
    kb.assert_whole(STOCK_ROWS + 20_000);
    kb.run(&["status", "--check"]);
}

#[test]
fn a_warehouse_that_has_gone_missing_is_reported_and_not_papered_over() {
    let kb = Kb::new();
    kb.run(&["ingest", &kb.file("a.csv", stock(STOCK_HEADER, 1))]);
    std::fs::remove_file(text(&kb.json(&["status"])["warehouse"])).unwrap();
    let said = kb.fail(1, &["ingest", &kb.file("b.csv", stock(STOCK_HEADER, 2))]);
    assert!(said.contains("warehouse.duckdb is missing; `strata rebuild`"), "{said}");
    kb.run(&["rebuild"]);
    kb.assert_whole(2 * STOCK_ROWS);
}
