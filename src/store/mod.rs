//! The stores of a knowledgebase. This is the only module that knows SQL.
//!
//! The catalog is the record, and is always readable. The warehouse holds the rows and views, and
//! is opened only by its gatekeeper, for moments at a time. The kept files are the documents' bytes,
//! from which the warehouse can be made again.

pub mod catalog;
pub mod files;
pub mod intent;
pub mod kept;
pub mod locks;
pub mod presence;
pub mod processes;
pub mod relations;
pub mod spool;
pub mod warehouse;

use std::io;
use std::path::{Path, PathBuf};

use crate::model::activity::FaultSource;

/// The files' names within a knowledgebase's folder.
pub const CATALOG_FILE: &str = "catalog.sqlite";
pub const WAREHOUSE_FILE: &str = "warehouse.duckdb";

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the warehouse is locked by {holder}; `strata locks` shows more")]
    Busy { holder: String },
    #[error("the wait for the warehouse was cancelled")]
    Cancelled,
    #[error("{} has format {found}, and this Strata reads up to {known}; upgrade Strata", file.display())]
    NewerFormat { file: PathBuf, found: i64, known: i64 },
    #[error("{} {damage}; `strata rebuild` makes it again from the kept documents", file.display())]
    Damaged { file: PathBuf, damage: Damage },
    /// The warehouse refused a load, through the fault of one of its documents.
    #[error("the warehouse cannot hold it: {0}")]
    Rejected(String),
    #[error("the view {view} cannot be made: {cause}")]
    View { view: String, cause: String },
    #[error("the catalog failed: {0}")]
    Catalog(rusqlite::Error),
    #[error("the warehouse failed: {0}")]
    Warehouse(duckdb::Error),
    #[error("cannot use {}: {cause}", file.display())]
    File { file: PathBuf, cause: String },
}

/// What is wrong with the warehouse's file.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("is missing")]
    Missing,
    #[error("is corrupt ({0})")]
    Corrupt(String),
    #[error("does not belong with the catalog beside it")]
    Mismatched,
}

impl StoreError {
    /// The alert's source and message, if this is damage. A write that succeeds shows that the file
    /// is there and is the catalog's, but not that all of it can be read.
    pub fn as_fault(&self) -> Option<(FaultSource, String)> {
        let Self::Damaged { file, damage } = self else { return None };
        let source = if matches!(damage, Damage::Corrupt(_)) {
            FaultSource::Rows
        } else {
            FaultSource::File
        };
        Some((source, format!("{} {damage}", file.display())))
    }

    /// Whether the warehouse lacks a table or column that a statement named.
    pub fn is_about_a_relation(&self) -> bool {
        let Self::Warehouse(cause) = self else { return false };
        ["Catalog Error", "Binder Error"].iter().any(|kind| cause.to_string().contains(kind))
    }

    pub fn at(file: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { file: file.to_owned(), cause: cause.to_string() }
    }
}

// Not `#[from]`: the messages above hold their causes, which a report would then repeat.
impl From<rusqlite::Error> for StoreError {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Catalog(cause)
    }
}

impl From<duckdb::Error> for StoreError {
    fn from(cause: duckdb::Error) -> Self {
        Self::Warehouse(cause)
    }
}
