//! Writers step round foreign readers, which are real DuckDB connections.

use std::os::unix::fs::{MetadataExt, PermissionsExt};

use rustix::fs::FlockOperation::{LockExclusive, LockShared};
use serde_json::{Value, json};

use crate::support::documents::{STOCK_HEADER, STOCK_ROWS, stock};
use crate::support::{Kb, Running, eventually, items, text};

fn started(patience: u32) -> Kb {
    let kb = Kb::new().with("READER_PATIENCE", patience);
    kb.run(&["ingest", &day(&kb, 1)]);
    kb
}

fn day(kb: &Kb, day: u32) -> String {
    kb.file(&format!("day-{day}.csv"), stock(STOCK_HEADER, day))
}

fn inode(kb: &Kb) -> u64 {
    kb.own("warehouse.duckdb").metadata().unwrap().ino()
}

fn documents_seen_by(reader: &duckdb::Connection) -> u64 {
    reader.query_row("SELECT count(*) FROM _documents", [], |row| row.get(0)).unwrap()
}

fn starved(kb: &Kb) -> Option<Value> {
    items(&kb.json(&["status"])["alerts"])
        .iter()
        .find(|one| one["name"] == "writer_starved")
        .cloned()
}

#[test]
fn three_writers_step_round_a_reader_once_and_it_keeps_its_version() {
    let kb = started(1);
    let file = kb.own("warehouse.duckdb");
    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o664)).unwrap();
    let reader = kb.foreign_reader();
    [2, 3, 4].map(|n| kb.start(&["ingest", &day(&kb, n)])).into_iter().for_each(Running::succeeds);

    kb.assert_whole(4 * STOCK_ROWS);
    assert_eq!(documents_seen_by(&reader), 1);
    assert_eq!(kb.run(&["events"]).matches("stepped round PID").count(), 1);
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o664);
    let locks = kb.json(&["locks"]);
    let behind = &locks["left_behind"][0];
    assert_eq!((&behind["pid"], &behind["version"]), (&json!(std::process::id()), &json!(1)));
    assert_eq!(locks["holders"], json!([]));
    kb.run(&["status", "--check"]);

    drop(reader);
    assert_eq!(kb.json(&["locks"])["left_behind"], json!([]));
    assert_eq!(documents_seen_by(&kb.foreign_reader()), 4);
    kb.run(&["verify"]);
}

#[test]
fn a_reader_that_comes_back_gets_no_second_wait() {
    let kb = started(100_000);
    let reader = kb.foreign_reader();
    let ingest = kb.start(&["ingest", &day(&kb, 2)]);
    eventually("a step is asked for", || {
        kb.command(&["control", "step-round"]).output().unwrap().status.success()
    });
    ingest.succeeds();
    drop(reader);

    let _again = kb.foreign_reader();
    kb.start(&["ingest", &day(&kb, 3)]).succeeds();
    kb.assert_whole(3 * STOCK_ROWS);
}

#[test]
fn without_patience_a_writer_waits_and_keeps_no_query_out() {
    let kb = started(0);
    assert!(kb.fail(1, &["control", "step-round"]).contains("no writer is waiting"));
    let (reader, before) = (kb.foreign_reader(), inode(&kb));
    let ingest = kb.start(&["ingest", &day(&kb, 2)]);
    eventually("the alert fires", || starved(&kb).is_some());
    assert_eq!(kb.raw_rows(), STOCK_ROWS);
    drop(reader);
    ingest.succeeds();
    assert_eq!(inode(&kb), before);
}

#[test]
fn a_foreign_writer_is_never_stepped_round() {
    let kb = started(1);
    let (hold, before) = (kb.foreign_hold(LockExclusive), inode(&kb));
    let ingest = kb.start(&["ingest", &day(&kb, 2)]);
    eventually("the alert fires", || kb.alerts() == ["warehouse_blocked"]);
    assert!(kb.fail(1, &["control", "step-round"]).contains("is a writer"));
    drop(hold);
    ingest.succeeds();
    assert_eq!(inode(&kb), before);
}

