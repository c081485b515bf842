//! Reads a family's rows back: for profiling, and for statistics after a removal.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::Warehouse;
use super::sql::{held_relation, identifier, raw_relation};
use crate::model::family::{Family, FamilyColumn};
use crate::model::ids::LoadSeq;
use crate::model::profile::Snapshot;
use crate::model::stats::ColumnStats;
use crate::model::value::ValueType;
use crate::store::Result;

const SAMPLE_ROWS: usize = 8;
/// Over a year of days, which is plenty to judge a cadence by.
const SERIES_LENGTH: usize = 400;
/// No way of writing a date is longer.
const SERIES_CHARS: usize = 32;
/// A family up to this size is read whole, in one statement. A larger one takes one per column.
const SMALL_FAMILY_ROWS: u64 = 5_000;

impl Warehouse {
    /// The advisor decides later which columns are temporal, so any that could be gets a series.
    pub fn snapshot(&self, family: Family) -> Result<Snapshot> {
        self.expect_rows(family.rows)?;
        let small = family.rows <= SMALL_FAMILY_ROWS;
        let mut rows =
            self.first_rows(&family, if small { SMALL_FAMILY_ROWS as usize } else { SAMPLE_ROWS })?;
        let mut series = BTreeMap::new();
        for (index, column) in family.columns.iter().enumerate() {
            if matches!(column.stats.value_type(), ValueType::Empty | ValueType::Decimal { .. }) {
                continue;
            }
            let values = if small {
                let fitting = rows
                    .iter()
                    .map(|row| &row[index])
                    .filter(|value| (1..=SERIES_CHARS).contains(&value.len()));
                fitting.collect::<BTreeSet<_>>().into_iter().take(SERIES_LENGTH).cloned().collect()
            } else {
                self.series(&family, &column.name)?
            };
            series.insert(column.name.clone(), values);
        }
        rows.truncate(SAMPLE_ROWS);
        Ok(Snapshot { family, rows, series })
    }

    /// Replaces the family's statistics with those of its rows in sight, and of those that it holds
    /// for the `waiting` readings. Returns sample rows.
    pub fn recount(&self, family: &mut Family, waiting: &[LoadSeq]) -> Result<Vec<Vec<String>>> {
        let columns = family.names().map(identifier).join(", ");
        let mut sql = format!("SELECT {columns}, _topic FROM {}", raw_relation(&family.id));
        if !waiting.is_empty() {
            let (held, loads) = (held_relation(&family.id), waiting.iter().join(", "));
            sql += &format!(
                " UNION ALL SELECT {columns}, _topic FROM {held} WHERE _load IN ({loads})"
            );
        }
        let mut statement = self.0.prepare(&sql)?;
        let mut rows = statement.query([])?;
        let fresh = vec![ColumnStats::default(); family.columns.len()];
        let mut all = fresh.clone();
        let mut by_topic: BTreeMap<String, _> =
            family.topics.keys().map(|topic| (topic.clone(), fresh.clone())).collect();
        while let Some(row) = rows.next()? {
            let topic = by_topic.get_mut(row.get_ref(fresh.len())?.as_str().unwrap_or_default());
            for counted in [&mut all].into_iter().chain(topic) {
                for (index, stats) in counted.iter_mut().enumerate() {
                    stats.add(row.get_ref(index)?.as_str().unwrap_or_default());
                }
            }
        }
        let names = family.names().map(str::to_owned).collect_vec();
        let refresh = |columns: &mut [FamilyColumn], counted: Vec<ColumnStats>| {
            let mut counted: BTreeMap<_, _> = names.iter().zip(counted).collect();
            for column in columns {
                column.stats.refresh(counted.remove(&column.name).unwrap_or_default());
            }
        };
        refresh(&mut family.columns, all);
        for (topic, counted) in family.topics.values_mut().zip(by_topic.into_values()) {
            refresh(&mut topic.columns, counted);
        }
        self.first_rows(family, SAMPLE_ROWS)
    }

    fn first_rows(&self, family: &Family, limit: usize) -> Result<Vec<Vec<String>>> {
        let mut statement = self.0.prepare(&format!("{} LIMIT {limit}", select_all(family)))?;
        let rows = statement.query_map([], |row| {
            (0..family.columns.len())
                .map(|index| row.get::<_, Option<String>>(index).map(Option::unwrap_or_default))
                .collect()
        })?;
        Ok(rows.collect::<duckdb::Result<_>>()?)
    }

    /// The least distinct values of a column that could be dates.
    pub fn series(&self, family: &Family, column: &str) -> Result<Vec<String>> {
        self.expect_rows(family.rows)?;
        let (column, relation) = (identifier(column), raw_relation(&family.id));
        let mut statement = self.0.prepare(&format!(
            "SELECT DISTINCT {column} FROM {relation} WHERE strlen({column}) <= {SERIES_CHARS} ORDER BY 1 LIMIT {SERIES_LENGTH}"
        ))?;
        let values = statement.query_map([], |row| row.get(0))?;
        Ok(values.collect::<duckdb::Result<_>>()?)
    }
}

fn select_all(family: &Family) -> String {
    format!(
        "SELECT {} FROM {}",
        family.names().map(identifier).join(", "),
        raw_relation(&family.id)
    )
}
