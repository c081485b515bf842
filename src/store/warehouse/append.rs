//! Makes family tables and appends to them. Cells are text, canonical and as printed, because the
//! tables of a family will disagree on types.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use duckdb::arrow::array::{
    ArrayRef, Int32Array, Int64Array, RecordBatch, StringArray, new_null_array,
};
use duckdb::arrow::datatypes::DataType;
use itertools::Itertools;

use super::Warehouse;
use super::sql::{CONTEXT, PROVENANCE, identifier, printed};
use crate::model::ids::{FamilyId, LoadSeq, TableId};
use crate::model::stats::ColumnStats;
use crate::model::table::{CellIndex, Column, Table};
use crate::store::intent::Showing;
use crate::store::relations::{raw_relation, raw_table};
use crate::store::{Result, StoreError};

/// Rows are converted so many at a time, which is one of DuckDB's vectors.
const BATCH_ROWS: usize = 2048;
/// A column with more distinct values outgrows a dictionary. DuckDB would then learn an encoding
/// for each small block, which takes five times as long as zstd.
const DICTIONARY_VALUES: u64 = 1_000;
/// Below this, that time is not worth zstd's larger blocks.
const LONG_COLUMN: u64 = 50_000;

/// Some rows of one table, with what they say of where they are from.
#[derive(Clone, Debug)]
pub struct Arrival<'a> {
    pub load: LoadSeq,
    pub name: &'a str,
    /// With its reading's tag.
    pub id: String,
    pub held: bool,
    /// The table, or a piece of a spooled one.
    pub table: Cow<'a, Table>,
    pub rows: Range<usize>,
    /// How many rows of the whole table come before `table`.
    pub after: usize,
}

impl<'a> Arrival<'a> {
    /// All of a table.
    pub fn of(
        table: &'a Table,
        id: &TableId,
        load: LoadSeq,
        showing: &'a Showing,
        held: bool,
    ) -> Self {
        let (name, id) = (&showing.name, format!("{id}{}", showing.tag));
        Self { load, name, id, held, table: Cow::Borrowed(table), rows: 0..table.rows(), after: 0 }
    }
}

impl Warehouse {
    /// Each column comes with the statistics of its first rows.
    pub(super) fn make_raw(&self, family: &FamilyId, own: &[(&str, &ColumnStats)]) -> Result<()> {
        let types = own.iter().map(|(_, stats)| {
            match stats.filled() >= LONG_COLUMN && stats.sample.distinct() > DICTIONARY_VALUES {
                true => "VARCHAR USING COMPRESSION zstd",
                false => "VARCHAR",
            }
        });
        let provenance = PROVENANCE.iter().map(|(_, sql_type)| *sql_type).chain(["BIGINT"]);
        let types = types.clone().chain(provenance).chain(types).chain(CONTEXT.map(|_| "VARCHAR"));
        let names = column_names(&own.iter().map(|(name, _)| *name).collect_vec());
        let mut definitions =
            names.iter().zip(types).map(|(name, of)| format!("{} {of}", identifier(name)));
        let (relation, definitions) = (raw_relation(family), definitions.join(", "));
        Ok(self
            .0
            .execute_batch(&format!("CREATE TABLE IF NOT EXISTS {relation} ({definitions})"))?)
    }

