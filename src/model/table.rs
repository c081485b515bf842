//! Tables after tidying: named columns of canonical values, beside the text as printed.

use std::convert::Infallible;
use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::address::{Address, Addresses};
use super::context::{Contexts, Fact};
use super::correction::{Lapse, Likeness};
use super::diagnostic::Diagnostic;
use super::grid::SourceKind;
use super::ids::FamilyId;
use super::outline::Outline;
use super::recipe::Recipe;
use super::stats::ColumnStats;
use super::tally::Tally;
use super::texts::Texts;

/// One document, tidied and ready to load.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub kind: SourceKind,
    pub title: Option<String>,
    pub pages: u32,
    pub tables: Vec<Table>,
    pub facts: Vec<Fact>,
    pub diagnostics: Vec<Diagnostic>,
    pub recipe: Recipe,
    pub lapses: Vec<Lapse>,
    /// The printed cells that stewards have set, each with its text. They stay in the reader.
    #[serde(skip)]
    pub corrected: Vec<(Address, String)>,
}

/// One logical table. It has at least one column and one row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub caption: Option<String>,
    pub section: Option<String>,
    /// A hash of what it is about, if its columns' names leave that open. A family's tables of one
    /// topic are placed together, and apart from the others.
    pub topic: Option<String>,
    pub columns: Vec<Column>,
    pub contexts: Contexts,
    /// The page of each stored row.
    pub row_pages: Vec<u32>,
    /// No header was printed, so the columns are named by position.
    pub headerless: bool,
    /// Printed rows that are not data.
    pub set_apart: Vec<SetApart>,
    /// Whether its printed totals are the sums of their rows, if it has any.
    pub totals: Option<Totals>,
    /// Cells that do not fit their column, in row order.
    pub doubts: Vec<CellIndex>,
    /// Cells that a steward has set, in row order.
    pub corrected: Vec<CellIndex>,
    pub likeness: Likeness,
    /// If it is too long for memory. Its columns then have no cells, and `row_pages` one page.
    pub spooled: Option<Spooled>,
    /// It stays in the reader, like its columns' addresses.
    #[serde(skip)]
    pub outline: Outline,
}

/// What is known of a table whose cells are in a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spooled {
    pub pieces: Vec<SpooledRows>,
    pub digests: [String; 2],
    /// For each column.
    pub tallies: Vec<Vec<Tally>>,
}

/// Some rows in that file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpooledRows {
    pub rows: usize,
    /// For each column, the bytes of its values and those of its printed texts. Mostly they are the same.
    pub columns: Vec<[Range<u64>; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Normalised, and distinct within the table.
    pub name: String,
    /// As printed, flattened to one line. For a derived column, what it was derived from.
    pub header: String,
    /// Canonical text, as [`super::value::Literal`] reads it. Empty means no value.
    pub values: Texts,
    pub printed: Texts,
    pub stats: ColumnStats,
    /// They stay in the reader, which makes a [`super::source::SourceMap`] of them.
    #[serde(skip)]
    pub addresses: Addresses,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetApart {
    pub kind: SetApartKind,
    pub page: u32,
    /// The row's cells, joined by ` | `.
    pub text: String,
    /// What its labels say. Format 1 kept neither this nor the cells.
    pub label: String,
    /// Its other cells: the name of each one's column, and its canonical text.
    pub cells: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Totals {
    Agree,
    Differ,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetApartKind {
    /// A sum of other rows, be it above or below them.
    Total,
    Average,
    /// A running sum that is carried from one page to the next.
    Carried,
    Note,
    /// A heading inside the table. The rows below it carry its text in a column.
    Heading,
}

/// One cell of a table. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CellIndex {
    pub row: usize,
    pub column: usize,
}

impl Reading {
    /// Every diagnostic, as a sentence.
    pub fn warnings(&self) -> Vec<String> {
        self.diagnostics.iter().map(Diagnostic::to_string).unique().collect()
    }
}

impl Table {
    pub fn rows(&self) -> usize {
        match &self.spooled {
            Some(spooled) => spooled.pieces.iter().map(|piece| piece.rows).sum(),
            None => self.row_pages.len(),
        }
    }

    pub fn family(&self) -> FamilyId {
        FamilyId::of(self.columns.iter().map(|column| column.name.as_str()))
    }

    /// A hash of all that the warehouse stores of it, whatever the order of its columns. Digests
    /// are stored, so this must never change.
    pub fn digest(&self) -> String {
        let [_, whole] = self.digests();
        whole
    }

    /// The digest that it has from a reader that knows no topic, context or correction, and then its own.
    pub fn digests(&self) -> [String; 2] {
        if let Some(spooled) = &self.spooled {
            return spooled.digests.clone();
        }
        let Ok(digests) = self.digests_of(self.row_pages.iter().copied(), |index, hasher| {
            let Column { values, printed, .. } = &self.columns[index];
            [values, printed].into_iter().for_each(|texts| texts.hash_into(hasher));
            Ok::<_, Infallible>(())
        });
        digests
    }

    /// As [`Self::digests`], given each row's page and a way to hash a column's values and printed texts.
    pub fn digests_of<E>(
        &self,
        mut pages: impl Iterator<Item = u32>,
        hash_cells: impl Fn(usize, &mut blake3::Hasher) -> Result<(), E>,
    ) -> Result<[String; 2], E> {
        let mut hasher = blake3::Hasher::new();
        let titles = [&self.caption, &self.section].map(|text| text.as_deref().unwrap_or_default());
        Texts::from_iter(titles).hash_into(&mut hasher);
        while let some @ [_, ..] =
            &pages.by_ref().take(1 << 14).map(u32::to_le_bytes).collect_vec()[..]
        {
            hasher.update(some.as_flattened());
        }
        let doubted = self.doubts.iter().map(|doubt| (doubt.column, doubt.row)).into_group_map();
        for (index, column) in self.columns.iter().enumerate().sorted_by_key(|(_, c)| &c.name) {
            let doubted = doubted.get(&index).into_iter().flatten().join(" ");
            Texts::from_iter([&column.name, &doubted]).hash_into(&mut hasher);
            hash_cells(index, &mut hasher)?;
        }
        let of_cells = hasher.finalize();
        hasher.update(self.topic.as_deref().unwrap_or_default().as_bytes());
        self.contexts.hash_into(&mut hasher);
        let corrected =
            self.corrected.iter().map(|cell| (cell.row, &self.columns[cell.column].name));
        for (row, name) in corrected.sorted() {
            hasher.update(&(row as u64).to_le_bytes()).update(name.as_bytes());
        }
        Ok([of_cells, hasher.finalize()].map(|hash| hash.to_hex()[..16].to_owned()))
    }

    /// The distinct pages that hold its rows, in order.
    pub fn pages(&self) -> Vec<u32> {
        let mut pages = self.row_pages.clone();
        pages.sort_unstable();
        pages.dedup();
        pages
    }
}
