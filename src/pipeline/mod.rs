//! The stages, the round, review decisions, and the runtime that drives them.
//!
//! The catalog is the queue of record. Each stage is a loop that asks it what is due, so a crash
//! or a lost signal delays work and never loses it.

mod advisors;
pub mod backup;
pub mod compare;
mod concerns;
pub mod decide;
mod describer;
pub mod dismiss;
mod intake;
mod jobs;
mod mint;
mod notifier;
mod on_call;
pub mod originals;
mod portions;
pub mod preview;
pub mod query;
pub mod reader;
pub mod rebuild;
mod reread;
mod round;
mod runtime;
mod scheduler;
mod selections;
mod shared;
pub mod sources;
mod staging;
mod takeover;
pub mod trace;
mod upkeep;
pub mod verify;
mod wire;
mod write_hold;
mod writer;

use std::sync::Arc;

use color_eyre::eyre::{Result, bail, eyre};
use tokio_util::sync::CancellationToken;

pub use self::advisors::Advisors;
pub use self::jobs::Worker;
pub use self::runtime::{Pace, Runtime};
use crate::advisor::{DIALECT_KEYS, PROPOSAL_KEYS};
use crate::config::Config;
use crate::coord::fitness;
use crate::coord::lease::{self, Leases, Lifetimes};
use crate::model::activity::Severity;
use crate::model::ids::FamilyId;
use crate::model::ontology::{Placement, RawReason};
use crate::store::catalog::{Catalog, VersionCause};
use crate::store::kept::Kept;
use crate::store::presence::{LiveProcesses, Presence};
use crate::store::warehouse::{Gatekeeper, HoldStage, Purpose};
use crate::store::{self, CATALOG_FILE, WAREHOUSE_FILE};

/// An open knowledgebase, with this process announced in it.
#[derive(Debug)]
pub struct Kb {
    pub config: Config,
    pub catalog: Arc<Catalog>,
    pub gatekeeper: Gatekeeper,
    kept: Kept,
    leases: Arc<dyn Leases>,
    presence: Arc<Presence>,
}

impl Kb {
    pub fn open(config: &Config, takes_jobs: bool) -> Result<Arc<Self>> {
        let folder = config.kb_folder();
        let catalog = Catalog::open(&folder.join(CATALOG_FILE))?;
        Self::new(config, catalog.into(), Presence::announce(&folder, takes_jobs)?.into())
    }

    /// For commands that change nothing, and so need no write access.
    pub fn look(config: &Config) -> Result<Arc<Self>> {
        let folder = config.kb_folder();
        let catalog = Catalog::look(&folder.join(CATALOG_FILE))?;
        let presence = Presence::looking(&catalog, &folder);
        Self::new(config, catalog.into(), presence.into())
    }

    fn new(config: &Config, catalog: Arc<Catalog>, presence: Arc<Presence>) -> Result<Arc<Self>> {
        let folder = config.kb_folder();
        Ok(Arc::new(Self {
            config: config.clone(),
            gatekeeper: Gatekeeper::new(
                &folder.join(WAREHOUSE_FILE),
                Arc::clone(&catalog),
                Arc::clone(&presence),
            )?
            .with_reader_patience(config.reader_patience),
            kept: Kept::of(&folder),
            leases: lease::open(config.redis_url.as_ref(), &catalog, Lifetimes::default())?,
            catalog,
            presence,
        }))
    }

    /// Fails at once if Redis is configured and cannot be used.
    pub fn check_coordination(&self) -> Result<()> {
        self.config.redis_url.iter().try_for_each(fitness::require)?;
        Ok(self.leases.state().map(drop)?)
    }

    /// Brings the warehouse up to the catalog, waiting at most 30 s for it.
    pub fn publish(&self, cancel: &CancellationToken) -> store::Result<()> {
        write_hold::write(self, &Purpose::new(HoldStage::Publish, "the active version", cancel))
    }

    /// Takes a path out, by its name or path. Its rows go in the next write hold.
    pub fn remove(&self, document: &str) -> Result<()> {
        let path = self.find(document)?;
        self.catalog.write_durably(|tx| {
            let (who, summary) = (&self.config.user, format!("removed {document}"));
            if let Some(load) = tx.remove_path(&path)?
                && load <= tx.active()?.watermark
            {
                takeover::mint_rows(tx, VersionCause::Remove, who, &summary)?;
            }
            Ok(tx.log(Severity::Info, "document", &format!("{who} {summary}"))?)
        })
    }

    pub fn find(&self, document: &str) -> Result<std::path::PathBuf> {
        let path = sources::locate(document.as_ref());
        let found = self.catalog.read(|tx| tx.find_path(document, &path))?;
        found.ok_or_else(|| eyre!("there is no document {document}; `strata documents` lists them"))
    }

    /// Whether any document is queued under this process.
    pub fn has_claims(&self) -> Result<bool> {
        Ok(!self.catalog.read(|tx| tx.claims(self.presence.token(), 1))?.is_empty())
    }

    /// Puts a raw-only family to the advisor again, in the next round.
    pub fn reconsider(&self, family: &FamilyId) -> Result<()> {
        let ontology = self.catalog.read(|tx| tx.active())?.ontology;
        if ontology.pinned.contains(family) {
            bail!("a steward placed this family; undo that decision, or reassign it");
        }
        let parts = ontology.parts_of(family).map(|(_, placement)| placement);
        let mut placements = parts.chain(ontology.placements.get(family));
        let is_raw = |placement: &&Placement| matches!(placement, Placement::RawOnly(reason) if *reason != RawReason::Parted);
        match placements.find(is_raw) {
            Some(Placement::RawOnly(RawReason::Headerless)) if self.config.llm.is_none() => {
                bail!(
                    "this family has no header for the rules to go by; reassign it and name its columns"
                )
            }
            Some(Placement::RawOnly(_)) => Ok(self.catalog.write(|tx| {
                // Or else the kept reply that left it out would answer again.
                tx.forget_replies(PROPOSAL_KEYS)?;
                tx.ask_to_reconsider(family)
            })?),
            _ => bail!("only a raw-only family can be put to the advisor again"),
        }
    }

    /// Puts all that no steward has placed to the advisor again, in the next round.
    pub fn ask_afresh(&self) -> Result<()> {
        Ok(self.catalog.write(|tx| {
            // The server may have learnt to take more since.
            tx.forget_replies(DIALECT_KEYS)?;
            tx.ask_afresh(&self.config.advisor())
        })?)
    }

    /// Clears up after dead processes and, if asked, takes over their documents.
    fn recover(&self, adopt: bool) -> Result<()> {
        // In this order: whoever is busy here and absent from the live processes has truly died.
        let busy = self.catalog.read(|tx| tx.busy_processes())?;
        let living = LiveProcesses::list(&self.config.kb_folder())?;
        for dead in busy
            .iter()
            .map(Option::as_deref)
            .filter(|process| !process.is_some_and(|token| living.has(token)))
        {
            self.catalog.write(|tx| {
                dead.map(|process| tx.bury(process)).transpose()?;
                match if adopt { tx.adopt(dead, self.presence.token())? } else { 0 } {
                    0 => Ok(()),
                    adopted => tx.log(
                        Severity::Info,
                        "recovery",
                        &format!("took over {adopted} unfinished documents"),
                    ),
                }
            })?;
        }
        Ok(())
    }

    fn log(&self, level: Severity, kind: &str, message: &str) -> Result<()> {
        Ok(self.catalog.write(|tx| tx.log(level, kind, message))?)
    }
}