    pub(super) fn append(
        &self,
        arrivals: &[Arrival<'_>],
        known: &BTreeSet<FamilyId>,
    ) -> Result<()> {
        let mut by_relation: BTreeMap<(FamilyId, bool), Vec<&Arrival<'_>>> = BTreeMap::new();
        for arrival in arrivals {
            by_relation.entry((arrival.table.family(), arrival.held)).or_default().push(arrival);
        }
        for ((family, held), arrivals) in &by_relation {
            let own = arrivals[0].table.columns.iter().map(|of| (of.name.as_str(), &of.stats));
            if !known.contains(family) {
                self.make_raw(family, &own.clone().collect_vec())?;
            }
            if *held {
                self.make_held(family)?;
            }
            let own = own.map(|(name, _)| name).collect_vec();
            let (schema, table) = (if *held { "held" } else { "raw" }, raw_table(family));
            // The table that created it may have had its columns in another order. An appender
            // could be given names, but its time for that grows with their square.
            let mut statement = self
                .0
                .prepare(&format!("SELECT name FROM pragma_table_info('{schema}.{table}')"))?;
            let stored: Vec<String> = statement.query_map([], |row| row.get(0))?.try_collect()?;
            let names = column_names(&own);
            let places: HashMap<_, _> = names.iter().zip(0..).collect();
            let mut appender = self.0.appender_to_db(&table, schema)?;
            let sources =
                arrivals.iter().map(|arrival| ArrivalReader::new(arrival, &own)).collect_vec();
            let rows =
                sources.iter().flat_map(|of| of.arrival.rows.clone().map(move |row| (of, row)));
            for rows in &rows.chunks(BATCH_ROWS) {
                let arrays = arrays(&rows.collect_vec(), own.len());
                let columns = stored.iter().map(|name| match places.get(name) {
                    Some(&place) => (name, Arc::clone(&arrays[place]), true),
                    None => (name, new_null_array(&DataType::Utf8, arrays[0].len()), true),
                });
                let batch = RecordBatch::try_from_iter_with_nullable(columns);
                appender.append_record_batch(
                    batch.map_err(|cause| StoreError::Rejected(cause.to_string()))?,
                )?;
            }
            appender.flush()?;
        }
        Ok(())
    }
}

/// All of a raw table's columns, in order.
fn column_names(own: &[&str]) -> Vec<String> {
    let provenance = PROVENANCE.iter().map(|(name, _)| *name).chain(["_load"]);
    let leading = own.iter().copied().chain(provenance).map(str::to_owned);
    leading.chain(own.iter().map(|name| printed(name))).chain(CONTEXT.map(str::to_owned)).collect()
}

/// An arrival, ready to be read row by row.
struct ArrivalReader<'a> {
    arrival: &'a Arrival<'a>,
    /// In the relation's order.
    columns: Vec<&'a Column>,
    /// By row, the names of its doubtful columns and of its corrected ones.
    marked: [BTreeMap<usize, String>; 2],
}

impl<'a> ArrivalReader<'a> {
    fn new(arrival: &'a Arrival<'a>, own: &[&str]) -> Self {
        let table = &*arrival.table;
        let by_name: HashMap<_, _> =
            table.columns.iter().map(|of| (of.name.as_str(), of)).collect();
        let names = |cells: &Vec<CellIndex>| {
            let by_row = cells.iter().map(|cell| (cell.row, &*table.columns[cell.column].name));
            by_row
                .into_group_map()
                .into_iter()
                .map(|(row, names)| (row, names.join(", ")))
                .collect()
        };
        let columns = own.iter().filter_map(|name| by_name.get(name).copied()).collect();
        Self { arrival, columns, marked: [&table.doubts, &table.corrected].map(names) }
    }
}

type AppendedRow<'a> = (&'a ArrivalReader<'a>, usize);

/// In the order of [`column_names`].
fn arrays<'a>(rows: &[AppendedRow<'a>], width: usize) -> Vec<ArrayRef> {
    let number = |of: fn(&Arrival<'_>, usize) -> i32| -> ArrayRef {
        Arc::new(Int32Array::from_iter_values(
            rows.iter().map(|&(source, row)| of(source.arrival, row)),
        ))
    };
    let marked =
        |which: usize| texts(rows, |of, row| of.marked[which].get(&row).map_or("", |names| names));
    let provenance = [
        texts(rows, |of, _| of.arrival.name),
        number(|of, row| of.table.row_pages[row] as i32),
        texts(rows, |of, _| &of.arrival.id),
        number(|of, row| (of.after + row + 1) as i32),
        texts(rows, |of, _| of.arrival.table.caption.as_deref().unwrap_or_default()),
        texts(rows, |of, _| of.arrival.table.section.as_deref().unwrap_or_default()),
        marked(0),
        marked(1),
        Arc::new(Int64Array::from_iter_values(rows.iter().map(|(of, _)| of.arrival.load.0))),
    ];
    let context = [
        texts(rows, |of, _| of.arrival.table.topic.as_deref().unwrap_or_default()),
        texts(rows, |of, row| of.arrival.table.contexts.get(row)),
    ];
    let values = (0..width).map(|at| texts(rows, |of, row| &of.columns[at].values[row]));
    let printed = (0..width).map(|at| texts(rows, |of, row| &of.columns[at].printed[row]));
    values.chain(provenance).chain(printed).chain(context).collect()
}

/// An empty text is NULL.
fn texts<'a>(
    rows: &[AppendedRow<'a>],
    of: impl Fn(&'a ArrivalReader<'a>, usize) -> &'a str,
) -> ArrayRef {
    let cells =
        rows.iter().map(|&(source, row)| Some(of(source, row)).filter(|text| !text.is_empty()));
    Arc::new(cells.collect::<StringArray>())
}
