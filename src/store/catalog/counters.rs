//! The counters in the catalog's one-row table `kb`, which are the pipeline's state machine. Work
//! is due while one is beyond its partner, which has the same type. Only this file writes them.

use chrono::{DateTime, Utc};
use rusqlite::params;

use super::Tx;
use super::codec::{Millis, stored_as_inner};
use crate::model::ids::{IntentId, LoadSeq, Version};
use crate::store::Result;

macro_rules! counter {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i64);
        stored_as_inner!($name);
    };
}

counter! {
    /// How often there has been something new to model.
    InputCount
}
counter! {
    /// How often the warehouse has needed upkeep.
    ChoreCount
}
counter! {
    /// How often the lease has been taken. Only the round with the latest may mint.
    Epoch
}
counter! {
    /// How often a document has been queued. Only a document's latest claim may load it.
    Generation
}
counter! {
    /// How often families, versions or items have changed, and so need reading again.
    Revision
}

/// All of them at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters {
    /// The knowledgebase's.
    pub id: String,
    /// No round has yet covered a whole ingest, so each models everything afresh.
    pub draft: bool,

    pub input: InputCount,
    /// The input that the last good round covered.
    pub modelled: InputCount,
    /// The last input that may change the ontology, and does not only add tables to its families.
    pub remodel: InputCount,
    /// The input with which a steward asked for everything to be modelled again.
    pub afresh: InputCount,
    /// The input on which the last round failed.
    pub failed_input: Option<InputCount>,
    /// Since when `input` has been beyond `modelled`.
    pub behind_since: Option<DateTime<Utc>>,

    /// The active version, and the one that the warehouse shows.
    pub version: Version,
    pub published: Version,

    pub chores: ChoreCount,
    pub chores_done: ChoreCount,

    pub last_load: LoadSeq,
    /// The last intent that the catalog has taken on.
    pub applied: IntentId,

    pub epoch: Epoch,
    pub revision: Revision,
    pub paused_at: Option<DateTime<Utc>>,
    /// When ingest last stopped being idle.
    pub wave_since: DateTime<Utc>,
}

impl Counters {
    pub fn has_input(&self) -> bool {
        self.input > self.modelled
    }

    /// Whether a round has failed, and nothing has come since.
    pub fn has_failed(&self) -> bool {
        self.failed_input == Some(self.input)
    }

    pub fn round_is_due(&self) -> bool {
        self.has_input() && !self.has_failed()
    }

    /// Whether the input that is due only adds tables to families as they are modelled.
    pub fn only_attaches(&self) -> bool {
        self.has_input() && !self.draft && self.remodel <= self.modelled
    }

    pub fn is_afresh(&self) -> bool {
        self.afresh > self.modelled
    }

    pub fn has_chores(&self) -> bool {
        self.chores > self.chores_done
    }
}

impl Tx<'_> {
    pub fn counters(&self) -> Result<Counters> {
        self.one("SELECT * FROM kb", [], |row| {
            Ok(Counters {
                id: row.get("id")?,
                draft: row.get("draft")?,
                input: row.get("input")?,
                modelled: row.get("modelled")?,
                remodel: row.get("remodel")?,
                afresh: row.get("afresh")?,
                failed_input: row.get("failed_input")?,
                behind_since: Millis::optional(row, "behind_since")?,
                version: row.get("version")?,
                published: row.get("published")?,
                chores: row.get("chores")?,
                chores_done: row.get("chores_done")?,
                last_load: row.get("last_load")?,
                applied: row.get("applied")?,
                epoch: row.get("epoch")?,
                revision: row.get("revision")?,
                paused_at: Millis::optional(row, "paused_at")?,
                wave_since: Millis::get(row, "wave_since")?,
            })
        })
    }

    /// Makes a round due.
    pub fn add_input(&self) -> Result<InputCount> {
        self.run("UPDATE kb SET remodel = input + 1", [])?;
        self.add_tables_to_attach()
    }

    /// As [`Self::add_input`], for tables that cannot change the ontology.
    pub(super) fn add_tables_to_attach(&self) -> Result<InputCount> {
        let sql = "UPDATE kb SET input = input + 1, behind_since = coalesce(behind_since, ?) RETURNING input";
        self.value(sql, [Millis::now()])
    }

    /// As [`Self::add_input`], for a round that is to model everything again.
    pub(super) fn add_input_afresh(&self) -> Result<()> {
        self.run("UPDATE kb SET afresh = ?", [self.add_input()?]).map(drop)
    }

    /// Records that a round has modelled everything up to `input`.
    pub fn cover(&self, input: InputCount, ends_draft: bool) -> Result<()> {
        self.run(
            "UPDATE kb SET modelled = max(modelled, ?1), failed_input = NULL, draft = draft AND NOT ?2,
                           behind_since = CASE WHEN input > ?1 THEN ?3 END",
            params![input, ends_draft, Millis::now()],
        )?;
        self.revise()
    }

    /// No round is tried on this input again until [`Self::resume`].
    pub fn give_up_on(&self, input: InputCount) -> Result<()> {
        self.run("UPDATE kb SET failed_input = ?1 WHERE modelled < ?1", [input]).map(drop)
    }

    pub(super) fn forget_failed_input(&self) -> Result<()> {
        self.run("UPDATE kb SET failed_input = NULL", []).map(drop)
    }

    /// Makes the version after `base` the active one, unless `base` no longer is.
    pub(super) fn advance_version(&self, base: Version) -> Result<Option<Version>> {
        let sql = "UPDATE kb SET version = version + 1 WHERE version = ? RETURNING version";
        self.optional(sql, [base], |row| row.get(0))
    }

    /// Records, from inside a hold, the version that the warehouse shows.
    pub fn note_published(&self, version: Version) -> Result<()> {
        self.run("UPDATE kb SET published = ?1 WHERE published != ?1", [version]).map(drop)
    }

    pub(super) fn add_chore(&self) -> Result<()> {
        self.run("UPDATE kb SET chores = chores + 1", []).map(drop)
    }

    /// Records the chores that a write hold has done.
    pub fn caught_up(&self, chores: ChoreCount) -> Result<()> {
        self.run("UPDATE kb SET chores_done = max(chores_done, ?)", [chores]).map(drop)
    }

    pub(super) fn note_load(&self, load: LoadSeq) -> Result<()> {
        self.run("UPDATE kb SET last_load = max(last_load, ?)", [load]).map(drop)
    }

    pub(super) fn note_applied(&self, intent: IntentId) -> Result<()> {
        self.run("UPDATE kb SET applied = ?", [intent]).map(drop)
    }

    /// Fences out every round that started earlier.
    pub fn raise_epoch(&self) -> Result<Epoch> {
        self.value("UPDATE kb SET epoch = epoch + 1 RETURNING epoch", [])
    }

    pub(super) fn next_generation(&self) -> Result<Generation> {
        self.value("UPDATE kb SET generation = generation + 1 RETURNING generation", [])
    }

    pub(super) fn revise(&self) -> Result<()> {
        self.run("UPDATE kb SET revision = revision + 1", []).map(drop)
    }

    pub fn set_paused(&self, paused: bool) -> Result<()> {
        let sql = "UPDATE kb SET paused_at = CASE WHEN ? THEN coalesce(paused_at, ?) END";
        self.run(sql, params![paused, Millis::now()]).map(drop)
    }

    pub(super) fn start_wave(&self, since: Millis) -> Result<()> {
        self.run("UPDATE kb SET wave_since = ?", [since]).map(drop)
    }
}
