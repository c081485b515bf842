//! The storm scenario, with real processes: one pins the warehouse, two ingest, three ask for a
//! round, and then the writers step round the first.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use color_eyre::eyre::Result;
use tokio::process::Command;

use super::DemoCorpus;
use super::corpus::NOVEL_AGREEMENTS;
use super::presenter::{LOCKS, OVERVIEW, Presenter};
use crate::child::{self, Child};
use crate::config::Config;
use crate::model::activity::RoundOutcome;
use crate::monitor::state::State;
use crate::store::warehouse::open_read_only;

/// The role of the child that stands for a dashboard with a connection left open.
pub const INTRUDER: &str = "long-reader";
const INTRUDER_MEMORY: u64 = 4 << 30;
const INTRUDER_PATIENCE: Duration = Duration::from_secs(60);
const WRITERS: usize = 2;
const EXTRA_ROUNDS: usize = 3;

pub async fn play(presenter: &mut Presenter, corpus: &DemoCorpus) -> Result<()> {
    let kb = std::sync::Arc::clone(presenter.runtime.kb());
    let (calm, later) = corpus.first.split_at(NOVEL_AGREEMENTS);
    let backend = kb.config.redis_url.as_ref().map_or(
        "redis-server is not installed, so the local backend has the lease",
        |_| "a private Redis has the lease",
    );
    presenter.slow(0.0, 0.6);
    presenter.show(OVERVIEW, format!("First, a calm ingest; {backend}."));
    presenter.ingest(calm).await?;
    presenter.show(LOCKS, "Holds are short, and nobody waits for long.");
    presenter.linger(4.0).await?;

    // The intruder takes its turn between this load and the publish that follows it.
    let mut intruder = Child::spawn(INTRUDER)?;
    presenter.runtime.add(later[..1].to_vec())?;
    presenter
        .until(|state| {
            state.documents.len() > calm.len()
                && state.documents.iter().all(|document| !document.stage.is_pending())
        })
        .await?;
    intruder.call(kb.gatekeeper.file().as_os_str().as_bytes(), INTRUDER_PATIENCE, drop).await?;
    presenter.say("Another program opens the warehouse read-only, and keeps it open.");
    presenter.linger(4.0).await?;

    presenter.say("Two more processes ingest. Their writers queue behind the reader.");
    let start_ingest = |file| strata(&kb.config)?.arg("ingest").arg(file).spawn();
    let mut writers: Vec<_> =
        later[1..=WRITERS].iter().map(start_ingest).collect::<Result<_, _>>()?;
    // The viewer may have ended the storm already.
    let is_starved =
        |state: &State| state.alerts.iter().any(|alert| alert.name == "writer_starved");
    presenter.until(|state| is_starved(state) || !is_pinned(state)).await?;
    presenter.say("The alert names the reader. Queries still share the file with it.");
    presenter.linger(6.0).await?;

    presenter
        .say("Three rounds are asked for while one is stuck. Each is skipped, and flags a rerun.");
    for _ in 0..EXTRA_ROUNDS {
        strata(&kb.config)?.arg("model").status().await?;
        presenter.linger(2.0).await?;
    }
    presenter.linger(3.0).await?;

    presenter.say("Writers step round a reader after 30 s, or at once on W: they go on in a copy.");
    presenter.linger(3.0).await?;
    // One that is between two tries is not listed, and cannot be asked.
    while is_pinned(&*presenter.fresh_state().await?) && kb.step_round().is_err() {}
    for writer in &mut writers {
        writer.wait().await?;
    }
    let now = chrono::Utc::now();
    let state = presenter
        .until(|state| state.now > now && state.rounds.lease == Default::default())
        .await?;
    presenter
        .say("The queue has drained. The reader was not disturbed, and is left on its version.");
    presenter.linger(6.0).await?;
    intruder.close().await;
    let (skipped, run): (Vec<_>, Vec<_>) = state
        .rounds
        .recent
        .iter()
        .partition(|round| round.outcome == Some(RoundOutcome::SkippedAlreadyRunning));
    let (skipped, trailing) = (skipped.len(), run.iter().filter(|round| round.trailing).count());
    presenter.say(format!(
        "Skipped rounds: {skipped}. Trailing rounds: {trailing}. Failed documents: {}. q quits.",
        state.ingest.failed
    ));
    Ok(())
}

fn is_pinned(state: &State) -> bool {
    state.locks.holders.iter().any(|holder| holder.foreign)
}

/// This binary on the demo's knowledgebase, with none of the user's settings.
fn strata(config: &Config) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_bytes().starts_with(b"STRATA_"))
    {
        command.env_remove(name);
    }
    command
        .env("STRATA_HOME", &config.home)
        .env("STRATA_KB", &config.kb)
        .env("STRATA_READER_PATIENCE", "0");
    command.envs(config.redis_url.iter().map(|url| ("STRATA_REDIS_URL", url.expose())));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    Ok(command)
}

/// The intruder's whole life: it opens the file that it is told of, and keeps it open.
pub fn intrude() {
    let mut open = Vec::new();
    child::serve(INTRUDER_MEMORY, |file, _| {
        let opened = std::iter::repeat_with(|| {
            std::thread::sleep(Duration::from_millis(5));
            open_read_only(Path::new(OsStr::from_bytes(&file))).ok()
        });
        open.extend(opened.flatten().next());
        Vec::new()
    });
}
