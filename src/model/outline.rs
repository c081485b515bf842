//! Which rows and columns of its grids a table was made from.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::address::Address;
use super::correction::RowRole;
use super::printout::PrintedColumn;

/// What tidying made of the rows and columns of a table's grids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The first row of its header, or else its first row.
    pub opening: Address,
    pub columns: Vec<PrintedColumn>,
    pub grids: Vec<GridOutline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridOutline {
    pub grid: u32,
    /// For each of the grid's columns, its position among the table's.
    pub places: Vec<Option<usize>>,
    /// In order.
    pub roles: Vec<(Range<u32>, RowRole)>,
}

impl GridOutline {
    pub fn role(&self, row: u32) -> Option<RowRole> {
        self.roles.iter().find(|(rows, _)| rows.contains(&row)).map(|(_, role)| *role)
    }
}
