//! The tables that a steward is about to reassign or retire.

use crate::model::ids::FamilyId;
use crate::model::ontology::Mapping;
use crate::model::review::{Action, Extras};
use crate::model::selection::Selection;

/// A family, a part of one, or one of its tables.
#[derive(Clone)]
pub struct ChosenTables {
    /// For a table, the family or part that has it now.
    pub family: FamilyId,
    pub selection: Option<Selection>,
    pub label: String,
}

impl ChosenTables {
    pub fn reassign(&self, to: &str, mapping: Mapping, extras: Extras) -> Action {
        let extras = Extras { selection: self.selection.clone(), ..extras };
        Action::Reassign { family: self.placed(), to: to.to_owned(), mapping, extras }
    }

    pub fn retire(&self) -> Action {
        Action::Retire { family: self.placed(), selection: self.selection.clone() }
    }

    fn placed(&self) -> FamilyId {
        if self.selection.is_some() { self.family.whole() } else { self.family.clone() }
    }
}
