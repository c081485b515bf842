//! The demonstration: a generated corpus, taken through the real pipeline in a temporary home.
//! Only the pace is staged, and the screen says so.

mod corpus;
mod presenter;
mod storm;
mod story;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use color_eyre::eyre::{Result, WrapErr};
use tempfile::TempDir;
use tokio::sync::watch;

use self::corpus::Document;
use self::presenter::Presenter;
pub use self::storm::{INTRUDER, intrude};
use crate::config::Config;
use crate::console::link::Narration;
use crate::coord::PrivateRedis;
use crate::monitor::state::State;
use crate::pipeline::{Kb, Runtime};

/// Fixed, so that the story takes as long on any machine.
const WORKERS: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Scenario {
    /// The whole story, from an answer and its page to a steward's decision, in about two minutes
    #[default]
    Ingest,
    /// Straight to a review queue of real drift
    Drift,
    /// Another process pins the warehouse, and writers queue behind it
    Storm,
}

/// The files of the two waves of agreements, and the reports, in order.
#[derive(Clone, Debug)]
pub struct DemoCorpus {
    pub first: Vec<PathBuf>,
    pub second: Vec<PathBuf>,
    pub reports: Vec<PathBuf>,
}

/// Writes `agreements/`, `drift/`, `reports/`, and `numbers.json`, which lists every number in each agreement.
pub fn write_corpus(folder: &Path, seed: u64) -> Result<DemoCorpus> {
    let (first, second) = (corpus::first_wave(seed), corpus::second_wave(seed));
    let write_wave = |name: &str, wave: &[Document]| -> std::io::Result<Vec<PathBuf>> {
        std::fs::create_dir_all(folder.join(name))?;
        let write = |document: &Document| {
            let file = folder.join(name).join(&document.file_name);
            std::fs::write(&file, &document.pdf).map(|()| file)
        };
        wave.iter().map(write).collect()
    };
    let numbers: std::collections::BTreeMap<_, _> = first
        .iter()
        .chain(&second)
        .map(|agreement| (&agreement.file_name, &agreement.numbers))
        .collect();
    let write_all = || {
        let corpus = DemoCorpus {
            first: write_wave("agreements", &first)?,
            second: write_wave("drift", &second)?,
            reports: write_wave("reports", &corpus::reports(seed))?,
        };
        std::fs::write(folder.join("numbers.json"), serde_json::to_vec(&numbers)?).map(|()| corpus)
    };
    write_all().wrap_err_with(|| format!("cannot write the corpus under {}", folder.display()))
}

/// The fields drop in order, so the home goes last.
pub struct Demo {
    scenario: Scenario,
    speed: f64,
    corpus: DemoCorpus,
    runtime: Runtime,
    narration: watch::Sender<Narration>,
    _redis: Option<PrivateRedis>,
    _home: TempDir,
}

impl Demo {
    /// The user's own settings play no part, so a demo needs no network, key or service.
    pub fn prepare(scenario: Scenario, speed: f64, seed: u64, user: &str) -> Result<Self> {
        let home = tempfile::Builder::new().prefix("strata-demo-").tempdir()?;
        let corpus = write_corpus(&home.path().join("corpus"), seed)?;
        let redis =
            (scenario == Scenario::Storm).then(|| PrivateRedis::start(home.path()).ok()).flatten();
        let config = Config {
            kb: "demo".to_owned(),
            redis_url: redis.as_ref().map(|redis| redis.url().clone()),
            user: user.to_owned(),
            // A viewer may pause the storm, so it steps round when its story does.
            reader_patience: None,
            ..Config::offline(home.path())?
        };
        let runtime = Runtime::start(Kb::open(&config, true)?, WORKERS)?;
        let pacing = if scenario == Scenario::Drift {
            "full speed".to_owned()
        } else {
            format!("paced {speed}×")
        };
        let narration = watch::Sender::new(Narration { pacing, ..Narration::default() });
        Ok(Self { scenario, speed, corpus, runtime, narration, _redis: redis, _home: home })
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub fn narration(&self) -> &watch::Sender<Narration> {
        &self.narration
    }

    /// Plays the scenario. If it cannot go on, the caption says why.
    pub fn tell(&self, states: watch::Receiver<Arc<State>>) -> impl Future<Output = ()> + use<> {
        let mut presenter = Presenter {
            runtime: self.runtime.clone(),
            narration: self.narration.clone(),
            states,
            speed: self.speed,
        };
        let (scenario, corpus) = (self.scenario, self.corpus.clone());
        async move {
            let told = match scenario {
                Scenario::Ingest => story::whole(&mut presenter, &corpus).await,
                Scenario::Drift => story::drift(&mut presenter, &corpus).await,
                Scenario::Storm => storm::play(&mut presenter, &corpus).await,
            };
            if let Err(cause) = told {
                presenter.say(format!("The demo stopped: {cause}"));
            }
        }
    }

    pub async fn close(self) {
        self.runtime.clone().stop().await;
    }
}
