//! Keeps a type that is modelled by role readable.
//!
//! Each publisher's table brings a side label or two of its own. A property for each would bury
//! the few that matter under dozens that are nearly always NULL, so the rare ones share a few
//! `other_label` properties. Their own names stay in the raw relations.

use itertools::Itertools;

use super::concept::{Concept, Slot};
use super::roles::{Part, is_placeholder};
use crate::model::profile::Role;

/// About what a person takes in at a glance.
const MOST_PROPERTIES: usize = 14;

/// Pools the rarest side labels, and those that have no name of their own.
pub fn fold(concept: &mut Concept) {
    if !concept.is_narrow() || concept.slots.len() <= MOST_PROPERTIES {
        return;
    }
    let main = concept.main_label();
    let mut slots = std::mem::take(&mut concept.slots).into_iter().map(Some).collect_vec();
    let side_labels = slots.iter().enumerate().filter_map(|(position, slot)| {
        let slot = slot.as_ref().filter(|slot| is_side_label(slot) && Some(position) != main)?;
        Some((!is_placeholder(&slot.name()), slot.columns.len(), position))
    });
    for (is_named, _, position) in side_labels.sorted() {
        if is_named && slots.iter().flatten().count() <= MOST_PROPERTIES {
            break;
        }
        let Some(slot) = slots[position].take() else { continue };
        match slots.iter_mut().flatten().find(|pool| pool.pooled && pool.has_room_for(&slot)) {
            Some(pool) => pool.absorb(slot),
            None => slots.push(Some(Slot { pooled: true, ..slot })),
        }
    }
    concept.slots = slots.into_iter().flatten().collect();
}

fn is_side_label(slot: &Slot) -> bool {
    slot.settled.is_none()
        && slot.part == Part::Plain
        && matches!(slot.role, Role::Label | Role::Identifier | Role::Note)
}
