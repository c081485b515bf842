//! The drift gate: lets through what cannot disturb those who query the views, and parks the rest.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::diff::arrows;
use super::edit::property_name;
use super::expand::{by_name, expand};
use super::family::{Families, Family};
use super::matches::Match;
use super::ontology::{Link, Mapping, ObjectType, Ontology, Placement, RawReason};
use super::proposal::{Brief, Proposal};
use super::review::{Drift, DriftKind};

/// The next ontology, and the changes that were left out of it.
#[derive(Debug, PartialEq)]
pub struct Gated {
    pub ontology: Ontology,
    pub parked: Vec<Drift>,
}

/// Applies the safe part of a proposal to `brief.ontology`. A draft has no gate.
pub fn apply(
    brief: Brief<'_>,
    proposal: &Proposal,
    earlier_matches: &[Match],
    draft: bool,
) -> Gated {
    let (active, families) = (brief.ontology, brief.families);
    let mut next = Gated { ontology: active.clone(), parked: Vec::new() };
    for (id, proposed) in expand(brief, proposal, earlier_matches) {
        let Some(family) = families.get(&id) else { continue };
        match judge(active, families, family, &proposed).filter(|_| !draft) {
            None => next.ontology.place(family, proposed),
            Some(drift) => {
                if active.placements.get(&id).and_then(Placement::backing).is_none() {
                    next.ontology.place(family, Placement::Parked);
                }
                next.parked.push(drift);
            }
        }
    }
    for family in families.values().filter(|family| family.headerless) {
        next.ontology
            .placements
            .entry(family.id.clone())
            .or_insert(Placement::RawOnly(RawReason::Headerless));
    }
    describe(&mut next.ontology, active, proposal);
    next.ontology.settle(families);
    next
}

/// Why moving `family` to `proposed` needs a steward, if it does.
pub fn judge(
    active: &Ontology,
    families: &Families,
    family: &Family,
    proposed: &Placement,
) -> Option<Drift> {
    let current = active.placements.get(&family.id).and_then(Placement::backing);
    let (kind, reason) = match (current, proposed.backing()) {
        (None, None) => return None,
        (None, Some((name, mapping))) => {
            let joining = Joining {
                name,
                object_type: active.object_types.get(name)?,
                active,
                families,
                family,
                mapping,
            };
            let found = [
                (DriftKind::Renamed, joining.renamed()),
                (DriftKind::Retyped, joining.retyped()),
                (DriftKind::Missing, joining.missing()),
            ];
            let found: Vec<_> =
                found.into_iter().filter_map(|(kind, what)| Some((kind, what?))).collect();
            (
                found.first()?.0,
                format!("joins {name} but {}", found.iter().map(|(_, what)| what).join("; ")),
            )
        }
        (Some((from, _)), None) => (DriftKind::Retired, format!("would leave {from}")),
        (Some((from, _)), Some((to, _))) if from != to => {
            (DriftKind::Moved, format!("would move from {from} to {to}"))
        }
        (Some((_, before)), Some((_, after))) if before == after => return None,
        (Some((name, before)), Some((_, after))) => {
            (DriftKind::Remapped, format!("would remap {} in {name}", arrows(after, before)))
        }
    };
    Some(Drift { family: family.id.clone(), kind, reason, proposed: proposed.clone() })
}

/// A new family, and the existing ObjectType that it would join.
pub struct Joining<'a> {
    pub name: &'a str,
    pub object_type: &'a ObjectType,
    pub active: &'a Ontology,
    pub families: &'a Families,
    pub family: &'a Family,
    pub mapping: &'a Mapping,
}

