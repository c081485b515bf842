//! Finds where a stored cell is printed. It needs only the catalog and the kept bytes, so it works
//! while the warehouse is locked.

use color_eyre::eyre::{OptionExt, Result, bail, eyre};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use super::reader::{Readers, Task};
use super::{Kb, originals};
use crate::model::activity::Mode;
use crate::model::family::Family;
use crate::model::grid::SourceKind;
use crate::model::ids::TableId;
use crate::model::names::normalise;
use crate::model::ontology::{Ontology, Placement};
use crate::model::recipe::Ocr;
use crate::model::source::{CellKey, CellSource};
use crate::store::catalog::StoredReading;
use crate::store::warehouse::Purpose;

#[derive(Debug)]
pub struct Traced {
    pub source: CellSource,
    reading: StoredReading,
}

/// `row` is a `_row`. `column` is a raw column, or the property that it feeds.
pub async fn trace(kb: &Kb, table: &TableId, row: u64, column: &str) -> Result<Traced> {
    let found = kb.catalog.read(|tx| tx.find_table(table))?;
    let (reading, position) =
        found.ok_or_else(|| eyre!("there is no table {table}; `strata tables` lists them"))?;
    let stored = &reading.tables[position];
    if !(1..=stored.rows).contains(&row) {
        bail!("table {table} has no row {row}; its _row goes from 1 to {}", stored.rows);
    }
    let (families, ontology, map) = kb.catalog.read(|tx| {
        Ok((
            tx.families_among(reading.families())?,
            tx.active()?.ontology,
            tx.source_map(reading.load)?,
        ))
    })?;
    let family = families.get(&stored.family).ok_or_eyre("the catalog lacks the table's family")?;
    let column = raw_column(family, &ontology, column).ok_or_else(|| {
        eyre!("table {table} has no column {column}; it has {}", family.names().join(", "))
    })?;
    let digest = match &stored.digest {
        Some(digest) => digest.clone(),
        // Format 1 kept no digest, so the rows themselves say which table is meant.
        None => {
            let purpose = Purpose::new("source", &table.0, &CancellationToken::new());
            let tables = kb
                .gatekeeper
                .hold(Mode::Read, &purpose, |warehouse| warehouse.read_back(&reading, &families))?;
            tables[position].digest()
        }
    };

    let key = CellKey { position, digest, row: row as usize - 1, column };
    let source = match map {
        Some(map) => map.locate(&key),
        None => {
            ask(kb, &reading, Task::Locate { ocr: reading.recipe.ocr != Ocr::Absent, key }).await?
        }
    };
    let name = &reading.showing.name;
    let source = source.ok_or_else(|| {
        eyre!("{name} no longer reads as it did when it was stored; `strata reread` stores it as it reads now")
    })?;
    Ok(Traced { source, reading })
}

impl Traced {
    pub fn document(&self) -> &str {
        &self.reading.showing.name
    }

    /// The page as a PNG file, with the cell marked.
    pub async fn picture(&self, kb: &Kb) -> Result<Vec<u8>> {
        let CellSource { kind, page, bounds, .. } = self.source;
        if kind != SourceKind::Pdf {
            bail!("{} is not a PDF, so it has no page to draw", self.document());
        }
        ask(kb, &self.reading, Task::Picture { page, marked: bounds }).await
    }
}

fn raw_column(family: &Family, ontology: &Ontology, name: &str) -> Option<String> {
    let name = normalise(name);
    let feeding = || {
        let parts = ontology.parts_of(&family.id).map(|(_, placement)| placement);
        let placements = ontology.placements.get(&family.id).into_iter().chain(parts);
        let pairs = placements.filter_map(Placement::backing).flat_map(|(_, mapping)| mapping);
        let mut printed = pairs.filter(|(column, _)| family.column(column).is_some());
        printed.find(|(_, property)| **property == name).map(|(column, _)| column.clone())
    };
    family.column(&name).map(|column| column.name.clone()).or_else(feeding)
}

async fn ask<T: DeserializeOwned>(kb: &Kb, reading: &StoredReading, task: Task) -> Result<T> {
    let name = &reading.showing.name;
    let (original, packs) = kb
        .catalog
        .read(|tx| Ok((tx.original(&reading.document)?, tx.packs_of(&reading.recipe)?)))?;
    let original = original.ok_or_else(|| eyre!("{name} has been removed"))?;
    let request = originals::request(kb, &original, &packs, task)
        .map_err(|cause| eyre!("{name}: {cause}"))?;
    let readers = Readers::new(kb.config.page_timeout);
    let answer = readers.ask(&request).await;
    readers.close().await;
    answer.map_err(|cause| eyre!("{name}: {cause}"))
}
