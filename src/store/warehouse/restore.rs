//! Fills a new warehouse with what the catalog records.

use itertools::Itertools;

use super::Warehouse;
use super::load::DocumentEntry;
use crate::model::family::Families;
use crate::model::ids::IntentId;
use crate::store::Result;
use crate::store::catalog::StoredReading;
use crate::store::intent::{Dropped, Intent};

impl Warehouse {
    /// Lists readings as the catalog says that they stand. Their rows are staged apart.
    pub fn restore(&self, readings: &[&StoredReading]) -> Result<()> {
        self.transaction(|| {
            self.list(readings.iter().map(|one| {
                let StoredReading { load, document, title, pages, facts, showing, .. } = one;
                DocumentEntry { load: *load, document, title, pages: *pages, facts, showing }
            }))
        })
    }

    /// Takes out readings that were restored, gives the families with no rows their tables, and
    /// says that every intent up to `applied` has been carried out.
    pub fn align(
        &self,
        outdated: &[StoredReading],
        families: &Families,
        applied: IntentId,
    ) -> Result<()> {
        let dropped = outdated.iter().map(|reading| Dropped {
            document: reading.document.clone(),
            load: reading.load,
            families: reading.families().into_iter().cloned().collect(),
        });
        self.transaction(|| {
            for family in families.values() {
                let own = family.columns.iter().map(|column| (&*column.name, &column.stats));
                self.make_raw(&family.id, &own.collect_vec())?;
            }
            self.rearrange(applied, &Intent { dropped: dropped.collect(), ..Intent::default() })
        })
    }
}
