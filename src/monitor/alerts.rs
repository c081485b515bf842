//! Alerts: small named rules that say what is wrong, since when, and what to do.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::state::{Alert, Party, State};
use crate::model::activity::{FaultSource, Foreigner, Level, Mode, Outcome, brief, elapsed};
use crate::model::words::count;

/// Strata's own holds take well under a second.
const LONG_HOLD: Duration = Duration::from_secs(15);
/// Longer than a queue of ordinary holds, and soon enough to be seen within ten seconds.
const LONG_WAIT: Duration = Duration::from_secs(5);
/// A lease is renewed to two hours between phases, so one phase has used nearly all of that.
const LEASE_MARGIN: Duration = Duration::from_secs(600);
/// Four debounces. A healthy round starts within one.
const MODEL_LAG: Duration = Duration::from_secs(120);
/// A version is published in the next write hold.
const PUBLISH_LAG: Duration = Duration::from_secs(10);

struct Rule {
    name: &'static str,
    level: Level,
    /// What to do, given what is wrong.
    action: fn(&str) -> &'static str,
    check: fn(&State) -> Option<Finding>,
}

/// What is wrong, and since when if that is known.
type Finding = (String, Option<DateTime<Utc>>);

/// Gravest first. The runbook has an entry for each.
const RULES: [Rule; 17] = [
    Rule {
        name: "warehouse_damaged",
        level: Level::Error,
        check: |state| fault(state, FaultSource::File).or_else(|| fault(state, FaultSource::Rows)),
        action: |_| "run `strata rebuild`, or restore a backup",
    },
    Rule {
        name: "model_stalled",
        level: Level::Error,
        check: model_stalled,
        action: |_| "let a slow round finish, or clear the cause and run `strata model`",
    },
    Rule {
        name: "writer_starved",
        level: Level::Error,
        check: writer_starved,
        action: |_| "close that reader's connection; nothing is lost meanwhile",
    },
    Rule {
        name: "warehouse_blocked",
        level: Level::Error,
        check: warehouse_blocked,
        action: |_| "close that program's connection; nothing is lost meanwhile",
    },
    Rule {
        name: "store_failing",
        level: Level::Error,
        check: |state| fault(state, FaultSource::Warehouse),
        action: remedy,
    },
    Rule {
        name: "view_failing",
        level: Level::Error,
        check: |state| fault(state, FaultSource::View),
        action: |_| "rename the ObjectType, or drop what has its view's name and run `strata model`",
    },
    Rule {
        name: "redis_unreachable",
        level: Level::Error,
        check: |state| Some((state.rounds.unreachable.clone()?, None)),
        action: |_| "start Redis, or correct STRATA_REDIS_URL; the work resumes",
    },
    Rule {
        name: "llm_unreachable",
        level: Level::Error,
        check: |state| fault(state, FaultSource::Llm),
        action: |_| "run `strata doctor`, then `strata model`",
    },
    Rule {
        name: "worker_refused",
        level: Level::Warning,
        check: worker_refused,
        action: |_| "give every worker the same build and LLM settings",
    },
    Rule {
        name: "no_workers",
        level: Level::Warning,
        check: no_workers,
        action: |_| "start one: `strata worker`",
    },
    Rule {
        name: "ingest_abandoned",
        level: Level::Warning,
        check: ingest_abandoned,
        action: |_| "run the ingest again, or open the console; either resumes it",
    },
    Rule {
        name: "lease_without_heartbeat",
        level: Level::Warning,
        check: lease_without_heartbeat,
        action: |_| "run a round, which takes the lease over",
    },
    Rule {
        name: "lease_near_expiry",
        level: Level::Warning,
        check: lease_near_expiry,
        action: |_| "cancel the round if its phase is stuck",
    },
    Rule {
        name: "rerun_without_holder",
        level: Level::Warning,
        check: rerun_without_holder,
        action: |_| "run a round: `strata model`",
    },
    Rule {
        name: "long_hold",
        level: Level::Warning,
        check: long_hold,
        action: |_| "ask its owner to close the warehouse between queries",
    },
    Rule {
        name: "views_behind",
        level: Level::Warning,
        check: views_behind,
        action: |_| "run `strata model`, which publishes it",
    },
    Rule {
        name: "prompt_over_budget",
        level: Level::Warning,
        check: prompt_over_budget,
        action: |_| "raise STRATA_SYNTH_TOKEN_BUDGET, within the model's ceiling",
    },
];

