//! Separates the tables that share a sheet or a delimited file.
//!
//! People also leave empty rows and columns inside a table, so a gap alone never splits one: what
//! lies beyond the gap must look like a table of its own.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;

use super::glance::Glance;
use crate::model::address::Places;
use crate::model::grid::{Grid, Span};
use crate::vocabulary::{Term, YEARS};

/// The most rows that a header takes before its figures begin.
const HEADER_DEPTH: usize = 4;

/// How many rows or cells are looked at to learn a table's habits.
const SAMPLE: usize = 50;

/// A gap of this many lines is deliberate.
const WIDE_GAP: usize = 2;

/// Rows and columns, by the file's own numbers.
pub type DefinedHeaders = BTreeSet<(usize, usize)>;

/// The tables on `sheet`, in reading order, each with the titles and notes around it.
/// `headers` has the row and column at which each table that the file defines begins.
pub fn split(sheet: Grid, headers: &DefinedHeaders) -> Vec<Grid> {
    let whole = SheetRegion {
        grid: &sheet,
        headers,
        rows: 0..sheet.height(),
        cols: 0..sheet.width,
        follows: false,
    };
    let parts = whole.stacked().into_iter().flat_map(|band| match band.side_by_side() {
        parts if parts.len() == 1 => parts,
        parts => parts.iter().flat_map(SheetRegion::stacked).collect(),
    });
    match parts.collect_vec().as_slice() {
        [whole] => vec![Grid { header_rows: whole.header_rows(), ..sheet }],
        parts => parts.iter().map(SheetRegion::to_grid).collect(),
    }
}

#[derive(Clone)]
struct SheetRegion<'a> {
    grid: &'a Grid,
    headers: &'a DefinedHeaders,
    rows: Range<usize>,
    cols: Range<usize>,
    follows: bool,
}

/// A row that is not empty.
#[derive(Clone, Copy)]
struct FilledRow {
    row: usize,
    /// Empty rows directly above.
    gap: usize,
    /// It has one filled cell, as a title or a note does.
    lone: bool,
}

