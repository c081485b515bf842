//! Carries out the console's commands.

mod files;

use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use color_eyre::eyre::{OptionExt, Report, Result, bail, eyre};
use itertools::Itertools;
use tempfile::TempDir;
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::{AbortHandle, block_in_place};

use self::files::expand_home;
use super::correct;
use crate::console::link::{
    ConsoleCommand, ConsoleReply, Fetch, KbChange, MappingChoices, Narration,
};
use crate::export::rows::write_csv;
use crate::model::printout::Pointer;
use crate::model::review::Action;
use crate::model::rows::Rows;
use crate::model::words::count;
use crate::monitor::inspect;
use crate::pipeline::decide::{Decided, decide, suggest, undo};
use crate::pipeline::dismiss::dismiss;
use crate::pipeline::{Kb, Runtime, preview, query, sources, trace};

/// The most rows that the SQL screen holds. `strata query` has no limit.
const GRID_ROWS: usize = 50_000;

type Replies = mpsc::UnboundedSender<ConsoleReply>;

pub struct Service {
    kb: Arc<Kb>,
    /// None with `--read-only`.
    runtime: Option<Runtime>,
    narration: Option<watch::Sender<Narration>>,
    replies: Replies,
    /// Makes the monitor look again at once.
    nudge: Arc<Notify>,
    errands: HashMap<Errand, AbortHandle>,
    /// Holds the copies that viewers are given, for as long as the console runs.
    copies: Option<TempDir>,
}

/// Work that runs beside the commands. Each replaces the last of its kind, whose child is killed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Errand {
    Query,
    Source,
    Beside,
    Preview,
    Open,
    Facts,
}

impl Service {
    pub fn new(
        kb: Arc<Kb>,
        runtime: Option<Runtime>,
        narration: Option<watch::Sender<Narration>>,
        replies: Replies,
        nudge: Arc<Notify>,
    ) -> Self {
        Self { kb, runtime, narration, replies, nudge, errands: HashMap::new(), copies: None }
    }

    pub async fn serve(mut self, mut commands: mpsc::UnboundedReceiver<ConsoleCommand>) {
        while let Some(command) = commands.recv().await {
            let reply = block_in_place(|| self.carry_out(command))
                .unwrap_or_else(|refusal| Some(ConsoleReply::Refused(refusal.to_string())));
            self.nudge.notify_one();
            if reply.is_some_and(|reply| self.replies.send(reply).is_err()) {
                break;
            }
        }
        self.errands.values().for_each(AbortHandle::abort);
    }

    fn carry_out(&mut self, command: ConsoleCommand) -> Result<Option<ConsoleReply>> {
        match command {
            ConsoleCommand::Fetch(fetch) => return self.fetch(fetch),
            ConsoleCommand::Query(sql) => self.start_query(sql)?,
            ConsoleCommand::CancelQuery => self.stop(Errand::Query),
            ConsoleCommand::OpenFile(pointer) => self.open_file(pointer)?,
            ConsoleCommand::ReadFacts(path) => {
                self.start(Errand::Facts, async move |kb, replies| {
                    let read = correct::from_file(&kb, &expand_home(path)).await;
                    let (actions, faults): (_, Vec<_>) = read
                        .unwrap_or_else(|cause| vec![Err(cause)])
                        .into_iter()
                        .partition_result();
                    let faults = faults.iter().map(ToString::to_string).unique().join("; ");
                    replies.send(if faults.is_empty() {
                        ConsoleReply::Ask(actions)
                    } else {
                        ConsoleReply::Refused(faults)
                    })
                })
            }
            ConsoleCommand::Add(path) => self.add(path)?,
            ConsoleCommand::Save { rows, path } => {
                let path = expand_home(path);
                File::create_new(&path)
                    .and_then(|file| write_csv(std::iter::once(Ok(Rows::clone(&rows))), file))
                    .map_err(|cause| eyre!("cannot save {}: {cause}", path.display()))?;
                return Ok(Some(ConsoleReply::Done(format!(
                    "saved {} to {}",
                    count(rows.rows.len(), "row", "rows"),
                    path.display()
                ))));
            }
            ConsoleCommand::PauseDemo(paused) => {
                self.narration
                    .as_ref()
                    .ok_or_eyre("this is not a demo")?
                    .send_modify(|narration| narration.paused = paused);
                self.kb.pause_ingest(paused)?;
            }
            ConsoleCommand::Change(order) => {
                // A preview's query would hold the warehouse that the decision needs.
                self.stop(Errand::Preview);
                let runtime = self.runtime()?;
                let done = self.obey(runtime, order);
                runtime.wake();
                return done.map(|said| Some(ConsoleReply::Done(said)));
            }
        }
        Ok(None)
    }

