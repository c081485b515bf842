//! What the columns of some rows hold, judged by the first of them.

use itertools::Itertools;

use crate::tidy::frame::Frame;
use crate::tidy::values::Look;

/// Rows enough to show what each column holds.
pub const SAMPLE_ROWS: usize = 60;
/// The first rows may be a header, which has values too, such as years.
const DOUBTED_ROWS: usize = 5;
/// A row with fewer than one in this many of its cells filled says little about the columns.
const SPARSE: usize = 3;

pub struct RowSample<'f> {
    pub frame: &'f Frame<'f>,
    pub rows: &'f [usize],
    /// The columns of numbers or dates, with the look of most of their cells.
    pub value_columns: Vec<(usize, Look)>,
    /// Those of them that are never blank.
    pub steady: Vec<usize>,
}

impl<'f> RowSample<'f> {
    pub fn new(frame: &'f Frame<'f>, rows: &'f [usize]) -> Self {
        let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
        let mut valued = rows.iter().copied().filter(|&row| frame.has_values(row)).collect_vec();
        let widest = valued.iter().map(|&row| frame.filled(row).count()).max().unwrap_or(0);
        valued.retain(|&row| frame.filled(row).count() * SPARSE > widest);
        let witnesses = &valued[(valued.len() / 2).min(DOUBTED_ROWS)..];
        let look = |col: usize| {
            let looks = witnesses.iter().map(|&row| frame.look(row, col));
            let counts = looks.filter(|look| !matches!(look, Look::Blank | Look::Missing)).counts();
            let (look, _) = counts.into_iter().max_by_key(|&(look, count)| (count, look))?;
            look.is_value().then_some((col, look))
        };
        let value_columns = frame.columns.iter().filter_map(|&col| look(col)).collect_vec();
        let is_steady =
            |&col: &usize| witnesses.iter().all(|&row| !frame.text(row, col).is_empty());
        let steady = value_columns.iter().map(|&(col, _)| col).filter(is_steady).collect();
        Self { frame, rows, value_columns, steady }
    }

    pub fn holds_values(&self, col: usize) -> bool {
        self.value_columns.iter().any(|&(other, _)| other == col)
    }

    /// The row's cells in the columns of values.
    pub fn over_values(&self, row: usize) -> impl Iterator<Item = &'f str> + Clone {
        self.value_columns.iter().map(move |&(col, _)| self.frame.text(row, col))
    }

    /// Those of them that are words.
    pub fn words_over_values(&self, row: usize) -> impl Iterator<Item = &'f str> + Clone {
        self.over_values(row).filter(|text| Look::of(text) == Look::Text)
    }
}
