//! A region read as a table.

use std::ops::Range;

use itertools::Itertools;

use super::cells::{self, PageCell};
use super::columns::PageColumns;
use super::lattice::Lattice;
use super::lexicon::{is_caption, is_note};
use super::mend::mend;
use super::page::Rect;
use super::region::{Region, RuledBy};
use super::rows;
use super::text::is_ideograph;
use crate::extract::glance::Glance;

/// A row across the whole table with so many words is a title or a note, and no heading.
const TITLE_WORDS: usize = 5;

/// A cell that holds text.
#[derive(Clone, Debug)]
pub(super) struct TextCell {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
    pub text: String,
    pub kind: Glance,
    pub bold: bool,
    pub in_header: bool,
    pub rect: Rect,
}

impl TextCell {
    fn new(cell: PageCell<'_>, in_header: bool) -> Option<Self> {
        let mut text = cell.phrases.first()?.text.clone();
        for (before, phrase) in cell.phrases.iter().tuple_windows() {
            let beside =
                phrase.rect.left >= before.rect.right && phrase.rect.overlap_y(&before.rect) > 0.0;
            text.push(if beside { ' ' } else { '\n' });
            text.push_str(&phrase.text);
        }
        if text.split(' ').all(is_ideograph) {
            text.retain(|letter| letter != ' ');
        }
        let kind = if let [only] = cell.phrases[..] { only.kind } else { Glance::of(&text) };
        let bold = cell.phrases[0].is_bold();
        let rect = Rect::around(cell.phrases.iter().map(|phrase| phrase.rect));
        Some(Self { rows: cell.rows, cols: cell.cols, text, kind, bold, in_header, rect })
    }

    pub fn word_count(&self) -> usize {
        self.text.split_whitespace().count()
    }
}

/// Every row and column has an entry that starts in it.
#[derive(Clone, Debug)]
pub(super) struct PageTable {
    /// Row by row.
    pub entries: Vec<TextCell>,
    pub width: usize,
    pub height: usize,
    pub area: Rect,
    /// A title printed inside the frame.
    pub title: Option<String>,
    pub ruled_by: RuledBy,
}

impl PageTable {
    pub fn read(mut region: Region<'_>) -> Self {
        let columns = PageColumns::find(&region);
        region.lines.iter_mut().for_each(|line| columns.split(line));
        mend(&mut region);
        let rows = rows::find(&region, &columns);
        let lattice = Lattice::new(&region, &columns, &rows);
        let entries = cells::build(&lattice).into_iter().filter_map(|cell| {
            let in_header = lattice.is_header(cell.rows.start);
            TextCell::new(cell, in_header)
        });
        let mut table = Self::new(entries.collect(), region.area, region.ruled_by);
        table.title = region.title;
        table.lift_title_and_notes();
        table.join_labels_to_figures();
        table
    }

