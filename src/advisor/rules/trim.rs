//! Keeps a type that is modelled by role readable.
//!
//! Each publisher's table brings a side label or two of its own. A property for each would bury the
//! few that matter under dozens that are nearly always NULL, and unrelated labels must not share
//! one. So the rarest are left to the raw relations.

use itertools::Itertools;

use super::concept::Concept;
use super::slot::Slot;
use crate::model::description::ColumnRole;

/// About what a person takes in at a glance, with room for what the rows' contexts add.
const MOST_PROPERTIES: usize = 20;

/// Takes out the side labels that the concept has no room for, and returns them.
pub fn trim<'a>(concept: &mut Concept<'a>) -> Vec<Slot<'a>> {
    let size = |slot: &Slot| 1 + slot.companions.len();
    let mut excess = concept.slots.iter().map(size).sum::<usize>().saturating_sub(MOST_PROPERTIES);
    if !concept.has_one_measure() || !concept.is_narrow() || concept.families.len() < 2 {
        return Vec::new();
    }
    let main = concept.main_label();
    let is_side = |&(at, slot): &(usize, &Slot)| {
        let is_rare = 2 * slot.columns.len() < concept.families.len();
        let is_label =
            matches!(slot.role, ColumnRole::Label | ColumnRole::Identifier | ColumnRole::Note);
        is_label && is_rare && slot.settled.is_none() && Some(at) != main
    };
    let sides = concept.slots.iter().enumerate().filter(is_side);
    let sides = sides
        .sorted_by_key(|(_, slot)| (slot.columns.len(), !slot.is_unheaded, slot.stats.filled()));
    let leaving = sides.take_while(|(_, slot)| {
        let must_go = excess > 0;
        excess = excess.saturating_sub(size(slot));
        must_go
    });
    let leaving = leaving.map(|(at, _)| at).sorted().rev().collect_vec();
    leaving.into_iter().map(|at| concept.slots.remove(at)).collect()
}
