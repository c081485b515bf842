//! On-call's commands: `status`, `locks`, `metrics` and `events`. None waits for the warehouse.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use color_eyre::eyre::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::output::OutputColumn::{Number, Text};
use super::output::{Output, escape, note, table};
use super::{Exit, knowledgebases, listings};
use crate::config::{Config, DEFAULT_KB};
use crate::model::activity::{Event, Severity, brief, elapsed};
use crate::model::listing::{DocumentRow, Stage};
use crate::model::words::count;
use crate::monitor::state::{Alert, Party, Percentiles, State};
use crate::monitor::{Monitor, metrics};
use crate::pipeline::{Kb, verify};
use crate::store::WAREHOUSE_FILE;

const FOLLOW_POLL: Duration = Duration::from_millis(250);

/// `config` is a stand-in's where the knowledgebase that was `named` does not exist.
pub async fn status(config: &Config, named: &Config, check: bool, out: Output) -> Result<Exit> {
    let is_mistyped = named.home != config.home && named.kb != DEFAULT_KB;
    let warehouse = named.kb_folder().join(WAREHOUSE_FILE);
    let opened = Kb::look(config)?;
    if let Err(cause) = verify::glance(&opened) {
        note(&format!("the warehouse could not be checked: {cause}"));
    }
    let mut monitor = Monitor::of(config, Arc::clone(&opened.catalog))?;
    let state = monitor.look().await?;
    let State { kb, model, ingest, alerts, .. } = state;
    let tally = |is_one: &dyn Fn(&DocumentRow) -> bool| {
        state.documents.iter().filter(|row| is_one(row)).count()
    };
    let (pending, failed) =
        (tally(&|row| row.stage.is_pending()), tally(&|row| row.stage == Stage::Failed));
    let (waiting, older) =
        (tally(&|row| row.waiting.is_some()), tally(&DocumentRow::is_from_older_reader));
    let packs = config.packs().inspect_err(|cause| note(&cause.to_string()));
    let other_vocabulary = (packs.map(|packs| packs.digest()))
        .map_or(0, |digest| tally(&|row| row.has_other_vocabulary(digest.as_deref())));
    let findings = opened.catalog.read(|tx| tx.findings())?.len();
    let value = json!({
        "kb_id": kb.id, "warehouse": warehouse.to_string_lossy(), "version": kb.version, "published": kb.published,
        "draft": kb.draft, "advisor": kb.advisor, "documents": state.documents.len(), "pending": pending, "failed": failed,
        "paused": ingest.paused_at.is_some(), "tables": model.tables, "rows": model.rows, "families": model.families.len(),
        "object_types": model.types.len(), "parked": model.review.len(), "alerts": alerts,
        "waiting": waiting, "older_reader": older, "keys": opened.catalog.key_name()?,
        "findings": findings, "other_vocabulary": other_vocabulary,
    });
    out.show(&value, || {
        let paused = if ingest.paused_at.is_some() { "; ingest is paused" } else { "" };
        let draft = if kb.draft && kb.version.0 > 0 { " (draft)" } else { "" };
        let mut lines = vec![
            format!("Knowledgebase  {} ({})", kb.name, kb.id),
            format!("Warehouse      {}", warehouse.display()),
            format!(
                "Documents      {}, {pending} pending, {failed} failed{paused}",
                state.documents.len()
            ),
            format!(
                "Tables         {} in {}, {}",
                model.tables,
                count(model.families.len(), "family", "families"),
                count(model.rows, "row", "rows")
            ),
            format!(
                "Model          version {}{draft}, {}, {} parked",
                kb.version,
                count(model.types.len(), "ObjectType", "ObjectTypes"),
                model.review.len()
            ),
            format!("Findings       {findings} open"),
            format!("Advisor        {}", kb.advisor),
            format!("Round          {}", lease_line(state)),
            format!(
                "Alerts         {}",
                if alerts.is_empty() { "none".to_owned() } else { alerts.len().to_string() }
            ),
        ];
        lines.extend(alerts.iter().map(|alert| format!("  {}", alert_line(alert, state.now))));
        if waiting > 0 {
            let documents = count(waiting, "document still shows", "documents still show");
            lines.push(format!("{documents} an earlier reading; `strata documents` says why."));
        }
        if older > 0 {
            let documents = count(older, "document was", "documents were");
            lines.push(format!(
                "{documents} read by an older reader; `strata reread` tries this one."
            ));
        }
        if other_vocabulary > 0 {
            let documents = count(other_vocabulary, "document was", "documents were");
            lines.push(format!(
                "{documents} read with another vocabulary; `strata reread` tries this one."
            ));
        }
        if state.documents.is_empty() {
            lines.extend([
                String::new(),
                "Add documents with `strata ingest PATH`, or try `strata demo`.".to_owned(),
            ]);
        }
        lines
    })?;
    Ok(Exit::failed_if(check && (is_mistyped || !alerts.is_empty())))
}

