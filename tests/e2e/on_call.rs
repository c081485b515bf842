//! What on-call sees and does: holders, evictions, alerts and metrics.

use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use rustix::fs::FlockOperation::LockExclusive;
use rustix::process::Signal;
use serde_json::json;

use crate::support::documents::{STOCK_HEADER, STOCK_ROWS, reports, stock};
use crate::support::redis::{PASSWORD, Redis};
use crate::support::terminal::Terminal;
use crate::support::{Kb, Running, eventually, text};

fn started() -> Kb {
    let kb = Kb::new().with("READER_PATIENCE", 0);
    kb.run(&["ingest", &kb.file("a.csv", stock(STOCK_HEADER, 1))]);
    kb
}

/// Another process with the warehouse open: the storm demo's reader, run by a shell after `prelude`.
fn foreign_process(kb: &Kb, prelude: &str) -> Running {
    let mut command = kb.program("sh");
    command.args(["-c", &format!("{prelude} exec $STRATA child long-reader")]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let file = kb.own("warehouse.duckdb");
    let path = file.as_os_str().as_bytes();
    let request = [b"?", &(path.len() as u64).to_le_bytes()[..], path].concat();
    child.stdin.as_mut().unwrap().write_all(&request).unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    Running(child)
}

#[test]
fn only_a_foreign_holder_is_evicted_even_if_it_is_stopped_or_will_not_end() {
    for (prelude, said) in [("", "evicted PID"), ("trap '' TERM;", "killing it")] {
        let kb = started();
        let holder = foreign_process(&kb, prelude);
        holder.signal(Signal::STOP);
        eventually("it shows as stopped", || {
            kb.json(&["locks"])["holders"][0]["state"] == "stopped"
        });
        assert_ne!(kb.json(&["locks"])["holders"][0]["user"], "");
        let ingest = kb.start(&["ingest", &kb.file("b.csv", stock(STOCK_HEADER, 2))]);
        for bystander in [ingest.0.id(), std::process::id(), 0, u32::MAX] {
            let refusal = kb.fail(1, &["control", "evict", &bystander.to_string()]);
            assert!(refusal.contains("is not another program that holds"), "{refusal}");
        }

        assert!(kb.run(&["control", "evict", &holder.0.id().to_string()]).contains(said));
        assert_eq!(holder.exit_code(), None);
        ingest.succeeds();
        kb.assert_whole(2 * STOCK_ROWS);
        assert!(kb.run(&["events"]).contains("tester evicted PID"));
    }
}

#[test]
fn on_a_terminal_an_eviction_waits_for_a_yes() {
    let kb = started();
    let holder = foreign_process(&kb, "");
    let line = format!("$STRATA control evict {}; exec $STRATA", holder.0.id());
    let terminal = Terminal::open(&kb, &line);
    terminal.shows("[y/N]");
    terminal.press(&["Enter"]);
    terminal.shows("foreign");
    terminal.press(&["2", "E"]);
    terminal.shows("Its unsaved work is lost");
    terminal.press(&["y"]);
    assert_eq!(holder.exit_code(), None);
}

#[test]
fn whoever_keeps_the_catalog_locked_is_named() {
    let kb = started();
    let catalog = kb.catalog();
    catalog.execute_batch("BEGIN IMMEDIATE").unwrap();
    eventually("it is named", || {
        kb.json(&["locks"])["catalog_holder"]["pid"] == std::process::id()
    });
    eventually("the alert fires", || kb.alerts() == ["catalog_blocked"]);
    drop(catalog);
    kb.run(&["status", "--check"]);
}

#[test]
fn a_hold_that_the_kernel_does_not_have_is_not_shown() {
    let kb = started();
    let watcher = kb.start(&["ingest", "--watch", &reports(&kb, 0..1, 1, 1)]);
    eventually("it is idle", || kb.json(&["status"])["published"] == 2);
    let sql = "UPDATE holds SET closed_at = NULL WHERE pid = ?";
    assert!(kb.catalog().execute(sql, [watcher.0.id()]).unwrap() > 0);
    eventually("none is shown", || kb.json(&["locks"])["holders"] == json!([]));
}

#[test]
fn a_failed_document_a_forgotten_pause_and_a_clock_that_went_back_each_fail_the_check() {
    let kb = started();
    kb.fail(1, &["ingest", &kb.file("broken.pdf", "%PDF-1.7 and no more")]);
    assert_eq!(kb.alerts(), ["documents_failed"]);
    kb.run(&["remove", "broken.pdf"]);

    kb.run(&["control", "pause"]);
    kb.run(&["status", "--check"]);
    kb.catalog().execute_batch("UPDATE kb SET paused_at = paused_at - 7200000").unwrap();
    assert_eq!(kb.alerts(), ["ingest_paused"]);
    kb.run(&["control", "resume"]);

    kb.catalog().execute_batch("UPDATE events SET at = at + 7200000").unwrap();
    assert_eq!(kb.alerts(), ["clock_went_back"]);
    kb.run(&["ingest", &kb.file("b.csv", stock(STOCK_HEADER, 2))]);
    kb.run(&["status", "--check"]);
}

#[test]
fn metrics_answer_while_the_warehouse_is_locked() {
    let kb = started();
    let _hold = kb.foreign_hold(LockExclusive);
    let metrics = kb.run(&["metrics"]);
    for sample in [
        r#"strata_rows{kb="default"} 6.0"#,
        r#"strata_holders{kb="default",program="foreign"} 1.0"#,
        r#"strata_alert{kb="default",name="writer_starved"} 0.0"#,
    ] {
        assert!(metrics.lines().any(|line| line == sample), "{sample} is not in {metrics}");
    }
}

#[test]
fn a_redis_that_cannot_serve_is_named_for_what_it_is() {
    let primary = Redis::start();
    let cluster = format!("--cluster-enabled yes --cluster-port {}", Redis::free_port());
    let replica = format!("--replicaof 127.0.0.1 {}", primary.port);
    let user = format!("--user narrow on >{PASSWORD} ~strata_* +@all");
    for (options, said, is_fatal) in [
        ("--maxmemory 64mb --maxmemory-policy allkeys-lru", "evicts keys", false),
        (&cluster, "node of a Cluster", true),
        (&replica, "read-only replica", true),
        (&user, "write the keys bull:*", true),
    ] {
        let redis = Redis::with_options(|port| format!("--port {port} {options}"));
        let url = redis.url().replace("//:", if options == user { "//narrow:" } else { "//:" });
        let kb = Kb::new().with("REDIS_URL", url);
        let doctor = kb.command(&["doctor"]).output().unwrap();
        assert!(
            !doctor.status.success() && String::from_utf8(doctor.stdout).unwrap().contains(said),
            "{said}"
        );
        let alerts = kb.json(&["status"])["alerts"].take();
        assert_eq!((&alerts[0]["name"], &alerts[1]), (&json!("redis_unfit"), &json!(null)));
        assert!(text(&alerts[0]["message"]).contains(said));
        let ingest = ["ingest", &kb.file("a.csv", stock(STOCK_HEADER, 1))];
        match is_fatal {
            true => [&ingest[..], &["worker"], &["model"]]
                .into_iter()
                .for_each(|command| assert!(kb.fail(1, command).contains(said), "{command:?}")),
            false => drop(kb.run(&ingest)),
        }
    }
}

#[test]
fn a_worker_on_another_database_is_no_worker() {
    let redis = Redis::start();
    let (kb, elsewhere) = (redis.kb(), Kb::new().with("REDIS_URL", format!("{}/3", redis.url())));
    let _worker = elsewhere.start(&["worker"]);
    let _ingest = kb.start(&["ingest", "--workers", "0", &reports(&kb, 0..1, 1, 1)]);
    eventually("the alert says so", || {
        kb.run(&["status"]).contains("no worker on this database; 1 is on another")
    });
}
