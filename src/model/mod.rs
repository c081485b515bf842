//! The vocabulary of Strata and the rules that need no I/O.

pub mod activity;
pub mod address;
pub mod budget;
pub mod diagnostic;
pub mod diff;
pub mod edit;
pub mod expand;
pub mod family;
pub mod finding;
#[cfg(test)]
pub mod fixtures;
pub mod forecast;
pub mod gate;
pub mod grid;
pub mod ids;
pub mod listing;
pub mod matches;
pub mod names;
pub mod ontology;
pub mod profile;
pub mod proposal;
pub mod recipe;
pub mod review;
pub mod rows;
pub mod source;
pub mod stats;
pub mod succession;
pub mod summary;
pub mod table;
pub mod texts;
pub mod undo;
pub mod value;
pub mod words;
