//! End-to-end tests through the binary, with real processes, DuckDB, Redis and terminals.

#![allow(clippy::unwrap_used, reason = "test helpers fail by panicking")]

#[path = "../support/mod.rs"]
mod support;

mod advisor;
mod architecture;
mod commands;
mod context;
mod corrections;
mod edits;
// Only a debug build has the failpoints that these crash at.
#[cfg(debug_assertions)]
mod crashes;
mod exports;
mod findings;
mod formats;
mod growth;
mod ingest;
mod long_files;
mod modelling;
mod on_call;
mod readings;
mod review;
mod set_apart;
mod shaping;
mod source;
mod stepping;
mod stores;
mod storms;
mod terminals;
mod users;
mod vocabulary;
mod workers;
