//! Puts rows into family tables and takes them out. Cells are text, canonical and as printed,
//! because the tables of a family will disagree on types.

use std::collections::{BTreeMap, BTreeSet};

use duckdb::types::{ToSqlOutput, ValueRef};
use duckdb::{Appender, ToSql, appender_params_from_iter, params};
use itertools::Itertools;

use super::set_apart::CELLS;
use super::sql::{
    CONTEXT, PROVENANCE, held_relation, identifier, literal, printed, raw_relation, raw_table,
};
use super::{Warehouse, is_general};
use crate::child::failpoint;
use crate::model::context::{DATED_FACTS, Fact, PARTY};
use crate::model::ids::{DocumentId, FamilyId, LoadSeq, TableId};
use crate::model::table::{Reading, Table};
use crate::model::value::Literal;
use crate::model::words::word;
use crate::store::catalog::{Arranged, Dropped, Intent, Loaded, Showing};
use crate::store::{Result, StoreError};

/// One table, with what its rows say of where they are from.
pub(super) struct Arrival<'a> {
    pub load: LoadSeq,
    pub name: &'a str,
    /// With its reading's tag.
    pub id: String,
    pub held: bool,
    pub table: &'a Table,
}

/// What `_documents` and `_facts` say of one reading.
pub(super) struct Entry<'a> {
    pub load: LoadSeq,
    pub document: &'a DocumentId,
    pub title: &'a Option<String>,
    pub pages: u32,
    pub facts: &'a [Fact],
    pub showing: &'a Showing,
}

impl Warehouse {
    /// Commits an intent that loads. `readings` are those of `intent.loaded`, in order. The `known`
    /// families have their tables already.
    pub fn load(
        &self,
        id: i64,
        intent: &Intent,
        readings: &[&Reading],
        known: &BTreeSet<FamilyId>,
    ) -> Result<()> {
        self.expect_rows(intent.families.iter().map(|(family, _)| family.rows).max().unwrap_or(0))?;
        let mut arrivals = Vec::new();
        for (loaded, reading) in intent.loaded.iter().zip(readings) {
            let Showing { name, tag, .. } = &loaded.showing;
            for (position, (table, entry)) in reading.tables.iter().zip(&loaded.tables).enumerate()
            {
                let id = format!("{}{tag}", TableId::of(&loaded.document, position));
                arrivals.push(Arrival { load: loaded.load, name, id, held: entry.held, table });
            }
        }
        let loaded = self.transaction(|| {
            self.rearrange(id, intent)?;
            self.list(intent.loaded.iter().map(|one| {
                let Loaded { load, document, title, pages, facts, showing, .. } = one;
                Entry { load: *load, document, title, pages: *pages, facts, showing }
            }))?;
            self.append(arrivals, known)?;
            self.append_set_apart(
                &intent.loaded.iter().flat_map(|one| one.set_apart()).collect_vec(),
            )?;
            failpoint::reach("append", "");
            Ok(())
        });
        loaded.map_err(|error| match error {
            StoreError::Warehouse(cause) if !is_general(&cause) => {
                StoreError::Rejected(cause.to_string())
            }
            general => general,
        })
    }

    /// Carries out all of an intent but its loads, and marks it applied, in the caller's transaction.
    pub fn rearrange(&self, id: i64, intent: &Intent) -> Result<()> {
        if !intent.dropped.is_empty() || !intent.arranged.is_empty() {
            let mut held = self.held_families()?;
            let mut emptier = BTreeSet::new();
            for Dropped { load, families, .. } in &intent.dropped {
                let with_held = families.iter().filter(|family| held.contains(family));
                emptier.extend(with_held.clone());
                let relations =
                    families.iter().map(raw_relation).chain(with_held.map(held_relation));
                for relation in relations.chain(["_documents", "_facts", CELLS].map(str::to_owned))
                {
                    self.0.execute(&format!("DELETE FROM {relation} WHERE _load = ?"), [load.0])?;
                }
            }
            for arranged in &intent.arranged {
                self.arrange(arranged, &mut held)?;
                emptier.extend(&arranged.revealed);
            }
            for relation in
                emptier.into_iter().filter(|family| held.contains(family)).map(held_relation)
            {
                if self.0.query_row(&format!("SELECT count(*) = 0 FROM {relation}"), [], |row| {
                    row.get(0)
                })? {
                    self.0.execute_batch(&format!("DROP TABLE {relation}"))?;
                }
            }
        }
        self.0.execute("UPDATE _strata SET applied = ?", [id])?;
        Ok(())
    }

