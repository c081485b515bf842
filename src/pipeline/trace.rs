//! Finds where a stored cell or table is printed. It needs only the catalog and the kept bytes, so it
//! works while the warehouse is locked.

use color_eyre::eyre::{OptionExt, Result, bail, eyre};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use super::reader::{READS_OTHERWISE, ReadTask, Readers};
use super::{Kb, originals};
use crate::model::activity::Mode;
use crate::model::family::{Families, Family};
use crate::model::grid::SourceKind;
use crate::model::ids::{DocumentId, TableId};
use crate::model::names::normalise;
use crate::model::ontology::{Ontology, Placement};
use crate::model::printout::{Pointer, Printout, Traced};
use crate::model::source::{Sought, TableKey};
use crate::store::catalog::StoredReading;
use crate::store::warehouse::{HoldStage, Purpose};

pub async fn trace(kb: &Kb, pointer: &Pointer) -> Result<Traced> {
    let (reading, sought) = seek(kb, pointer)?;
    let stored = kb.catalog.read(|tx| {
        let fetch = |grid| tx.grid(reading.load, grid).ok().flatten();
        Ok(tx.source_map(reading.load)?.and_then(|map| map.show(&sought, fetch)))
    })?;
    let printout: Option<Printout> = match stored {
        None => ask(kb, &reading, ReadTask::Show(sought)).await?,
        stored => stored,
    };
    let StoredReading { document, showing, .. } = reading;
    let printout = printout.ok_or_else(|| eyre!("{}: {READS_OTHERWISE}", showing.name))?;
    let table = printout.table.as_ref().map(|table| TableId::of(&document, table.position));
    Ok(Traced {
        table: table.map(|id| TableId(id.0 + &showing.tag)),
        document,
        name: showing.name,
        printout,
    })
}

/// As [`trace`], for a cell that a person has named. `column` is a raw column, or the property that it feeds.
pub async fn trace_cell(kb: &Kb, table: &TableId, row: u64, column: &str) -> Result<Traced> {
    trace(kb, &Pointer::row(table.clone(), row, [raw_column(kb, table, column)?])).await
}

/// The table's column of this name, or the one that feeds the property of this name.
pub fn raw_column(kb: &Kb, table: &TableId, name: &str) -> Result<String> {
    let (reading, position) = find_table(kb, table)?;
    let (families, ontology) = model_of(kb, &reading)?;
    let family = families
        .get(&reading.tables[position].family)
        .ok_or_eyre("the catalog lacks the table's family")?;
    column_of(family, &ontology, name).ok_or_else(|| {
        eyre!("table {table} has no column {name}; it has {}", family.names().join(", "))
    })
}

/// The page as a PNG file, with the cell marked.
pub async fn picture(kb: &Kb, traced: &Traced) -> Result<Vec<u8>> {
    let Printout { kind, page, cell, .. } = &traced.printout;
    if *kind != SourceKind::Pdf {
        bail!("{} is not a PDF, so it has no page to draw", traced.name);
    }
    let task =
        ReadTask::Picture { page: *page, marked: cell.as_ref().and_then(|cell| cell.bounds) };
    ask(kb, &reading_of(kb, &traced.document)?, task).await
}

/// A document's kept bytes.
pub fn bytes(kb: &Kb, document: &DocumentId) -> Result<Vec<u8>> {
    let original =
        kb.catalog.read(|tx| tx.original(document))?.ok_or_eyre("the document has been removed")?;
    let mut bytes = Vec::new();
    originals::read_into(kb, &original, &mut bytes)
        .map_err(|cause| eyre!("{}: {cause}", original.name))?;
    Ok(bytes)
}

/// The reading that has a table, and the table's position in it.
pub fn find_table(kb: &Kb, table: &TableId) -> Result<(StoredReading, usize)> {
    let found = kb.catalog.read(|tx| tx.find_table(table))?;
    found.ok_or_else(|| eyre!("there is no table {table}; `strata tables` lists them"))
}

