//! Reads the detail of one family, ObjectType or review item from the catalog.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::detail::{
    FamilyDetail, ItemDetail, LineMark, MappingLine, PropertyDetail, Side, TypeDetail, ViewEffect,
};
use crate::model::diff::{Change, diff};
use crate::model::family::{Families, Family, FamilyColumn};
use crate::model::gate::Joining;
use crate::model::ids::{FamilyId, ItemId, Version};
use crate::model::ontology::{Ontology, Placement, feeds};
use crate::model::stats::ColumnStats;
use crate::store::Result;
use crate::store::catalog::Tx;
use crate::store::warehouse::view_sql_name;

/// Values shown for each side of a mapping.
const SAMPLES: usize = 6;

pub fn family(tx: &Tx<'_>, id: &FamilyId) -> Result<Option<FamilyDetail>> {
    let Some(family) = tx.family(id)? else { return Ok(None) };
    Ok(Some(FamilyDetail { family, tables: tx.tables_of(id)?, sample_rows: tx.sample_rows(id)? }))
}

pub fn object_type(tx: &Tx<'_>, name: &str) -> Result<Option<TypeDetail>> {
    let ontology = tx.active()?.ontology;
    let Some(object_type) = ontology.object_types.get(name) else { return Ok(None) };
    let families = tx.families_among(ontology.backing(name).map(|(id, _)| id))?;
    let suppliers = ontology.suppliers(name, &families);
    let properties = object_type.properties.iter().map(|property| {
        let feeds = feeds(&suppliers, &property.name);
        let origins = feeds.clone().filter_map(|(family, column)| {
            Some(ontology.placements.get(&family.id)?.shaping()?.origin(&column.name))
        });
        let stated = property.stated.as_ref().map(|_| "titles and headers".to_owned());
        let (columns, stats): (BTreeSet<_>, _) = (origins.chain(stated).collect(), together(feeds));
        PropertyDetail {
            name: property.name.clone(),
            columns: columns.into_iter().collect(),
            samples: stats.sample.values().sorted().map(str::to_owned).collect(),
            misfits: stats.misfits(property.value_type),
        }
    });
    Ok(Some(TypeDetail { name: name.to_owned(), properties: properties.collect() }))
}

pub fn changes(tx: &Tx<'_>, from: Version, to: Version) -> Result<Vec<Change>> {
    let at = |version| tx.version(version).map(|found| found.unwrap_or_default().ontology);
    Ok(diff(&at(from)?, &at(to)?))
}

pub fn item(tx: &Tx<'_>, id: ItemId) -> Result<Option<ItemDetail>> {
    let Some(item) = tx.open_items()?.into_iter().find(|item| item.id == id) else {
        return Ok(None);
    };
    let (active, drift) = (tx.active()?.ontology, item.drift);
    let placements = [active.placements.get(&drift.family), Some(&drift.proposed)];
    let mut touched: BTreeSet<&str> = placements
        .into_iter()
        .flatten()
        .filter_map(Placement::backing)
        .map(|(name, _)| name)
        .collect();
    let involved = touched
        .iter()
        .flat_map(|name| active.backing(name))
        .map(|(id, _)| id)
        .chain([&drift.family]);
    let families = tx.families_among(involved)?;
    let Some(family) = families.get(&drift.family) else { return Ok(None) };

    let mut tables = tx.tables_of(&family.id)?;
    if item.reading.is_some() {
        // No placement would change, and the reason says what the rows would do.
        tables.retain(|table| table.document == item.document);
        touched.clear();
    }

    let mut accepted = active.clone();
    accepted.place(family, drift.proposed.clone());
    accepted.settle(&families);
    Ok(Some(ItemDetail {
        item: id,
        lines: mapping_lines(&active, &families, family, &drift.proposed),
        effects: touched.iter().map(|name| effect(name, &active, &accepted, &families)).collect(),
        tables,
        family: family.id.clone(),
    }))
}

fn mapping_lines(
    active: &Ontology,
    families: &Families,
    family: &Family,
    proposed: &Placement,
) -> Vec<MappingLine> {
    let current = active.placements.get(&family.id).and_then(Placement::backing);
    let joining = Joining::new(active, families, family, proposed);
    let existing = |property: &str| {
        let (joining, name) = (joining.as_ref()?, property.to_owned());
        let value_type = joining.object_type.property(property)?.value_type;
        let samples = samples(&together(feeds(&joining.suppliers, property)));
        Some(Side { name, value_type, samples })
    };

    let family = proposed.shaped(family);
    let columns = family.columns.iter().map(|column| {
        let (name, value_type) = (column.name.as_str(), column.stats.value_type());
        let target = proposed.backing().and_then(|(_, mapping)| mapping.get(name));
        let known = target.and_then(|property| existing(property));
        let mark = match (&joining, target, &known) {
            (_, None, _) => LineMark::Dropped,
            (Some(joining), _, Some(_)) if joining.is_retyped(name) => LineMark::Retyped,
            (Some(joining), _, Some(_)) if joining.is_renamed(name) => LineMark::Renamed,
            (.., Some(_)) => LineMark::Same,
            (.., None) => LineMark::Added,
        };
        MappingLine {
            column: Some(Side {
                name: name.to_owned(),
                value_type,
                samples: samples(&column.stats),
            }),
            before: current.and_then(|(_, mapping)| mapping.get(name).cloned()),
            after: known
                .or_else(|| Some(Side { name: target?.clone(), value_type, samples: Vec::new() })),
            mark,
        }
    });
    let lacking = joining.iter().flat_map(Joining::lacking);
    columns
        .chain(lacking.map(|property| MappingLine {
            after: existing(property),
            mark: LineMark::Missing,
            ..Default::default()
        }))
        .collect()
}

fn effect(name: &str, before: &Ontology, after: &Ontology, families: &Families) -> ViewEffect {
    let rows = |ontology: &Ontology| {
        ontology
            .backing(name)
            .filter_map(|(id, _)| Some((families.get(id)?, ontology.placements[id].shaping()?)))
            .map(|(family, shaping)| shaping.rows(family))
            .sum()
    };
    let only_in = |this: &Ontology, that: &Ontology| {
        let properties =
            this.object_types.get(name).into_iter().flat_map(|object_type| &object_type.properties);
        let absent = |property: &String| {
            that.object_types.get(name).is_none_or(|other| other.property(property).is_none())
        };
        properties.map(|property| property.name.clone()).filter(absent).collect()
    };
    ViewEffect {
        view: view_sql_name(name),
        rows_before: rows(before),
        rows_after: rows(after),
        added_properties: only_in(after, before),
        removed_properties: only_in(before, after),
    }
}

fn together<'a>(feeds: impl Iterator<Item = (&'a Family, &'a FamilyColumn)>) -> ColumnStats {
    ColumnStats::together(feeds.map(|(_, column)| &column.stats))
}

/// Columns that share values show the same ones, which makes a rename easy to see.
fn samples(stats: &ColumnStats) -> Vec<String> {
    stats.sample.values().take(SAMPLES).sorted().map(str::to_owned).collect()
}
