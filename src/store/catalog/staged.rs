//! The record of a load that goes into the warehouse over several holds.
//!
//! Its rows carry load numbers far beyond the last, so no view shows them, and other loads go on
//! below. The intent that completes it brings the last load up to its own. Only one is staged at a
//! time, or else that would uncover another's rows.

use std::collections::BTreeSet;

use rusqlite::params;

use super::Tx;
use super::codec::Json;
use crate::model::ids::{FamilyId, LoadSeq};
use crate::store::Result;

/// More documents than could be loaded while one load is staged.
const HEADROOM: i64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct StagedLoad {
    pub first_load: LoadSeq,
    pub families: BTreeSet<FamilyId>,
    /// None once it is abandoned. The next write hold then deletes its rows.
    pub process: Option<String>,
}

impl Tx<'_> {
    pub fn staged(&self) -> Result<Option<StagedLoad>> {
        self.optional("SELECT * FROM staged", [], |row| {
            Ok(StagedLoad {
                first_load: row.get("first_load")?,
                families: Json::get(row, "families")?,
                process: row.get("process")?,
            })
        })
    }

    /// Call it only while none is staged.
    pub fn begin_staging(&self, process: &str, families: BTreeSet<FamilyId>) -> Result<StagedLoad> {
        let first_load = LoadSeq(self.counters()?.last_load.0 + HEADROOM);
        self.run(
            "INSERT INTO staged VALUES (?, ?, ?)",
            params![first_load, Json(&families), process],
        )?;
        Ok(StagedLoad { first_load, families, process: Some(process.to_owned()) })
    }

    /// If it is this process's.
    pub fn abandon_staging(&self, process: &str) -> Result<()> {
        match self.run("UPDATE staged SET process = NULL WHERE process = ?", [process])? {
            0 => Ok(()),
            _ => self.add_chore(),
        }
    }

    /// Its rows are part of a reading now, or are gone.
    pub fn end_staging(&self) -> Result<()> {
        self.run("DELETE FROM source_maps WHERE load > (SELECT last_load FROM kb) AND load >= (SELECT first_load FROM staged)", [])?;
        self.run("DELETE FROM staged", []).map(drop)
    }
}
