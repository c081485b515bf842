//! Undoing a decision. It mints forward: only what the decision changed goes back.

use itertools::Itertools;

use super::edit::EditError;
use super::family::Families;
use super::gate::judge;
use super::ids::FamilyId;
use super::ontology::Ontology;
use super::review::{Action, Decision};
use super::value::ValueType;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UndoError {
    #[error(
        "a later round put “{dependant}” into {object_type} on the strength of it; reassign that family instead"
    )]
    Depended { dependant: String, object_type: String },
    #[error(transparent)]
    Edit(#[from] EditError),
}

/// The ontologies just before and just after a decision.
#[derive(Clone, Copy, Debug)]
pub struct Around<'a> {
    pub before: &'a Ontology,
    pub after: &'a Ontology,
}

/// `active` without the decision.
pub fn revert(
    active: &Ontology,
    families: &Families,
    decision: &Decision,
    around: Around<'_>,
) -> Result<Ontology, UndoError> {
    let mut next = active.clone();
    let mut unpinned = around.after.pinned.difference(&around.before.pinned).collect_vec();
    match &decision.action {
        Action::RenameType { from, to } => drop(next.rename_type(to, from)?),
        Action::RenameProperty { object_type, from, to } => {
            drop(next.rename_property(object_type, to, from)?)
        }
        Action::Alias { object_type, property, from, .. } => {
            let was = around
                .before
                .object_types
                .get(object_type)
                .and_then(|found| found.property(property));
            match was.filter(|was| was.value_type == ValueType::Text) {
                Some(was) => {
                    let to = was.aliases.get(from).map_or("", String::as_str);
                    next.alias(object_type, property, from, to)?
                }
                None => restore_properties(&mut next, around),
            }
        }
        Action::Reword(rewording) => next.unword(rewording, around.before),
        Action::Settle { .. } | Action::Retire { .. } | Action::Reassign { .. } => {
            let placed = placed_by(decision, around);
            for family in &placed {
                check_dependants(active, families, family, around)?;
                restore(&mut next, families, family, around.before);
            }
            // Other decisions of the same version keep their pins.
            unpinned.retain(|family| placed.contains(family));
        }
        Action::MergeTypes { from: name, .. }
        | Action::RetireType { name }
        | Action::MergeProperties { object_type: name, .. }
        | Action::Retype { object_type: name, .. }
        | Action::Fill { object_type: name, .. } => {
            // Other ObjectTypes may have been merged or retired in the same version.
            let was_in = |id: &FamilyId| Some(around.before.placements.get(id)?.backing()?.0);
            let moved = around.after.placements.keys().filter(|id| around.moves(id));
            for family in moved.filter(|id| was_in(id) == Some(name)) {
                check_dependants(active, families, family, around)?;
                restore(&mut next, families, family, around.before);
            }
            restore_properties(&mut next, around);
            unpinned.retain(|id| !around.moves(id) || was_in(id) == Some(name));
        }
        Action::Dismiss { .. } | Action::Correct { .. } => {}
    }
    next.pinned.retain(|family| !unpinned.contains(&family));
    next.settle(families);
    Ok(next)
}

impl Around<'_> {
    fn moves(&self, id: &FamilyId) -> bool {
        self.before.placements.get(id) != self.after.placements.get(id)
    }
}

/// A decision on a whole family may have placed several parts of it.
fn placed_by(decision: &Decision, around: Around<'_>) -> Vec<FamilyId> {
    let whole = match &decision.action {
        _ if decision.action.selection().is_some() => None,
        Action::Retire { family, .. } | Action::Reassign { family, .. } => Some(family),
        _ => None,
    };
    let parts =
        whole.into_iter().flat_map(|id| around.after.parts_of(id).map(|(id, _)| id).chain([id]));
    let is_new = |id: &&FamilyId| {
        around.moves(id) || !around.before.pinned.contains(id) && around.after.pinned.contains(id)
    };
    parts.filter(is_new).chain(&decision.family).unique().cloned().collect()
}