impl<'a> SheetRegion<'a> {
    fn cells(&self, row: usize) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let grid = self.grid;
        self.cols.clone().map(move |col| grid.cell(row, col))
    }

    fn filled(&self, row: usize) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.cells(row).filter(|cell| !cell.is_empty())
    }

    fn lines(&self) -> Vec<FilledRow> {
        let mut next = self.rows.start;
        let lines = self.rows.clone().filter_map(|row| {
            let filled = self.filled(row).take(2).count();
            (filled > 0).then(|| {
                let gap = row - std::mem::replace(&mut next, row + 1);
                FilledRow { row, gap, lone: filled == 1 }
            })
        });
        lines.collect()
    }

    /// The rows with several filled cells.
    fn body(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.rows.clone().filter(|&row| self.filled(row).nth(1).is_some())
    }

    /// Whether the file defines a table with this header.
    fn is_defined(&self, row: usize) -> bool {
        let Places { rows, cols, .. } = &self.grid.places;
        let at = |col| (rows.get(row), cols.get(col));
        self.headers.range(at(self.cols.start)..at(self.cols.end)).next().is_some()
    }

    /// The rows down to a defined table's header, if only titles stand above that.
    fn header_rows(&self) -> Option<usize> {
        self.body().next().filter(|&row| self.is_defined(row)).map(|row| row + 1 - self.rows.start)
    }

    /// Splits at each header that has a gap above it.
    fn stacked(&self) -> Vec<Self> {
        let lines = self.lines();
        let full = lines.iter().positions(|line| !line.lone).collect_vec();
        let rows = full.iter().map(|&index| lines[index].row).collect_vec();
        // In a double-spaced file only a gap wider than usual means anything.
        let gaps = lines.iter().skip(1).take(SAMPLE).map(|line| line.gap);
        let spacing = gaps.min().unwrap_or(0);

        let (mut parts, mut current, mut first) = (Vec::new(), self.clone(), 0);
        for next in 1..full.len() {
            let between = &lines[full[next - 1] + 1..=full[next]];
            let gap =
                between.iter().map(|line| line.gap - spacing.min(line.gap)).max().unwrap_or(0);
            let titled = between.len() > 1;
            let apart = titled || gap >= WIDE_GAP;
            let (above, below) = (&rows[first..next], &rows[next..]);
            let defined = self.is_defined(below[0]) && self.is_defined(above[0]);
            if defined || gap > 0 && self.starts_table(above, below, apart, titled) {
                let top = self.top_of_titles(between);
                parts.push(Self { rows: current.rows.start..top, ..current });
                current = Self { rows: top..self.rows.end, follows: !apart, ..self.clone() };
                first = next;
            }
        }
        parts.push(current);
        parts
    }

    /// Whether the first row of `below` heads a new table. Both list only rows of several cells,
    /// `titled` says that a title lies between them, and `apart` that a title or a wide gap does.
    fn starts_table(&self, above: &[usize], below: &[usize], apart: bool, titled: bool) -> bool {
        let ([first, .., last], [row, rest @ ..]) = (above, below) else { return false };
        let Some(header) = self.as_header(*row).filter(|_| !rest.is_empty()) else { return false };
        let labels_numbers_of = |&row: &usize| {
            let mut pairs = header.iter().zip(self.cells(row));
            pairs.any(|(&head, cell)| head != Glance::Blank && is_numeric(cell))
        };
        // Blocks that differ only in their corner, as one for each year does, share the title above.
        let names = |row| self.filled(row).skip(1);
        if !titled && names(*first).eq(names(*row)) && !self.cells(*first).eq(self.cells(*row)) {
            return false;
        }
        let has_figures = rest.iter().take(HEADER_DEPTH).any(labels_numbers_of);
        let widest = |rows: &[usize]| {
            rows.iter().take(SAMPLE).map(|&row| self.filled(row).count()).max().unwrap_or(0)
        };
        let (old, new) = (widest(above), self.filled(*row).count());
        let repeats_header = self.cells(*first).eq(self.cells(*row));
        let outgrows_preamble = new >= old * 2;
        let own_shape = new != old && new == widest(below);
        let ends_in_numbers = self.cells(*last).any(is_numeric);
        repeats_header
            || has_figures
                && (labels_numbers_of(last) || outgrows_preamble || titled && ends_in_numbers)
            || apart && own_shape
    }

    /// The contents of a row that could be a header: no numbers, but for a run of years.
    fn as_header(&self, row: usize) -> Option<Vec<Glance>> {
        let numbers = self.cells(row).filter(|cell| is_numeric(cell));
        let years = numbers.map(|cell| cell.parse().ok().filter(|year| YEARS.contains(year)));
        let years: Vec<i32> = years.collect::<Option<_>>()?;
        let is_run = years.len() != 1 && years.windows(2).all(|y| y[0].abs_diff(y[1]) == 1);
        is_run.then(|| self.cells(row).map(Glance::of).collect())
    }

    /// Of the lines after one table, down to the next one's header, the row where that one begins.
    fn top_of_titles(&self, lines: &[FilledRow]) -> usize {
        let mut tops = lines.iter().rev().filter(|line| line.gap > 0).map(|line| line.row);
        let header = lines.last().map_or(self.rows.end, |line| line.row);
        let nearest = tops.next().unwrap_or(header);
        let title = tops.next().filter(|&row| nearest == header && !self.filled(row).any(is_note));
        title.unwrap_or(nearest)
    }

    /// Splits at each empty column that has a table of its own on either side.
    fn side_by_side(&self) -> Vec<Self> {
        let is_empty =
            |col: usize| self.rows.clone().all(|row| self.grid.cell(row, col).is_empty());
        let chunks = self.cols.clone().filter(|&col| !is_empty(col)).map(|col| col..col + 1);
        let blocks = chunks.coalesce(|left, right| {
            if left.end == right.start { Ok(left.start..right.end) } else { Err((left, right)) }
        });
        let blocks = blocks.map(|cols| Self { cols, ..self.clone() });
        let parts = blocks.coalesce(|left, right| {
            if left.stands_apart_from(&right) {
                Err((left, Self { follows: false, ..right }))
            } else {
                Ok(Self { cols: left.cols.start..right.cols.end, ..left })
            }
        });
        parts.collect()
    }

    fn stands_apart_from(&self, right: &Self) -> bool {
        let (Some(ours), Some(theirs)) = (self.outline(), right.outline()) else { return false };
        let same_header = self.filled(ours.top).eq(right.filled(theirs.top));
        // One row more on one side is only a total.
        let other_rows = ours.top.abs_diff(theirs.top).max(ours.end.abs_diff(theirs.end)) > 1;
        let wide_gap = right.cols.start - self.cols.end >= WIDE_GAP;
        let own_table = other_rows || ours.titled && theirs.titled || wide_gap;
        let defined = self.is_defined(ours.top) && right.is_defined(theirs.top);
        defined
            || theirs.labelled
                && (same_header || ours.has_numbers && theirs.has_numbers && own_table)
    }

    /// `None` unless the region has the makings of a table.
    fn outline(&self) -> Option<RegionTraits> {
        let top = self.body().next()?;
        let end = self.body().next_back().filter(|&end| end > top)?;
        let sample = self.body().skip(1).take(SAMPLE).collect_vec();
        let is_label =
            |row: usize| Glance::of(self.grid.cell(row, self.cols.start)) == Glance::Text;
        let has_number = |row| self.cells(row).any(is_numeric);
        Some(RegionTraits {
            top,
            end,
            titled: (self.rows.start..top).any(is_label),
            labelled: sample.iter().filter(|&&row| is_label(row)).count() * 2 > sample.len(),
            has_numbers: sample.into_iter().any(has_number),
        })
    }

    fn to_grid(&self) -> Grid {
        let (rows, cols) = (&self.rows, &self.cols);
        let inside =
            self.grid.spans.iter().filter(|s| rows.contains(&s.row) && cols.contains(&s.col));
        let spans = inside.map(|span| Span {
            row: span.row - rows.start,
            col: span.col - cols.start,
            rows: span.rows.min(rows.end - span.row),
            cols: span.cols.min(cols.end - span.col),
        });
        let typed =
            self.grid.typed.chunks(self.grid.width.max(1)).skip(rows.start).take(rows.len());
        let typed = typed.map(|row| &row[cols.clone()]);
        // The styles are those of the rows' first cells.
        let styles = self.grid.row_styles.get(rows.clone()).filter(|_| cols.start == 0);
        Grid {
            row_styles: styles.unwrap_or_default().to_vec(),
            page: self.grid.page,
            section: self.grid.section.clone(),
            width: cols.len(),
            cells: rows.clone().flat_map(|row| self.cells(row)).collect(),
            spans: spans.collect(),
            follows: self.follows,
            header_rows: self.header_rows(),
            typed: typed.flatten().copied().collect(),
            places: Places {
                rows: rows.clone().map(|row| self.grid.places.rows.get(row)).collect(),
                cols: cols.clone().map(|col| self.grid.places.cols.get(col)).collect(),
                sheet: self.grid.places.sheet.clone(),
                ..Places::default()
            },
            ..Grid::default()
        }
    }
}

