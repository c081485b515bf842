//! What differs between two ontologies.

use std::collections::BTreeMap;

use super::ids::FamilyId;
use super::ontology::{ObjectType, Ontology, Placement, Property};
use super::shaping::{Shaping, ValueSource};

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub sign: Sign,
    /// The family whose placement changed, if the change is to one.
    pub family: Option<FamilyId>,
    /// One line for people. For a family it reads on from the family's name.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Added,
    Removed,
    Changed,
}

/// Changes to ObjectTypes, then to links, then to families.
pub fn diff(old: &Ontology, new: &Ontology) -> Vec<Change> {
    let mut lines: Vec<(Sign, String)> = Vec::new();
    for (name, object_type) in &new.object_types {
        match old.object_types.get(name) {
            Some(before) => diff_type(name, before, object_type, &mut lines),
            None => lines.push((
                Sign::Added,
                format!("{name}, with {} properties", object_type.properties.len()),
            )),
        }
    }
    let gone = old.object_types.keys().filter(|name| !new.object_types.contains_key(*name));
    lines.extend(gone.map(|name| (Sign::Removed, name.clone())));
    for (sign, these, those) in [(Sign::Added, new, old), (Sign::Removed, old, new)] {
        let only = these.links.iter().filter(|link| those.links.binary_search(link).is_err());
        lines.extend(only.map(|link| (sign, format!("link {link}"))));
    }

    let placed = new.placements.iter().filter_map(|(family, placement)| {
        let (sign, text) = diff_placement(old.placements.get(family), placement)?;
        Some(Change { sign, family: Some(family.clone()), text })
    });
    lines
        .into_iter()
        .map(|(sign, text)| Change { sign, family: None, text })
        .chain(placed)
        .collect()
}

fn diff_type(name: &str, old: &ObjectType, new: &ObjectType, lines: &mut Vec<(Sign, String)>) {
    for property in &new.properties {
        let path = format!("{name}.{}", property.name);
        let Some(before) = old.property(&property.name) else {
            lines.push((Sign::Added, format!("{path} ({})", property.value_type)));
            continue;
        };
        let (was, is) = (before.value_type, property.value_type);
        if was != is {
            let wider = if was.widen(is) == Some(is) { "a wider " } else { "" };
            lines.push((Sign::Changed, format!("{path} is now {wider}{is}")));
        }
        if before.source != property.source {
            let source =
                property.source.as_ref().map_or("nothing".to_owned(), ValueSource::to_string);
            lines.push((Sign::Changed, format!("{path} falls back on {source}")));
        }
        if before.implied != property.implied {
            let values = |of: &Property| of.implied.clone().map(|of| of.values).unwrap_or_default();
            let now = arrows(&values(property), &BTreeMap::new());
            lines.push((Sign::Changed, format!("{path} goes by wording: {now}")));
        }
        if before.aliases != property.aliases {
            lines.push((
                Sign::Changed,
                format!("{path} aliases: {}", arrows(&property.aliases, &BTreeMap::new())),
            ));
        }
    }
    let gone = old.properties.iter().filter(|property| new.property(&property.name).is_none());
    lines.extend(gone.map(|property| (Sign::Removed, format!("{name}.{}", property.name))));
}

fn diff_placement(old: Option<&Placement>, new: &Placement) -> Option<(Sign, String)> {
    if old == Some(new) {
        return None;
    }
    let known = old.and_then(Placement::shaping).map(Shaping::clauses).unwrap_or_default();
    let shaped = new.shaping().into_iter().flat_map(Shaping::clauses);
    let shaped: String = shaped
        .filter(|clause| !known.contains(clause))
        .map(|clause| format!("; {clause}"))
        .collect();
    Some(match (old.and_then(Placement::backing), new) {
        (None, Placement::Backing { object_type, .. }) => {
            (Sign::Added, format!("joins {object_type}{shaped}"))
        }
        (Some((from, before)), Placement::Backing { object_type, mapping, .. })
            if from == object_type =>
        {
            (Sign::Changed, format!("maps {}{shaped}", arrows(mapping, before)))
        }
        (Some((from, _)), Placement::Backing { object_type, .. }) => {
            (Sign::Changed, format!("moves from {from} to {object_type}{shaped}"))
        }
        (Some((from, _)), _) => (Sign::Removed, format!("leaves {from}")),
        (None, Placement::Parked) => (Sign::Changed, "is parked".to_owned()),
        (None, Placement::RawOnly(reason)) => {
            (Sign::Changed, format!("is raw-only: {}", reason.explain()))
        }
    })
}

/// The entries of `map` that `except` lacks, as `a → b, c → d`.
pub fn arrows(map: &BTreeMap<String, String>, except: &BTreeMap<String, String>) -> String {
    let fresh = map.iter().filter(|(from, to)| except.get(*from) != Some(to));
    let arrows: Vec<String> = fresh.map(|(from, to)| format!("{from} → {to}")).collect();
    if arrows.is_empty() { "none".to_owned() } else { arrows.join(", ") }
}