    fn runtime(&self) -> Result<&Runtime> {
        self.runtime.as_ref().ok_or_eyre("this console is read-only")
    }

    fn obey(&self, runtime: &Runtime, order: KbChange) -> Result<String> {
        let kb = &self.kb;
        match order {
            KbChange::Decide { actions, note } => self.decide(actions, &note),
            KbChange::Dismiss { findings, note } => {
                let dismissed = dismiss(kb, Some(&findings), &note)?.decisions.len();
                Ok(format!("dismissed {}", count(dismissed, "finding", "findings")))
            }
            KbChange::Reread(document) => {
                runtime.reread(&[document].into()).map(|()| "reading it again".to_owned())
            }
            KbChange::Undo { decision } => undo(kb, Some(decision)).map(|(summary, _)| summary),
            KbChange::Reconsider(family) => {
                kb.reconsider(&family).map(|()| "the next round asks about it again".to_owned())
            }
            KbChange::Retry(name) => {
                runtime.add(vec![kb.find(&name)?]).map(|_| format!("looking at {name} again"))
            }
            KbChange::Remove(name) => kb.remove(&name).map(|()| format!("removed {name}")),
            KbChange::PauseIngest(true) => {
                kb.pause_ingest(true).map(|()| "ingest is paused".to_owned())
            }
            KbChange::PauseIngest(false) => {
                kb.pause_ingest(false).map(|()| "ingest goes on".to_owned())
            }
            KbChange::StepRound => kb.step_round().map(|()| "stepping round".to_owned()),
            KbChange::Evict(pid) => kb.evict(pid),
            KbChange::RunRound => runtime.ask_for_round().map(|()| "asked for a round".to_owned()),
            KbChange::CancelRound => kb.cancel_round().map(|()| "cancelling the round".to_owned()),
            KbChange::ReleaseLease { token } => {
                kb.release_lease(Some(&token)).map(|()| "released the lease".to_owned())
            }
        }
    }

    fn decide(&self, actions: Vec<Action>, note: &str) -> Result<String> {
        let Decided { made, refused } = decide(&self.kb, actions, note)?;
        match (&made[..], &refused[..]) {
            ([only], []) => Ok(only.summary.clone()),
            (_, []) => Ok(format!("made {} decisions", made.len())),
            ([], [refusal]) => bail!("{refusal}"),
            (_, [first, ..]) => bail!("{} made, {} refused: {first}", made.len(), refused.len()),
        }
    }

    /// Hashing a large folder takes a while, so other commands do not wait for it.
    fn add(&self, path: PathBuf) -> Result<()> {
        let (runtime, replies) = (self.runtime()?.clone(), self.replies.clone());
        tokio::task::spawn_blocking(move || {
            let found = sources::find(&[expand_home(path.clone())], runtime.kb().gatekeeper.file());
            let files = found.files.len();
            let _ = replies.send(match (runtime.add(found.files), found.errors.first()) {
                (Err(cause), _) => ConsoleReply::Refused(cause.to_string()),
                (_, Some(error)) => ConsoleReply::Refused(error.clone()),
                _ if files == 0 => {
                    ConsoleReply::Refused(format!("found no documents in {}", path.display()))
                }
                _ => ConsoleReply::Done(format!("found {}", count(files, "document", "documents"))),
            });
        });
        Ok(())
    }

