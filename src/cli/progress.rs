//! Tells whoever waits on a command how far it has come, and what holds it up.

use std::collections::HashSet;
use std::convert::Infallible;
use std::io::{self, IsTerminal};
use std::time::Duration;

use color_eyre::eyre::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::health::alert_line;
use super::output::{escape, note};
use crate::config::Config;
use crate::model::activity::brief;
use crate::model::listing::Stage;
use crate::model::words::count;
use crate::monitor::Monitor;
use crate::monitor::state::State;

const REDRAW: Duration = Duration::from_millis(200);
/// Without a terminal there are no bars, and only alerts to look out for.
const ALERT_POLL: Duration = Duration::from_secs(2);
/// Left by an earlier run, and what this one is about to put right.
const BEING_FIXED: [&str; 8] = [
    "documents_failed",
    "model_stalled",
    "view_failing",
    "warehouse_damaged",
    "llm_unreachable",
    "store_failing",
    "views_behind",
    "rerun_without_holder",
];

/// Runs `work` under progress bars, and prints each alert once as it appears.
pub async fn while_showing<T>(config: &Config, work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut showing = tokio::task::JoinSet::new();
    showing.spawn(show(config.clone()));
    let result = work.await;
    // Waited for, so that the bars are gone before anything else is printed.
    showing.shutdown().await;
    result
}

async fn show(config: Config) -> Result<Infallible> {
    let bars = Bars::new()?;
    let (mut monitor, mut told) = (Monitor::open(&config)?.without_model(), HashSet::new());
    loop {
        tokio::time::sleep(if io::stderr().is_terminal() { REDRAW } else { ALERT_POLL }).await;
        let state = monitor.look().await?;
        bars.update(state);
        let alerts = state.alerts.iter().filter(|alert| !BEING_FIXED.contains(&alert.name));
        let paused = state.ingest.paused_at.map(|_| {
            ("ingest_paused", "ingest is paused; `strata control resume` lets it go on".to_owned())
        });
        let leased = (state.rounds.lease.holder.as_ref().filter(|holder| holder.pid.is_none()))
            .map(|holder| {
                ("leased", format!("the round waits for the lease, which {} holds", holder.token))
            });
        for (name, line) in alerts
            .map(|alert| (alert.name, alert_line(alert, state.now)))
            .chain(paused)
            .chain(leased)
        {
            if told.insert(name) {
                bars.all.suspend(|| note(&line));
            }
        }
    }
}

struct Bars {
    all: MultiProgress,
    read: ProgressBar,
    load: ProgressBar,
    model: ProgressBar,
}

impl Bars {
    fn new() -> Result<Self> {
        let all = MultiProgress::new();
        let style = ProgressStyle::with_template(
            "{prefix:>6} {bar:28.cyan/dim} {pos:>4}/{len:4} {wide_msg}",
        )?
        .progress_chars("━╸─");
        let bar = |name| {
            all.add(
                ProgressBar::new(0)
                    .with_style(style.clone())
                    .with_prefix(name)
                    .with_finish(ProgressFinish::AndClear),
            )
        };
        Ok(Self { read: bar("read"), load: bar("load"), model: bar("model"), all })
    }

    fn update(&self, state: &State) {
        let ingest = &state.ingest;
        let read = ingest.total - ingest.queued - ingest.reading;
        let current = state
            .documents
            .iter()
            .find(|document| matches!(document.stage, Stage::Extract | Stage::Ocr | Stage::Tidy));
        let loading =
            state.documents.iter().find(|doc| doc.stage == Stage::Load && doc.percent.is_some());
        let [current, loading] = [current, loading]
            .map(|doc| doc.map(|doc| format!("{}: {}", doc.name, doc.progress())));
        let left = ingest.time_left.map(|left| format!("{} left", brief(left)));
        let round = state.rounds.recent.iter().find(|round| round.outcome.is_none());
        let messages = [
            [Some(format!("{} pages", ingest.pages)), left, current]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", "),
            loading.unwrap_or_else(|| {
                count(state.documents.iter().map(|doc| doc.tables).sum::<u64>(), "table", "tables")
            }),
            round.map(|round| round.phase.word().to_owned()).unwrap_or_default(),
        ];
        let positions = [read, read - ingest.loading, ingest.done + ingest.failed];
        for (bar, position, message) in
            itertools::izip!([&self.read, &self.load, &self.model], positions, messages)
        {
            bar.set_length(ingest.total as u64);
            bar.set_position(position as u64);
            bar.set_message(escape(&message).into_owned());
        }
    }
}
