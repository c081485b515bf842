//! Puts a region's phrases into cells: first across each row, then down each column.

use std::ops::Range;

use itertools::Itertools;

use super::headings::{Beneath, HeadingText};
use super::labels;
use super::lattice::Lattice;
use super::lexicon::runs_on;
use super::rows::WRAP_GAP;
use super::text::Phrase;

pub(super) struct PageCell<'r> {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
    /// In reading order.
    pub phrases: Vec<&'r Phrase<'r>>,
}

/// Every cell, empty ones too, ordered by its first row. They tile the lattice.
pub(super) fn build<'r>(lattice: &Lattice<'r>) -> Vec<PageCell<'r>> {
    let mut cells: Vec<PageCell<'_>> = Vec::new();
    // The cell that last started in each column.
    let mut latest: Vec<Option<usize>> = vec![None; lattice.width()];
    for cell in (0..lattice.rows.len()).flat_map(|row| cells_of_row(lattice, row)) {
        match latest[cell.cols.start].map(|index| &mut cells[index]) {
            Some(above) if merges(lattice, above, &cell) => {
                above.rows.end = cell.rows.end;
                above.phrases.extend(cell.phrases);
            }
            _ => {
                latest[cell.cols.start] = Some(cells.len());
                cells.push(cell);
            }
        }
    }
    cells
}

fn cells_of_row<'r>(lattice: &Lattice<'r>, row: usize) -> Vec<PageCell<'r>> {
    let width = lattice.width();
    let placed = lattice.phrases(row).map(|p| (lattice.place(p, row), p)).collect_vec();
    let texts = placed.iter().map(|(cols, phrase)| (cols.clone(), phrase.rect));
    let texts = texts.sorted_by_key(|(cols, _)| cols.start).coalesce(overlapping).collect_vec();

    let mut spans = texts.iter().map(|(cols, _)| cols.clone()).collect_vec();
    let walls = (0..width).filter(|&col| lattice.walls[row][col]).chain([width]);
    for (start, end) in walls.tuple_windows().filter(|(start, end)| end - start > 1) {
        let before = |col| texts.partition_point(|(cols, _)| cols.start < col);
        spans.extend(widen(lattice, row, start..end, &texts[before(start)..before(end)]));
    }

    let is_start = |&col: &usize| !spans.iter().any(|span| span.start < col && col < span.end);
    let edges = (0..width).filter(is_start).chain([width]).collect_vec();
    let empty =
        |(&start, &end)| PageCell { rows: row..row + 1, cols: start..end, phrases: Vec::new() };
    let mut cells = edges.iter().tuple_windows().map(empty).collect_vec();
    for (cols, phrase) in placed {
        cells[edges.partition_point(|&edge| edge <= cols.start) - 1].phrases.push(phrase);
    }
    cells
}

/// Two texts as one, if they share a column.
fn overlapping(a: HeadingText, b: HeadingText) -> Result<HeadingText, (HeadingText, HeadingText)> {
    if b.0.start < a.0.end {
        Ok((a.0.start..a.0.end.max(b.0.end), a.1.union(b.1)))
    } else {
        Err((a, b))
    }
}

/// The columns that the texts really span, in the `room` between two upright rules.
fn widen(
    lattice: &Lattice<'_>,
    row: usize,
    room: Range<usize>,
    texts: &[HeadingText],
) -> Vec<Range<usize>> {
    let Lattice { region, columns, .. } = *lattice;
    let whole_row = room.len() == lattice.width();
    let unwalled = lattice.walled[room.start + 1..room.end].iter().all(|&walled| walled);
    let boxed_heading = lattice.is_header(row) && region.is_framed() && !whole_row;
    // Labels may share a box with the first amounts, whose name is not theirs.
    let beside_labels =
        !unwalled && room == (0..2) && matches!(texts, [(cols, _)] if cols.start == 1);
    if texts.len() <= 1 && (unwalled || boxed_heading && !beside_labels) {
        return vec![room];
    }
    if lattice.is_header(row + 1) {
        let lines = &region.lines[lattice.rows[row].lines.end..region.header];
        return Beneath { lines, columns, rules: &region.rules }.spans(texts, room);
    }
    let is_words = || lattice.phrases(row).all(|phrase| !phrase.kind.is_value());
    if let [(cols, rect)] = texts
        && whole_row
        && !lattice.is_header(row)
        && cols.end > lattice.first_values.max(1)
        && region.is_centred(*rect)
        && is_words()
    {
        return vec![room];
    }
    // A heading in the body, across some of the figures, is about all of them.
    let is_banner = matches!(texts, [(cols, _)] if whole_row && cols.start > 0 && cols.len() > 1);
    is_banner.then_some(1..room.end).into_iter().collect()
}

