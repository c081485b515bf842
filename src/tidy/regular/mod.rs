//! Reads a long regular table a piece at a time.
//!
//! The whole of tidying is run only on an *excerpt* of it. If that comes out as one table whose rows
//! are as printed, the other rows need only their columns' formats. Each cell is also put in a class
//! by what tidying could make of it, and the first rows of every class go into the next excerpt.
//! No excerpt can show a total, so any row that may be one makes the table irregular.

mod cell;
mod pass;
mod sums;

use itertools::Itertools;

pub use self::pass::Pass;
use super::tidy;
use super::values::ColumnFormat;
use crate::model::correction::{Correction, Offered};
use crate::model::diagnostic::FindingKind;
use crate::model::grid::Extraction;
use crate::model::stats::ColumnStats;
use crate::model::table::{Column, Reading, Table};

/// What tidying has made of an excerpt.
#[derive(Debug)]
pub struct Regular {
    reading: Reading,
    formats: Vec<ColumnFormat>,
}

impl Regular {
    /// None unless the excerpt is one table that needs no more than its formats.
    pub fn of(excerpt: Extraction, corrections: &[Offered]) -> Option<Self> {
        let (reading, formats) = tidy(excerpt, corrections, &|| ());
        let (table, formats) =
            (reading.tables.iter().exactly_one().ok()?, formats.into_iter().next()?);
        let is_as_printed = |(column, format): (&Column, &ColumnFormat)| {
            format.read_all(&column.printed, &[]) == column.values
        };
        let is_of_file = |Offered { correction, .. }: &Offered| matches!(correction, Correction::Layout { change, .. } if change.is_of_file());
        let is_regular = !corrections.iter().any(is_of_file)
            && reading.diagnostics.iter().all(|one| one.kind == Some(FindingKind::Assumed))
            && reading.recipe.corrections.is_empty()
            && reading.lapses.is_empty()
            // Under a title, a row's labels may say what its amounts are counted in.
            && table.caption.is_none()
            && table.set_apart.is_empty()
            && table.doubts.is_empty()
            && (0..table.rows()).map(|row| table.contexts.get(row)).all_equal()
            && table.columns.iter().zip(&formats).all(is_as_printed);
        is_regular.then_some(Self { reading, formats })
    }

    pub fn table(&self) -> &Table {
        &self.reading.tables[0]
    }

    /// Whether it would read every cell as the other does.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.formats == other.formats
    }

    /// The reading of the whole file, without its cells. `counted` is of each whole column.
    pub fn into_reading(mut self, counted: Vec<ColumnStats>) -> Reading {
        let table = &mut self.reading.tables[0];
        table.row_pages.truncate(1);
        for (column, format, counted) in itertools::izip!(&mut table.columns, self.formats, counted)
        {
            let (unit, stated) = (column.stats.unit, std::mem::take(&mut column.stats.stated));
            column.stats = format.kind.settle(ColumnStats { unit, stated, ..counted });
            (column.values, column.printed) = Default::default();
        }
        self.reading
    }
}
