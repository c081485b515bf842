//! A table on its way through tidying, and its last step, which names the columns.

use std::collections::HashSet;

use itertools::Itertools;

use super::header::{HeaderCells, Tiers};
use super::text::{is_mark, words};
use super::values::{Kind, YEARS};
use crate::model::address::{Address, Addresses};
use crate::model::names::{claim, normalise};
use crate::model::stats::{ColumnStats, Unit};
use crate::model::table::{Column, SetApart, Table};
use crate::model::texts::Texts;
use crate::model::value::Literal;

/// The name of a column of labels that has no header.
pub const LABEL: &str = "label";
/// Rows enough to judge the size of a column's amounts.
const SIZE_SAMPLE: usize = 200;

#[derive(Debug, Default)]
pub struct Draft {
    pub caption: Option<String>,
    pub section: Option<String>,
    pub fields: Vec<Field>,
    /// The page of each row.
    pub pages: Vec<u32>,
    pub headerless: bool,
    pub scanned: bool,
    pub set_apart: Vec<SetApart>,
}

/// Where a field's cells come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// A printed column.
    #[default]
    Column,
    /// The headings printed among the rows.
    Headings,
    /// Headers that are labels.
    Labels,
    /// Headers that are steps within a label, and the ends of ranges.
    Points,
    /// Anything else that tidying worked out.
    Derived,
}

#[derive(Clone, Debug, Default)]
pub struct Field {
    /// The name it asks for. Another field may have a better claim.
    pub name: String,
    pub tiers: Tiers,
    pub header_cells: HeaderCells,
    pub origin: Origin,
    pub printed: Texts,
    pub addresses: Addresses,
    /// Empty until the column has been surveyed and read.
    pub values: Texts,
    pub kind: Kind,
    pub unit: Option<Unit>,
}

impl Field {
    pub fn headed(tiers: Tiers, header_cells: HeaderCells) -> Self {
        Self { name: name_for(&tiers.join(" ")), tiers, header_cells, ..Self::default() }
    }

    /// A field that is not printed as a column. `source` says what it was made from.
    pub fn derived(name: &str, source: &str, origin: Origin) -> Self {
        Self { name: name.to_owned(), tiers: vec![source.to_owned()], origin, ..Self::default() }
    }

    pub fn header(&self) -> String {
        self.tiers.join(" ")
    }

    /// Where in its header `text` is printed. Of a text over several cells, such as `Six months
    /// ended` above `2022`, the lowest with a figure tells the column from its neighbours.
    pub fn header_address(&self, text: &str) -> Option<Address> {
        let fit = |(_, cell): &&(Address, String)| {
            let is_part = text.contains(cell);
            (cell == text, cell.contains(text), is_part, cell.contains(char::is_numeric))
        };
        self.header_cells
            .iter()
            .filter(|_| !text.is_empty())
            .max_by_key(fit)
            .map(|(address, _)| *address)
    }

    pub fn is_blank(&self) -> bool {
        self.printed.iter().chain(self.values.iter()).all(str::is_empty)
    }

    pub fn push(&mut self, printed: &str, value: &str, address: Option<Address>) {
        self.addresses.push(address);
        self.printed.push(printed);
        self.values.push(value);
    }

    /// Replaces the cells with those of `rows`.
    pub fn select(&mut self, rows: impl Iterator<Item = usize> + Clone) {
        self.printed = rows.clone().map(|row| &self.printed[row]).collect();
        self.addresses = self.addresses.select(rows.clone());
        self.values = rows.map(|row| &self.values[row]).collect();
    }

    pub fn number(&self, row: usize) -> Option<f64> {
        match Literal::of(&self.values[row]) {
            Literal::Number { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The median size of its first non-zero numbers.
    pub fn size(&self) -> Option<f64> {
        let numbers = (0..self.values.len()).filter_map(|row| self.number(row));
        let sizes = numbers.map(f64::abs).filter(|&size| size > 0.0).take(SIZE_SAMPLE);
        let sizes = sizes.sorted_by(f64::total_cmp).collect_vec();
        sizes.get(sizes.len() / 2).copied()
    }

    /// Whether it holds amounts, and not the small or bare numbers that name steps and years.
    pub fn is_measure(&self) -> bool {
        /// Steps and levels are numbered below this.
        const SMALL: f64 = 100.0;
        let is_amount = |(row, printed): (usize, &str)| {
            self.number(row).is_some_and(|number| {
                let cents = printed.rsplit_once(['.', ',']).is_some_and(|(_, f)| f.len() > 1);
                let year = printed.parse().is_ok_and(|year| YEARS.contains(&year));
                !year && (cents || number.abs() >= SMALL)
            })
        };
        let cells =
            self.printed.iter().enumerate().filter(|&(row, _)| !self.values[row].is_empty());
        let (amounts, others): (Vec<_>, Vec<_>) =
            cells.take(SIZE_SAMPLE).partition(|&c| is_amount(c));
        self.kind == Kind::Number && (self.unit.is_some() || amounts.len() > others.len())
    }
}

impl Draft {
    pub fn rows(&self) -> usize {
        self.pages.len()
    }

    /// Replaces the rows with `rows`, which may repeat.
    pub fn select(&mut self, rows: &[usize]) {
        self.fields.iter_mut().for_each(|field| field.select(rows.iter().copied()));
        self.pages = rows.iter().map(|&row| self.pages[row]).collect();
    }

    /// Gives each unnamed field a name from its place.
    pub fn name_blanks(&mut self) {
        for (index, field) in self.fields.iter_mut().enumerate() {
            if field.name.is_empty() {
                field.name = format!("column_{}", index + 1);
            }
        }
    }

    pub fn finish(self) -> Table {
        let names = distinct_names(&self.fields);
        let columns = self.fields.into_iter().zip(names).map(|(field, name)| Column {
            name,
            header: field.header(),
            stats: ColumnStats { unit: field.unit, ..ColumnStats::of(field.values.iter()) },
            values: field.values,
            printed: field.printed,
            addresses: field.addresses,
        });
        Table {
            caption: self.caption,
            section: self.section,
            columns: columns.collect(),
            row_pages: self.pages,
            headerless: self.headerless,
            set_apart: self.set_apart,
            totals: None,
            doubts: Vec::new(),
        }
    }
}

/// Derived names are promised to those who query, so they come first. Then every header gets its
/// own name before any twin is numbered, so that `a, a, a_2` does not rename the third.
fn distinct_names(fields: &[Field]) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut names = vec![None; fields.len()];
    let by_claim = fields.iter().enumerate().sorted_by_key(|(_, f)| f.origin != Origin::Derived);
    for (index, field) in by_claim {
        names[index] = taken.insert(field.name.clone()).then(|| field.name.clone());
    }
    let numbered = names.into_iter().zip(fields);
    numbered.map(|(name, field)| name.unwrap_or_else(|| claim(&field.name, &mut taken))).collect()
}

/// Leaves out of a name the `Column 2` that legal drafting puts over a header, and a raised
/// footnote number. One that follows a unit, as in `m²`, is a power.
fn name_for(header: &str) -> String {
    let numbered = header.strip_prefix("Column ").and_then(|rest| rest.split_once(' '));
    let header = numbered.filter(|(n, _)| n.parse::<u8>().is_ok()).map_or(header, |(_, name)| name);
    let unmarked = header.trim_end_matches(is_mark);
    let unit = words(unmarked).next_back().is_none_or(|word| word.len() <= "km".len());
    normalise(if unit { header } else { unmarked })
}