    pub fn new(mut entries: Vec<TextCell>, area: Rect, ruled_by: RuledBy) -> Self {
        let height = close_up(&mut entries, |entry| &mut entry.rows);
        let width = close_up(&mut entries, |entry| &mut entry.cols);
        entries.sort_by_key(|entry| (entry.rows.start, entry.cols.start));
        Self { entries, width, height, area, title: None, ruled_by }
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[TextCell]> + Clone {
        self.entries.chunk_by(|a, b| a.rows.start == b.rows.start)
    }

    /// The height of one line of its smallest type.
    pub fn em(&self) -> f32 {
        self.entries.iter().map(|entry| entry.rect.height()).reduce(f32::min).unwrap_or_default()
    }

    /// The share of its cells that hold text.
    pub fn filled(&self) -> f32 {
        let cells: usize =
            self.entries.iter().map(|entry| entry.rows.len() * entry.cols.len()).sum();
        cells as f32 / (self.width * self.height) as f32
    }

    pub fn column(&self, col: usize) -> impl Iterator<Item = &TextCell> + Clone {
        self.entries.iter().filter(move |entry| entry.cols.start == col)
    }

    /// Gives a column of their own to labels that are each printed on the line above their figures.
    fn join_labels_to_figures(&mut self) {
        let is_bare = |row: &[TextCell]| matches!(row, [only] if only.cols.start == 0 && only.kind.is_wording() && !only.in_header);
        let is_figures = |row: &[TextCell]| {
            row.len() > 1 && row[0].cols.start == 0 && row[0].kind == Glance::Amount
        };
        let pairs = self.rows().tuple_windows().filter(|(a, b)| is_bare(a) && is_figures(b));
        let joined = pairs.map(|(label, _)| label[0].rows.start).collect_vec();
        let records = self.rows().filter(|row| row.len() > 1 && !row[0].in_header).count();
        if joined.len() < 2 || 2 * joined.len() <= records {
            return;
        }
        let bare =
            self.rows().filter(|row| is_bare(row)).map(|row| row[0].rows.start).collect_vec();
        let mut entries = std::mem::take(&mut self.entries);
        for TextCell { rows, cols, .. } in &mut entries {
            let is_label = bare.binary_search(&rows.start).is_ok();
            *cols = if is_label { 0..1 } else { cols.start + 1..cols.end + 1 };
            if joined.binary_search(&rows.start).is_ok() {
                *rows = rows.start + 1..rows.start + 2;
            }
        }
        *self = Self { title: self.title.take(), ..Self::new(entries, self.area, self.ruled_by) };
    }

    /// Takes out the title and the notes that share the table's frame.
    fn lift_title_and_notes(&mut self) {
        let em = self.em();
        let across = |entry: &TextCell| entry.cols.len() == self.width;
        let is_title = |row: &&[TextCell]| matches!(row, [only] if is_caption(&only.text) || (across(only) && (only.word_count() >= TITLE_WORDS || only.rect.height() > 1.4 * em)));
        let is_footnote = |row: &&[TextCell]| matches!(row, [only] if is_note(&only.text) || (across(only) && only.word_count() >= 2 * TITLE_WORDS));
        let titles = self.rows().take_while(is_title).count();
        let notes = self
            .rows()
            .skip(titles)
            .collect_vec()
            .into_iter()
            .rev()
            .take_while(is_footnote)
            .count();
        if titles + notes > 0 {
            let lifted = self.entries[..titles].iter().flat_map(|entry| entry.text.lines());
            let title = self.title.as_deref().into_iter().chain(lifted).join(" ");
            let body = self.entries[titles..self.entries.len() - notes].to_vec();
            *self = Self {
                title: Some(title).filter(|title| !title.is_empty()),
                ..Self::new(body, self.area, self.ruled_by)
            };
        }
    }
}

/// Renumbers rows or columns, keeping only the divisions that part two entries, and says how many
/// are left.
fn close_up(entries: &mut [TextCell], axis: fn(&mut TextCell) -> &mut Range<usize>) -> usize {
    let ranges = entries.iter_mut().map(|entry| axis(entry).clone()).collect_vec();
    let ends = ranges.iter().map(|range| range.end).sorted_unstable().collect_vec();
    let ended_by = |&start: &usize| ends.partition_point(|&end| end <= start);
    let starts = ranges.iter().map(|range| range.start).sorted_unstable();
    let starts = starts.dedup_by(|a, b| ended_by(a) == ended_by(b)).collect_vec();
    let before = |end: usize| starts.partition_point(|&start| start < end);
    for range in entries.iter_mut().map(axis) {
        *range = before(range.start + 1) - 1..before(range.end);
    }
    starts.len()
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows};

    #[test]
    fn a_title_and_a_note_inside_the_frame_are_not_rows() {
        let drawing = "
            +------------------------+
            | Table 2 Pay by grade   |
            +-----------+------------+
            | Grade     | Pay        |!
            +-----------+------------+
            | Clerk     | 40,000     |
            +-----------+------------+
            | Source: the payroll    |
            +------------------------+";
        let grid = &grids(drawing)[0];
        assert_eq!(rows(grid), ["Grade|Pay", "Clerk|40,000"]);
        assert_eq!(grid.caption.as_deref(), Some("Table 2 Pay by grade"));
        assert_eq!(grid.header_rows, Some(1));
    }

    #[test]
    fn labels_above_their_figures_get_a_column() {
        let drawing = "
            Now       Soon      Later
            Rents
            1,200     1,300     1,400
            Fines
            2,200     2,300     2,400
            Tolls
            3,200     3,300     3,400";
        assert_eq!(
            rows(&grids(drawing)[0])[..3],
            ["|Now|Soon|Later", "Rents|1,200|1,300|1,400", "Fines|2,200|2,300|2,400"]
        );
    }
}