/// Whether `below` is more of the cell `above`.
fn merges(lattice: &Lattice<'_>, above: &PageCell<'_>, below: &PageCell<'_>) -> bool {
    let (row, cols) = (below.rows.start, &below.cols);
    if above.rows.end != row || above.cols != *cols || lattice.is_ruled_above(row, cols.start) {
        return false;
    }
    if lattice.is_header(row) {
        return true;
    }
    // A footnote's mark in the margin is for its own row.
    let is_sign = |phrase: &&Phrase<'_>| !phrase.text.contains(char::is_alphanumeric);
    if cols.end == lattice.width() && above.phrases.iter().chain(&below.phrases).all(is_sign) {
        return false;
    }
    let ruled_beside =
        row != lattice.first_row && lattice.rows[row - 1].band != lattice.rows[row].band;
    if !(ruled_beside && lattice.is_boxed(cols.start)) {
        return labels::is_shared(lattice, row, cols);
    }
    // A line that stops short of a column marks a merged cell, unless the text says otherwise.
    let Some((last, next)) = above.phrases.last().zip(below.phrases.first()) else { return true };
    let tight = next.rect.top - last.rect.bottom < WRAP_GAP * next.rect.height();
    let both_values = last.kind.is_value() && next.kind.is_value();
    let beside_last =
        lattice.region.rules.level_between(last.rect.top + 1.0, last.rect.bottom - 1.0);
    let wraps = !beside_last.is_empty() || runs_on(&last.text, &next.text);
    tight && !both_values && (wraps || !labels::is_listed(lattice, row, cols))
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn missing_rules_mark_merged_cells() {
        let drawing = "
            +---------+---------------------+
            | Grade   |       Salary        |
            |         +----------+----------+
            |         | Now      | Later    |
            +---------+----------+----------+
            | Clerk   | 40,000   | 41,000   |
            |         +----------+----------+
            |         | 42,000   | 43,000   |
            +---------+----------+----------+
            | Barrier to advancement        |
            +---------+----------+----------+
            | Manager | 60,000   | 61,000   |
            +---------+----------+----------+";
        assert_eq!(
            table(drawing),
            [
                "Grade<2x1>|Salary<1x2>|",
                "|Now|Later",
                "Clerk<2x1>|40,000|41,000",
                "|42,000|43,000",
                "Barrier to advancement<1x3>||",
                "Manager|60,000|61,000"
            ]
        );
    }

    #[test]
    fn a_footnotes_mark_in_the_margin_stays_in_its_row() {
        let drawing = "
            +---------+----------+------+
            | Dam     | Volume   |      |
            +---------+----------+      |
            | Ancre   | 40,000   |      |
            +---------+----------+      |
            | Arle    | 42,000   | (*)  |
            +---------+----------+      |
            | Brede   | 60,000   |      |
            +---------+----------+------+";
        assert_eq!(table(drawing)[1..], ["Ancre|40,000|", "Arle|42,000|(*)", "Brede|60,000|"]);
    }

    #[test]
    fn a_name_at_the_left_of_its_box_is_over_the_amounts_in_that_box() {
        let drawing = "
            Ward      |Yes           |No
            ---------------------------------------
            North       407  58.23%         292
            South       228  63.69%         130
            East        319  64.71%         174";
        assert_eq!(table(drawing)[0], "Ward|Yes||No");
    }

    #[test]
    fn a_body_without_the_headers_upright_rules_keeps_its_columns() {
        let drawing = "
            +---------+----------+----------+
            | Grade   | Now      | Later    |
            +---------+----------+----------+
            | Clerk     40,000     41,000   |
            | Typist               39,000   |
            | Manager   60,000     61,000   |
            +-------------------------------+";
        assert_eq!(
            table(drawing),
            ["Grade|Now|Later", "Clerk|40,000|41,000", "Typist||39,000", "Manager|60,000|61,000"]
        );
    }

    #[test]
    fn a_heading_centred_in_the_body_spans_the_table() {
        let drawing = "
            Grade      Now       Later
            Clerk      40,000    41,000
                       Nights!
            Porter     30,000    31,000";
        assert_eq!(
            table(drawing),
            ["Grade|Now|Later", "Clerk|40,000|41,000", "Nights<1x3>||", "Porter|30,000|31,000"]
        );
    }
}
