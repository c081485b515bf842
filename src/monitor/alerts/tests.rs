//! Each rule fires on its condition, and stays quiet just short of it.

use std::sync::Arc;

use super::*;
use crate::model::activity::{Fault, LeaseHolder, Mode, Phase, Process, ProcessState, Round};
use crate::model::budget::{BudgetReport, PromptSize};
use crate::model::ids::{LoadSeq, RoundId, Version};
use crate::model::listing::{DocumentRow, Stage, VersionRow};
use crate::monitor::state::{Model, Party};

fn ago(seconds: i64) -> DateTime<Utc> {
    DateTime::UNIX_EPOCH - chrono::Duration::seconds(seconds)
}

fn party(mode: Mode, seconds: i64) -> Party {
    let text = String::new;
    Party {
        pid: Some(77),
        mode,
        since: ago(seconds),
        foreign: true,
        process: Process { command: "bi".into(), ..Process::default() },
        stage: text(),
        subject: text(),
    }
}

fn holder(seconds_left: u64, heartbeat: bool) -> Option<LeaseHolder> {
    Some(LeaseHolder {
        token: "t".into(),
        pid: Some(5),
        ttl: Some(Duration::from_secs(seconds_left)),
        heartbeat,
    })
}

fn round(outcome: RoundOutcome, budget: Option<BudgetReport>) -> Arc<Vec<Round>> {
    let (advisor, started_at, ended_at, error) =
        ("llm".into(), ago(2), Some(ago(1)), Some("no key".into()));
    let (phase, outcome) = (Phase::Propose, Some(outcome));
    Arc::new(vec![Round {
        id: RoundId(1),
        pid: 5,
        advisor,
        trailing: false,
        started_at,
        ended_at,
        phase,
        outcome,
        version: None,
        error,
        matching: None,
        budget,
    }])
}

/// `arrange` is told whether to go past the threshold. Returns the alert's message.
fn check(name: &str, arrange: impl Fn(&mut State, bool)) -> String {
    let alerts = |past| {
        let mut state = State::default();
        arrange(&mut state, past);
        evaluate(&state)
    };
    assert_eq!(alerts(false), [], "{name} should be quiet");
    let fired = alerts(true);
    assert_eq!(fired.iter().map(|alert| alert.name).collect::<Vec<_>>(), [name]);
    fired[0].message.clone()
}

#[test]
fn the_model_is_stalled_after_two_minutes_or_a_failed_round() {
    check("model_stalled", |state, past| {
        state.kb.behind_since = Some(ago(if past { 121 } else { 119 }))
    });
    let message = check("model_stalled", |state, past| {
        state.kb.behind_since = Some(ago(5));
        state.rounds.recent =
            round(if past { RoundOutcome::Failed } else { RoundOutcome::Minted }, None);
    });
    assert!(message.ends_with("the last round failed: no key"), "{message}");
}

#[test]
fn a_long_wait_names_the_holder() {
    for (name, mode, said) in [
        ("writer_starved", Mode::Read, "1 writer waits"),
        ("warehouse_blocked", Mode::Write, "1 job waits"),
    ] {
        let message = check(name, |state, past| {
            state.locks.holders = vec![party(mode, 7)];
            state.locks.waiters = vec![party(Mode::Write, if past { 6 } else { 4 })];
        });
        assert_eq!(message, format!("{said} behind the {} hold of PID 77 (bi)", mode.word()));
    }
}

#[test]
fn a_long_hold_needs_no_waiter() {
    check("long_hold", |state, past| {
        state.locks.holders = vec![party(Mode::Read, if past { 16 } else { 14 })]
    });
}

#[test]
fn the_lease_is_watched_for_expiry_silence_and_an_orphaned_flag() {
    check("lease_near_expiry", |state, past| {
        state.rounds.lease.holder = holder(if past { 599 } else { 601 }, true)
    });
    check("lease_without_heartbeat", |state, past| state.rounds.lease.holder = holder(7000, !past));
    check("rerun_without_holder", |state, past| {
        state.rounds.lease.rerun = true;
        state.rounds.lease.holder = holder(7000, true).filter(|_| !past);
    });
}

#[test]
fn only_a_prompt_that_was_sent_can_be_over_budget() {
    let report = |sent, families| {
        let prompts = vec![PromptSize { families, ..Default::default() }];
        Some(BudgetReport { budget: 100_000, sent, prompts, ..Default::default() })
    };
    check("prompt_over_budget", |state, past| {
        state.rounds.recent = round(RoundOutcome::Minted, report(past, 149_729))
    });
    check("prompt_over_budget", |state, past| {
        state.rounds.recent = round(RoundOutcome::Minted, report(true, 100_000 + u64::from(past)))
    });
}

