//! Where cells are printed. A column of a table has an address in some grid for each of its cells,
//! and a grid knows the place of each of its own in the file.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// One cell of one of a document's grids. All count from 0.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Address {
    pub grid: u32,
    pub row: u32,
    pub col: u32,
}

/// The address of each cell of a column; none for a cell that was made from a caption. Cells that
/// go down a grid, or repeat one, are kept as a run, so a million rows of a CSV take one entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Addresses {
    pub runs: Vec<AddressRun>,
    pub len: u32,
    /// For a column that gathers several printed ones: a grid, its column, and the header there.
    pub headers: Vec<(u32, u32, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddressRun {
    /// The index of its first cell.
    pub start: u32,
    pub first: Option<Address>,
    /// Rows from each cell to the next.
    pub step: u32,
}

impl AddressRun {
    fn at(self, index: u32) -> Option<Address> {
        let down = (index - self.start) * self.step;
        self.first.map(|first| Address { row: first.row + down, ..first })
    }
}

impl Addresses {
    pub fn push(&mut self, address: Option<Address>) {
        let index = self.len;
        self.len += 1;
        if let Some(run) = self.runs.last_mut() {
            let stepped = AddressRun { step: 1, ..*run };
            if index == run.start + 1 && stepped.at(index) == address {
                *run = stepped;
            }
            if run.at(index) == address {
                return;
            }
        }
        self.runs.push(AddressRun { start: index, first: address, step: 0 });
    }

    pub fn get(&self, index: usize) -> Option<Address> {
        let index = u32::try_from(index).ok().filter(|&index| index < self.len)?;
        self.runs[..self.runs.partition_point(|run| run.start <= index)].last()?.at(index)
    }

    /// Those of `rows`, which may repeat.
    pub fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self { headers: self.headers.clone(), ..rows.map(|row| self.get(row)).collect() }
    }

    /// Notes that the cells of `printed`, which this column gathers, stand under `header`.
    pub fn note_header(&mut self, printed: &Self, header: &str) {
        let columns = printed.runs.iter().filter_map(|run| run.first).map(|at| (at.grid, at.col));
        self.headers.extend(columns.unique().map(|(grid, col)| (grid, col, header.to_owned())));
    }

    /// The header that was noted for a cell.
    pub fn header(&self, at: Address) -> Option<&str> {
        let found = self.headers.iter().find(|(grid, col, _)| (*grid, *col) == (at.grid, at.col));
        found.map(|(.., header)| header.as_str())
    }
}

impl FromIterator<Option<Address>> for Addresses {
    fn from_iter<I: IntoIterator<Item = Option<Address>>>(addresses: I) -> Self {
        let mut all = Self::default();
        addresses.into_iter().for_each(|address| all.push(address));
        all
    }
}

/// Left, top, right and bottom, in points from the top left of the page as a viewer shows it.
pub type Bounds = [f32; 4];

/// Where a grid's cells are in its file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Places {
    /// The rows of a sheet or a marked-up table, or the lines of a delimited file.
    pub rows: Numbering,
    pub cols: Numbering,
    /// Which of a web page's or a Word file's tables it is, from 1.
    pub table: Option<u32>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// In a PDF, the box of each cell, row by row.
    pub boxes: Vec<Bounds>,
}

impl Places {
    /// Such as `B`.
    pub fn column_letters(&self, col: usize) -> String {
        let digits = std::iter::successors(Some(self.cols.get(col)), |n| (n / 26).checked_sub(1));
        let letters = digits.map(|digit| char::from(b'A' + (digit % 26) as u8)).collect_vec();
        letters.into_iter().rev().collect()
    }

    /// Such as `B5`.
    pub fn reference(&self, row: usize, col: usize) -> String {
        format!("{}{}", self.column_letters(col), self.row_number(row))
    }

    /// From 1.
    pub fn row_number(&self, row: usize) -> usize {
        self.rows.get(row) + 1
    }
}

/// The file's numbers for a grid's rows or columns, from 0. It lists only where they jump.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Numbering(pub Vec<(usize, usize)>);

impl Numbering {
    pub fn get(&self, index: usize) -> usize {
        let jump = self.0[..self.0.partition_point(|&(from, _)| from <= index)].last();
        jump.map_or(index, |(from, number)| number + index - from)
    }

    /// Gives `index`, which is beyond any set so far, this number.
    pub fn set(&mut self, index: usize, number: usize) {
        if self.get(index) != number {
            self.0.push((index, number));
        }
    }
}

impl FromIterator<usize> for Numbering {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut all = Self::default();
        numbers.into_iter().enumerate().for_each(|(index, number)| all.set(index, number));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(row: u32, col: u32) -> Option<Address> {
        Some(Address { grid: 0, row, col })
    }

    #[test]
    fn any_addresses_come_back_as_they_went_in() {
        let mut random = fastrand::Rng::with_seed(1);
        let given =
            (0..2000).map(|_| at(random.u32(..3), random.u32(..2)).filter(|_| random.u8(..9) > 0));
        let given = given.collect_vec();
        let kept: Addresses = given.iter().copied().collect();
        assert_eq!((0..2000).map(|index| kept.get(index)).collect_vec(), given);
    }

    #[test]
    fn a_long_column_is_one_run() {
        let kept: Addresses = (1..100_000).map(|row| at(row, 2)).collect();
        assert_eq!((kept.runs.len(), kept.get(99_998)), (1, at(99_999, 2)));
    }

    #[test]
    fn columns_are_lettered_as_in_a_spreadsheet() {
        let places =
            Places { cols: [1, 25, 26, 701, 702].into_iter().collect(), ..Places::default() };
        assert_eq!(
            [0, 1, 2, 3, 4].map(|col| places.column_letters(col)),
            ["B", "Z", "AA", "ZZ", "AAA"]
        );
    }
}
