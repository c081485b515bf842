//! Runs users' SQL. Call it only in a process of its own, which a statement may exhaust or crash.

use std::error::Error;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Duration;

use super::{Scratch, Warehouse, cells, statements};
use crate::model::activity::brief;
use crate::model::rows::{Heading, Rows};
use crate::store::Result;

/// Stands behind the check of each statement. Without external access, `COPY` could still write to
/// the temporary folder and over the warehouse itself, so both are shut off apart.
const SANDBOX: &str = "SET temp_directory = ''; SET enable_external_access = false;
    SET disabled_filesystems = 'LocalFileSystem'; SET lock_configuration = true;";

#[derive(Clone, Copy, Debug)]
pub struct QueryLimits {
    pub rows: usize,
    pub time: Duration,
}

impl Warehouse {
    /// Runs SQL that can neither write nor touch files. The inner error is the statement's.
    pub fn query(&self, sql: &str, limits: QueryLimits) -> Result<Result<Rows, String>> {
        self.sandboxed(sql, limits.time, || self.rows(sql, limits.rows))
    }

    /// As [`Self::query`], but all rows go to `take`, a batch at a time. There is at least one.
    pub fn query_each(
        &self,
        sql: &str,
        time: Duration,
        take: impl Fn(Rows),
    ) -> Result<Result<(), String>> {
        self.sandboxed(sql, time, || {
            self.each_batch(sql, |batch| {
                take(batch);
                ControlFlow::Continue(())
            })
        })
    }

    /// As [`Self::query`], but all rows go to `scratch`, a batch at a time.
    pub fn query_into(
        &self,
        sql: &str,
        time: Duration,
        scratch: &Scratch,
    ) -> Result<Result<(), String>> {
        self.sandboxed(sql, time, || {
            let mut statement = self.0.prepare(sql)?;
            let batches = statement.stream_arrow([])?;
            scratch.receive(batches.get_schema(), batches)
        })
    }

    fn sandboxed<T>(
        &self,
        sql: &str,
        time: Duration,
        run: impl FnOnce() -> Result<T, Box<dyn Error>>,
    ) -> Result<Result<T, String>> {
        if let Err(refusal) = statements::check(sql) {
            return Ok(Err(refusal.to_string()));
        }
        self.0.execute_batch(SANDBOX)?;
        let interrupt = self.0.interrupt_handle();
        let (finished, watch) = mpsc::channel::<()>();
        Ok(std::thread::scope(|scope| {
            let timer = scope.spawn(move || {
                let late = watch.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
                // An interrupt that falls between two statements is lost, so it is repeated.
                while watch.recv_timeout(Duration::from_millis(20))
                    == Err(mpsc::RecvTimeoutError::Timeout)
                {
                    interrupt.interrupt();
                }
                late
            });
            let result = run();
            drop(finished);
            match (result, timer.join()) {
                (Err(_), Ok(true)) => Err(format!(
                    "the query was stopped after {}; STRATA_QUERY_TIMEOUT sets the limit",
                    brief(time)
                )),
                (result, _) => result.map_err(|cause| cause.to_string()),
            }
        }))
    }

    fn rows(&self, sql: &str, limit: usize) -> Result<Rows, Box<dyn Error>> {
        let mut all = Rows::default();
        self.each_batch(sql, |mut batch| {
            all.columns = batch.columns;
            all.rows.append(&mut batch.rows);
            all.truncated = all.rows.len() > limit;
            all.rows.truncate(limit);
            if all.truncated { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(all)
    }

    /// The first batch has no rows.
    fn each_batch(
        &self,
        sql: &str,
        mut take: impl FnMut(Rows) -> ControlFlow<()>,
    ) -> Result<(), Box<dyn Error>> {
        let mut statement = self.0.prepare(sql)?;
        let batches = statement.stream_arrow([])?;
        let schema = batches.get_schema();
        let columns = schema.fields().iter().map(|field| Heading {
            name: field.name().clone(),
            kind: cells::kind_of(field.data_type()),
        });
        let empty = Rows { columns: columns.collect(), ..Rows::default() };
        let batches =
            batches.map(|batch| Ok(Rows { rows: cells::rows(&batch?)?, ..empty.clone() }));
        for batch in std::iter::once(Ok::<_, Box<dyn Error>>(empty.clone())).chain(batches) {
            if take(batch?).is_break() {
                break;
            }
        }
        Ok(())
    }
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