#[test]
fn with_no_room_for_a_copy_it_waits_and_the_alert_says_why() {
    let kb = started(1);
    let (reader, before) = (kb.foreign_reader(), inode(&kb));
    // The warehouse is padded to more than any file that the ingest may write.
    let padding =
        std::fs::File::options().read(true).write(true).open(kb.own("warehouse.duckdb")).unwrap();
    let length = padding.metadata().unwrap().len();
    padding.set_len(8 << 20).unwrap();
    rustix::fs::fcntl_lock(&padding, LockShared).unwrap();
    let limited = format!("trap '' XFSZ; ulimit -f 8192; exec $STRATA ingest {}", day(&kb, 2));
    let ingest = Running::spawn(kb.program("sh").args(["-c", &limited]));
    eventually("the alert fires", || starved(&kb).is_some());
    let message = text(&starved(&kb).unwrap()["message"]);
    assert!(message.contains("cannot step round it: File too large"), "{message}");

    assert_eq!(inode(&kb), before);
    padding.set_len(length).unwrap();
    drop((reader, padding));
    ingest.succeeds();
    kb.assert_whole(2 * STOCK_ROWS);
    assert!(!kb.own("warehouse.step").exists());
}

#[cfg(debug_assertions)]
mod interrupted {
    use rustix::process::Signal;

    use super::*;

    #[test]
    fn a_kill_at_any_point_of_a_step_loses_nothing_and_leaves_no_copy() {
        for step in ["step:locked", "step:copied", "step:synced", "step:renamed"] {
            let kb = started(1);
            let reader = kb.foreign_reader();
            kb.crash_at(step, &["ingest", &day(&kb, 2)]);
            assert_eq!(
                (kb.raw_rows(), documents_seen_by(&reader)),
                (STOCK_ROWS, 1),
                "after {step}"
            );
            drop(reader);
            kb.run(&["ingest", "day-2.csv"]);
            kb.assert_whole(2 * STOCK_ROWS);
            kb.run(&["verify"]);
            assert!(!kb.own("warehouse.step").exists(), "after {step}");
        }
    }

    #[test]
    fn a_log_that_a_crash_left_serves_the_copy_too() {
        let kb = started(1);
        kb.crash_at("commit", &["ingest", &day(&kb, 2)]);
        assert!(kb.own("warehouse.duckdb.wal").exists());
        let reader = kb.foreign_reader();
        kb.run(&["ingest", &day(&kb, 3)]);
        assert_eq!(documents_seen_by(&reader), 2);
        drop(reader);
        kb.assert_whole(3 * STOCK_ROWS);
        kb.run(&["verify"]);
    }

    #[test]
    fn a_foreign_writer_is_refused_in_mid_step() {
        for step in ["step:copied", "step:renamed"] {
            let kb = started(1);
            let reader = kb.foreign_reader();
            let ingest = kb.stop_at(step, &["ingest", &day(&kb, 2)]);
            drop(reader);
            let refusal = duckdb::Connection::open(kb.own("warehouse.duckdb")).unwrap_err();
            assert!(refusal.to_string().contains("Could not set lock"), "{refusal}");
            ingest.signal(Signal::CONT);
            ingest.succeeds();
            kb.assert_whole(2 * STOCK_ROWS);
        }
    }

    #[test]
    fn a_foreign_writer_that_gets_in_just_before_the_copy_is_waited_for_and_loses_nothing() {
        let kb = started(1);
        let reader = kb.foreign_reader();
        let ingest = kb.stop_at("step:decided", &["ingest", &day(&kb, 2)]);
        drop(reader);
        let writer = duckdb::Connection::open(kb.own("warehouse.duckdb")).unwrap();
        ingest.signal(Signal::CONT);
        eventually("it waits", || kb.alerts() == ["warehouse_blocked"]);
        writer.execute_batch("CREATE TABLE mine AS SELECT 7 AS n").unwrap();
        drop(writer);
        ingest.succeeds();
        kb.assert_whole(2 * STOCK_ROWS);
        assert_eq!(kb.answer("FROM mine"), ["7"]);
    }

    #[test]
    fn a_process_that_is_stopped_in_its_turn_is_named() {
        let kb = started(1);
        let reader = kb.foreign_reader();
        let stopped = kb.stop_at("step:renamed", &["ingest", &day(&kb, 2)]);
        let other = kb.start(&["ingest", &day(&kb, 3)]);
        let name = format!("PID {} ", stopped.0.id());
        eventually("it is named", || {
            kb.alerts() == ["process_stopped"] && kb.run(&["status"]).contains(&name)
        });
        drop((stopped, reader));
        other.succeeds();
    }
}