/// Each property that the decision changed is again what it was. One that it made keeps nothing.
fn restore_properties(next: &mut Ontology, around: Around<'_>) {
    for (name, object_type) in &mut next.object_types {
        let then = |ontology: &'_ Ontology, property: &str| {
            ontology.object_types.get(name)?.property(property).cloned()
        };
        for property in &mut object_type.properties {
            match [around.before, around.after].map(|ontology| then(ontology, &property.name)) {
                [Some(was), after] if Some(&was) != after.as_ref() => *property = was,
                [None, Some(_)] => (property.source, property.stated) = (None, None),
                _ => {}
            }
        }
        let was = around
            .before
            .object_types
            .get(name)
            .into_iter()
            .flat_map(|of| of.properties.iter().enumerate());
        for (position, was) in was.filter(|(_, was)| then(around.after, &was.name).is_none()) {
            if object_type.property(&was.name).is_none() {
                object_type
                    .properties
                    .insert(position.min(object_type.properties.len()), was.clone());
            }
        }
    }
}

/// A family that joined the same ObjectType later depends on the decision if the gate would have
/// stopped it, or it would have had nothing to join, without the decision.
fn check_dependants(
    active: &Ontology,
    families: &Families,
    decided: &FamilyId,
    around: Around<'_>,
) -> Result<(), UndoError> {
    let Some((name, _)) =
        around.after.placements.get(decided).and_then(|placement| placement.backing())
    else {
        return Ok(());
    };
    let mut later = (active.backing(name))
        .filter(|(id, _)| around.after.placements.get(*id) != active.placements.get(*id))
        .filter_map(|(id, _)| families.get(id));
    let dependant = later.find(|family| {
        !around.before.object_types.contains_key(name)
            || judge(around.before, families, family, &active.placements[&family.id]).is_some()
    });
    dependant.map_or(Ok(()), |family| {
        Err(UndoError::Depended { dependant: family.label(), object_type: name.to_owned() })
    })
}

fn restore(next: &mut Ontology, families: &Families, id: &FamilyId, before: &Ontology) {
    let (Some(placement), Some(family)) = (before.placements.get(id), families.get(id)) else {
        next.placements.remove(id);
        return;
    };
    // What left with the family returns with the descriptions, aliases, order and links that it had.
    if let Some((name, was)) =
        placement.backing().and_then(|(name, _)| before.object_types.get_key_value(name))
    {
        let object_type = next.object_types.entry(name.clone()).or_insert_with(|| was.clone());
        for (position, property) in was.properties.iter().enumerate() {
            if object_type.property(&property.name).is_none() {
                object_type
                    .properties
                    .insert(position.min(object_type.properties.len()), property.clone());
            }
        }
        next.links.extend(
            before
                .links
                .iter()
                .filter(|link| link.from_type == *name || link.to_type == *name)
                .cloned(),
        );
    }
    next.place(family, placement.clone());
    next.unreviewed.extend(before.unreviewed.get(id).map(|weak| (id.clone(), weak.clone())));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::family::Family;
    use crate::model::fixtures::{families, family, modelled};
    use crate::model::ids::{DecisionId, Version};

    fn decision_on(family: &Family) -> Decision {
        Decision {
            id: DecisionId(1),
            action: Action::Retire { family: family.id.clone(), selection: None },
            family: Some(family.id.clone()),
            item: None,
            summary: String::new(),
            who: String::new(),
            at: chrono::DateTime::UNIX_EPOCH,
            note: String::new(),
            version: Version(2),
            undone: false,
        }
    }

    #[test]
    fn undo_restores_one_family_and_keeps_what_came_later() {
        let (pay, leave) = (family(&[("rate", "1")]), family(&[("days", "2")]));
        let (before, after) = (modelled(&[("Pay", &pay)]), modelled(&[("Wage", &pay)]));
        let active = modelled(&[("Wage", &pay), ("Leave", &leave)]);
        let all = families([pay.clone(), leave.clone()]);
        let reverted =
            revert(&active, &all, &decision_on(&pay), Around { before: &before, after: &after });
        assert_eq!(reverted, Ok(modelled(&[("Pay", &pay), ("Leave", &leave)])));
    }

    #[test]
    fn undo_is_refused_when_a_later_family_leans_on_the_decision() {
        let (pay, wider) = (family(&[("rate", "1")]), family(&[("rate", "1"), ("grade", "A")]));
        let (before, after) = (modelled(&[("Pay", &pay)]), modelled(&[("Wage", &pay)]));
        let active = modelled(&[("Wage", &pay), ("Wage", &wider)]);
        let all = families([pay.clone(), wider]);
        let refusal =
            revert(&active, &all, &decision_on(&pay), Around { before: &before, after: &after });
        assert_eq!(
            refusal,
            Err(UndoError::Depended {
                dependant: "rate, grade".into(),
                object_type: "Wage".into()
            })
        );
    }
}
