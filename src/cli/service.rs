//! Carries out the console's commands.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use color_eyre::eyre::{OptionExt, Result, bail, eyre};
use itertools::Itertools;
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::{AbortHandle, block_in_place};

use crate::console::link::{Command, Fetch, Narration, Order, Reply};
use crate::export::rows::write_csv;
use crate::model::review::Action;
use crate::model::words::count;
use crate::monitor::inspect;
use crate::pipeline::decide::{decide, suggest_mapping, undo};
use crate::pipeline::{Kb, Runtime, query, sources};

/// The most rows that the SQL screen holds. `strata query` has no limit.
const GRID_ROWS: usize = 50_000;

pub struct Service {
    pub kb: Arc<Kb>,
    /// None with `--read-only`.
    pub runtime: Option<Runtime>,
    pub narration: Option<watch::Sender<Narration>>,
    pub replies: mpsc::UnboundedSender<Reply>,
    /// Makes the monitor look again at once.
    pub nudge: Arc<Notify>,
    pub query: Option<AbortHandle>,
}

impl Service {
    pub async fn serve(mut self, mut commands: mpsc::UnboundedReceiver<Command>) {
        while let Some(command) = commands.recv().await {
            let reply = block_in_place(|| self.carry_out(command))
                .unwrap_or_else(|refusal| Some(Reply::Refused(refusal.to_string())));
            self.nudge.notify_one();
            if reply.is_some_and(|reply| self.replies.send(reply).is_err()) {
                break;
            }
        }
        self.cancel_query();
    }

    fn carry_out(&mut self, command: Command) -> Result<Option<Reply>> {
        match command {
            Command::Fetch(fetch) => return self.fetch(fetch),
            Command::Query(sql) => self.start_query(sql)?,
            Command::CancelQuery => self.cancel_query(),
            Command::Add(path) => self.add(path)?,
            Command::Save { rows, path } => {
                let path = expand_home(path);
                File::create_new(&path)
                    .and_then(|file| write_csv(&rows, file))
                    .map_err(|cause| eyre!("cannot save {}: {cause}", path.display()))?;
                return Ok(Some(Reply::Done(format!(
                    "saved {} to {}",
                    count(rows.rows.len(), "row", "rows"),
                    path.display()
                ))));
            }
            Command::PauseDemo(paused) => {
                self.narration
                    .as_ref()
                    .ok_or_eyre("this is not a demo")?
                    .send_modify(|narration| narration.paused = paused);
                self.kb.pause_ingest(paused)?;
            }
            Command::Order(order) => {
                let runtime = self.runtime()?;
                let done = self.obey(runtime, order);
                runtime.wake();
                return done.map(|said| Some(Reply::Done(said)));
            }
        }
        Ok(None)
    }

    fn runtime(&self) -> Result<&Runtime> {
        self.runtime.as_ref().ok_or_eyre("this console is read-only")
    }

    fn obey(&self, runtime: &Runtime, order: Order) -> Result<String> {
        let kb = &self.kb;
        match order {
            Order::Decide { actions, note } => self.decide(actions, &note),
            Order::Undo { decision } => undo(kb, Some(decision)).map(|(summary, _)| summary),
            Order::Reconsider(family) => {
                kb.reconsider(&family).map(|()| "the next round asks about it again".to_owned())
            }
            Order::Retry(name) => {
                runtime.add(vec![kb.find(&name)?]).map(|_| format!("looking at {name} again"))
            }
            Order::Remove(name) => kb.remove(&name).map(|()| format!("removed {name}")),
            Order::PauseIngest(true) => {
                kb.pause_ingest(true).map(|()| "ingest is paused".to_owned())
            }
            Order::PauseIngest(false) => {
                kb.pause_ingest(false).map(|()| "ingest goes on".to_owned())
            }
            Order::RunRound => runtime.ask_for_round().map(|()| "asked for a round".to_owned()),
            Order::CancelRound => kb.cancel_round().map(|()| "cancelling the round".to_owned()),
            Order::ReleaseLease { token } => {
                kb.release_lease(Some(&token)).map(|()| "released the lease".to_owned())
            }
        }
    }

    fn decide(&self, actions: Vec<Action>, note: &str) -> Result<String> {
        let (made, refused): (Vec<_>, Vec<_>) =
            actions.into_iter().map(|action| decide(&self.kb, action, note)).partition_result();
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
            replies.send(match (runtime.add(found.files), found.errors.first()) {
                (Err(cause), _) => Reply::Refused(cause.to_string()),
                (_, Some(error)) => Reply::Refused(error.clone()),
                _ if files == 0 => {
                    Reply::Refused(format!("found no documents in {}", path.display()))
                }
                _ => Reply::Done(format!("found {}", count(files, "document", "documents"))),
            })
        });
        Ok(())
    }

    fn fetch(&self, fetch: Fetch) -> Result<Option<Reply>> {
        let catalog = &self.kb.catalog;
        Ok(match fetch {
            Fetch::Family(id) => catalog
                .read(|tx| inspect::family(tx, &id))?
                .map(|detail| Reply::Family(detail.into())),
            Fetch::Type(name) => {
                catalog.read(|tx| inspect::object_type(tx, &name))?.map(Reply::Type)
            }
            Fetch::Item(id) => catalog.read(|tx| inspect::item(tx, id))?.map(Reply::Item),
            Fetch::Diff { from, to } => Some(Reply::Diff {
                from,
                to,
                changes: catalog.read(|tx| inspect::changes(tx, from, to))?,
            }),
            Fetch::Mapping { family, to } => Some(Reply::Mapping {
                mapping: suggest_mapping(&self.kb, &family, &to)?,
                family,
                to,
            }),
            Fetch::History => Some(Reply::History(catalog.read(|tx| tx.statements())?)),
        })
    }

    fn start_query(&mut self, sql: String) -> Result<()> {
        self.cancel_query();
        if self.runtime.is_some() {
            self.kb.catalog.write(|tx| tx.remember_statement(&sql))?;
        }
        let (kb, replies) = (Arc::clone(&self.kb), self.replies.clone());
        let running = tokio::spawn(async move {
            let started = Instant::now();
            let result = query::run(&kb.config, &sql, GRID_ROWS).await.map(Arc::new);
            replies.send(Reply::Rows { sql, result, took: started.elapsed() })
        });
        self.query = Some(running.abort_handle());
        Ok(())
    }

    /// Dropping the query's task kills its child.
    fn cancel_query(&mut self) {
        if let Some(running) = self.query.take() {
            running.abort();
        }
    }
}

/// No shell stands between the console's prompts and the file system.
fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix(Path::new("~")), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}