    fn arrange(&self, arranged: &Arranged, held: &mut BTreeSet<FamilyId>) -> Result<()> {
        let Arranged { document, load, title, pages, facts, showing, hidden, revealed, relabelled } =
            arranged;
        let shift = |from: String, to: String, labels: String| {
            self.0.execute_batch(&format!(
                "INSERT INTO {to} BY NAME SELECT * {labels} FROM {from} WHERE _load = {load};
                 DELETE FROM {from} WHERE _load = {load}"
            ))
        };
        let name = literal(&showing.name);
        let table = format!(r"regexp_extract(_table, '^\w+-\d+') || {}", literal(&showing.tag));
        for family in hidden {
            self.make_held(family)?;
            held.insert(family.clone());
            shift(raw_relation(family), held_relation(family), String::new())?;
        }
        // A reading that was lost in a rebuild has no rows to bring back.
        for family in revealed.iter().filter(|family| held.contains(family)) {
            let labels = format!("REPLACE ({name} AS _document, {table} AS _table)");
            shift(held_relation(family), raw_relation(family), labels)?;
        }
        for relation in
            relabelled.iter().filter(|family| !revealed.contains(family)).map(raw_relation)
        {
            self.0.execute_batch(&format!(
                "UPDATE {relation} SET _document = {name}, _table = {table} WHERE _load = {load}"
            ))?;
        }
        for relation in ["_documents", "_facts"] {
            self.0.execute(&format!("DELETE FROM {relation} WHERE _load = ?"), [load.0])?;
        }
        self.list([Entry { load: *load, document, title, pages: *pages, facts, showing }])
    }

    /// Enters in `_documents` and `_facts` the readings that are shown.
    pub(super) fn list<'a>(&self, readings: impl IntoIterator<Item = Entry<'a>>) -> Result<()> {
        let (mut documents, mut stated) =
            (self.0.appender("_documents")?, self.0.appender("_facts")?);
        for Entry { load, document, title, pages, facts, showing } in readings {
            let Showing { name, path, shown: true, .. } = showing else { continue };
            let fact =
                |name: &str| facts.iter().find(|fact| fact.name == name).map(|fact| &fact.value);
            // A field may be called `Valid from` and say `next spring`.
            let [from, to] = DATED_FACTS
                .map(|name| fact(name).filter(|value| Literal::of(value) == Literal::Date));
            documents.append_row(params![
                name,
                title,
                path,
                pages,
                document.0,
                load.0,
                fact(PARTY),
                from,
                to
            ])?;
            for Fact { name: fact, value, page, origin } in facts {
                stated.append_row(params![name, fact, value, page, word(origin), load.0])?;
            }
        }
        stated.flush()?;
        Ok(documents.flush()?)
    }

    /// The families that have any rows out of sight.
    pub(super) fn held_families(&self) -> Result<BTreeSet<FamilyId>> {
        let mut statement = self.0.prepare(
            "SELECT table_name[3:] FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = 'held'",
        )?;
        Ok(statement.query_map([], |row| row.get(0).map(FamilyId))?.try_collect()?)
    }

    fn make_held(&self, family: &FamilyId) -> Result<()> {
        let (held, raw) = (held_relation(family), raw_relation(family));
        Ok(self
            .0
            .execute_batch(&format!("CREATE TABLE IF NOT EXISTS {held} AS FROM {raw} LIMIT 0"))?)
    }

    pub(super) fn make_raw(&self, family: &FamilyId, names: &[&str]) -> Result<()> {
        let define = |(name, sql_type): (String, &str)| format!("{} {sql_type}", identifier(&name));
        let definitions = columns(names).map(define).join(", ");
        let relation = raw_relation(family);
        Ok(self
            .0
            .execute_batch(&format!("CREATE TABLE IF NOT EXISTS {relation} ({definitions})"))?)
    }

    pub(super) fn append(
        &self,
        arrivals: Vec<Arrival<'_>>,
        known: &BTreeSet<FamilyId>,
    ) -> Result<()> {
        let mut by_relation: BTreeMap<(FamilyId, bool), Vec<Arrival<'_>>> = BTreeMap::new();
        for arrival in arrivals {
            by_relation.entry((arrival.table.family(), arrival.held)).or_default().push(arrival);
        }
        for ((family, held), arrivals) in &by_relation {
            let names =
                arrivals[0].table.columns.iter().map(|column| column.name.as_str()).collect_vec();
            if !known.contains(family) {
                self.make_raw(family, &names)?;
            }
            if *held {
                self.make_held(family)?;
            }
            // Named, since the table that created it may have had its columns in another order.
            let columns = columns(&names).map(|(name, _)| name).collect_vec();
            let mut appender = self.0.appender_with_columns_to_db(
                &raw_table(family),
                if *held { "held" } else { "raw" },
                &columns.iter().map(String::as_str).collect_vec(),
            )?;
            arrivals.iter().try_for_each(|arrival| append_rows(&mut appender, &names, arrival))?;
            appender.flush()?;
        }
        Ok(())
    }
}