    fn fetch(&mut self, fetch: Fetch) -> Result<Option<ConsoleReply>> {
        let catalog = &self.kb.catalog;
        Ok(match fetch {
            Fetch::Family(id) => catalog
                .read(|tx| inspect::family(tx, &id))?
                .map(|detail| ConsoleReply::Family(detail.into())),
            Fetch::Type(name) => {
                catalog.read(|tx| inspect::object_type(tx, &name))?.map(ConsoleReply::Type)
            }
            Fetch::Item(id) => catalog.read(|tx| inspect::item(tx, id))?.map(ConsoleReply::Item),
            Fetch::Diff { from, to } => Some(ConsoleReply::Diff {
                from,
                to,
                changes: catalog.read(|tx| inspect::changes(tx, from, to))?,
            }),
            Fetch::Document(name) => {
                Some(ConsoleReply::Document(catalog.read(|tx| inspect::document(tx, &name))?))
            }
            Fetch::Placement(chosen) => {
                let MappingChoices { family, to, mapping, extras } = &*chosen;
                let placement = suggest(&self.kb, family, (to, mapping, extras))
                    .map_err(|cause| cause.to_string());
                Some(ConsoleReply::Placement(chosen, placement))
            }
            Fetch::Paths(typed) => Some(ConsoleReply::Paths(typed.clone(), files::paths(&typed))),
            Fetch::Source(pointer) => self.trace(Errand::Source, pointer),
            Fetch::Beside(pointer) => self.trace(Errand::Beside, pointer),
            Fetch::Preview(actions) => {
                self.start(Errand::Preview, async move |kb, replies| {
                    let tell = |preview: Result<_>| {
                        let preview =
                            preview.map(Arc::new).map_err(|cause: Report| cause.to_string());
                        // The console may have closed.
                        let _ = replies.send(ConsoleReply::Preview(actions.clone(), preview));
                    };
                    preview::of(&kb, &actions, tell).await;
                    Ok(())
                });
                None
            }
            Fetch::History => Some(ConsoleReply::History(catalog.read(|tx| tx.statements())?)),
        })
    }

    fn trace(&mut self, errand: Errand, pointer: Pointer) -> Option<ConsoleReply> {
        self.start(errand, async move |kb, replies| {
            let traced = trace::trace(&kb, &pointer).await;
            replies.send(ConsoleReply::Source(
                pointer,
                traced.map(Arc::new).map_err(|cause| cause.to_string()),
            ))
        });
        None
    }

    fn open_file(&mut self, pointer: Pointer) -> Result<()> {
        let copies = match self.copies.take() {
            Some(copies) => copies,
            None => TempDir::with_prefix("strata-")?,
        };
        let folder = self.copies.insert(copies).path().to_owned();
        self.start(Errand::Open, async move |kb, replies| {
            let opened = files::open(&kb, &pointer, &folder).await;
            replies.send(
                opened.map_or_else(
                    |cause| ConsoleReply::Refused(cause.to_string()),
                    ConsoleReply::Done,
                ),
            )
        });
        Ok(())
    }

    fn start_query(&mut self, sql: String) -> Result<()> {
        if self.runtime.is_some() {
            self.kb.catalog.write(|tx| tx.remember_statement(&sql))?;
        }
        self.start(Errand::Query, async move |kb, replies| {
            let started = Instant::now();
            let result = query::run(&kb.config, &sql, GRID_ROWS).await.map(Arc::new);
            replies.send(ConsoleReply::Rows { sql, result, took: started.elapsed() })
        });
        Ok(())
    }

    fn start<F>(&mut self, errand: Errand, work: impl FnOnce(Arc<Kb>, Replies) -> F)
    where
        F: Future<Output = Result<(), mpsc::error::SendError<ConsoleReply>>> + Send + 'static,
    {
        self.stop(errand);
        let running = tokio::spawn(work(Arc::clone(&self.kb), self.replies.clone()));
        self.errands.insert(errand, running.abort_handle());
    }

    fn stop(&mut self, errand: Errand) {
        self.errands.remove(&errand).iter().for_each(AbortHandle::abort);
    }
}
