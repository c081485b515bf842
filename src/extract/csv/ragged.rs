//! Points out the rows whose values stand in the wrong columns, for a field too many or too few.

use itertools::Itertools;

use crate::extract::glance::Glance;
use crate::model::diagnostic::{Diagnostic, FindingKind};
use crate::model::grid::Grid;
use crate::vocabulary::Term;

/// So many rows show a table's width and what its columns hold.
const SAMPLE_ROWS: usize = 200;

/// A column holds one kind of value if this share of its cells do.
const UNIFORM_SHARE: f64 = 0.9;

/// How many fields each line has. It lists only where that changes.
#[derive(Default)]
pub struct Widths(Vec<(usize, usize)>);

impl Widths {
    /// `line` is beyond any set so far.
    pub fn set(&mut self, line: usize, fields: usize) {
        if self.0.last().is_none_or(|last| last.1 != fields) {
            self.0.push((line, fields));
        }
    }

    fn get(&self, line: usize) -> usize {
        self.0[..self.0.partition_point(|run| run.0 <= line)].last().map_or(0, |run| run.1)
    }
}

/// One finding for the rows with too many fields, and one for those with too few.
pub fn findings(grids: &[Grid], widths: &Widths) -> Vec<Diagnostic> {
    let tables =
        grids.iter().filter(|_| widths.0.len() > 1).filter_map(|g| CsvShape::of(g, widths));
    let (long, short): (Vec<_>, Vec<_>) =
        tables.flat_map(CsvShape::shifted).partition(|row| row.fields > row.expected);
    let causes = [
        (long, "a value that holds the separator needs quotes"),
        (short, "a separator is missing"),
    ];
    let found = causes.into_iter().filter_map(|(rows, cause)| {
        let Shifted { line, fields, expected } = rows.first()?;
        let more = if rows.len() > 1 { format!(" (and {} more like it)", rows.len() - 1) } else { String::new() };
        let message = format!(
            "line {line}{more} has {fields} fields, not {expected}, and its values do not fit their columns: {cause}"
        );
        Some(Diagnostic::finding(FindingKind::RaggedRow, 1, message))
    });
    found.collect()
}

struct Shifted {
    line: usize,
    fields: usize,
    expected: usize,
}

#[derive(Clone, Copy)]
struct RaggedRows<'a> {
    grid: &'a Grid,
    widths: &'a Widths,
}

impl RaggedRows<'_> {
    fn fields(self, row: usize) -> usize {
        self.widths.get(self.grid.places.rows.get(row))
    }

    /// Titles, headings, comments and notes have any number of fields.
    fn is_record(self, row: usize) -> bool {
        let mut filled = self.grid.row(row).filter(|cell| !cell.is_empty());
        let is_aside = |text: &str| {
            text.starts_with("# ") || Term::Note.opens(text) || Term::Total.opens(text)
        };
        filled.next().is_some_and(|first| !is_aside(first)) && filled.next().is_some()
    }

    fn has_figure(self, row: usize) -> bool {
        self.grid.row(row).any(|cell| Glance::of(cell).is_figures())
    }
}

struct CsvShape<'a> {
    rows: RaggedRows<'a>,
    /// The first and last rows that have the usual number of fields.
    top: usize,
    bottom: usize,
    /// The header's fields. Rows that leave off their trailing blanks usually have fewer.
    width: usize,
    usual: usize,
    /// What each column holds, if that is one thing.
    kinds: Vec<Option<Glance>>,
}