#[test]
fn faults_are_alerts_while_they_last() {
    for (name, source) in [
        ("llm_unreachable", FaultSource::Llm),
        ("store_failing", FaultSource::Warehouse),
        ("view_failing", FaultSource::View),
        ("warehouse_damaged", FaultSource::File),
        ("warehouse_damaged", FaultSource::Rows),
        ("worker_refused", FaultSource::Worker),
    ] {
        check(name, |state, past| {
            (state.ingest.queued, state.ingest.attended) = (1, true);
            state.faults.extend(past.then(|| Fault {
                source,
                message: "down".into(),
                since: ago(1),
            }));
        });
    }
    check("redis_unreachable", |state, past| {
        state.rounds.unreachable = past.then(|| "refused".into())
    });
}

#[test]
fn work_that_nobody_will_do_is_flagged() {
    check("ingest_abandoned", |state, past| {
        (state.ingest.queued, state.ingest.attended) = (3, !past)
    });
    check("no_workers", |state, past| {
        let (name, path, stage, warnings) = (String::new(), String::new(), Stage::Queued, vec![]);
        let waiting = DocumentRow {
            id: Default::default(),
            waiting: None,
            recipe: None,
            name,
            path,
            title: None,
            stage,
            pages: 0,
            percent: None,
            pages_done: 0,
            tables: 0,
            rows: 0,
            warnings,
            error: None,
            added_at: ago(6),
        };
        state.documents = Arc::new(vec![waiting]);
        (state.rounds.redis, state.rounds.jobs_waiting, state.rounds.workers) =
            (Some("r".into()), 1, usize::from(!past));
    });
    check("views_behind", |state, past| {
        let (cause, author, summary) = Default::default();
        let minted = VersionRow {
            version: Version(1),
            created_at: ago(if past { 11 } else { 9 }),
            cause,
            author,
            summary,
            watermark: LoadSeq(0),
        };
        state.model = Arc::new(Model { versions: vec![minted], ..Default::default() });
    });
}

#[test]
fn the_runbook_has_every_rule() {
    let runbook =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/operations.md"))
            .unwrap();
    for rule in &RULES {
        assert!(runbook.contains(&format!("| `{}` |", rule.name)), "{} is missing", rule.name);
    }
}

#[test]
fn a_failing_stores_advice_follows_the_cause() {
    for (failure, advice) in [
        ("IO Error: Could not write file \"w\": No space left on device", "free disk space"),
        ("the catalog failed: database or disk is full", "free disk space"),
        ("cannot use kept: Permission denied (os error 13)", "let this user write"),
        ("Out of Memory Error: failed to pin block", "more memory"),
        ("Catalog Error: Table with name f_1 does not exist", "strata verify"),
    ] {
        assert!(remedy(failure).contains(advice), "{failure}");
    }
}

#[test]
fn a_starved_writer_says_why_it_cannot_step_round() {
    let mut state = State::default();
    (state.locks.holders, state.locks.waiters) =
        (vec![party(Mode::Read, 7)], vec![party(Mode::Write, 7)]);
    assert!(evaluate(&state)[0].action.contains("step-round"));
    state.faults =
        vec![Fault { source: FaultSource::Step, message: "no room".into(), since: ago(1) }];
    let alert = evaluate(&state).remove(0);
    assert!(alert.message.ends_with("; no room") && alert.action.contains("evict"), "{alert:?}");
}

#[test]
fn a_stopped_waiter_is_named() {
    let message = check("process_stopped", |state, past| {
        let mut stopped = Party { pid: Some(78), ..party(Mode::Write, if past { 6 } else { 4 }) };
        stopped.process.state = ProcessState::Stopped;
        state.locks.waiters = vec![party(Mode::Read, 60), stopped];
    });
    assert!(message.starts_with("PID 78"), "{message}");
}

#[test]
fn a_pause_is_forgotten_sooner_if_documents_wait() {
    for (queued, limit) in [(1, 600), (0, 3600)] {
        check("ingest_paused", |state, past| {
            let paused_at = Some(ago(if past { limit } else { limit - 1 }));
            (state.ingest.paused_at, state.ingest.queued) = (paused_at, queued);
            state.ingest.attended = true;
        });
    }
}

#[test]
fn the_disk_is_low_without_room_for_a_second_warehouse() {
    check("disk_low", |state, past| {
        state.kb.warehouse_bytes = 500_000_000;
        state.kb.free_bytes = Some(if past { 599_000_000 } else { 601_000_000 });
    });
}

#[test]
fn a_clock_that_went_back_shows_and_a_small_correction_does_not() {
    check("clock_went_back", |state, past| {
        state.kb.behind_since = Some(ago(if past { -61 } else { -59 }));
    });
}
