//! Families' descriptions: which are owed, who has claimed them, and whether the warehouse has them.

use crate::model::ids::{DocumentId, FamilyId};
use rusqlite::params;

use super::Tx;
use super::codec::Json;
use super::families::{FAMILIES, family};
use crate::model::description::Described;
use crate::model::family::Family;
use crate::store::Result;

/// A family that the advisor has yet to describe.
#[derive(Clone, Debug)]
pub struct Undescribed {
    pub family: FamilyId,
    /// The first document that brought it.
    pub document: DocumentId,
    pub claim: Option<String>,
    pub error: Option<String>,
}

impl Tx<'_> {
    pub fn undescribed(&self) -> Result<Vec<Undescribed>> {
        let sql = "SELECT id, document, claim, think_error FROM families WHERE profile IS NULL AND rows > 0";
        self.all(sql, [], |row| {
            Ok(Undescribed {
                family: row.get(0)?,
                document: row.get(1)?,
                claim: row.get(2)?,
                error: row.get(3)?,
            })
        })
    }

    /// Claims every undescribed family that is free, so that each is asked about once.
    pub fn claim_families(&self, process: &str) -> Result<Vec<Undescribed>> {
        let mut free = self.undescribed()?;
        free.retain(|family| family.claim.is_none() && family.error.is_none());
        for family in &free {
            self.run(
                "UPDATE families SET claim = ? WHERE id = ?",
                params![process, family.family],
            )?;
        }
        Ok(free)
    }

    pub fn release_families(&self, process: &str) -> Result<()> {
        self.run("UPDATE families SET claim = NULL WHERE profile IS NULL AND claim = ?", [process])
            .map(drop)
    }

    pub fn save_description(
        &self,
        id: &FamilyId,
        described: &Described,
        sample_rows: &[Vec<String>],
    ) -> Result<()> {
        let sql =
            "UPDATE families SET profile = ?, label = ?, claim = NULL, annotated = 0 WHERE id = ?";
        self.run(sql, params![Json(described), described.description.label, id])?;
        self.run(
            "UPDATE family_facts SET sample_rows = ? WHERE id = ?",
            params![Json(sample_rows), id],
        )?;
        self.revise()
    }

    /// The next round fails with this error, until [`Self::resume`].
    pub fn fail_description(&self, id: &FamilyId, error: &str) -> Result<()> {
        self.run(
            "UPDATE families SET think_error = ?, claim = NULL WHERE id = ?",
            params![error, id],
        )?;
        self.add_input().map(drop)
    }

    /// Forgets failed descriptions, views and rounds, so that they are tried again.
    pub fn resume(&self) -> Result<()> {
        if self.value("SELECT EXISTS (SELECT 1 FROM faults WHERE source = 'view')", [])? {
            self.add_chore()?;
        }
        self.run("UPDATE families SET think_error = NULL WHERE profile IS NULL", [])?;
        self.forget_failed_input()
    }

    /// Described families whose rows have changed since.
    pub fn outgrown_families(&self) -> Result<Vec<Family>> {
        self.all(&format!("{FAMILIES} WHERE profile IS NOT NULL AND outgrown"), [], family)
    }

    /// Takes the description that a family has once it has followed its rows.
    pub fn update_description(&self, family: &Family, described: &Described) -> Result<()> {
        let same_words =
            family.described.as_ref().is_some_and(|old| old.description == described.description);
        let sql = "UPDATE families SET profile = ?, label = ?, outgrown = 0, annotated = annotated AND ? WHERE id = ?";
        self.run(
            sql,
            params![Json(described), described.description.label, same_words, family.id],
        )?;
        self.revise()
    }

    pub fn sample_rows(&self, id: &FamilyId) -> Result<Vec<Vec<String>>> {
        self.one("SELECT sample_rows FROM family_facts WHERE id = ?", [id.whole()], |row| {
            Json::get(row, 0)
        })
    }

    /// Described families whose comments and dictionary entries are not in the warehouse yet.
    pub fn unannotated(&self) -> Result<Vec<Family>> {
        self.all(&format!("{FAMILIES} WHERE profile IS NOT NULL AND NOT annotated"), [], family)
    }

    /// Whether any description has yet to follow its rows, or to reach the warehouse.
    pub fn has_unannotated(&self) -> Result<bool> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM families WHERE profile IS NOT NULL AND (outgrown OR NOT annotated))",
            [],
        )
    }

    pub fn mark_annotated(&self, id: &FamilyId) -> Result<()> {
        self.run("UPDATE families SET annotated = 1 WHERE id = ?", [id]).map(drop)
    }
}
