//! Carries out intents: puts readings into the warehouse, moves them, and takes them out.

use std::collections::BTreeSet;

use duckdb::params;
use itertools::Itertools;

use super::append::Arrival;
use super::set_apart::CELLS;
use super::sql::{held_relation, literal};
use super::{Warehouse, is_general};
use crate::child::failpoint;
use crate::model::context::{DATED_FACTS, Fact, PARTY};
use crate::model::ids::{DocumentId, FamilyId, IntentId, LoadSeq};
use crate::model::value::Literal;
use crate::model::words::word;
use crate::store::catalog::StagedLoad;
use crate::store::intent::{Arranged, Dropped, Intent, Loaded, Showing};
use crate::store::relations::raw_relation;
use crate::store::{Result, StoreError};

/// What `_documents` and `_facts` say of one reading.
pub(super) struct DocumentEntry<'a> {
    pub load: LoadSeq,
    pub document: &'a DocumentId,
    pub title: &'a Option<String>,
    pub pages: u32,
    pub facts: &'a [Fact],
    pub showing: &'a Showing,
}

impl Warehouse {
    /// Commits an intent that loads, with those of its rows that have not been staged. The `known`
    /// families have their tables already.
    pub fn load(
        &self,
        id: IntentId,
        intent: &Intent,
        arrivals: &[Arrival<'_>],
        known: &BTreeSet<FamilyId>,
    ) -> Result<()> {
        self.load_with(|| {
            self.rearrange(id, intent)?;
            self.list(intent.loaded.iter().map(|one| {
                let Loaded { load, document, title, pages, facts, showing, .. } = one;
                DocumentEntry { load: *load, document, title, pages: *pages, facts, showing }
            }))?;
            self.append(arrivals, known)?;
            self.append_set_apart(
                &intent.loaded.iter().flat_map(|one| one.set_apart()).collect_vec(),
            )?;
            failpoint::reach("append", "");
            Ok(())
        })
    }

    /// Commits rows ahead of their intent. Their load numbers keep them out of every view.
    pub fn stage(&self, arrivals: &[Arrival<'_>], known: &BTreeSet<FamilyId>) -> Result<()> {
        self.load_with(|| self.append(arrivals, known))
    }

    /// Deletes whatever rows have been staged.
    pub fn unstage(&self, StagedLoad { first_load, families, .. }: &StagedLoad) -> Result<()> {
        let made = self.family_relations()?;
        let relations = families.iter().flat_map(|id| [raw_relation(id), held_relation(id)]);
        let deletions = relations.filter(|relation| made.contains(relation));
        let deletions = deletions
            .map(|relation| format!("DELETE FROM {relation} WHERE _load >= {first_load};"));
        self.transaction(|| Ok(self.0.execute_batch(&deletions.collect::<String>())?))
    }

    /// Tells a failure that a document has caused from one of the disk's.
    fn load_with(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.transaction(work).map_err(|error| match error {
            StoreError::Warehouse(cause) if !is_general(&cause) => {
                StoreError::Rejected(cause.to_string())
            }
            general => general,
        })
    }

    /// Carries out all of an intent but its loads, and marks it applied, in the caller's transaction.
    pub fn rearrange(&self, id: IntentId, intent: &Intent) -> Result<()> {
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
        self.0.execute("UPDATE _strata SET applied = ?", [id.0])?;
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
        self.list([DocumentEntry { load: *load, document, title, pages: *pages, facts, showing }])
    }

    /// Enters in `_documents` and `_facts` the readings that are shown.
    pub(super) fn list<'a>(
        &self,
        readings: impl IntoIterator<Item = DocumentEntry<'a>>,
    ) -> Result<()> {
        let (mut documents, mut stated) =
            (self.0.appender("_documents")?, self.0.appender("_facts")?);
        for DocumentEntry { load, document, title, pages, facts, showing } in readings {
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

    pub(super) fn make_held(&self, family: &FamilyId) -> Result<()> {
        let (held, raw) = (held_relation(family), raw_relation(family));
        Ok(self
            .0
            .execute_batch(&format!("CREATE TABLE IF NOT EXISTS {held} AS FROM {raw} LIMIT 0"))?)
    }
}
