//! A table on its way through tidying, and the names of its columns.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::layout::Header;
use super::values::{ColumnFormat, FormatKind};
use crate::model::address::{Address, Addresses};
use crate::model::context::Aspect;
use crate::model::names::{claim, normalise};
use crate::model::stats::ColumnStats;
use crate::model::table::SetApart;
use crate::model::texts::Texts;
use crate::model::value::Literal;
use crate::vocabulary::{Term, is_mark, is_year, words};

/// The name of a column of labels that has no header.
pub const LABEL: &str = "label";
/// Rows enough to judge the size of a column's amounts.
const SIZE_SAMPLE: usize = 200;

#[derive(Debug, Default)]
pub struct Draft {
    pub fields: Vec<Field>,
    /// The page of each row.
    pub pages: Vec<u32>,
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
    pub header: Header,
    pub origin: Origin,
    /// The layout's columns whose cells it has.
    pub columns: Vec<usize>,
    pub printed: Texts,
    pub addresses: Addresses,
    /// Empty until the column has been surveyed and read.
    pub values: Texts,
    pub format: ColumnFormat,
    /// Until then, the cells that the file states to be numbers or dates. Empty if it has no types.
    pub typed: Vec<bool>,
    /// What the rows' contexts say of its amounts.
    pub stated: BTreeSet<(Aspect, String)>,
}

impl Field {
    pub fn headed(header: Header) -> Self {
        Self { name: name_for(&header.text()), header, ..Self::default() }
    }

    /// A field that is not printed as a column. `source` says what it was made from.
    pub fn derived(name: &str, source: &str, origin: Origin) -> Self {
        let header = Header { tiers: vec![source.to_owned()], cells: Vec::new() };
        Self { name: name.to_owned(), header, origin, ..Self::default() }
    }

    pub fn kind(&self) -> FormatKind {
        self.format.kind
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
                let year = is_year(printed);
                !year && (cents || number.abs() >= SMALL)
            })
        };
        let cells =
            self.printed.iter().enumerate().filter(|&(row, _)| !self.values[row].is_empty());
        let (amounts, others): (Vec<_>, Vec<_>) =
            cells.take(SIZE_SAMPLE).partition(|&c| is_amount(c));
        self.kind() == FormatKind::Number
            && (self.format.unit.is_some() || amounts.len() > others.len())
    }

    pub fn stats(&self) -> ColumnStats {
        let (unit, stated) = (self.format.unit, self.stated.clone());
        self.kind().settle(ColumnStats { unit, stated, ..ColumnStats::of(self.values.iter()) })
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
}

/// Derived names are promised to those who query, so they come first. Then every header gets its
/// own name before any twin is numbered, so that `a, a, a_2` does not rename the third.
pub fn distinct_names(fields: &[Field]) -> Vec<String> {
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
pub fn name_for(header: &str) -> String {
    let header = match header.splitn(3, ' ').collect_array() {
        Some([word, number, name]) if Term::Column.is(word) && number.parse::<u8>().is_ok() => name,
        _ => header,
    };
    let unmarked = header.trim_end_matches(is_mark);
    let unit = words(unmarked).next_back().is_none_or(|word| word.len() <= "km".len());
    normalise(if unit { header } else { unmarked })
}