pub fn evaluate(state: &State) -> Vec<Alert> {
    let fire = |rule: &Rule| {
        let (message, since) = (rule.check)(state)?;
        Some(Alert {
            name: rule.name,
            level: rule.level,
            action: (rule.action)(&message),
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

fn model_stalled(state: &State) -> Option<Finding> {
    let since = state.kb.behind_since?;
    let last = state
        .rounds
        .recent
        .iter()
        .find(|round| round.outcome != Some(Outcome::SkippedAlreadyRunning));
    let failure = last
        .filter(|round| round.outcome == Some(Outcome::Failed) && round.ended_at >= Some(since));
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

fn writer_starved(state: &State) -> Option<Finding> {
    blocked_by(state, Mode::Read)
}

fn warehouse_blocked(state: &State) -> Option<Finding> {
    blocked_by(state, Mode::Write)
}

/// Someone has waited long, behind a holder in `mode` that has been there about as long.
fn blocked_by(state: &State, mode: Mode) -> Option<Finding> {
    let older = |party: &&Party, age| elapsed(party.since, state.now) >= age;
    let blocked = |party: &&Party| mode == Mode::Write || party.mode == Mode::Write;
    let longest =
        state.locks.waiters.iter().filter(blocked).find(|waiter| older(waiter, LONG_WAIT))?;
    let holder =
        state.locks.holders.iter().find(|holder| {
            holder.mode == mode && (holder.foreign || older(holder, LONG_WAIT / 2))
        })?;
    let (one, many) = if mode == Mode::Read {
        ("writer waits", "writers wait")
    } else {
        ("job waits", "jobs wait")
    };
    let waiting = count(state.locks.waiters.iter().filter(blocked).count(), one, many);
    Some((
        format!("{waiting} behind the {} hold of {}", mode.word(), name(holder)),
        Some(longest.since),
    ))
}

/// Quiet while a graver alert already names the holder.
fn long_hold(state: &State) -> Option<Finding> {
    if writer_starved(state).or_else(|| warehouse_blocked(state)).is_some() {
        return None;
    }
    let holder =
        state.locks.holders.iter().find(|holder| elapsed(holder.since, state.now) >= LONG_HOLD)?;
    let age = brief(elapsed(holder.since, state.now));
    Some((format!("{} has had the warehouse open for {age}", name(holder)), Some(holder.since)))
}

fn lease_without_heartbeat(state: &State) -> Option<Finding> {
    let pid = state.rounds.lease.holder.as_ref().filter(|holder| !holder.heartbeat)?.pid?;
    Some((format!("PID {pid} holds the lease but has no heartbeat"), None))
}

fn lease_near_expiry(state: &State) -> Option<Finding> {
    let holder = state.rounds.lease.holder.as_ref()?;
    let left = holder.ttl.filter(|left| *left < LEASE_MARGIN)?;
    Some((format!("the lease of PID {} expires in {}", holder.pid?, brief(left)), None))
}

fn rerun_without_holder(state: &State) -> Option<Finding> {
    let lease = &state.rounds.lease;
    (lease.rerun && lease.holder.is_none())
        .then(|| ("a rerun is flagged, and no holder is left to run it".to_owned(), None))
}

fn prompt_over_budget(state: &State) -> Option<Finding> {
    let (round, report) =
        state.rounds.recent.iter().find_map(|round| Some((round, round.budget.as_ref()?)))?;
    let over = report.sent && report.largest() > report.budget.max(state.kb.token_budget);
    over.then(|| {
        (
            format!(
                "a synthesis prompt took {} tokens of a budget of {}",
                report.largest(),
                report.budget
            ),
            Some(round.started_at),
        )
    })
}

fn views_behind(state: &State) -> Option<Finding> {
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

fn ingest_abandoned(state: &State) -> Option<Finding> {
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

fn no_workers(state: &State) -> Option<Finding> {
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
    (idle && rounds.jobs_waiting > 0 && elapsed(since, state.now) >= LONG_WAIT).then(|| {
        (
            format!(
                "{} on Redis, and there is no worker",
                count(rounds.jobs_waiting, "job waits", "jobs wait")
            ),
            Some(since),
        )
    })
}

fn worker_refused(state: &State) -> Option<Finding> {
    fault(state, FaultSource::Worker).filter(|_| state.ingest.queued + state.ingest.profiling > 0)
}

fn fault(state: &State, source: FaultSource) -> Option<Finding> {
    state
        .faults
        .iter()
        .find(|fault| fault.source == source)
        .map(|fault| (fault.message.clone(), Some(fault.since)))
}

fn name(party: &Party) -> String {
    Foreigner { pid: party.pid, mode: party.mode, command: party.command.clone() }.to_string()
}

#[cfg(test)]
mod tests;
