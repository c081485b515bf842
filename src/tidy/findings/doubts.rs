//! Cells that do not fit their column, and so should be checked against the page.

use itertools::Itertools;

use crate::model::table::CellIndex;
use crate::model::value::parse_date;
use crate::tidy::draft::{Draft, Field};
use crate::tidy::values::number::Amount;
use crate::tidy::values::{FormatKind, Look};

/// With fewer cells, a column has no format to depart from.
const MIN_CELLS: usize = 4;
/// The share of a column that must agree before the rest are in doubt.
const CONSENSUS: f64 = 0.75;
/// A lost or gained digit changes an amount tenfold. Real amounts mostly stay within this factor.
const SIZE_FACTOR: f64 = 4.0;

/// On a scan, any cell of an odd format or size. In print, only amounts with the wrong mark.
pub fn find(draft: &Draft) -> Vec<CellIndex> {
    let typed = draft
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| matches!(field.kind(), FormatKind::Number | FormatKind::Date));
    let doubts = typed.flat_map(|(column, field)| {
        let rows = if draft.scanned { misread(field) } else { misprinted(field) };
        rows.into_iter().map(move |row| CellIndex { row, column })
    });
    doubts.sorted_by_key(|doubt| (doubt.row, doubt.column)).dedup().collect()
}

/// Cells that look like amounts, but that the column's decimal mark could not read.
fn misprinted(field: &Field) -> Vec<usize> {
    let unread = |row: usize| {
        let value = &field.values[row];
        field.kind() == FormatKind::Number
            && value.contains(['.', ','])
            && field.number(row).is_none()
            && Amount::parse(value).is_some()
    };
    (0..field.values.len()).filter(|&row| unread(row)).collect()
}

fn misread(field: &Field) -> Vec<usize> {
    let filled = (0..field.values.len()).filter(|&row| !field.values[row].is_empty());
    // Among a handful of cells, as in a signature block, words are as much at home as figures.
    let has_format = filled.clone().count() >= MIN_CELLS;
    if field.kind() == FormatKind::Date {
        let is_date = |row: usize| parse_date(&field.values[row]).is_some();
        return filled.filter(|&row| has_format && !is_date(row)).collect();
    }
    let (numbers, mut doubts): (Vec<_>, Vec<_>) =
        filled.partition(|&row| field.number(row).is_some());
    doubts.retain(|_| has_format);
    let printed = |row: usize| &field.printed[row];
    let mended = |&&row: &&usize| Look::of(printed(row)) == Look::Text;
    doubts.extend(numbers.iter().filter(mended));
    doubts.extend(dissenters(&numbers, |row| {
        let decimals = field.values[row].split_once('.').map(|(_, fraction)| fraction.len());
        (decimals, printed(row).contains('.'))
    }));
    if let Some(usual) = field.size().filter(|_| field.is_measure()) {
        let sizes = usual / SIZE_FACTOR..=usual * SIZE_FACTOR;
        let fits = |row| field.number(row).is_some_and(|n| n == 0.0 || sizes.contains(&n.abs()));
        doubts.extend(dissenters(&numbers, fits));
    }
    doubts
}

/// The rows that differ in `feature` from nearly all the others.
fn dissenters<T: Eq + std::hash::Hash>(rows: &[usize], feature: impl Fn(usize) -> T) -> Vec<usize> {
    let counts = rows.iter().map(|&row| feature(row)).counts();
    let agreed =
        |count: usize| rows.len() >= MIN_CELLS && count as f64 >= rows.len() as f64 * CONSENSUS;
    let Some((usual, _)) = counts.into_iter().find(|&(_, count)| agreed(count)) else {
        return Vec::new();
    };
    rows.iter().copied().filter(|&row| feature(row) != usual).collect()
}
