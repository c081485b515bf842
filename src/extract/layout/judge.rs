//! Tells tables from what merely lines up: clauses, lists, prose and charts.

use super::charts::{has_axis, is_diagram};

use super::contents::is_contents;
use super::lexicon::is_marker;
use super::page::Rect;
use super::region::RuledBy;
use super::rules::{FULL_RULE, RulingLines};
use super::table::{PageTable, TextCell};
use crate::extract::glance::Glance;

/// A table has text in at least this share of its cells; a chart's labels are scattered.
const LEAST_FILLED: f32 = 0.3;
/// Cells with more words than this, on average, are prose.
const SHORT_CELL: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RegionVerdict {
    Table,
    /// A chart or a contents page, no part of which is a table either.
    Other,
    /// Not a table as a whole, though a part of it may be.
    Unproven,
}

pub(super) fn judge(table: &PageTable, rules: &RulingLines, drawings: &[Rect]) -> RegionVerdict {
    // A lone row of amounts in a frame is the end of a table that began on the page before.
    let is_tail = table.ruled_by == RuledBy::Frame
        && table.entries.iter().any(|entry| entry.kind == Glance::Amount && entry.cols.start > 0);
    // OCR finds specks and strokes in a crest or a signature.
    let legible = table.entries.iter().filter(|entry| {
        entry.text.contains(char::is_numeric) || entry.text.matches(char::is_alphabetic).count() > 1
    });
    if table.width < 2 || legible.count() < 2 || (table.height < 2 && !is_tail) || is_list(table) {
        return RegionVerdict::Unproven;
    }
    if is_diagram(table, drawings) || has_axis(table, drawings) || is_contents(table) {
        return RegionVerdict::Other;
    }
    let drawn = drawings.iter().any(|drawing| table.area.holds(drawing));
    let proven = match table.ruled_by {
        RuledBy::Frame => true,
        RuledBy::Ladder => table.height > 2 || has_numbers(table),
        RuledBy::Open => has_numbers(table) || (!drawn && is_orderly_text(table, rules)),
    };
    if proven && table.filled() >= LEAST_FILLED {
        RegionVerdict::Table
    } else {
        RegionVerdict::Unproven
    }
}

fn divided_rows(table: &PageTable) -> Vec<&[TextCell]> {
    table.rows().filter(|row| row.len() > 1).collect()
}

fn names_columns(row: &[TextCell]) -> bool {
    row.iter().all(|entry| !entry.kind.is_number() && !is_marker(&entry.text))
}

/// Whether enough rows have numbers after their label for that to be no accident.
fn has_numbers(table: &PageTable) -> bool {
    let rows = divided_rows(table);
    let numeric = rows.iter().filter(|row| row[1..].iter().any(|e| e.kind.is_number())).count();
    let amounts =
        table.entries.iter().filter(|e| e.cols.start > 0 && e.kind == Glance::Amount).count();
    let headed = rows.first().is_some_and(|row| names_columns(row));
    2 * numeric >= rows.len()
        && match numeric {
            0 | 1 => {
                headed && (amounts > 1 || (table.ruled_by == RuledBy::Ladder && table.width > 2))
            }
            2 => headed || amounts > 3 || table.ruled_by == RuledBy::Ladder,
            _ => true,
        }
}

/// Text alone needs a header, and ruling lines or else short cells that fill their rows.
fn is_orderly_text(table: &PageTable, rules: &RulingLines) -> bool {
    let rows = divided_rows(table);
    let [header, first, _, ..] = rows[..] else { return false };
    let words: usize = table.entries.iter().map(TextCell::word_count).sum();
    let short = words <= SHORT_CELL * table.entries.len();
    let numbered = 2 * rows.iter().filter(|row| is_marker(&row[0].text)).count() >= rows.len();
    let wide = rows.iter().filter(|row| row.len() > 2).count();
    let is_bold = |row: &[TextCell]| row.iter().all(|entry| entry.bold);
    let plainly_headed = rows.len() == table.height && is_bold(header) && !is_bold(first);
    let plainly_wide = !numbered && wide > 3 && 4 * wide >= 3 * table.height;
    names_columns(header) && (is_ruled(table, rules) || (short && (plainly_headed || plainly_wide)))
}

/// Whether lines cross the table under its header and under its last row.
fn is_ruled(table: &PageTable, rules: &RulingLines) -> bool {
    let (area, em) = (table.area, table.em());
    let crossed = |top, bottom| rules.cover(top, bottom, area) > FULL_RULE;
    crossed(area.top + em / 2.0, area.mid_y())
        && crossed(area.bottom - em / 2.0, area.bottom + 2.0 * em)
}

/// Whether the rows are numbered clauses or bulleted items.
fn is_list(table: &PageTable) -> bool {
    let is_item = |row: &[TextCell]| match row {
        [markers @ .., text] => {
            text.kind.is_wording() && markers.iter().all(|entry| is_marker(&entry.text))
        }
        [] => false,
    };
    table.rows().all(is_item)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::grids;

    #[test]
    fn numbered_clauses_are_no_table() {
        let drawing = "
            12.1    Leave is earned daily.
            12.2    It may be taken in:
                    (a)    whole days; or
                    (b)    half days.
            12.3    It is paid out on leaving.";
        assert_eq!(grids(drawing), []);
    }

    #[test]
    fn a_boxed_paragraph_is_no_table() {
        let drawing = "
            +------------------------------+
            | Take care                    |
            +------------------------------+
            | Rates change every year.     |
            +------------------------------+";
        assert_eq!(grids(drawing), []);
    }

    #[test]
    fn two_columns_of_prose_are_no_table() {
        let drawing = "
            The board met twice in the year and      Members asked about the cost of the
            agreed that all of the rates should      change and were told that it can be
            rise in line with the prices of the      met from the savings that were made
            goods that its employees most often      when the two offices moved into one";
        assert_eq!(grids(drawing), []);
    }
}
