//! Checks the catalog, the warehouse and the kept files against each other. What it finds wrong with
//! the warehouse stands as an alert until a later check, or a rebuild, clears it.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::{Kb, originals};
use crate::model::activity::{Fault, FaultSource, Mode};
use crate::model::ids::{FamilyId, LoadSeq};
use crate::model::words::count;
use crate::store::catalog::{Catalog, StoredTable, Tx};
use crate::store::kept::KeptFlaw;
use crate::store::locks::LockTable;
use crate::store::relations::raw_relation;
use crate::store::warehouse::{HoldStage, Purpose, ReadBack, Warehouse};
use crate::store::{CATALOG_FILE, Result, StoreError};

/// About a second's checking, after which writers get a turn.
const ROWS_PER_HOLD: u64 = 200_000;
const FAMILIES_PER_HOLD: usize = 200;
const REBUILD: &str = "`strata rebuild` makes the warehouse again from the kept documents";

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub documents: usize,
    pub rows: u64,
    /// Each says what is wrong, and what puts it right.
    pub damage: Vec<String>,
    /// The documents from format 1 whose bytes have not been found. That is no damage.
    pub unkept: Vec<String>,
}

pub fn verify(kb: &Kb) -> Result<Verification> {
    let (flaws, originals, sizes) =
        kb.catalog.read(|tx| Ok((tx.flaws()?, tx.originals()?, tx.family_sizes()?)))?;
    let mut report = Verification {
        documents: originals.iter().filter(|original| original.wanted).count(),
        rows: sizes.iter().map(|(_, rows)| rows).sum(),
        ..Verification::default()
    };
    report.damage.extend(
        flaws.iter().map(|flaw| format!("the catalog is damaged ({flaw}); restore a backup")),
    );
    for original in originals {
        match tokio::task::block_in_place(|| kb.kept.check(&original.document)) {
            Ok(()) => {}
            Err(KeptFlaw::Missing) if original.kept != Some(true) => {
                report.unkept.extend(original.wanted.then_some(original.name))
            }
            // It may have been removed meanwhile.
            Err(_) if !kb.catalog.read(|tx| tx.is_living(&original.document))? => {}
            Err(flaw) => report.damage.push(format!(
                "{}: {}",
                original.name,
                originals::lack(&original, &flaw)
            )),
        }
    }
    let purpose = || Purpose::new(HoldStage::Verify, "every row", &CancellationToken::new());
    report.damage.extend(check_warehouse(kb, Some(&batches(sizes)), purpose)?);
    Ok(report)
}

/// Checks the warehouse if something other than Strata has changed it and nobody is in the way:
/// that it opens and is this catalog's, and its rows too if one hold can take them all.
pub fn glance(kb: &Kb) -> Result<()> {
    let (seal, locks) = (kb.catalog.read(|tx| tx.seal())?, LockTable::read());
    if seal.unwrap_or_default() == kb.gatekeeper.seal() && kb.gatekeeper.exists().is_ok()
        || !locks.on(kb.gatekeeper.file()).is_empty()
        || Catalog::writer(&kb.config.kb_folder().join(CATALOG_FILE), &locks).is_some()
    {
        return Ok(());
    }
    let sizes = kb.catalog.read(|tx| tx.family_sizes())?;
    let is_small = sizes.iter().map(|(_, rows)| rows).sum::<u64>() <= ROWS_PER_HOLD
        && sizes.len() <= FAMILIES_PER_HOLD;
    let purpose =
        || Purpose::new(HoldStage::Verify, "a changed file", &CancellationToken::new()).if_free();
    match check_warehouse(kb, is_small.then(|| batches(sizes)).as_deref(), purpose) {
        Err(StoreError::Busy { .. }) => Ok(()),
        checked => checked.map(drop),
    }
}

/// Checks the file and, if given their families, all its rows.
fn check_warehouse(
    kb: &Kb,
    families: Option<&[Vec<FamilyId>]>,
    purpose: impl Fn() -> Purpose,
) -> Result<Vec<String>> {
    let check = || -> Result<Vec<String>> {
        if !kb.gatekeeper.exists()? {
            return Ok(Vec::new());
        }
        let hold = |work: &dyn Fn(&Warehouse) -> Result<Vec<String>>| {
            kb.gatekeeper.hold(Mode::Read, &purpose(), work)
        };
        let mut damage = hold(&|warehouse| check_outline(kb, warehouse))?;
        for batch in families.unwrap_or_default() {
            damage.extend(hold(&|warehouse| check_rows(kb, warehouse, batch))?);
        }
        Ok(damage)
    };
    let (seal, checked) = (kb.gatekeeper.seal(), check());
    let (source, damage) = match checked {
        Ok(damage) => (FaultSource::Rows, damage),
        Err(error) => {
            error.as_fault().map(|(source, message)| (source, vec![message])).ok_or(error)?
        }
    };
    kb.catalog.write(|tx| {
        tx.set_seal(&seal)?;
        if source == FaultSource::Rows {
            tx.clear_fault(FaultSource::File)?;
        }
        match damage.first() {
            Some(first) => tx.raise_fault(source, first),
            None if families.is_some() => tx.clear_fault(FaultSource::Rows),
            None => Ok(()),
        }
    })?;
    Ok(damage.iter().map(|what| format!("{what}; {REBUILD}")).collect())
}

