//! The drift gate: lets through what cannot disturb those who query the views, and parks the rest.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;

use super::diff::arrows;
use super::drift::{Drift, DriftKind};
use super::edit::property_name;
use super::expand::{by_name, expand};
use super::family::{ColumnRef, Families, Family, FamilyColumn};
use super::headers::{is_dated, is_placeholder, names_scale, undated_words};
use super::ids::FamilyId;
use super::long_form::is_period_column;
use super::matches::Match;
use super::names::is_made;
use super::ontology::{
    CloseCall, Link, Mapping, ObjectType, Ontology, Placement, RawReason, Supplier, feeds,
};
use super::proposal::{Brief, Proposal};
use super::shaping::Shaping;
use super::value::ValueType;

/// The next ontology, and the changes that were left out of it.
#[derive(Debug, PartialEq)]
pub struct Gated {
    pub ontology: Ontology,
    pub parked: Vec<Drift>,
}

/// Applies the safe part of a proposal to `brief.ontology`. The families that are `exempt` pass
/// whatever they do, as all those of a draft do. `brief.families` has the proposal's parts.
pub fn apply(
    brief: Brief<'_>,
    proposal: &Proposal,
    earlier_matches: &[Match],
    exempt: impl Fn(&FamilyId) -> bool,
) -> Gated {
    let (active, families) = (&*with_parts(brief.ontology, proposal), brief.families);
    let brief = Brief { ontology: active, ..brief };
    let mut next = Gated { ontology: active.clone(), parked: Vec::new() };
    let mut unreviewed = HashSet::new();
    for (id, proposed) in expand(brief, proposal, earlier_matches) {
        let Some(family) = families.get(&id) else { continue };
        match judge(active, families, family, &proposed).filter(|_| !exempt(&id)) {
            None => {
                next.ontology.place(family, proposed);
                unreviewed.insert(id);
            }
            Some(drift) => {
                if active.placements.get(&id).and_then(Placement::backing).is_none() {
                    next.ontology.place(family, Placement::Parked);
                }
                next.parked.push(drift);
            }
        }
    }
    for family in families.values().filter(|family| family.id.part().is_none()) {
        let reason = match family.headerless {
            true => RawReason::Headerless,
            false if family.is_parted() => RawReason::Parted,
            false => continue,
        };
        next.ontology.placements.entry(family.id.clone()).or_insert(Placement::RawOnly(reason));
    }
    let apart = proposal.kept_apart.iter().filter(|(of, _)| unreviewed.contains(&of.family));
    for (ColumnRef { family, column }, header) in apart {
        let calls = next.ontology.unreviewed.entry(family.clone()).or_default();
        calls.insert(column.clone(), CloseCall::KeptApart(header.clone()));
    }
    next.ontology.note_weak_renames(&unreviewed, families);
    describe(&mut next.ontology, active, proposal);
    next.ontology.settle(families);
    if retype(&mut next.ontology, active, proposal, families) {
        next.ontology.settle(families);
    }
    next
}

/// A new part starts where its family is, so that taking it out of a view is seen as a move.
fn with_parts<'a>(ontology: &'a Ontology, proposal: &Proposal) -> Cow<'a, Ontology> {
    let mut ontology = Cow::Borrowed(ontology);
    for (id, selection) in &proposal.selections {
        let Ontology { placements, selections, .. } = ontology.to_mut();
        selections.entry(id.clone()).or_insert_with(|| selection.clone());
        if let Some(whole) =
            placements.get(&id.whole()).filter(|of| of.backing().is_some()).cloned()
        {
            placements.entry(id.clone()).or_insert(whole);
        }
    }
    ontology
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
        (None, Some((name, _))) => {
            let joining = Joining::new(active, families, family, proposed)?;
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
        (Some(_), Some(_)) if active.placements.get(&family.id) == Some(proposed) => return None,
        (Some((name, before)), Some((_, after))) => {
            let clauses = |of: &Placement| of.shaping().map(Shaping::clauses).unwrap_or_default();
            let (was, is) = (clauses(&active.placements[&family.id]), clauses(proposed));
            let undone =
                was.iter().filter(|of| !is.contains(of)).map(|of| format!("no longer {of}"));
            let shaped = is.iter().filter(|of| !was.contains(of)).cloned().chain(undone).join("; ");
            let is_remapped = after.iter().any(|(column, fed)| before.get(column) != Some(fed));
            let reason = match (is_remapped, shaped.is_empty()) {
                (false, false) => format!("would change in {name}: {shaped}"),
                (_, true) => format!("would remap {} in {name}", arrows(after, before)),
                (true, false) => {
                    format!("would remap {} in {name}; {shaped}", arrows(after, before))
                }
            };
            (DriftKind::Remapped, reason)
        }
    };
    Some(Drift { family: family.id.clone(), kind, reason, proposed: proposed.clone() })
}

