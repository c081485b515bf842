//! Documents, tables, families and versions as the catalog lists them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::ids::{DocumentId, FamilyId, LoadSeq, TableId, Version};
use super::ontology::{Ontology, Placement, RawReason};
use super::recipe::{READER, Recipe};
use super::selection::Locator;
use super::table::Totals;

/// Where a document is on its way into the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Queued,
    Extract,
    Ocr,
    Tidy,
    Load,
    /// Loaded; the advisor is describing a family that it brought.
    #[serde(rename = "profile")]
    Describe,
    /// Loaded; no round has covered it yet.
    Model,
    Done,
    Duplicate,
    Failed,
}

impl Stage {
    pub const ALL: [Self; 10] = [
        Self::Queued,
        Self::Extract,
        Self::Ocr,
        Self::Tidy,
        Self::Load,
        Self::Describe,
        Self::Model,
        Self::Done,
        Self::Duplicate,
        Self::Failed,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Extract => "extract",
            Self::Ocr => "ocr",
            Self::Tidy => "tidy",
            Self::Load => "load",
            Self::Describe => "describe",
            Self::Model => "model",
            Self::Done => "done",
            Self::Duplicate => "duplicate",
            Self::Failed => "failed",
        }
    }

    /// Its rows are not in the warehouse yet.
    pub fn is_pending(self) -> bool {
        self <= Self::Load
    }

    pub fn is_finished(self) -> bool {
        self >= Self::Done
    }
}

/// How far a document has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct DocumentProgress {
    pub stage: Stage,
    /// In pages.
    pub done: u32,
    pub total: u32,
    /// Of a stage that has no pages to count.
    pub percent: Option<u8>,
}

impl DocumentProgress {
    pub fn pages(stage: Stage, done: u32, total: u32) -> Self {
        Self { stage, done, total, percent: None }
    }

    pub fn with_share(self, part: u64, whole: u64) -> Self {
        Self {
            percent: (part.min(whole) * 100).checked_div(whole).map(|share| share as u8),
            ..self
        }
    }
}

/// One ingested path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DocumentRow {
    #[serde(skip)]
    pub id: DocumentId,
    /// The file's name, with enough of its path to be unique.
    pub name: String,
    pub path: String,
    pub title: Option<String>,
    pub stage: Stage,
    pub pages: u32,
    /// While it is being read.
    pub pages_done: u32,
    /// While a long file is being read or loaded.
    pub percent: Option<u8>,
    pub tables: u64,
    pub rows: u64,
    pub warnings: Vec<String>,
    pub error: Option<String>,
    /// Why an earlier reading is still the one in the views.
    pub waiting: Option<String>,
    /// What made its latest reading, if it has one.
    pub recipe: Option<Recipe>,
    pub added_at: DateTime<Utc>,
}

impl DocumentRow {
    /// Its stage, with how far that has come if it can be told: `extract 3/40` or `load 60%`.
    pub fn progress(&self) -> String {
        let word = self.stage.word();
        match (self.stage, self.percent) {
            (Stage::Extract | Stage::Load, Some(percent)) => format!("{word} {percent}%"),
            (Stage::Extract | Stage::Ocr, _) if self.pages > 1 => {
                format!("{word} {}/{}", self.pages_done, self.pages)
            }
            _ => word.to_owned(),
        }
    }

    /// Whether `strata reread` may make more of it.
    pub fn is_from_older_reader(&self) -> bool {
        self.own_recipe().is_some_and(|recipe| recipe.reader < READER)
    }

    /// Whether it was read with other packs than those of this digest.
    pub fn has_other_vocabulary(&self, digest: Option<&str>) -> bool {
        self.own_recipe().is_some_and(|recipe| recipe.vocabulary.as_deref() != digest)
    }

    fn own_recipe(&self) -> Option<&Recipe> {
        self.recipe.as_ref().filter(|_| self.stage != Stage::Duplicate)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableRow {
    pub id: TableId,
    pub document: String,
    pub pages: Vec<u32>,
    pub family: FamilyId,
    pub rows: u64,
    pub caption: Option<String>,
    /// Totals and notes, as printed.
    pub set_apart: Vec<String>,
    pub totals: Option<Totals>,
    #[serde(skip)]
    pub load: LoadSeq,
    #[serde(skip)]
    pub at: Locator,
}

impl TableRow {
    /// The ObjectType whose view shows it, or else why none does.
    pub fn standing<'o>(
        &self,
        ontology: &'o Ontology,
        watermark: LoadSeq,
    ) -> Result<&'o str, &'o str> {
        match ontology.placement_of(&self.at) {
            Some(Placement::Backing { object_type, .. }) if self.load <= watermark => {
                Ok(object_type)
            }
            Some(Placement::RawOnly(reason)) if *reason != RawReason::Parted => {
                Err(reason.explain())
            }
            Some(Placement::Parked) => Err("its family is parked for review"),
            Some(Placement::Backing { .. } | Placement::RawOnly(_)) | None => {
                Err("it waits for a round")
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FamilyState {
    Parked,
    /// No round has seen it yet.
    Pending,
    /// New to its ObjectType in this version.
    Assigned,
    Retained,
    RawOnly,
}

impl FamilyState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Parked => "parked",
            Self::Pending => "pending",
            Self::Assigned => "assigned",
            Self::Retained => "retained",
            Self::RawOnly => "raw-only",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FamilyRow {
    pub id: FamilyId,
    pub label: String,
    pub columns: Vec<String>,
    /// SQL for its raw rows.
    pub relation: String,
    pub tables: u64,
    pub documents: u64,
    pub rows: u64,
    pub headerless: bool,
    pub state: FamilyState,
    pub object_type: Option<String>,
    /// Why it is parked or raw-only.
    pub reason: Option<String>,
    /// The names of its documents, one to a line, where they have been looked up.
    #[serde(skip)]
    pub found_in: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VersionRow {
    pub version: Version,
    pub created_at: DateTime<Utc>,
    /// `attach`, `synthesis`, `review`, `correction`, `undo`, `remove`, `move` or `rebuild`.
    pub cause: String,
    /// The advisor or steward who decided.
    pub author: String,
    pub summary: String,
    pub watermark: LoadSeq,
}
