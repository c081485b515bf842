//! Alerts: small named rules that say what is wrong, since when, and what to do.

mod locks;
mod machine;

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::state::{Alert, State};
use crate::coord::fitness::RedisFlaw;
use crate::model::activity::{FaultSource, RoundOutcome, Severity, brief, elapsed};
use crate::model::listing::Stage;
use crate::model::words::count;

/// Longer than a queue of ordinary holds, and soon enough to be seen within ten seconds.
const LONG_WAIT: Duration = Duration::from_secs(5);
/// A lease is renewed to two hours between phases, so one phase has used nearly all of that.
const LEASE_MARGIN: Duration = Duration::from_secs(600);
/// Four debounces. A healthy round starts within one.
const MODEL_LAG: Duration = Duration::from_secs(120);
/// A version is published in the next write hold.
const PUBLISH_LAG: Duration = Duration::from_secs(10);
/// A pause is taken for forgotten after the first if documents wait, and else after the second.
const PAUSE_LIMITS: [Duration; 2] = [Duration::from_secs(600), Duration::from_secs(3600)];

struct AlertRule {
    name: &'static str,
    level: Severity,
    /// What to do, given the message on what is wrong.
    action: fn(&State, &str) -> &'static str,
    check: fn(&State) -> Option<Symptom>,
}

/// What is wrong, and since when if that is known.
type Symptom = (String, Option<DateTime<Utc>>);

/// Gravest first. The runbook has an entry for each.
const RULES: [AlertRule; 24] = [
    AlertRule {
        name: "warehouse_damaged",
        level: Severity::Error,
        check: |state| fault(state, FaultSource::File).or_else(|| fault(state, FaultSource::Rows)),
        action: |_, _| "run `strata rebuild`, or restore a backup",
    },
    AlertRule {
        name: "catalog_blocked",
        level: Severity::Error,
        check: locks::catalog_blocked,
        action: |_, _| "let that process go on with `kill -CONT`, or end it; nothing is lost",
    },
    AlertRule {
        name: "model_stalled",
        level: Severity::Error,
        check: model_stalled,
        action: |_, _| "let a slow round finish, or clear the cause and run `strata model`",
    },
    AlertRule {
        name: "writer_starved",
        level: Severity::Error,
        check: locks::writer_starved,
        action: |state, _| locks::way_past_readers(state),
    },
    AlertRule {
        name: "warehouse_blocked",
        level: Severity::Error,
        check: locks::warehouse_blocked,
        action: |state, _| locks::way_past_a_writer(state),
    },
    AlertRule {
        name: "process_stopped",
        level: Severity::Error,
        check: locks::process_stopped,
        action: |_, _| "let it go on with `kill -CONT`, or end it; nothing is lost",
    },
    AlertRule {
        name: "store_failing",
        level: Severity::Error,
        check: |state| fault(state, FaultSource::Warehouse),
        action: |_, failure| remedy(failure),
    },
    AlertRule {
        name: "view_failing",
        level: Severity::Error,
        check: |state| fault(state, FaultSource::View),
        action: |_, _| "rename the ObjectType, or drop what has its view's name and run `strata model`",
    },
    AlertRule {
        name: "redis_unreachable",
        level: Severity::Error,
        check: |state| Some((state.rounds.unreachable.clone()?, None)),
        action: |_, _| "start Redis, or correct STRATA_REDIS_URL; the work resumes",
    },
    AlertRule {
        name: "redis_unfit",
        level: Severity::Error,
        check: redis_unfit,
        action: |state, _| state.rounds.unfit.as_ref().map_or("", RedisFlaw::remedy),
    },
    AlertRule {
        name: "llm_unreachable",
        level: Severity::Error,
        check: |state| fault(state, FaultSource::Llm),
        action: |_, _| "run `strata doctor`, then `strata model`",
    },
    AlertRule {
        name: "disk_low",
        level: Severity::Warning,
        check: machine::disk_low,
        action: |_, _| "free disk space",
    },
    AlertRule {
        name: "clock_went_back",
        level: Severity::Warning,
        check: machine::clock_went_back,
        action: |_, _| "set the clock right; other alerts may come late meanwhile",
    },
    AlertRule {
        name: "documents_failed",
        level: Severity::Warning,
        check: documents_failed,
        action: |_, _| "see `strata documents`; ingest a sound copy of each, or remove it",
    },
    AlertRule {
        name: "ingest_paused",
        level: Severity::Warning,
        check: ingest_paused,
        action: |_, _| "run `strata control resume`",
    },
    AlertRule {
        name: "worker_refused",
        level: Severity::Warning,
        check: worker_refused,
        action: |_, _| "give every worker the same build and LLM settings",
    },
    AlertRule {
        name: "no_workers",
        level: Severity::Warning,
        check: no_workers,
        action: |_, _| "start one: `strata worker`",
    },
    AlertRule {
        name: "ingest_abandoned",
        level: Severity::Warning,
        check: ingest_abandoned,
        action: |_, _| "run the ingest again, or open the console; either resumes it",
    },
    AlertRule {
        name: "lease_without_heartbeat",
        level: Severity::Warning,
        check: lease_without_heartbeat,
        action: |_, _| "run a round, which takes the lease over",
    },
    AlertRule {
        name: "lease_near_expiry",
        level: Severity::Warning,
        check: lease_near_expiry,
        action: |_, _| "cancel the round if its phase is stuck",
    },
    AlertRule {
        name: "rerun_without_holder",
        level: Severity::Warning,
        check: rerun_without_holder,
        action: |_, _| "run a round: `strata model`",
    },
    AlertRule {
        name: "long_hold",
        level: Severity::Warning,
        check: locks::long_hold,
        action: |_, _| "ask its owner to close the warehouse between queries",
    },
    AlertRule {
        name: "views_behind",
        level: Severity::Warning,
        check: views_behind,
        action: |_, _| "run `strata model`, which publishes it",
    },
    AlertRule {
        name: "prompt_over_budget",
        level: Severity::Warning,
        check: prompt_over_budget,
        action: |_, _| "raise STRATA_SYNTH_TOKEN_BUDGET, within the model's ceiling",
    },
];

