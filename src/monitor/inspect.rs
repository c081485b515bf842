//! Reads the detail of one family, ObjectType or review item from the catalog.

use std::collections::BTreeSet;

use super::detail::{
    DocumentDetail, FamilyDetail, ItemDetail, LineMark, MappingLine, MappingSide, PropertyDetail,
    TypeDetail,
};
use crate::model::diff::{Change, diff};
use crate::model::effect::Comparison;
use crate::model::family::{Families, Family, FamilyColumn};
use crate::model::gate::Joining;
use crate::model::ids::{FamilyId, ItemId, Version};
use crate::model::ontology::{Ontology, Placement, Stated, feeds};
use crate::model::review::ItemSubject;
use crate::model::shaping::ValueSource;
use crate::model::stats::ColumnStats;
use crate::store::Result;
use crate::store::catalog::Tx;

/// Values shown for each side of a mapping. Columns that share values show the same ones.
const SAMPLES: usize = 6;

pub fn family(tx: &Tx<'_>, id: &FamilyId) -> Result<Option<FamilyDetail>> {
    let Some(family) = tx.family(id)? else { return Ok(None) };
    Ok(Some(FamilyDetail { family, tables: tx.tables_of(id)?, sample_rows: tx.sample_rows(id)? }))
}

pub fn document(tx: &Tx<'_>, name: &str) -> Result<DocumentDetail> {
    let facts = tx.reading_named(name)?.map(|reading| reading.facts).unwrap_or_default();
    Ok(DocumentDetail { name: name.to_owned(), tables: tx.tables_named(name)?, facts })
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
        let source = property.source.as_ref().map(ValueSource::to_string);
        let (columns, stats): (BTreeSet<_>, _) =
            (origins.chain(stated).chain(source).collect(), together(feeds));
        let context = match &property.stated {
            Some(Stated::Amount { property, aspect }) => {
                let stated = together(self::feeds(&suppliers, property)).stated.into_iter();
                stated.filter(|(of, _)| of == aspect).map(|(_, value)| value).collect()
            }
            _ => Vec::new(),
        };
        PropertyDetail {
            name: property.name.clone(),
            columns: columns.into_iter().collect(),
            samples: stats.gist(usize::MAX).into_iter().chain(context).collect(),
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
    let (active, drift) = (tx.active()?.ontology, &item.drift);
    let placements = [active.placements.get(&drift.family), Some(&drift.proposed)];
    let touched = placements.into_iter().flatten().filter_map(Placement::backing);
    let involved =
        touched.flat_map(|(name, _)| active.backing(name)).map(|(id, _)| id).chain([&drift.family]);
    let families = tx.families_among(involved)?;
    let mut detail =
        ItemDetail { item: id, tables: tx.tables_of(&drift.family)?, ..ItemDetail::default() };
    if matches!(item.about, ItemSubject::Reading(_) | ItemSubject::Lapse(..)) {
        // No placement would change, and the reason says what the rows would do.
        detail.tables.retain(|table| table.document == item.document);
    }
    let Some(family) = families
        .get(&drift.family)
        .filter(|_| item.lapse().is_none() && item.rewording().is_none())
    else {
        return Ok(Some(detail));
    };
    detail.lines = mapping_lines(&active, &families, family, &drift.proposed);
    if item.is_of_placement() {
        let mut accepted = active.clone();
        accepted.place(family, drift.proposed.clone());
        accepted.settle(&families);
        let tables = tx.tables_in_selections([&active, &accepted])?;
        detail.effects =
            Comparison { before: &active, after: &accepted, families: &families, tables: &tables }
                .effects_of_moves();
    }
    Ok(Some(detail))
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
        let samples = together(feeds(&joining.suppliers, property)).gist(SAMPLES);
        Some(MappingSide { name, value_type, samples })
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
            column: Some(MappingSide {
                name: name.to_owned(),
                value_type,
                samples: column.stats.gist(SAMPLES),
            }),
            before: current.and_then(|(_, mapping)| mapping.get(name).cloned()),
            after: known.or_else(|| {
                Some(MappingSide { name: target?.clone(), value_type, samples: Vec::new() })
            }),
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

fn together<'a>(feeds: impl Iterator<Item = (&'a Family, &'a FamilyColumn)>) -> ColumnStats {
    ColumnStats::together(feeds.map(|(_, column)| &column.stats))
}
