//! What is read about a novel family in one short hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::family::Family;

/// All that describing a family needs, so that the warehouse is closed while the advisor works.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub family: Family,
    /// A few rows of canonical values, in the order of the family's columns.
    pub rows: Vec<Vec<String>>,
    /// The sorted distinct values, up to a cap, of each column that could be temporal.
    pub series: BTreeMap<String, Vec<String>>,
}
