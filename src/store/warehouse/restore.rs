//! Fills a new warehouse with what the catalog records.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Warehouse;
use super::load::{Arrival, Entry};
use crate::model::family::Families;
use crate::model::table::Table;
use crate::store::Result;
use crate::store::catalog::{Dropped, Intent, StoredReading};

impl Warehouse {
    /// Adds readings as the catalog says that they stand, each with one table for each of its own.
    pub fn restore(&self, readings: &[(StoredReading, Vec<Table>)]) -> Result<()> {
        let arrivals = readings.iter().flat_map(|(reading, tables)| {
            reading.tables.iter().zip(tables).map(|(stored, table)| Arrival {
                load: reading.load,
                name: &reading.showing.name,
                id: format!("{}{}", stored.id, reading.showing.tag),
                held: stored.held,
                table,
            })
        });
        let arrivals = arrivals.collect_vec();
        self.expect_rows(arrivals.iter().map(|arrival| arrival.table.rows() as u64).sum())?;
        self.transaction(|| {
            self.list(readings.iter().map(|(one, _)| {
                let StoredReading { load, document, title, pages, facts, showing, .. } = one;
                Entry { load: *load, document, title, pages: *pages, facts, showing }
            }))?;
            self.append(arrivals, &BTreeSet::new())
        })
    }

    /// Takes out readings that were restored, gives the families with no rows their tables, and
    /// says that every intent up to `applied` has been carried out.
    pub fn align(
        &self,
        outdated: &[StoredReading],
        families: &Families,
        applied: i64,
    ) -> Result<()> {
        let dropped = outdated.iter().map(|reading| Dropped {
            document: reading.document.clone(),
            load: reading.load,
            families: reading.families().into_iter().cloned().collect(),
        });
        self.transaction(|| {
            families
                .values()
                .try_for_each(|family| self.make_raw(&family.id, &family.names().collect_vec()))?;
            self.rearrange(applied, &Intent { dropped: dropped.collect(), ..Intent::default() })
        })
    }
}
