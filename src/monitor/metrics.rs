//! The live state as Prometheus text.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use chrono::{DateTime, Utc};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::alerts;
use super::state::{Party, Percentiles, State};
use crate::model::activity::elapsed;
use crate::model::listing::Stage;

/// The values of one metric, each under the value of its label if it has one.
type Samples = Vec<(&'static str, f64)>;
type Gauges = Family<Vec<(&'static str, String)>, Gauge<f64, AtomicU64>>;

/// Every metric is a gauge, and carries the knowledgebase's name so that several can be collected.
pub fn text(state: &State) -> Result<String, std::fmt::Error> {
    let mut registry = Registry::with_prefix("strata");
    for (name, label, help, samples) in metrics(state) {
        let gauges = Gauges::default();
        for (labelled, value) in samples {
            let own = (!label.is_empty()).then(|| (label, labelled.to_owned()));
            let labels = [("kb", state.kb.name.clone())].into_iter().chain(own).collect();
            gauges.get_or_create(&labels).set(value);
        }
        registry.register(name, help, gauges);
    }
    let mut text = String::new();
    encode(&mut text, &registry).map(|()| text)
}

/// The name, label and help of each, and its samples.
#[rustfmt::skip]
fn metrics(state: &State) -> [(&'static str, &'static str, &'static str, Samples); 24] {
    let State { kb, ingest, locks, rounds, model, .. } = state;
    let one = |value: f64| vec![("", value)];
    let flag = |holds: bool| f64::from(u8::from(holds));
    let age = |since: Option<DateTime<Utc>>| one(since.map_or(0.0, |at| elapsed(at, state.now).as_secs_f64()));
    let oldest = |parties: &[Party]| age(parties.iter().map(|party| party.since).min());
    let firing = alerts::names().map(|name| (name, flag(state.alerts.iter().any(|alert| alert.name == name))));
    let in_stage = |stage: Stage| state.documents.iter().filter(|row| row.stage == stage).count() as f64;
    let foreign = locks.holders.iter().filter(|holder| holder.foreign).count();
    let holders = vec![("foreign", foreign as f64), ("strata", (locks.holders.len() - foreign) as f64)];
    let jobs = vec![("waiting", rounds.jobs_waiting as f64), ("active", rounds.jobs_active as f64)];
    [
        ("alert", "name", "1 while the alert fires", firing.collect()),
        ("documents", "stage", "Documents in each stage", Stage::ALL.map(|stage| (stage.word(), in_stage(stage))).into()),
        ("tables", "", "Source tables", one(model.tables as f64)),
        ("rows", "", "Rows in them", one(model.rows as f64)),
        ("families", "", "Schema families", one(model.families.len() as f64)),
        ("object_types", "", "Governed views", one(model.types.len() as f64)),
        ("review_items", "", "Items that wait for a steward", one(model.review.len() as f64)),
        ("findings", "", "Open findings", one(model.findings.len() as f64)),
        ("version", "", "The active version", one(kb.version.0 as f64)),
        ("published_version", "", "The version that the views show", one(kb.published.0 as f64)),
        ("model_lag_seconds", "", "How long input has waited for a round", age(kb.behind_since)),
        ("paused", "", "1 while ingest is paused", one(flag(ingest.paused_at.is_some()))),
        ("holders", "program", "Processes that have the warehouse open", holders),
        ("waiters", "", "Waits for the warehouse", one(locks.waiters.len() as f64)),
        ("left_behind", "", "Readers that still have an older warehouse", one(locks.left_behind.len() as f64)),
        ("oldest_hold_seconds", "", "The age of the oldest open hold", oldest(&locks.holders)),
        ("oldest_wait_seconds", "", "The age of the oldest open wait", oldest(&locks.waiters)),
        ("recent_hold_seconds", "statistic", "The length of recent holds", statistics(locks.holds)),
        ("recent_wait_seconds", "statistic", "The length of recent waits", statistics(locks.waits)),
        ("lease_held", "", "1 while a round has the lease", one(flag(rounds.lease.holder.is_some()))),
        ("workers", "", "Processes that take jobs", one(rounds.workers as f64)),
        ("jobs", "state", "Jobs on the queue", jobs),
        ("warehouse_bytes", "", "The size of the warehouse", one(kb.warehouse_bytes as f64)),
        ("disk_free_bytes", "", "Room on its disk", kb.free_bytes.map(|free| one(free as f64)).unwrap_or_default()),
    ]
}

fn statistics(Percentiles { median, p99, worst, .. }: Percentiles) -> Samples {
    let seconds = |(name, time): (_, Duration)| (name, time.as_secs_f64());
    [("median", median), ("p99", p99), ("worst", worst)].map(seconds).into()
}
