//! Tells tables from what merely lines up: contents pages, clauses, lists, prose and charts.

use itertools::Itertools;

use super::lexicon::{Kind, is_marker};
use super::page::Rect;
use super::rules::Rules;
use super::table::{Entry, Table};

/// A table has text in at least this share of its cells; a chart's labels are scattered.
const LEAST_FILLED: f32 = 0.3;
/// So many curves and slanted lines among the text make a chart or a diagram.
const CHART_STROKES: usize = 6;
/// Cells with more words than this, on average, are prose.
const SHORT_CELL: usize = 5;

pub(super) fn is_framed_table(table: &Table, drawings: &[Rect]) -> bool {
    table.width > 1
        && table.height > 1
        && !is_chart(table, drawings)
        && !is_contents(table)
        && !is_list(table)
}

/// Without a frame, a table needs a column of numbers, or ruling lines, or many short cells.
pub(super) fn is_open_table(table: &Table, rules: &Rules, drawings: &[Rect]) -> bool {
    if !is_framed_table(table, drawings) {
        return false;
    }
    let rows = table.rows().filter(|row| row.len() > 1).collect_vec();
    let numeric =
        rows.iter().filter(|row| row[1..].iter().any(|entry| entry.kind.is_number())).count();
    let amounts = table
        .entries
        .iter()
        .filter(|entry| entry.cols.start > 0 && entry.kind == Kind::Amount)
        .count();
    let headed = rows.first().is_some_and(|row| {
        row.iter().all(|entry| !entry.kind.is_number() && !is_marker(&entry.text))
    });
    let words: usize = table.entries.iter().map(Entry::word_count).sum();
    let short = words <= SHORT_CELL * table.entries.len();
    let marked = rows.iter().filter(|row| is_marker(&row[0].text)).count();
    let full = rows.iter().filter(|row| row.len() > 2).count();
    if 2 * numeric >= rows.len() && (numeric > 2 || (numeric == 2 && (headed || amounts > 3))) {
        return true;
    }
    rows.len() > 2
        && headed
        && (is_ruled(table, rules)
            || (short && 2 * marked < rows.len() && full > 3 && 4 * full >= 3 * table.height)
            || (short
                && rows.len() == table.height
                && rows[0].iter().all(|e| e.bold)
                && !rows[1].iter().all(|e| e.bold)))
}

/// Whether lines cross the table under its header and under its last row.
fn is_ruled(table: &Table, rules: &Rules) -> bool {
    let Some(em) = table.entries.iter().map(|entry| entry.rect.height()).reduce(f32::min) else {
        return false;
    };
    let area = table.area;
    let crossed = |top, bottom| rules.cover(top, bottom, area) > 0.9;
    crossed(area.top + em / 2.0, area.mid_y())
        && crossed(area.bottom - em / 2.0, area.bottom + 2.0 * em)
}

fn is_chart(table: &Table, drawings: &[Rect]) -> bool {
    let filled: usize = table.entries.iter().map(|entry| entry.rows.len() * entry.cols.len()).sum();
    let filled = filled as f32 / (table.width * table.height) as f32;
    let strokes = drawings.iter().filter(|drawing| table.area.holds(drawing)).count();
    filled < LEAST_FILLED || (strokes >= CHART_STROKES && filled < 0.75)
}

/// Whether the rows are titles that end in rising page numbers.
fn is_contents(table: &Table) -> bool {
    let is_title = |entry: &Entry| entry.kind == Kind::Text;
    let page = |row: &[Entry]| match row {
        [.., title, page] if is_title(title) && row.len() <= 4 => {
            page.text.parse::<u16>().ok().filter(|&n| n < 1000)
        }
        _ => None,
    };
    let pages = table.rows().filter_map(page).collect_vec();
    let rising = pages.iter().tuple_windows().filter(|(a, b)| a <= b).count();
    let named = table.rows().next().is_some_and(|row| {
        matches!(row, [_, .., last] if is_title(last) && !last.text.to_lowercase().contains("page") && last.cols.end == table.width)
    });
    let divided = table.rows().filter(|row| row.len() > 1).count();
    !named
        && pages.len() > 1
        && 5 * pages.len() >= 3 * divided
        && 10 * rising >= 9 * (pages.len() - 1)
}

/// Whether the rows are numbered clauses or bulleted items.
fn is_list(table: &Table) -> bool {
    let is_item = |row: &[Entry]| match row {
        [markers @ .., text] => {
            text.kind == Kind::Text && markers.iter().all(|entry| is_marker(&entry.text))
        }
        [] => false,
    };
    table.rows().all(is_item)
}