pub fn names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.name)
}

pub fn evaluate(state: &State) -> Vec<Alert> {
    let fire = |rule: &AlertRule| {
        let (message, since) = (rule.check)(state)?;
        Some(Alert {
            name: rule.name,
            level: rule.level,
            action: (rule.action)(state, &message),
            message,
            since,
        })
    };
    RULES.iter().filter_map(fire).collect()
}

/// DuckDB gives its causes only as text, so all three stores' failures are told by their words.
fn remedy(failure: &str) -> &'static str {
    const REMEDIES: [(&[&str], &str); 5] = [
        (
            &["no space left", "disk is full", "quota", "file too large"],
            "free disk space; the work resumes",
        ),
        (
            &["permission denied", "readonly", "read-only file"],
            "let this user write the knowledgebase's folder; the work resumes",
        ),
        (&["out of memory", "failed to allocate"], "give Strata more memory; the work resumes"),
        (&["upgrade strata"], "upgrade Strata"),
        (&["malformed", "not a database"], "restore the knowledgebase from a backup"),
    ];
    let failure = failure.to_lowercase();
    let known = REMEDIES.iter().find(|(signs, _)| signs.iter().any(|sign| failure.contains(sign)));
    known.map_or("run `strata verify`, which names any damage and its remedy", |(_, remedy)| remedy)
}

fn model_stalled(state: &State) -> Option<Symptom> {
    let since = state.kb.behind_since?;
    let last = state
        .rounds
        .recent
        .iter()
        .find(|round| round.outcome != Some(RoundOutcome::SkippedAlreadyRunning));
    let failure = last.filter(|round| {
        round.outcome == Some(RoundOutcome::Failed) && round.ended_at >= Some(since)
    });
    let why =
        match (failure, last.filter(|round| round.outcome.is_none()), &state.rounds.lease.holder) {
            (Some(failed), ..) => {
                format!("the last round failed: {}", failed.error.as_deref().unwrap_or_default())
            }
            _ if elapsed(since, state.now) < MODEL_LAG => return None,
            (_, Some(running), Some(_)) => {
                format!("the round in PID {} is still in {}", running.pid, running.phase.word())
            }
            (.., Some(holder)) => format!("the lease is held by {}", holder.token),
            (.., None) => "no round is running".to_owned(),
        };
    Some((format!("documents are landing but the model is not advancing: {why}"), Some(since)))
}

fn lease_without_heartbeat(state: &State) -> Option<Symptom> {
    let pid = state.rounds.lease.holder.as_ref().filter(|holder| !holder.heartbeat)?.pid?;
    Some((format!("PID {pid} holds the lease but has no heartbeat"), None))
}

