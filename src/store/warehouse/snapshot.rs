//! Reads a family's rows back: to describe it, and for statistics after a removal. Rows beyond
//! the `last` load are only staged, and are left out.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::Warehouse;
use super::sql::{held_relation, identifier, literal};
use crate::model::family::{Family, FamilyColumn};
use crate::model::ids::LoadSeq;
use crate::model::long_form::{PERIOD, PERIOD_DATE, PERIOD_MONTHS, PERIOD_YEAR};
use crate::model::snapshot::Snapshot;
use crate::model::stats::ColumnStats;
use crate::model::value::ValueType;
use crate::model::wording::PeriodReading;
use crate::store::Result;
use crate::store::catalog::Recount;
use crate::store::relations::raw_relation;

const SAMPLE_ROWS: usize = 8;
/// Over a year of days, which is plenty to judge a cadence by.
const SERIES_LENGTH: usize = 400;
/// No way of writing a date is longer.
const SERIES_CHARS: usize = 32;
/// A column of words or whole numbers with more distinct values holds no months or years.
const MOST_PERIODS: u64 = 2_000;
/// A family up to this size is read whole, in one statement. A larger one takes one per column.
const SMALL_FAMILY_ROWS: u64 = 5_000;

impl Warehouse {
    /// The advisor decides later which columns are temporal, so any that could be gets a series.
    pub fn snapshot(&self, family: Family, last: LoadSeq) -> Result<Snapshot> {
        let could_be_dates = |column: &&FamilyColumn| {
            let (stats, value_type) = (&column.stats, column.stats.value_type());
            !matches!(value_type, ValueType::Empty | ValueType::Decimal { .. })
                && (value_type.is_temporal() || stats.sample.distinct() <= MOST_PERIODS)
        };
        let small = family.rows <= SMALL_FAMILY_ROWS;
        let mut rows = self.first_rows(
            &family,
            last,
            if small { SMALL_FAMILY_ROWS as usize } else { SAMPLE_ROWS },
        )?;
        let mut series = BTreeMap::new();
        for (index, column) in
            family.columns.iter().enumerate().filter(|(_, of)| could_be_dates(of))
        {
            let values = match small {
                true => least(rows.iter().map(|row| row[index].as_str())),
                false => self.series(&family, &column.name, last)?,
            };
            series.insert(column.name.clone(), values);
        }
        rows.truncate(SAMPLE_ROWS);
        Ok(Snapshot { family, rows, series })
    }

    /// Takes the family's statistics afresh. Returns sample rows.
    pub fn recount(
        &self,
        family: &mut Family,
        from: &Recount,
        last: LoadSeq,
    ) -> Result<Vec<Vec<String>>> {
        self.expect_rows(family.rows)?;
        let columns = family.names().map(identifier).join(", ");
        let fresh = vec![ColumnStats::default(); family.columns.len()];
        let mut all = fresh.clone();
        let mut by_topic: BTreeMap<String, _> =
            family.topics.keys().map(|topic| (topic.clone(), fresh.clone())).collect();
        for (topic, counted) in &from.counted {
            let topic = topic.as_ref().and_then(|topic| by_topic.get_mut(topic));
            let by_name: BTreeMap<_, _> = counted.iter().map(|of| (&*of.name, &of.stats)).collect();
            for sums in [&mut all].into_iter().chain(topic) {
                for (sum, name) in sums.iter_mut().zip(family.names()) {
                    by_name.get(name).into_iter().for_each(|stats| sum.merge(stats));
                }
            }
        }
        let unread =
            [(raw_relation(&family.id), &from.in_sight), (held_relation(&family.id), &from.held)];
        for (relation, loads) in unread.into_iter().filter(|(_, loads)| !loads.is_empty()) {
            let loads = loads.iter().join(", ");
            let mut statement = self.0.prepare(&format!(
                "SELECT {columns}, _topic FROM {relation} WHERE _load IN (SELECT unnest([{loads}]))"
            ))?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                let topic =
                    by_topic.get_mut(row.get_ref(fresh.len())?.as_str().unwrap_or_default());
                for counted in [&mut all].into_iter().chain(topic) {
                    for (index, stats) in counted.iter_mut().enumerate() {
                        stats.add(row.get_ref(index)?.as_str().unwrap_or_default());
                    }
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
        self.first_rows(family, last, SAMPLE_ROWS)
    }

    fn first_rows(&self, family: &Family, last: LoadSeq, limit: usize) -> Result<Vec<Vec<String>>> {
        let mut statement = self
            .0
            .prepare(&format!("{} WHERE _load <= {last} LIMIT {limit}", select_all(family)))?;
        let rows = statement.query_map([], |row| {
            (0..family.columns.len())
                .map(|index| row.get::<_, Option<String>>(index).map(Option::unwrap_or_default))
                .collect()
        })?;
        Ok(rows.collect::<duckdb::Result<_>>()?)
    }

    /// What was made of each wording of a period, be that in a column or in a row's context,
    /// each with its table's topic.
    pub fn periods(
        &self,
        family: &Family,
        last: LoadSeq,
    ) -> Result<Vec<(Option<String>, PeriodReading)>> {
        let read = |name: &str| {
            let own = family.column(name).map(|_| identifier(name));
            let places = own.into_iter().chain([format!("_context ->> {}", literal(name))]);
            format!("coalesce({})", places.format(", "))
        };
        let [period, date, year, months] =
            [PERIOD, PERIOD_DATE, PERIOD_YEAR, PERIOD_MONTHS].map(read);
        self.expect_rows(family.rows)?;
        let mut statement = self.0.prepare(&format!(
            "SELECT DISTINCT {period}, {date}, coalesce({year}, left({date}, 4)), {months}, _topic FROM {}
             WHERE _load <= {last} AND {period} IS NOT NULL ORDER BY ALL",
            raw_relation(&family.id)
        ))?;
        let readings = statement.query_map([], |row| {
            Ok((row.get(4)?, (row.get(0)?, [row.get(1)?, row.get(2)?, row.get(3)?])))
        })?;
        Ok(readings.collect::<duckdb::Result<_>>()?)
    }

    /// The least distinct values of a column that could be dates.
    pub fn series(&self, family: &Family, column: &str, last: LoadSeq) -> Result<Vec<String>> {
        let sample = family.column(column).map(|column| &column.stats.sample);
        if let Some(sample) = sample.filter(|sample| sample.is_complete()) {
            return Ok(least(sample.values()));
        }
        self.expect_rows(family.rows)?;
        let (column, relation) = (identifier(column), raw_relation(&family.id));
        let mut statement = self.0.prepare(&format!(
            "SELECT DISTINCT {column} FROM {relation} WHERE _load <= {last} AND strlen({column}) <= {SERIES_CHARS} ORDER BY 1 LIMIT {SERIES_LENGTH}"
        ))?;
        let values = statement.query_map([], |row| row.get(0))?;
        Ok(values.collect::<duckdb::Result<_>>()?)
    }
}

fn least<'v>(values: impl Iterator<Item = &'v str>) -> Vec<String> {
    let fitting = values.filter(|value| (1..=SERIES_CHARS).contains(&value.len()));
    fitting.collect::<BTreeSet<_>>().into_iter().take(SERIES_LENGTH).map(str::to_owned).collect()
}

fn select_all(family: &Family) -> String {
    format!(
        "SELECT {} FROM {}",
        family.names().map(identifier).join(", "),
        raw_relation(&family.id)
    )
}
