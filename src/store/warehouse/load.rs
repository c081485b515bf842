//! Puts rows into family tables and takes them out. Cells are text, canonical and as printed,
//! because the tables of a family will disagree on types.

use std::collections::{BTreeMap, BTreeSet};

use duckdb::types::{ToSqlOutput, ValueRef};
use duckdb::{Appender, ToSql, appender_params_from_iter, params};
use itertools::Itertools;

use super::sql::{PROVENANCE, identifier, printed, raw_relation, raw_table};
use super::{Warehouse, is_general};
use crate::model::ids::{FamilyId, TableId};
use crate::model::table::{Reading, Table};
use crate::store::catalog::{Dropped, Intent, Loaded, Renamed};
use crate::store::{Result, StoreError};

/// One table, with its place in the batch.
struct Arrival<'a> {
    position: usize,
    loaded: &'a Loaded,
    id: TableId,
    table: &'a Table,
}

impl Warehouse {
    /// Carries out an intent and marks it applied. `readings` are those of `intent.loaded`, in order.
    /// The `known` families have their tables already.
    pub fn apply(
        &self,
        id: i64,
        intent: &Intent,
        readings: &[&Reading],
        known: &BTreeSet<FamilyId>,
    ) -> Result<()> {
        self.transaction(|| self.carry_out(id, intent, readings, known))
    }

    fn carry_out(
        &self,
        id: i64,
        intent: &Intent,
        readings: &[&Reading],
        known: &BTreeSet<FamilyId>,
    ) -> Result<()> {
        self.expect_rows(intent.families.iter().map(|(family, _)| family.rows).max().unwrap_or(0))?;
        for Dropped { load, families, .. } in &intent.dropped {
            for relation in relations(families) {
                self.0.execute(&format!("DELETE FROM {relation} WHERE _load = ?"), [load.0])?;
            }
        }
        for Renamed { load, families, name, path, .. } in &intent.renamed {
            for relation in relations(families) {
                self.0.execute(
                    &format!("UPDATE {relation} SET _document = ? WHERE _load = ?"),
                    params![name, load.0],
                )?;
            }
            self.0
                .execute("UPDATE _documents SET path = ? WHERE _load = ?", params![path, load.0])?;
        }

        let mut by_family: BTreeMap<FamilyId, Vec<Arrival<'_>>> = BTreeMap::new();
        let mut documents = self.0.appender("_documents")?;
        for (position, (loaded, reading)) in intent.loaded.iter().zip(readings).enumerate() {
            documents.append_row(params![
                loaded.name,
                loaded.title,
                loaded.path,
                loaded.pages,
                loaded.document.0,
                loaded.load.0
            ])?;
            for (index, table) in reading.tables.iter().enumerate() {
                let id = TableId::of(&loaded.document, index);
                by_family.entry(table.family()).or_default().push(Arrival {
                    position,
                    loaded,
                    id,
                    table,
                });
            }
        }
        documents.flush()?;
        for (family, arrivals) in &by_family {
            self.append(family, known.contains(family), arrivals)
                .map_err(|cause| blame(cause, arrivals[0].position))?;
        }
        self.0.execute("UPDATE _strata SET applied = ?", [id])?;
        crate::child::failpoint::reach("append", "");
        Ok(())
    }

    fn append(
        &self,
        family: &FamilyId,
        known: bool,
        arrivals: &[Arrival<'_>],
    ) -> duckdb::Result<()> {
        let names =
            arrivals[0].table.columns.iter().map(|column| column.name.as_str()).collect_vec();
        let own = names.iter().map(|name| ((*name).to_owned(), "VARCHAR"));
        let provenance = PROVENANCE.iter().map(|(name, sql_type)| ((*name).to_owned(), *sql_type));
        let as_printed = names.iter().map(|name| (printed(name), "VARCHAR"));
        let columns = own
            .chain(provenance)
            .chain([("_load".to_owned(), "BIGINT")])
            .chain(as_printed)
            .collect_vec();

        if !known {
            let define =
                |(name, sql_type): &(String, &str)| format!("{} {sql_type}", identifier(name));
            let definitions = columns.iter().map(define).join(", ");
            self.0
                .execute_batch(&format!("CREATE TABLE {} ({definitions})", raw_relation(family)))?;
        }
        // Named, since the table that created it may have had its columns in another order.
        let column_names = columns.iter().map(|(name, _)| name.as_str()).collect_vec();
        let mut appender =
            self.0.appender_with_columns_to_db(&raw_table(family), "raw", &column_names)?;
        arrivals.iter().try_for_each(|arrival| append_rows(&mut appender, &names, arrival))?;
        appender.flush()
    }
}

fn append_rows(
    appender: &mut Appender<'_>,
    names: &[&str],
    arrival: &Arrival<'_>,
) -> duckdb::Result<()> {
    let Arrival { loaded, id, table, .. } = arrival;
    let columns = names
        .iter()
        .filter_map(|name| table.columns.iter().find(|column| column.name == *name))
        .collect_vec();
    let doubts = table.doubts.iter().into_group_map_by(|doubt| doubt.row);
    for (row, page) in table.row_pages.iter().enumerate() {
        let doubtful = doubts
            .get(&row)
            .map(|doubts| doubts.iter().map(|doubt| &table.columns[doubt.column].name).join(", "));
        let provenance = [
            Cell::text(&loaded.name),
            Cell(ValueRef::Int(*page as i32)),
            Cell::text(&id.0),
            Cell(ValueRef::Int(row as i32 + 1)),
            Cell::text(table.caption.as_deref().unwrap_or_default()),
            Cell::text(table.section.as_deref().unwrap_or_default()),
            Cell::text(doubtful.as_deref().unwrap_or_default()),
            Cell(ValueRef::BigInt(loaded.load.0)),
        ];
        let values = columns.iter().map(|column| Cell::text(&column.values[row]));
        let as_printed = columns.iter().map(|column| Cell::text(&column.printed[row]));
        appender
            .append_row(appender_params_from_iter(values.chain(provenance).chain(as_printed)))?;
    }
    Ok(())
}

fn relations(families: &[FamilyId]) -> impl Iterator<Item = String> {
    families.iter().map(raw_relation).chain(["_documents".to_owned()])
}

/// Trouble with the disk is nobody's fault, and passes. Anything else is the document's.
fn blame(cause: duckdb::Error, position: usize) -> StoreError {
    if is_general(&cause) {
        cause.into()
    } else {
        StoreError::Rejected { position, cause: cause.to_string() }
    }
}

/// A value that is appended without being copied first.
struct Cell<'a>(ValueRef<'a>);

impl<'a> Cell<'a> {
    fn text(text: &'a str) -> Self {
        Self(if text.is_empty() { ValueRef::Null } else { ValueRef::Text(text.as_bytes()) })
    }
}

impl ToSql for Cell<'_> {
    fn to_sql(&self) -> duckdb::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(self.0))
    }
}
