//! End-to-end tests through the binary, with real processes, DuckDB, Redis and terminals.

#![allow(clippy::unwrap_used, reason = "test helpers fail by panicking")]

#[path = "../support/mod.rs"]
mod support;

mod advisor;
mod architecture;
mod commands;
// Only a debug build has the failpoints that these crash at.
#[cfg(debug_assertions)]
mod crashes;
mod ingest;
mod review;
mod stores;
mod storms;
mod terminals;
mod workers;
