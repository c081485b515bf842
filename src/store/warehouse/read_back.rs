//! Reads stored tables back as they were loaded: to check them, compare them, or carry them over.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use duckdb::Row;
use itertools::Itertools;

use super::sql::{held_relation, identifier, printed};
use super::{LATER_COLUMNS, Warehouse};
use crate::model::family::{Families, Family};
use crate::model::ids::{FamilyId, LoadSeq, TableId};
use crate::model::table::{CellIndex, Column, Table};
use crate::store::Result;
use crate::store::catalog::StoredReading;
use crate::store::relations::raw_relation;

/// The columns that are selected before the [`LATER_COLUMNS`] and a family's own.
const LEADING: [&str; 7] =
    ["_load", "_table", "_caption", "_section", "_page", "_doubtful", "_row"];

/// A table as the warehouse has it. It has no statistics, and nothing is set apart.
#[derive(Debug)]
pub struct ReadBack {
    pub load: LoadSeq,
    /// Without any tag.
    pub id: TableId,
    pub held: bool,
    pub table: Table,
}

impl Warehouse {
    /// One table for each of the reading's. Where its rows are missing, it has none.
    pub fn read_back(&self, reading: &StoredReading, families: &Families) -> Result<Vec<Table>> {
        let mut found = HashMap::new();
        let wanted = reading.families().into_iter().filter_map(|id| families.get(id)).collect_vec();
        self.each_table(&wanted, reading.load..=reading.load, |one| {
            drop(found.insert(one.id, one.table))
        })?;
        let in_order = reading.tables.iter().map(|stored| {
            found.remove(&stored.id).or_else(|| families.get(&stored.family).map(empty_table))
        });
        Ok(in_order.map(Option::unwrap_or_default).collect())
    }

    /// Visits the tables of some families, in sight or not, that these loads brought.
    pub fn each_table(
        &self,
        families: &[&Family],
        loads: RangeInclusive<LoadSeq>,
        mut visit: impl FnMut(ReadBack),
    ) -> Result<()> {
        let with_held: BTreeSet<FamilyId> = self.held_families()?;
        let test =
            format!("WHERE coalesce(_load, 0) BETWEEN {} AND {}", loads.start(), loads.end());
        let later = self.later_columns()?;
        for family in families {
            self.expect_rows(family.rows)?;
            let own =
                family.names().flat_map(|name| [identifier(name), identifier(&printed(name))]);
            let columns = LEADING.into_iter().chain(later).map(str::to_owned).chain(own).join(", ");
            let held = with_held.contains(&family.id).then(|| (true, held_relation(&family.id)));
            for (held, relation) in [(false, raw_relation(&family.id))].into_iter().chain(held) {
                let sql =
                    format!("SELECT {columns} FROM {relation} {test} ORDER BY _load, _table, _row");
                let mut statement = self.0.prepare(&sql)?;
                let (mut rows, mut open) = (statement.query([])?, None::<ReadBack>);
                while let Some(row) = rows.next()? {
                    let (load, id) = (
                        LoadSeq(row.get::<_, Option<i64>>(0)?.unwrap_or(0)),
                        untagged(text(row, 1)?),
                    );
                    open.take_if(|open| (open.load, open.id.0.as_str()) != (load, id))
                        .map(&mut visit);
                    let found = match &mut open {
                        Some(found) => found,
                        None => {
                            let (caption, section, topic) = (row.get(2)?, row.get(3)?, row.get(7)?);
                            let table = Table { caption, section, topic, ..empty_table(family) };
                            open.insert(ReadBack { load, id: TableId(id.to_owned()), held, table })
                        }
                    };
                    push_row(&mut found.table, row)?;
                }
                open.map(&mut visit);
            }
        }
        Ok(())
    }

    /// The readings that `_documents` lists.
    pub fn listed_readings(&self) -> Result<Vec<LoadSeq>> {
        let mut statement = self.0.prepare("SELECT _load FROM _documents ORDER BY _load")?;
        Ok(statement.query_map([], |row| row.get(0).map(LoadSeq))?.try_collect()?)
    }

    /// Why a governed view cannot be queried, for each that cannot.
    pub fn broken_views(&self) -> Result<Vec<String>> {
        let failure = |view: String| {
            let cause = self.0.execute_batch(&format!("DESCRIBE {}", identifier(&view))).err()?;
            Some(format!("the view {view} cannot be queried: {cause}"))
        };
        Ok(self.views()?.into_iter().filter_map(failure).collect())
    }
}

fn empty_table(family: &Family) -> Table {
    let columns = family.columns.iter().map(|column| Column {
        name: column.name.clone(),
        header: column.header.clone(),
        ..Column::default()
    });
    Table { columns: columns.collect(), headerless: family.headerless, ..Table::default() }
}

fn push_row(table: &mut Table, row: &Row<'_>) -> duckdb::Result<()> {
    for (cells, index) in [(&mut table.doubts, 5), (&mut table.corrected, 9)] {
        let names = text(row, index)?.split(", ").filter(|name| !name.is_empty());
        let columns =
            names.filter_map(|name| table.columns.iter().position(|column| column.name == name));
        cells.extend(columns.map(|column| CellIndex { row: table.row_pages.len(), column }));
    }
    table.contexts.set(table.row_pages.len(), text(row, 8)?);
    table.row_pages.push(row.get::<_, Option<u32>>(4)?.unwrap_or(0));
    for (column, index) in
        table.columns.iter_mut().zip((LEADING.len() + LATER_COLUMNS.len()..).step_by(2))
    {
        column.values.push(text(row, index)?);
        column.printed.push(text(row, index + 1)?);
    }
    Ok(())
}

fn text<'r>(row: &'r Row<'_>, index: usize) -> duckdb::Result<&'r str> {
    Ok(row.get_ref(index)?.as_str().unwrap_or_default())
}

/// `3fa9-2` of `3fa9-2-new`.
fn untagged(id: &str) -> &str {
    id.match_indices('-').nth(1).map_or(id, |(end, _)| &id[..end])
}
