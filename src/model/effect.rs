//! What a change to the model does to those who query a view.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::correction::quoted;
use super::family::Families;
use super::ids::FamilyId;
use super::listing::TableRow;
use super::names::view_name;
use super::ontology::{Ontology, Placement, Property, feeds};
use super::stats::ColumnStats;
use super::tally::ValueKind;
use super::words::count;

/// Of the values that a property would show as NULL.
const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewEffect {
    pub object_type: String,
    /// None where there is no such view.
    pub rows_before: Option<u64>,
    pub rows_after: Option<u64>,
    pub added_properties: Vec<String>,
    pub removed_properties: Vec<String>,
    /// Sentences on the printed values that it would come to show as NULL.
    pub nulls: Vec<String>,
}

/// The model on each side of a change.
#[derive(Clone, Copy, Debug)]
pub struct Comparison<'a> {
    pub before: &'a Ontology,
    pub after: &'a Ontology,
    /// Those that back the ObjectTypes that differ, with their parts.
    pub families: &'a Families,
    /// Those of the families that stewards have taken tables from, whose parts have no counts.
    pub tables: &'a [TableRow],
}

impl Comparison<'_> {
    /// The families and parts that are placed otherwise.
    pub fn moved(&self) -> impl Iterator<Item = &FamilyId> + Clone {
        let differs = |(id, placement): &(&FamilyId, &Placement)| {
            self.before.placements.get(id) != Some(placement)
        };
        self.after.placements.iter().filter(differs).map(|(id, _)| id)
    }

    /// One for each view that differs, those that gain rows first.
    pub fn effects(&self) -> Vec<ViewEffect> {
        let (before, after) = (&self.before.object_types, &self.after.object_types);
        let edited =
            before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
        self.effects_on(self.homes().chain(edited.map(String::as_str)).collect())
    }

    /// Only for the views that a family joins or leaves, so no others' families are needed.
    pub fn effects_of_moves(&self) -> Vec<ViewEffect> {
        self.effects_on(self.homes().collect())
    }

    fn homes(&self) -> impl Iterator<Item = &str> {
        let (before, after) = (&self.before.placements, &self.after.placements);
        let places =
            self.moved().flat_map(|id| [after.get(id), before.get(id).or(before.get(&id.whole()))]);
        places.flatten().filter_map(Placement::backing).map(|(name, _)| name)
    }

    fn effects_on(&self, names: BTreeSet<&str>) -> Vec<ViewEffect> {
        let effects = names.into_iter().map(|name| self.effect(name));
        effects.sorted_by_key(|effect| effect.rows_after < effect.rows_before).collect()
    }

    fn effect(&self, name: &str) -> ViewEffect {
        let properties = |ontology: &'_ Ontology| {
            ontology.object_types.get(name).map(|of| of.properties.clone()).unwrap_or_default()
        };
        let (had, has) = (properties(self.before), properties(self.after));
        let only = |these: &[Property], those: &[Property]| {
            let names = these.iter().map(|property| property.name.clone());
            names.filter(|name| those.iter().all(|other| other.name != *name)).collect()
        };
        let (was, is) =
            (self.before.suppliers(name, self.families), self.after.suppliers(name, self.families));
        let nulls = has.iter().filter_map(|property| {
            let stats = |suppliers| {
                ColumnStats::together(feeds(suppliers, &property.name).map(|(_, of)| &of.stats))
            };
            let known = had.iter().find(|old| old.name == property.name);
            let (known, stats) =
                (known.map_or(0, |old| stats(&was).misfits(old.value_type)), stats(&is));
            let more =
                stats.misfits(property.value_type).checked_sub(known).filter(|more| *more > 0)?;
            let is_misfit = |value: &&str| ValueKind::is_misfit(value, property.value_type);
            let examples = stats
                .sample
                .values()
                .filter(is_misfit)
                .sorted()
                .take(EXAMPLES)
                .map(quoted)
                .join(", ");
            let such_as =
                if examples.is_empty() { examples } else { format!(", such as {examples}") };
            Some(format!(
                "{} of {} would be NULL{such_as}",
                count(more, "value", "values"),
                property.name
            ))
        });
        ViewEffect {
            object_type: name.to_owned(),
            rows_before: self.rows(self.before, name),
            rows_after: self.rows(self.after, name),
            added_properties: only(&has, &had),
            removed_properties: only(&had, &has),
            nulls: nulls.collect(),
        }
    }

    fn rows(&self, ontology: &Ontology, name: &str) -> Option<u64> {
        let rows = ontology.backing(name).filter_map(|(id, _)| {
            let (family, whole) = (self.families.get(id)?, id.whole());
            let shaping = ontology.placements[id].shaping()?;
            let mut tables = self.tables.iter().filter(|table| table.family == whole).peekable();
            let is_counted = tables.peek().is_some();
            let held: u64 = tables
                .filter(|table| ontology.holder(&table.at) == *id)
                .map(|table| table.rows)
                .sum();
            Some(if is_counted { shaping.rows_of(family, held) } else { shaping.rows(family) })
        });
        ontology.object_types.contains_key(name).then(|| rows.sum())
    }
}

impl ViewEffect {
    pub fn view(&self) -> String {
        view_name(&self.object_type)
    }

    /// What becomes of the view, to follow its name.
    pub fn outcome(&self) -> String {
        let rows = |rows: u64| count(rows, "row", "rows");
        let listed = |verb: &str, names: &[String]| match names {
            [] => String::new(),
            names => format!("; {verb} {}", names.join(", ")),
        };
        let size = match (self.rows_before, self.rows_after) {
            (_, None) => return "is dropped, and queries that name it will fail".to_owned(),
            (None, Some(after)) => return format!("is new, with {}", rows(after)),
            (Some(before), Some(after)) if before == after => "keeps its rows".to_owned(),
            (Some(before), Some(after)) => format!("goes from {before} to {}", rows(after)),
        };
        size + &listed("gains", &self.added_properties) + &listed("loses", &self.removed_properties)
    }
}
