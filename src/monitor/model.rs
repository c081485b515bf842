//! The model as the panes show it: families, ObjectTypes with their sizes, and what is open.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::state::{Model, TypeRow};
use crate::model::listing::FamilyRow;
use crate::model::ontology::{Ontology, Placement};
use crate::store;
use crate::store::catalog::Tx;
use crate::store::warehouse::view_sql_name;

pub fn read(tx: &Tx<'_>) -> store::Result<Model> {
    let (active, review) = (tx.active()?, tx.open_items()?);
    let (mut families, mut found_in) =
        (tx.family_rows(&active, &review)?, tx.documents_by_family()?);
    families
        .iter_mut()
        .for_each(|family| family.found_in = found_in.remove(&family.id).unwrap_or_default());
    let modelled = families.iter().filter(|family| family.object_type.is_some()).collect_vec();
    let types = type_rows(tx, &active.ontology, &modelled)?;
    let modelled = modelled.iter().map(|family| &family.id).collect_vec();
    Ok(Model {
        types,
        tables: families.iter().map(|family| family.tables).sum(),
        rows: families.iter().map(|family| family.rows).sum(),
        versions: tx.versions()?.into_iter().rev().collect(),
        decisions: tx.decisions()?,
        silent_documents: tx.documents_outside(&modelled)?,
        findings: tx.findings()?,
        facts: tx.fact_names()?,
        watermark: active.watermark,
        ontology: active.ontology,
        families,
        review,
    })
}

/// Each ObjectType's size, with the rows that its view has after spreading.
fn type_rows(
    tx: &Tx<'_>,
    ontology: &Ontology,
    modelled: &[&FamilyRow],
) -> store::Result<Vec<TypeRow>> {
    let spreads = |placement: &Placement| placement.shaping().is_some_and(|of| of.spread.is_some());
    let spread = ontology.placements.iter().filter(|(_, placement)| spreads(placement));
    let spread = tx.families_among(&spread.map(|(id, _)| id.whole()).unique().collect_vec())?;
    let mut totals: HashMap<&str, TypeRow> = HashMap::new();
    for family in modelled {
        let sizes = match ontology.parts_of(&family.id).next() {
            None => vec![(family.id.clone(), family.tables, family.rows)],
            Some(_) => {
                let tables = tx.tables_of(&family.id)?.into_iter();
                tables.map(|table| (ontology.holder(&table.at), 1, table.rows)).collect()
            }
        };
        let mut counted = HashSet::new();
        for (holder, tables, rows) in sizes {
            let Some(placement) = ontology.placements.get(&holder) else { continue };
            let Some((name, _)) = placement.backing() else { continue };
            let shaped = placement.shaping().zip(spread.get(&family.id));
            let rows = shaped.map_or(rows, |(shaping, of)| shaping.rows_of(of, rows));
            let total = totals.entry(name).or_default();
            total.families += usize::from(counted.insert(name));
            (total.tables, total.rows) = (total.tables + tables, total.rows + rows);
        }
    }
    let row = |name: &String| TypeRow {
        name: name.clone(),
        view: view_sql_name(name),
        ..totals.remove(name.as_str()).unwrap_or_default()
    };
    Ok(ontology.object_types.keys().map(row).collect())
}
