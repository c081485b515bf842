//! `control`: what on-call can do about a storm.

use std::io::{self, IsTerminal};

use color_eyre::eyre::{Result, bail};
use serde_json::json;

use super::Exit;
use super::args::ControlCommand;
use super::output::{Output, note};
use crate::config::Config;
use crate::pipeline::Kb;
use crate::store::processes;

pub fn run(config: &Config, action: &ControlCommand, out: Output) -> Result<Exit> {
    let kb = Kb::open(config, false)?;
    let said = |done: Result<()>, text: &str| done.map(|()| text.to_owned());
    let done = match *action {
        ControlCommand::StepRound => said(kb.step_round(), "The writers are stepping round."),
        ControlCommand::Evict { pid, yes } => {
            if !yes && io::stdin().is_terminal() {
                confirm_eviction(&kb, pid)?;
            }
            kb.evict(pid).map(|done| format!("Strata has {done}."))
        }
        ControlCommand::Pause => said(kb.pause_ingest(true), "Ingest is paused."),
        ControlCommand::Resume => said(kb.pause_ingest(false), "Ingest goes on."),
        ControlCommand::Cancel => said(kb.cancel_round(), "The round is being cancelled."),
        ControlCommand::Release => said(kb.release_lease(None), "The lease is free."),
    }?;
    out.show(&json!({"done": done}), || vec![done.clone()])
}

fn confirm_eviction(kb: &Kb, pid: u32) -> Result<()> {
    let (holder, process) = (kb.foreign_holder(pid)?, processes::look_up(pid).unwrap_or_default());
    note(&format!(
        "{holder}, run by {}, has the warehouse open to {}. Its unsaved work will be lost. End it? [y/N]",
        process.user,
        holder.mode.word()
    ));
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        bail!("nothing was done");
    }
    Ok(())
}
