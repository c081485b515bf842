//! What a scenario can do: speak, point, wait, ingest and decide.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use color_eyre::eyre::Result;
use tokio::sync::watch;

use crate::console::link::{Cue, Narration};
use crate::model::review::Action;
use crate::monitor::state::State;
use crate::pipeline::decide::decide;
use crate::pipeline::{Pace, Runtime};

pub const OVERVIEW: Cue = Cue::Screen("Overview");
pub const LOCKS: Cue = Cue::Screen("Locks");
pub const FAMILIES: Cue = Cue::Screen("Families");
pub const BUDGET: Cue = Cue::Screen("Budget");
pub const REVIEW: Cue = Cue::Screen("Review");
pub const MODEL: Cue = Cue::Screen("Model");

pub struct Presenter {
    pub runtime: Runtime,
    pub narration: watch::Sender<Narration>,
    pub states: watch::Receiver<Arc<State>>,
    pub speed: f64,
}

impl Presenter {
    pub fn say(&self, caption: impl Into<String>) {
        self.narration.send_modify(|narration| narration.caption = caption.into());
    }

    pub fn show(&self, cue: Cue, caption: impl Into<String>) {
        self.narration.send_modify(|narration| {
            (narration.caption, narration.cue, narration.step) =
                (caption.into(), Some(cue), narration.step + 1);
        });
    }

    /// Has the pipeline pause for so many seconds after each document, and in each phase of a round.
    pub fn slow(&self, per_document: f64, per_phase: f64) {
        self.runtime.set_pace(Pace {
            per_document: self.span(per_document),
            per_phase: self.span(per_phase),
        });
    }

    fn span(&self, seconds: f64) -> Duration {
        Duration::from_secs_f64(seconds / self.speed)
    }

    /// Gives the viewer time to read, and then waits for as long as the demo is paused.
    pub async fn linger(&self, seconds: f64) -> Result<()> {
        tokio::time::sleep(self.span(seconds)).await;
        self.narration.subscribe().wait_for(|narration| !narration.paused).await?;
        Ok(())
    }

    pub async fn until(&mut self, holds: impl Fn(&State) -> bool) -> Result<Arc<State>> {
        Ok(Arc::clone(&*self.states.wait_for(|state| holds(state)).await?))
    }

    /// Returns the state once the files are modelled.
    pub async fn ingest(&mut self, files: &[PathBuf]) -> Result<Arc<State>> {
        self.runtime.covered(&self.runtime.add(files.to_vec())?).await?;
        self.fresh_state().await
    }

    /// Decides as the steward would. What the viewer has decided meanwhile is refused, and stands.
    pub async fn decide(&mut self, action: Action, note: &str) -> Result<Arc<State>> {
        tokio::task::block_in_place(|| decide(self.runtime.kb(), vec![action], note))?;
        self.runtime.wake();
        self.fresh_state().await
    }

    pub async fn fresh_state(&mut self) -> Result<Arc<State>> {
        let now = chrono::Utc::now();
        self.until(|state| state.now > now).await
    }
}