impl<'a> CsvShape<'a> {
    fn of(grid: &'a Grid, widths: &'a Widths) -> Option<Self> {
        let rows = RaggedRows { grid, widths };
        let sample =
            (0..grid.height()).filter(|&row| rows.is_record(row)).take(SAMPLE_ROWS).collect_vec();
        let counts = sample.iter().map(|&row| rows.fields(row)).counts();
        let (_, usual) = counts.into_iter().map(|(fields, count)| (count, fields)).max()?;
        let regular = sample.iter().copied().filter(|&row| rows.fields(row) == usual).collect_vec();
        let (&top, body) = regular.split_first()?;
        let header = sample
            .iter()
            .rev()
            .find(|&&row| row < top && !rows.has_figure(row) && rows.has_figure(top));
        let kind = |col| {
            let contents = body.iter().map(|&row| Glance::of(grid.cell(row, col)).broadly());
            let counts = contents.filter(|&content| content != Glance::Blank).counts();
            let least = counts.values().sum::<usize>() as f64 * UNIFORM_SHARE;
            counts.into_iter().find(|&(_, count)| count as f64 >= least).map(|(kind, _)| kind)
        };
        Some(Self {
            rows,
            top,
            bottom: (top..grid.height()).rfind(|&row| rows.fields(row) == usual)?,
            width: header.map_or(usual, |&row| rows.fields(row).max(usual)),
            usual,
            kinds: (0..grid.width).map(kind).collect(),
        })
    }

    fn shifted(self) -> impl Iterator<Item = Shifted> {
        let RaggedRows { grid, .. } = self.rows;
        (self.top..grid.height()).filter_map(move |row| {
            let (fields, expected) = (self.rows.fields(row), self.width);
            let is_odd = fields != self.usual && fields != expected;
            (is_odd && self.misfits(row) && self.rows.is_record(row) && !self.is_trailer(row))
                .then(|| Shifted { line: grid.places.row_number(row), fields, expected })
        })
    }

    /// Whether a value is beyond the last column, or in one that holds another kind.
    fn misfits(&self, row: usize) -> bool {
        let contents = self
            .rows
            .grid
            .row(row)
            .map(|cell| Glance::of(cell).broadly())
            .zip(&self.kinds)
            .enumerate();
        contents.filter(|(_, (content, _))| *content != Glance::Blank).any(
            |(col, (content, kind))| col >= self.width || kind.is_some_and(|kind| kind != content),
        )
    }

    /// Such as `Record count,4`, or a sentence with commas, under the last row.
    fn is_trailer(&self, row: usize) -> bool {
        let fields = self.rows.fields(row);
        let is_short = fields < self.width && (fields == 2 || fields + 1 < self.width);
        row > self.bottom && (is_short || !self.rows.has_figure(row))
    }
}

/// What a header lacks that has one field fewer than every row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unnamed {
    /// The first column, which counts the rows.
    Count,
    /// The first column, which has a different label in each row beside nothing but figures. R
    /// writes tables so.
    Labels,
    Last,
}

impl Unnamed {
    /// `header` and `rows` have their fields trimmed. None if the rows only end in a separator.
    pub fn of(header: &[String], rows: &[Vec<String>]) -> Option<Self> {
        let filled = |row: &&Vec<String>| row.last().is_some_and(|last| !last.is_empty());
        let is_header =
            header.len() > 1 && header.iter().all(|name| Glance::of(name) != Glance::Blank);
        if !is_header
            || !rows.iter().any(|row| filled(&row))
            || !rows.first()?.iter().any(|cell| Glance::of(cell).is_figures())
        {
            return None;
        }
        let firsts = || rows.iter().map(|row| &row[0]);
        let counts_from =
            |start: usize| firsts().zip(start..).all(|(cell, n)| cell.parse() == Ok(n));
        let is_labelled = |row: &Vec<String>| {
            Glance::of(&row[0]) == Glance::Text
                && row[1..].iter().all(|cell| Glance::of(cell) != Glance::Text)
        };
        Some(
            if Term::Code.is_in(&header[0]) || rows.iter().filter(filled).count() * 2 <= rows.len()
            {
                Self::Last
            } else if counts_from(0) || counts_from(1) {
                Self::Count
            } else if firsts().all_unique() && rows.iter().all(is_labelled) {
                Self::Labels
            } else {
                Self::Last
            },
        )
    }

    /// Where the choice was a guess, a finding on the header at `line`.
    pub fn finding(self, line: usize) -> Option<Diagnostic> {
        let column = match self {
            Self::Count => return None,
            Self::Labels => "first",
            Self::Last => "last",
        };
        let message = format!(
            "the header on line {line} has one field fewer than its rows; the {column} column was taken to be the one with no name"
        );
        Some(Diagnostic::finding(FindingKind::RaggedRow, 1, message))
    }
}
