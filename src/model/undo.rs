//! Undoing a decision. It mints forward: only what the decision changed goes back.

use itertools::Itertools;

use super::edit::EditError;
use super::family::Families;
use super::gate::judge;
use super::ids::FamilyId;
use super::ontology::Ontology;
use super::review::{Action, Decision};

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
            next.alias(
                object_type,
                property,
                from,
                was.and_then(|was| was.aliases.get(from)).map_or("", String::as_str),
            )?;
        }
        Action::Settle { .. } | Action::Retire { .. } | Action::Reassign { .. } => {
            // One decision may place several parts of its family.
            let whole = decision.family.as_ref().map(FamilyId::whole).unwrap_or_default();
            let parts = around.after.parts_of(&whole).map(|(id, _)| id).chain([&whole]);
            let is_moved = |id: &&FamilyId| {
                around.before.placements.get(id) != around.after.placements.get(id)
            };
            for family in parts.filter(is_moved).chain(&decision.family).unique() {
                check_dependants(active, families, family, around)?;
                restore(&mut next, families, family, around.before);
            }
        }
        Action::Dismiss { .. } => {}
    }
    next.pinned.retain(|family| {
        around.before.pinned.contains(family) || !around.after.pinned.contains(family)
    });
    next.settle(families);
    Ok(next)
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
    use crate::model::ids::Version;

    fn decision_on(family: &Family) -> Decision {
        Decision {
            id: 1,
            action: Action::Retire { family: family.id.clone() },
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