/// What is known to be wrong with the warehouse, after a [`glance`].
pub fn known_damage(kb: &Kb) -> Result<Option<String>> {
    glance(kb)?;
    Ok(kb
        .catalog
        .read(|tx| tx.faults())?
        .into_iter()
        .find(Fault::is_damage)
        .map(|fault| fault.message))
}

/// Reads the catalog as it stands for the warehouse that is being held.
fn in_step<T>(
    kb: &Kb,
    warehouse: &Warehouse,
    read: impl FnOnce(&Tx<'_>) -> Result<T>,
) -> Result<T> {
    let stamp = warehouse.stamp()?;
    kb.catalog.write(|tx| {
        tx.resolve_intents(stamp.applied)?;
        tx.note_published(stamp.version)?;
        read(tx)
    })
}

/// The views, and the list of documents.
fn check_outline(kb: &Kb, warehouse: &Warehouse) -> Result<Vec<String>> {
    let readings = in_step(kb, warehouse, |tx| tx.readings())?;
    let (lost, whole): (Vec<_>, Vec<_>) =
        readings.iter().filter(|one| one.showing.shown).partition(|one| one.lost);
    let mut damage = warehouse.broken_views()?;
    damage.extend(
        lost.iter()
            .map(|one| format!("{} has yet to be read again after a rebuild", one.showing.name)),
    );
    match warehouse.listed_readings() {
        Ok(listed)
            if listed
                .iter()
                .filter(|load| lost.iter().all(|one| one.load != **load))
                .eq(whole.iter().map(|one| &one.load)) => {}
        _ => damage.push("_documents does not list the documents that were loaded".to_owned()),
    }
    Ok(damage)
}

fn check_rows(kb: &Kb, warehouse: &Warehouse, ids: &[FamilyId]) -> Result<Vec<String>> {
    let (families, stored, staged) = in_step(kb, warehouse, |tx| {
        let stored: Vec<_> =
            ids.iter().map(|id| tx.stored_tables(id)).flatten_ok().try_collect()?;
        Ok((tx.families_among(ids)?, stored, tx.staged()?))
    })?;
    let mut due: HashMap<_, (StoredTable, String)> = stored
        .into_iter()
        .map(|(table, name)| ((table.load, table.id.clone(), table.held), (table, name)))
        .collect();
    let mut damage = BTreeSet::new();
    let read = warehouse.each_table(
        &families.values().collect_vec(),
        LoadSeq(i64::MIN + 1)..=LoadSeq(staged.map_or(i64::MAX, |staged| staged.first_load.0 - 1)),
        |ReadBack { load, id, held, table }| {
            damage.extend(match due.remove(&(load, id, held)) {
                None => Some(format!(
                    "{} has rows that no document brought",
                    raw_relation(&table.family())
                )),
                Some((stored, name)) => difference(&stored, table.rows() as u64, || table.digest())
                    .map(|what| format!("{name}: {what}")),
            });
        },
    );
    match read {
        Err(error) if error.is_about_a_relation() => {
            return Ok(vec![error.to_string().lines().next().unwrap_or_default().to_owned()]);
        }
        read => read?,
    }
    let missing = due.values().filter_map(|(stored, name)| {
        Some(format!("{name}: {}", difference(stored, 0, String::new)?))
    });
    Ok(damage.into_iter().chain(missing.sorted()).collect())
}

/// How a table of this size and digest differs from what was loaded, if it does.
pub(super) fn difference(
    stored: &StoredTable,
    rows: u64,
    digest: impl Fn() -> String,
) -> Option<String> {
    let id = &stored.id;
    if rows != stored.rows {
        return Some(format!(
            "table {id} has {}, and not the {} that were loaded",
            count(rows, "row", "rows"),
            stored.rows
        ));
    }
    stored
        .digest
        .as_ref()
        .filter(|loaded| **loaded != digest())
        .map(|_| format!("table {id} has other values than were loaded"))
}

/// The families, in as many as one hold should take.
fn batches(sizes: Vec<(FamilyId, u64)>) -> Vec<Vec<FamilyId>> {
    let (mut batches, mut rows) = (Vec::<Vec<FamilyId>>::new(), 0);
    for (family, size) in sizes {
        match batches
            .last_mut()
            .filter(|last| last.len() < FAMILIES_PER_HOLD && rows + size <= ROWS_PER_HOLD)
        {
            Some(last) => last.push(family),
            None => {
                batches.push(vec![family]);
                rows = 0;
            }
        }
        rows += size;
    }
    batches
}
