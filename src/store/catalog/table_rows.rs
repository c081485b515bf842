//! Tables and facts as they are listed for users.

use std::collections::{BTreeSet, HashMap};

use rusqlite::{Row, params};

use super::Tx;
use super::codec::Json;
use crate::model::ids::FamilyId;
use crate::model::listing::TableRow;
use crate::model::ontology::Ontology;
use crate::model::selection::Locator;
use crate::model::table::SetApart;
use crate::store::Result;

impl Tx<'_> {
    /// Those in sight, in load order.
    pub fn tables(&self) -> Result<Vec<TableRow>> {
        self.all(&format!("{TABLES} ORDER BY load, t.rowid"), [], table_row)
    }

    /// Those in sight that carry a document's name.
    pub fn tables_named(&self, name: &str) -> Result<Vec<TableRow>> {
        self.all(&format!("{TABLES} AND r.name = ? ORDER BY load, t.rowid"), [name], table_row)
    }

    /// Those of every family that a steward has taken tables from in one of `ontologies`.
    pub fn tables_in_selections(&self, ontologies: [&Ontology; 2]) -> Result<Vec<TableRow>> {
        let families: BTreeSet<_> =
            ontologies.iter().flat_map(|of| of.selections.keys()).map(FamilyId::whole).collect();
        self.all(
            &format!("{TABLES} AND t.family IN (SELECT value FROM json_each(?))"),
            [Json(families)],
            table_row,
        )
    }

    /// The names of each family's documents, one to a line.
    pub fn documents_by_family(&self) -> Result<HashMap<FamilyId, String>> {
        let sql = "SELECT family, group_concat(name, char(10))
                   FROM (SELECT DISTINCT family, name FROM tables JOIN readings USING (load) WHERE NOT held) GROUP BY family";
        self.all(sql, [], |row| row.try_into())
    }

    /// The names of the facts that shown documents have, the commonest first, each with its count.
    pub fn fact_names(&self) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT value ->> 'name', count(*) FROM readings, json_each(facts) WHERE shown GROUP BY 1 ORDER BY 2 DESC, 1";
        self.all(sql, [], |row| row.try_into())
    }

    /// The value of one fact in each document that has it, with that one's name.
    pub fn fact_values(&self, name: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT name, value ->> 'value' FROM readings, json_each(facts) WHERE shown AND value ->> 'name' = ?";
        self.all(sql, [name], |row| row.try_into())
    }

    /// Of a family, or of one of its topics.
    pub fn tables_of(&self, family: &FamilyId) -> Result<Vec<TableRow>> {
        let sql = format!(
            "{TABLES} AND t.family = ?1 AND (?2 IS NULL OR topic = ?2) ORDER BY load, t.rowid"
        );
        self.all(&sql, params![family.whole(), family.part()], table_row)
    }
}

pub(super) fn locator(row: &Row<'_>) -> rusqlite::Result<Locator> {
    Ok(Locator {
        family: row.get("family")?,
        id: row.get("id")?,
        topic: row.get("topic")?,
        caption: row.get("caption")?,
        section: row.get("section")?,
    })
}

const TABLES: &str =
    "SELECT t.id || r.tag AS tagged, r.name, t.pages, t.family, t.rows, t.caption, t.set_apart, load, t.totals,
                      t.id, t.section, t.topic
                      FROM tables t JOIN readings r USING (load) WHERE NOT t.held";

fn table_row(row: &Row<'_>) -> rusqlite::Result<TableRow> {
    Ok(TableRow {
        id: row.get(0)?,
        document: row.get(1)?,
        pages: Json::get(row, 2)?,
        family: row.get(3)?,
        rows: row.get(4)?,
        caption: row.get(5)?,
        set_apart: Json::<Vec<SetApart>>::get(row, 6)?.into_iter().map(|row| row.text).collect(),
        load: row.get(7)?,
        totals: row.get(8)?,
        at: locator(row)?,
    })
}