/// As for [`status`], `config` may be a stand-in's.
pub async fn metrics(config: &Config, named: &Config) -> Result<Exit> {
    let mut state = Monitor::open(config)?.look().await?.clone();
    state.kb.name.clone_from(&named.kb);
    io::stdout().write_all(metrics::text(&state)?.as_bytes())?;
    Ok(Exit::Done)
}

pub fn alert_line(alert: &Alert, now: DateTime<Utc>) -> String {
    let age = alert
        .since
        .map(|since| format!(" (for {})", brief(elapsed(since, now))))
        .unwrap_or_default();
    format!("{}{age}: {}. To fix it, {}.", alert.name, alert.message, alert.action)
}

pub async fn locks(config: &Config, out: Output) -> Result<Exit> {
    let mut monitor = Monitor::open(config)?.without_model();
    let state = monitor.look().await?;
    let (locks, rounds) = (&state.locks, &state.rounds);
    let parties =
        |parties: &[Party]| parties.iter().map(|party| party_json(party, state.now)).collect_vec();
    let holder = rounds.lease.holder.as_ref();
    let left_behind = locks.left_behind.iter().map(|(party, version)| {
        let mut reader = party_json(party, state.now);
        reader["version"] = json!(version);
        reader
    });
    let value = json!({
        "holders": parties(&locks.holders), "waiters": parties(&locks.waiters),
        "left_behind": left_behind.collect_vec(), "catalog_holder": parties(locks.catalog.as_slice()).pop(),
        "round": {
            "backend": if rounds.redis.is_some() { "redis" } else { "local" },
            "running": holder.is_some(), "rerun": rounds.lease.rerun, "pid": holder.and_then(|holder| holder.pid),
            "ttl_seconds": holder.and_then(|holder| holder.ttl).map(|ttl| ttl.as_secs()), "error": rounds.unreachable,
        },
        "recent": {"holds": *locks.history, "rounds": *rounds.recent},
    });
    out.show(&value, || {
        let work = |party: &Party| match party.foreign {
            true => "another program".to_owned(),
            false => format!("{} {}", party.stage, party.subject),
        };
        let everyone = itertools::chain!(
            locks.catalog.iter().map(|party| ("holds", party, "the catalog".to_owned())),
            locks.holders.iter().map(|party| ("holds", party, work(party))),
            locks.waiters.iter().map(|party| ("waits", party, work(party))),
            (locks.left_behind.iter()).map(|(party, version)| (
                "behind",
                party,
                format!("on version {version}")
            )),
        );
        let rows = everyone.map(|(role, party, stage)| {
            [
                role.to_owned(),
                party.pid.map_or_else(|| "unknown".to_owned(), |pid| pid.to_string()),
                party.process.user.clone(),
                party.process.state.word().to_owned(),
                party.mode.word().to_owned(),
                brief(elapsed(party.since, state.now)),
                stage,
                party.process.command.clone(),
            ]
        });
        let columns = [
            Text("role"),
            Number("pid"),
            Text("user"),
            Text("state"),
            Text("mode"),
            Number("age"),
            Text("stage"),
            Text("command"),
        ];
        let mut lines = table(&columns, rows, "Nobody holds the warehouse, and nobody waits.");
        lines.extend([
            String::new(),
            format!("Round  {}", lease_line(state)),
            format!("Holds  {}", percentiles_line(locks.holds)),
            format!("Waits  {}", percentiles_line(locks.waits)),
        ]);
        lines
    })
}