struct RegionTraits {
    /// The first and last rows of several cells.
    top: usize,
    end: usize,
    titled: bool,
    /// Its first column names its rows.
    labelled: bool,
    has_numbers: bool,
}

fn is_numeric(cell: &str) -> bool {
    Glance::of(cell).broadly() == Glance::Amount
}

fn is_note(text: &str) -> bool {
    text.starts_with(['*', '(', '†']) || Term::Note.opens(text) || Term::Total.opens(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::fixtures::rows;

    fn split(sheet: Grid) -> Vec<Grid> {
        super::split(sheet, &DefinedHeaders::new())
    }

    fn sheet(text: &str) -> Grid {
        Grid::from_rows(&text.split('/').map(|row| row.split(',').collect_vec()).collect_vec())
    }

    /// The tables of a sheet whose rows are separated by `/`, written the same way.
    fn tables(text: &str) -> Vec<String> {
        let print = |grid: &Grid| {
            let rows = rows(grid).into_iter().map(|row| row.trim_matches('|').replace('|', ","));
            rows.filter(|row| !row.is_empty()).join("/")
        };
        split(sheet(text)).iter().map(print).collect()
    }

    #[test]
    fn stacked_tables_take_their_own_titles_and_notes() {
        assert_eq!(
            tables("Pay/grade,pay/A,10/B,20//Note: gross//Leave//kind,days/sick,5/annual,20"),
            ["Pay/grade,pay/A,10/B,20/Note: gross", "Leave/kind,days/sick,5/annual,20"]
        );
        assert_eq!(tables("grade,pay/A,10//site,2020,2021/North,5,6").len(), 2);
        assert_eq!(tables("grade,,pay/A,,10//Leave/kind,days/sick,5,x").len(), 2);
        assert_eq!(tables("name,role/Ann,cook//Sites/site,town,land/N,Ayr,UK").len(), 2);
    }

    #[test]
    fn a_repeated_header_may_continue_the_table() {
        let grids = split(sheet("name,role/Ann,cook//name,role/Bo,clerk"));
        assert_eq!(grids.iter().map(|grid| grid.follows).collect_vec(), [false, true]);
    }

    #[test]
    fn gaps_inside_one_table_do_not_split_it() {
        for text in [
            "grade,pay//A,10/B,20///C,30/D,40",
            "grade,pay/A,10//B,none/C,30",
            "grade,pay/A,10//B,2005/C,30",
            "grade,pay//A,10//B,unknown//C,30",
            "grade,pay/North/A,10//South/B,20/C,30",
            "Wheat/first,in,out/A,1,2//second,in,out/A,3,4",
            "name,role/Ann,cook//Bo,clerk/Cy,guard",
            "name,days,,site,pay/Ann,1,,North,10/Bo,2,,South,20/,,,Total,30",
            "area,yes,no,,yes,no/North,1,2,,3,4/South,5,6,,7,8",
        ] {
            assert_eq!(tables(text).len(), 1, "{text}");
        }
    }

    #[test]
    fn tables_side_by_side_are_separated() {
        assert_eq!(
            tables("grade,pay,,kind,days/A,10,,sick,5/B,20/C,30"),
            ["grade,pay/A,10/B,20/C,30", "kind,days/sick,5"]
        );
        assert_eq!(tables("Pay,,,Leave/grade,pay,,kind,days/A,10,,sick,5").len(), 2);
        assert_eq!(tables("grade,pay,,grade,pay/A,10,,B,20").len(), 2);
    }

    #[test]
    fn merged_cells_move_with_their_table() {
        let mut both = sheet("grade,pay/A,10//kind,days/sick,5/,6");
        both.spans.push(Span { row: 4, col: 0, rows: 2, cols: 1 });
        assert_eq!(split(both)[1].spans, [Span { row: 1, col: 0, rows: 2, cols: 1 }]);
    }
}
