//! A change to the warehouse's rows, as the catalog records it beforehand.

use crate::model::context::Fact;
use crate::model::correction::{Lapse, Likeness};
use crate::model::diagnostic::Diagnostic;
use crate::model::family::{Family, FamilyColumn};
use crate::model::ids::{DocumentId, FamilyId, LoadSeq};
use crate::model::recipe::Recipe;
use crate::model::succession::Succession;
use crate::model::summary::ColumnSummary;
use crate::model::table::{SetApart, Totals};

/// One warehouse transaction: it drops, then arranges, then loads.
#[derive(Debug, Default)]
pub struct Intent {
    pub dropped: Vec<Dropped>,
    pub arranged: Vec<Arranged>,
    pub loaded: Vec<Loaded>,
    /// What the loaded tables add to their families, and the first document that brings each.
    pub families: Vec<(Family, DocumentId)>,
    /// It brings a family into sight that no round has placed.
    pub needs_round: bool,
}

#[derive(Debug)]
pub struct Dropped {
    pub document: DocumentId,
    pub load: LoadSeq,
    pub families: Vec<FamilyId>,
}

/// A reading whose rows come into sight or go out of it, or take another name.
#[derive(Debug)]
pub struct Arranged {
    pub document: DocumentId,
    pub load: LoadSeq,
    pub title: Option<String>,
    pub pages: u32,
    pub facts: Vec<Fact>,
    pub showing: Showing,
    /// The families in which its rows go out of sight, and those in which they come back.
    pub hidden: Vec<FamilyId>,
    pub revealed: Vec<FamilyId>,
    /// The families in which its rows are then in sight, and need their name or tag written.
    pub relabelled: Vec<FamilyId>,
}

#[derive(Debug)]
pub struct Loaded {
    pub document: DocumentId,
    pub load: LoadSeq,
    pub title: Option<String>,
    pub pages: u32,
    pub facts: Vec<Fact>,
    pub showing: Showing,
    pub tables: Vec<LoadedTable>,
    pub warnings: Vec<String>,
    pub findings: Vec<Diagnostic>,
    pub recipe: Recipe,
    pub succession: Option<Succession>,
    pub lapses: Vec<Lapse>,
}

#[derive(Debug)]
pub struct LoadedTable {
    pub family: FamilyId,
    pub held: bool,
    pub pages: Vec<u32>,
    pub rows: u64,
    pub caption: Option<String>,
    pub section: Option<String>,
    pub topic: Option<String>,
    pub set_apart: Vec<SetApart>,
    pub digest: Option<String>,
    pub totals: Option<Totals>,
    pub summary: Vec<ColumnSummary>,
    pub likeness: Option<Likeness>,
    pub stats: Option<Vec<FamilyColumn>>,
}

impl Intent {
    pub fn is_empty(&self) -> bool {
        self.dropped.is_empty() && self.arranged.is_empty() && self.loaded.is_empty()
    }

    /// Whether all that it does is to load new documents, as they are printed.
    pub fn only_adds(&self) -> bool {
        let is_plain = |one: &Loaded| {
            one.showing.shown && one.lapses.is_empty() && one.recipe.corrections.is_empty()
        };
        self.dropped.is_empty() && self.arranged.is_empty() && self.loaded.iter().all(is_plain)
    }
}

/// What a reading's rows say of their document, and whether they are all in sight.
#[derive(Clone, Debug, PartialEq)]
pub struct Showing {
    pub name: String,
    pub path: String,
    /// It is in `_documents`, and none of its tables is held.
    pub shown: bool,
    /// Ends its tables' ids while another reading of the same bytes has the plain ones.
    pub tag: String,
}