/// The one that is shown, or else the latest.
pub(super) fn reading_of(kb: &Kb, document: &DocumentId) -> Result<StoredReading> {
    let readings = kb.catalog.read(|tx| tx.readings_of(document))?;
    readings.into_iter().next().ok_or_eyre("the document has been removed, or has yet to be read")
}

fn seek(kb: &Kb, pointer: &Pointer) -> Result<(StoredReading, Sought)> {
    let (id, (reading, position)) = match pointer {
        Pointer::Within(document, spot) => {
            return Ok((reading_of(kb, document)?, Sought::Spot(*spot)));
        }
        Pointer::Named(name, spot) => {
            let reading = kb.catalog.read(|tx| tx.reading_named(name))?;
            return Ok((
                reading.ok_or_else(|| eyre!("{name} has not been read"))?,
                Sought::Spot(*spot),
            ));
        }
        Pointer::Family(family, document) => {
            let tables = kb.catalog.read(|tx| tx.tables_of(family))?.into_iter();
            let first = tables.min_by_key(|table| Some(&table.document) != document.as_ref());
            let table = first.ok_or_eyre("the family has no table")?.id;
            return seek(kb, &Pointer::Table { table, page: None });
        }
        Pointer::Row { table, .. } | Pointer::Table { table, .. } => {
            (table, find_table(kb, table)?)
        }
    };
    let (stored, (families, ontology)) = (&reading.tables[position], model_of(kb, &reading)?);
    let digest = match &stored.digest {
        Some(digest) => digest.clone(),
        // Format 1 kept no digest, so the rows themselves say which table is meant.
        None => {
            let purpose = Purpose::new(HoldStage::Source, &id.0, &CancellationToken::new());
            let tables = kb
                .gatekeeper
                .hold(Mode::Read, &purpose, |warehouse| warehouse.read_back(&reading, &families))?;
            tables[position].digest()
        }
    };
    let table = TableKey { position, digest };
    let sought = match pointer {
        Pointer::Row { row, .. } if !(1..=stored.rows).contains(row) => {
            bail!("table {id} has no row {row}; its _row goes from 1 to {}", stored.rows)
        }
        Pointer::Row { row, columns, amount, .. } => {
            let column = |name: &String| column_of(families.get(&stored.family)?, &ontology, name);
            Sought::Cell {
                table,
                row: *row as usize - 1,
                column: columns.iter().find_map(column),
                amount: amount.clone(),
            }
        }
        Pointer::Table { page, .. } => Sought::Table { table, page: *page },
        _ => Sought::Table { table, page: None },
    };
    Ok((reading, sought))
}

fn model_of(kb: &Kb, reading: &StoredReading) -> Result<(Families, Ontology)> {
    Ok(kb.catalog.read(|tx| Ok((tx.families_among(reading.families())?, tx.active()?.ontology)))?)
}

fn column_of(family: &Family, ontology: &Ontology, name: &str) -> Option<String> {
    let name = Some(normalise(name)).filter(|_| !name.starts_with('_'))?;
    let feeding = || {
        let parts = ontology.parts_of(&family.id).map(|(_, placement)| placement);
        let placements = ontology.placements.get(&family.id).into_iter().chain(parts);
        let pairs = placements.filter_map(Placement::backing).flat_map(|(_, mapping)| mapping);
        let mut printed = pairs.filter(|(column, _)| family.column(column).is_some());
        printed.find(|(_, property)| **property == name).map(|(column, _)| column.clone())
    };
    family.column(&name).map(|column| column.name.clone()).or_else(feeding)
}

async fn ask<T: DeserializeOwned>(kb: &Kb, reading: &StoredReading, task: ReadTask) -> Result<T> {
    let name = &reading.showing.name;
    let (original, request) = kb.catalog.read(|tx| {
        Ok((tx.original(&reading.document)?, originals::as_before(tx, &reading.recipe, task)?))
    })?;
    let original = original.ok_or_else(|| eyre!("{name} has been removed"))?;
    let request =
        originals::with_bytes(kb, &original, &request).map_err(|cause| eyre!("{name}: {cause}"))?;
    Readers::ask_once(kb.config.page_timeout, &request)
        .await
        .map_err(|cause| eyre!("{name}: {cause}"))
}