/// A new family, and the existing ObjectType that it would join.
pub struct Joining<'a> {
    pub object_type: &'a ObjectType,
    pub suppliers: Vec<Supplier<'a>>,
    family: Cow<'a, Family>,
    mapping: &'a Mapping,
}

impl<'a> Joining<'a> {
    /// None unless `proposed` is in an ObjectType that exists.
    pub fn new(
        active: &'a Ontology,
        families: &'a Families,
        family: &'a Family,
        proposed: &'a Placement,
    ) -> Option<Self> {
        let (name, mapping) = proposed.backing()?;
        Some(Self {
            object_type: active.object_types.get(name)?,
            suppliers: active.suppliers(name, families),
            family: proposed.shaped(family),
            mapping,
        })
    }

    fn feeding(&self, property: &'a str) -> impl Iterator<Item = (&Family, &FamilyColumn)> {
        feeds(&self.suppliers, property)
    }

    /// Whether the column feeds an existing property that no family supplies under its header. A
    /// footnote's mark, a month or a break in a word makes no other header, and nor does having none.
    pub fn is_renamed(&self, column: &str) -> bool {
        let (Some(property), Some(column)) = (self.mapping.get(column), self.family.column(column))
        else {
            return false;
        };
        let spelling = |(family, column): (&Family, &FamilyColumn)| {
            undated_words(&family.wording(column)).collect::<String>()
        };
        let is_headed = |of: &FamilyColumn| !is_unheaded(&of.name) && !of.is_unnamed_amount();
        let own = spelling((&self.family, column));
        let mut headed = self.feeding(property).filter(|(_, of)| is_headed(of)).peekable();
        is_headed(column)
            && self.family.lead_of(column).is_none()
            && headed.peek().is_some()
            && headed.all(|other| spelling(other) != own)
    }

    /// Whether the column holds a kind of value that neither its property nor any supplier has.
    pub fn is_retyped(&self, column: &str) -> bool {
        let property = self.mapping.get(column).and_then(|name| self.object_type.property(name));
        let (Some(property), Some(column)) = (property, self.family.column(column)) else {
            return false;
        };
        // A text property shows any label as it is printed.
        let is_shown = property.value_type == ValueType::Text
            && (is_unheaded(&column.name) || self.family.lead_of(column).is_some());
        let kind = column.stats.value_type();
        let mut filled = self.feeding(&property.name).filter(|(_, of)| of.stats.filled() > 0);
        !is_shown
            && kind.widen(property.value_type).is_none()
            && filled.all(|(_, other)| kind.widen(other.stats.value_type()).is_none())
    }

    /// The properties that it lacks, of the existing family that it comes closest to covering. Only
    /// those count that the next edition could be expected to print.
    pub fn lacking(&self) -> Vec<&str> {
        let supplied: BTreeSet<&String> = self.mapping.values().collect();
        let lacking = self.suppliers.iter().map(|(family, mapping)| {
            let is_expected = |column: &&FamilyColumn| {
                let is_side = is_unheaded(&column.name) && !column.stats.value_type().is_numeric();
                !(is_side || is_period_column(&column.name) || is_dated(&column.name))
                    && family.lead_of(column).is_none()
                    && column.stats.filled() > 0
            };
            let expected = family.columns.iter().filter(is_expected);
            let properties = expected.filter_map(|column| mapping.get(&column.name));
            properties
                .filter(|fed| !supplied.contains(fed))
                .map(String::as_str)
                .sorted()
                .collect_vec()
        });
        lacking.min_by_key(Vec::len).unwrap_or_default()
    }

    fn renamed(&self) -> Option<String> {
        let renamed = self.mapping.iter().filter(|(column, _)| self.is_renamed(column));
        listing("maps", renamed.map(|(column, property)| format!("{column} → {property}")))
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

/// Whether tidying or a shaping named the column, or its header is about the whole table.
fn is_unheaded(column: &str) -> bool {
    is_placeholder(column) || names_scale(column) || is_made(column) || is_period_column(column)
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

/// Gives new properties the types that the proposal asks for, unless a steward would be refused
/// them. Returns whether any has changed, and so may need widening.
fn retype(
    next: &mut Ontology,
    active: &Ontology,
    proposal: &Proposal,
    families: &Families,
) -> bool {
    let mut any = false;
    for (name, parts) in by_name(active, proposal) {
        let is_new = |property: &str| {
            active.object_types.get(&name).is_none_or(|before| before.property(property).is_none())
        };
        for said in parts.iter().flat_map(|part| &part.properties).filter(|of| is_new(&of.name)) {
            any |= said
                .value_type
                .is_some_and(|to| next.retype(&name, &said.name, to, families).is_ok());
        }
    }
    any
}

#[cfg(test)]
mod tests;