/// The names and types of a raw table's columns.
fn columns(names: &[&str]) -> impl Iterator<Item = (String, &'static str)> {
    let own = names.iter().map(|name| ((*name).to_owned(), "VARCHAR"));
    let provenance = PROVENANCE.into_iter().chain([("_load", "BIGINT")]);
    let as_printed = names.iter().map(|name| (printed(name), "VARCHAR"));
    let provenance = provenance.map(|(name, sql_type)| (name.to_owned(), sql_type));
    own.chain(provenance).chain(as_printed).chain(CONTEXT.map(|name| (name.to_owned(), "VARCHAR")))
}

fn append_rows(
    appender: &mut Appender<'_>,
    names: &[&str],
    arrival: &Arrival<'_>,
) -> duckdb::Result<()> {
    let Arrival { load, name, id, table, .. } = arrival;
    let columns = names
        .iter()
        .filter_map(|name| table.columns.iter().find(|column| column.name == *name))
        .collect_vec();
    let [doubts, corrections] = [&table.doubts, &table.corrected]
        .map(|cells| cells.iter().into_group_map_by(|cell| cell.row));
    for (row, page) in table.row_pages.iter().enumerate() {
        let [doubtful, corrected] = [&doubts, &corrections].map(|by_row| {
            by_row
                .get(&row)
                .map(|cells| cells.iter().map(|cell| &table.columns[cell.column].name).join(", "))
        });
        let provenance = [
            Cell::text(name),
            Cell(ValueRef::Int(*page as i32)),
            Cell::text(id),
            Cell(ValueRef::Int(row as i32 + 1)),
            Cell::text(table.caption.as_deref().unwrap_or_default()),
            Cell::text(table.section.as_deref().unwrap_or_default()),
            Cell::text(doubtful.as_deref().unwrap_or_default()),
            Cell::text(corrected.as_deref().unwrap_or_default()),
            Cell(ValueRef::BigInt(load.0)),
        ];
        let values = columns.iter().map(|column| Cell::text(&column.values[row]));
        let as_printed = columns.iter().map(|column| Cell::text(&column.printed[row]));
        let context = [table.topic.as_deref().unwrap_or_default(), table.contexts.get(row)];
        let cells = values.chain(provenance).chain(as_printed).chain(context.map(Cell::text));
        appender.append_row(appender_params_from_iter(cells))?;
    }
    Ok(())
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