fn party_json(party: &Party, now: DateTime<Utc>) -> Value {
    let Party { pid, mode, since, foreign, process, stage, subject } = party;
    let age = elapsed(*since, now).as_secs_f64();
    json!({
        "pid": pid, "mode": mode, "age_seconds": age, "foreign": foreign, "command": process.command,
        "user": process.user, "state": process.state.word(), "stage": stage, "subject": subject,
    })
}

fn percentiles_line(times: Percentiles) -> String {
    match times.count {
        0 => "none yet".to_owned(),
        count => format!(
            "median {}, worst {}, of the last {count}",
            brief(times.median),
            brief(times.worst)
        ),
    }
}

fn lease_line(state: &State) -> String {
    let rounds = &state.rounds;
    if let Some(cause) = &rounds.unreachable {
        return cause.clone();
    }
    if let Some(flaw) = rounds.unfit.as_ref().filter(|flaw| flaw.is_fatal()) {
        return format!("Redis {flaw}");
    }
    let backend = rounds
        .redis
        .as_ref()
        .map_or_else(|| "local lease".to_owned(), |host| format!("lease on Redis at {host}"));
    let held = rounds.lease.holder.as_ref().map_or_else(
        || "free".to_owned(),
        |holder| {
            let running = rounds
                .recent
                .iter()
                .find(|round| round.outcome.is_none() && Some(round.pid) == holder.pid);
            let phase =
                running.map(|round| format!(" in {}", round.phase.word())).unwrap_or_default();
            let who = holder.pid.map_or_else(|| holder.token.clone(), |pid| format!("PID {pid}"));
            format!(
                "held by {who}{phase}, TTL {}",
                holder.ttl.map_or_else(|| "none".to_owned(), brief)
            )
        },
    );
    let rerun = rounds.lease.rerun.then(|| "rerun flagged".to_owned());
    let debounce = rounds.lease.debounce.map(|left| format!("debounce {}", brief(left)));
    [Some(format!("{backend}: {held}")), rerun, debounce].into_iter().flatten().join("; ")
}

pub async fn events(
    config: &Config,
    since: Option<Duration>,
    follow: bool,
    out: Output,
) -> Result<Exit> {
    if follow {
        knowledgebases::wait_for(config).await;
    }
    let catalog = listings::open(config)?;
    let since = since
        .and_then(|age| Utc::now().checked_sub_signed(chrono::Duration::from_std(age).ok()?))
        .unwrap_or_default();
    if !follow {
        let events = catalog.read(|tx| tx.events_after(0, since))?;
        return out.show(&events, || events.iter().map(event_line).collect());
    }
    let mut last = 0;
    loop {
        for event in catalog.read(|tx| tx.events_after(last, since))? {
            let line = if out.json {
                serde_json::to_string(&event)?
            } else {
                escape(&event_line(&event)).into_owned()
            };
            writeln!(io::stdout(), "{line}")?;
            last = event.id;
        }
        tokio::time::sleep(FOLLOW_POLL).await;
    }
}

fn event_line(event: &Event) -> String {
    let level = match event.level {
        Severity::Info => "info",
        Severity::Warning => "warn",
        Severity::Error => "error",
    };
    format!(
        "{}  {:>7}  {level:5}  {:8}  {}",
        listings::local_time(event.at),
        event.pid,
        event.kind,
        event.message
    )
}
