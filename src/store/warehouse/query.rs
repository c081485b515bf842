//! Runs users' SQL. Call it only in a process of its own, which a statement may exhaust or crash.

use std::sync::mpsc;
use std::time::Duration;

use duckdb::arrow::array::{Array, RecordBatch};
use duckdb::arrow::datatypes::DataType;
use duckdb::arrow::error::ArrowError;
use duckdb::arrow::util::display::{ArrayFormatter, FormatOptions};
use serde::{Deserialize, Serialize};

use super::{Warehouse, statements};
use crate::model::activity::brief;
use crate::model::rows::{CellKind, Heading, Rows};
use crate::store::Result;

/// Stands behind the check of each statement. Without external access, `COPY` could still write to
/// the temporary folder and over the warehouse itself, so both are shut off apart.
const SANDBOX: &str = "SET temp_directory = ''; SET enable_external_access = false;
    SET disabled_filesystems = 'LocalFileSystem'; SET lock_configuration = true;";

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct QueryLimits {
    pub rows: usize,
    pub time: Duration,
}

impl Warehouse {
    /// Runs SQL that can neither write nor touch files. The inner error is the statement's.
    pub fn query(&self, sql: &str, limits: QueryLimits) -> Result<Result<Rows, String>> {
        if let Err(refusal) = statements::check(sql) {
            return Ok(Err(refusal.to_string()));
        }
        self.0.execute_batch(SANDBOX)?;
        let interrupt = self.0.interrupt_handle();
        let (finished, watch) = mpsc::channel::<()>();
        Ok(std::thread::scope(|scope| {
            let timer = scope.spawn(move || {
                let late = watch.recv_timeout(limits.time) == Err(mpsc::RecvTimeoutError::Timeout);
                // An interrupt that falls between two statements is lost, so it is repeated.
                while watch.recv_timeout(Duration::from_millis(20))
                    == Err(mpsc::RecvTimeoutError::Timeout)
                {
                    interrupt.interrupt();
                }
                late
            });
            let rows = self.rows(sql, limits.rows);
            drop(finished);
            match (rows, timer.join()) {
                (Err(_), Ok(true)) => Err(format!(
                    "the query was stopped after {}; STRATA_QUERY_TIMEOUT sets the limit",
                    brief(limits.time)
                )),
                (rows, _) => rows.map_err(|cause| cause.to_string()),
            }
        }))
    }

    fn rows(&self, sql: &str, limit: usize) -> Result<Rows, Box<dyn std::error::Error>> {
        let mut statement = self.0.prepare(sql)?;
        let batches = statement.stream_arrow([])?;
        let schema = batches.get_schema();
        let columns = schema
            .fields()
            .iter()
            .map(|field| Heading { name: field.name().clone(), kind: kind_of(field.data_type()) });
        let mut rows = Rows { columns: columns.collect(), ..Rows::default() };
        for batch in batches {
            append(&batch?, &mut rows.rows)?;
            if rows.rows.len() > limit {
                rows.rows.truncate(limit);
                rows.truncated = true;
                break;
            }
        }
        Ok(rows)
    }
}

fn kind_of(data_type: &DataType) -> CellKind {
    match data_type {
        DataType::Boolean => CellKind::Boolean,
        numeric if numeric.is_numeric() => CellKind::Number,
        _ => CellKind::Text,
    }
}

fn append(batch: &RecordBatch, rows: &mut Vec<Vec<Option<String>>>) -> Result<(), ArrowError> {
    let options = FormatOptions::new().with_timestamp_format(Some("%F %T%.f")).with_null("NULL");
    let first = rows.len();
    rows.resize_with(first + batch.num_rows(), || Vec::with_capacity(batch.num_columns()));
    for array in batch.columns() {
        // A zoned time is an instant in UTC; without a zone it needs no time zone database.
        let array = match array.data_type() {
            DataType::Timestamp(unit, Some(_)) => duckdb::arrow::array::make_array(
                array
                    .to_data()
                    .into_builder()
                    .data_type(DataType::Timestamp(*unit, None))
                    .build()?,
            ),
            _ => array.clone(),
        };
        let (formatter, nulls) =
            (ArrayFormatter::try_new(&array, &options)?, array.logical_nulls());
        for (index, row) in rows[first..].iter_mut().enumerate() {
            let null = nulls.as_ref().is_some_and(|nulls| nulls.is_null(index));
            row.push(if null { None } else { Some(formatter.value(index).try_to_string()?) });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::activity::Mode;
    use crate::store::warehouse::gatekeeper::tests::{gatekeeper, purpose};

    #[test]
    fn the_sandbox_protects_the_file_from_a_statement_that_was_let_through() {
        let home = tempfile::tempdir().unwrap();
        let gatekeeper = gatekeeper(home.path());
        gatekeeper.hold(Mode::Write, &purpose(), |_| Ok(())).unwrap();
        let (file, before) =
            (gatekeeper.file().display(), std::fs::read(gatekeeper.file()).unwrap());
        for sql in [
            format!("COPY (SELECT 1) TO '{file}' (FORMAT csv, USE_TMP_FILE false)"),
            format!("USE memory; DETACH warehouse; attach '{file}' AS w (READ_WRITE)"),
        ] {
            let run = |warehouse: &Warehouse| {
                warehouse.0.execute_batch(SANDBOX)?;
                Ok(warehouse.0.execute_batch(&sql).unwrap_err().to_string())
            };
            let refusal = gatekeeper.visit(&purpose(), run).unwrap();
            assert!(refusal.contains("disabled by configuration"), "{refusal}");
        }
        assert!(std::fs::read(gatekeeper.file()).unwrap() == before);
    }
}