fn lease_near_expiry(state: &State) -> Option<Symptom> {
    let holder = state.rounds.lease.holder.as_ref()?;
    let left = holder.ttl.filter(|left| *left < LEASE_MARGIN)?;
    Some((format!("the lease of PID {} expires in {}", holder.pid?, brief(left)), None))
}

fn rerun_without_holder(state: &State) -> Option<Symptom> {
    let lease = &state.rounds.lease;
    (lease.rerun && lease.holder.is_none())
        .then(|| ("a rerun is flagged, and no holder is left to run it".to_owned(), None))
}

fn prompt_over_budget(state: &State) -> Option<Symptom> {
    let (round, report) =
        state.rounds.recent.iter().find_map(|round| Some((round, round.budget.as_ref()?)))?;
    let over = report.sent && report.largest() > report.budget.max(state.kb.token_budget);
    over.then(|| {
        (
            format!("a prompt took {} tokens of a budget of {}", report.largest(), report.budget),
            Some(round.started_at),
        )
    })
}

fn views_behind(state: &State) -> Option<Symptom> {
    let unpublished =
        state.model.versions.iter().take_while(|row| row.version > state.kb.published).last()?;
    let unattended =
        state.locks.waiters.is_empty() && state.locks.holders.iter().all(|holder| holder.foreign);
    (unattended && elapsed(unpublished.created_at, state.now) >= PUBLISH_LAG).then(|| {
        (
            format!(
                "version {} is active, but the views show version {}",
                state.kb.version, state.kb.published
            ),
            Some(unpublished.created_at),
        )
    })
}

fn ingest_abandoned(state: &State) -> Option<Symptom> {
    let pending = state.ingest.queued + state.ingest.reading + state.ingest.loading;
    (pending > 0 && !state.ingest.attended).then(|| {
        (
            format!(
                "no live process is working on {}",
                count(pending, "unfinished document", "unfinished documents")
            ),
            None,
        )
    })
}

fn no_workers(state: &State) -> Option<Symptom> {
    let rounds = &state.rounds;
    let idle = rounds.redis.is_some()
        && rounds.unreachable.is_none()
        && rounds.workers + rounds.jobs_active == 0;
    let since = state
        .documents
        .iter()
        .filter(|document| !document.stage.is_finished())
        .map(|document| document.added_at)
        .min()?;
    let jobs = count(rounds.jobs_waiting, "job waits", "jobs wait");
    let elsewhere = match rounds.workers_elsewhere {
        0 => String::new(),
        others => format!(
            " on this database; {} on another, so compare the ends of their STRATA_REDIS_URL",
            count(others, "is", "are")
        ),
    };
    (idle && rounds.jobs_waiting > 0 && elapsed(since, state.now) >= LONG_WAIT)
        .then(|| (format!("{jobs} on Redis, and there is no worker{elsewhere}"), Some(since)))
}

fn redis_unfit(state: &State) -> Option<Symptom> {
    let (host, flaw) = state.rounds.redis.as_ref().zip(state.rounds.unfit.as_ref())?;
    Some((format!("Redis at {host} {flaw}"), None))
}

fn documents_failed(state: &State) -> Option<Symptom> {
    let mut failed = state.documents.iter().filter(|document| document.stage == Stage::Failed);
    let first = failed.next()?;
    let others = match failed.count() {
        0 => String::new(),
        others => format!(" and {}", count(others, "other document", "other documents")),
    };
    Some((format!("{}{others} could not be loaded", first.name), Some(first.added_at)))
}

fn ingest_paused(state: &State) -> Option<Symptom> {
    let (since, queued) = (state.ingest.paused_at?, state.ingest.queued);
    let waiting = count(queued, "document waits", "documents wait");
    (elapsed(since, state.now) >= PAUSE_LIMITS[usize::from(queued == 0)])
        .then(|| (format!("ingest is still paused, and {waiting}"), Some(since)))
}

fn worker_refused(state: &State) -> Option<Symptom> {
    fault(state, FaultSource::Worker).filter(|_| state.ingest.queued + state.ingest.describing > 0)
}

fn fault(state: &State, source: FaultSource) -> Option<Symptom> {
    state
        .faults
        .iter()
        .find(|fault| fault.source == source)
        .map(|fault| (fault.message.clone(), Some(fault.since)))
}

#[cfg(test)]
mod tests;
