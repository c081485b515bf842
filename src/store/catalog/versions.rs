//! Immutable versions, and the pointer to the active one.

use rusqlite::params;

use super::Tx;
use super::codec::{Json, Millis, to_json};
use crate::model::diff::Change;
use crate::model::ids::{LoadSeq, Version, digest};
use crate::model::listing::VersionRow;
use crate::model::ontology::Ontology;
use crate::store::Result;

/// One version, whole. Version 0 is the empty ontology.
#[derive(Clone, Debug, Default)]
pub struct Active {
    pub version: Version,
    pub watermark: LoadSeq,
    /// The same for versions with the same ontology.
    pub digest: String,
    pub ontology: Ontology,
}

/// The active version without its ontology, which is slow to read if it is large.
#[derive(Clone, Debug, Default)]
pub struct Tip {
    pub version: Version,
    pub watermark: LoadSeq,
    pub digest: String,
}

/// Why a version was minted.
#[derive(Clone, Copy, Debug)]
pub enum VersionCause {
    /// New tables joined families that were placed already.
    Attach,
    Propose,
    Review,
    Correction,
    Undo,
    Remove,
    Move,
    Rebuild,
}

impl VersionCause {
    /// As the catalog keeps it, and scripts read it.
    fn word(self) -> &'static str {
        match self {
            Self::Attach => "attach",
            Self::Propose => "synthesis",
            Self::Review => "review",
            Self::Correction => "correction",
            Self::Undo => "undo",
            Self::Remove => "remove",
            Self::Move => "move",
            Self::Rebuild => "rebuild",
        }
    }
}

#[derive(Debug)]
pub struct NewVersion<'a> {
    pub cause: VersionCause,
    pub author: &'a str,
    pub summary: &'a str,
    pub watermark: LoadSeq,
    /// None for that of the version before.
    pub ontology: Option<&'a Ontology>,
    pub changes: &'a [Change],
}

impl Tx<'_> {
    pub fn active(&self) -> Result<Active> {
        Ok(self.version(self.counters()?.version)?.unwrap_or_default())
    }

    pub fn tip(&self) -> Result<Tip> {
        let sql = "SELECT version, watermark, ontology FROM versions JOIN kb USING (version)";
        let tip = self.optional(sql, [], |row| {
            Ok(Tip { version: row.get(0)?, watermark: row.get(1)?, digest: row.get(2)? })
        });
        tip.map(Option::unwrap_or_default)
    }

    /// Whether all that no round has covered is tables of known families, which fit the ontology as it is.
    pub fn only_attaches(&self) -> Result<bool> {
        Ok(self.counters()?.only_attaches()
            && self.undescribed()?.is_empty()
            && self.waiting_readings()?.is_empty()
            && self.unversioned_corrections()?.is_empty())
    }

    pub fn version(&self, version: Version) -> Result<Option<Active>> {
        let sql = "SELECT watermark, digest, body FROM versions JOIN ontologies ON digest = ontology WHERE version = ?";
        self.optional(sql, [version], |row| {
            Ok(Active {
                version,
                watermark: row.get(0)?,
                digest: row.get(1)?,
                ontology: Json::get(row, 2)?,
            })
        })
    }

    /// Empty before the first version.
    pub fn ontology_at(&self, version: Version) -> Result<Ontology> {
        Ok(self.version(version)?.unwrap_or_default().ontology)
    }

    /// Adds the version after `base` and makes it active, unless the pointer has moved from `base`.
    pub fn swap_version(&self, base: Version, new: &NewVersion<'_>) -> Result<Option<Version>> {
        let Some(version) = self.advance_version(base)? else { return Ok(None) };
        let digest = match new.ontology {
            None => self.value("SELECT ontology FROM versions WHERE version = ?", [base])?,
            Some(ontology) => {
                let body = to_json(ontology)?;
                let digest = digest([&body]);
                self.run("INSERT OR IGNORE INTO ontologies VALUES (?, ?)", [&digest, &body])?;
                digest
            }
        };
        self.run(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                version,
                Millis::now(),
                new.cause.word(),
                new.author,
                new.summary,
                new.watermark,
                digest,
                Json(new.changes)
            ],
        )?;
        self.revise()?;
        Ok(Some(version))
    }

    /// Oldest first.
    pub fn versions(&self) -> Result<Vec<VersionRow>> {
        self.all("SELECT version, created_at, cause, author, summary, watermark FROM versions ORDER BY version", [], |row| {
            Ok(VersionRow {
                version: row.get("version")?,
                created_at: Millis::get(row, "created_at")?,
                cause: row.get("cause")?,
                author: row.get("author")?,
                summary: row.get("summary")?,
                watermark: row.get("watermark")?,
            })
        })
    }

    /// How many tables of new documents were loaded after one watermark, up to another.
    pub fn tables_between(&self, after: LoadSeq, up_to: LoadSeq) -> Result<u64> {
        self.value(
            "SELECT coalesce(sum(tables), 0) FROM readings WHERE shown AND load > ? AND load <= ?",
            [after, up_to],
        )
    }
}