impl Joining<'_> {
    /// Whether the column feeds an existing property that no family supplies under its name.
    pub fn is_renamed(&self, column: &str) -> bool {
        let Some(property) = self.mapping.get(column) else { return false };
        self.object_type.property(property).is_some()
            && !self.active.backing(self.name).any(|(_, other)| other.get(column) == Some(property))
    }

    /// Whether the column holds a kind of value that neither its property nor any supplier has.
    pub fn is_retyped(&self, column: &str) -> bool {
        let property = self.mapping.get(column).and_then(|name| self.object_type.property(name));
        let (Some(property), Some(column)) = (property, self.family.column(column)) else {
            return false;
        };
        let kind = column.stats.value_type();
        let mut suppliers = self.active.backing(self.name).filter_map(|(id, other)| {
            let (theirs, _) = other.iter().find(|(_, fed)| **fed == property.name)?;
            Some(&self.families.get(id)?.column(theirs)?.stats).filter(|stats| stats.filled() > 0)
        });
        kind.widen(property.value_type).is_none()
            && suppliers.all(|stats| kind.widen(stats.value_type()).is_none())
    }

    /// The properties that it lacks, of the existing family that it comes closest to covering.
    pub fn lacking(&self) -> Vec<&str> {
        let supplied: BTreeSet<&String> = self.mapping.values().collect();
        let lacking = self.active.backing(self.name).map(|(_, other)| {
            other
                .values()
                .filter(|property| !supplied.contains(property))
                .map(String::as_str)
                .collect::<Vec<_>>()
        });
        lacking.min_by_key(Vec::len).unwrap_or_default()
    }

    fn renamed(&self) -> Option<String> {
        let renamed = self.mapping.iter().filter(|(column, _)| self.is_renamed(column));
        // `grade_key` is renamed along with `grade`, which is all that a steward needs to hear.
        let follows = |(column, property): &(&String, &String)| {
            renamed.clone().any(|(stem, fed)| {
                let ending = column.strip_prefix(stem).filter(|ending| ending.starts_with('_'));
                ending.is_some() && ending == property.strip_prefix(fed)
            })
        };
        let leading = renamed.clone().filter(|pair| !follows(pair));
        listing("renames", leading.map(|(column, property)| format!("{property} to {column}")))
    }

    fn retyped(&self) -> Option<String> {
        let retyped = self.family.columns.iter().filter(|column| self.is_retyped(&column.name));
        listing(
            "retypes",
            retyped.map(|column| format!("{} as {}", column.name, column.stats.value_type())),
        )
    }

    fn missing(&self) -> Option<String> {
        listing("lacks", self.lacking().into_iter().map(str::to_owned))
    }
}

fn listing(verb: &str, mut items: impl Iterator<Item = String>) -> Option<String> {
    Some(items.join(", ")).filter(|all| !all.is_empty()).map(|all| format!("{verb} {all}"))
}

/// Takes the proposal's words, order and links for whatever is new. What exists stays as it is.
fn describe(next: &mut Ontology, active: &Ontology, proposal: &Proposal) {
    for (name, parts) in by_name(active, proposal) {
        let Some(object_type) = next.object_types.get_mut(&name) else { continue };
        let before = active.object_types.get(&name);
        if let (None, Some(part)) = (before, parts.iter().find(|part| !part.description.is_empty()))
        {
            object_type.description.clone_from(&part.description);
        }
        let proposed = parts.iter().flat_map(|part| &part.properties).enumerate();
        let proposed: BTreeMap<String, _> = proposed
            .filter_map(|(rank, said)| {
                Some((property_name(&said.name).ok()?, (rank, &said.description)))
            })
            .collect();
        let added =
            &mut object_type.properties[before.map_or(0, |before| before.properties.len())..];
        added.sort_by_key(|property| {
            proposed.get(&property.name).map_or(usize::MAX, |(rank, _)| *rank)
        });
        for property in added {
            if let Some((_, description)) =
                proposed.get(&property.name).filter(|(_, said)| !said.is_empty())
            {
                property.description.clone_from(description);
            }
        }
    }
    let links = proposal.links.iter().filter_map(|link| {
        Some(Link {
            from_type: next.resolve(&link.from_type).ok()?,
            from_property: property_name(&link.from_property).ok()?,
            to_type: next.resolve(&link.to_type).ok()?,
            to_property: property_name(&link.to_property).ok()?,
        })
    });
    let links: Vec<Link> = links.collect();
    next.links.extend(links);
}

#[cfg(test)]
mod tests;
