//! The rows of a header become one list of texts for each column.

use itertools::Itertools;

use crate::model::address::Address;
use crate::tidy::Audience;
use crate::tidy::frame::Frame;
use crate::tidy::layout::Header;
use crate::tidy::text::{append_line, same_wording, unwrap};

#[derive(Clone, Copy, Default)]
struct HeaderCell<'g> {
    text: &'g str,
    address: Option<Address>,
    shared: bool,
}

/// The header of every column of the grid, empty ones included.
pub fn flatten(frame: &Frame<'_>, rows: &[usize], audience: Audience) -> Vec<Header> {
    let mut cells = rows.iter().map(|&row| header_row(frame, row)).collect_vec();
    let merged = cells.iter().flatten().any(|cell| cell.shared);
    if !merged && (audience == Audience::Data || has_twins(frame, &cells)) {
        spread_groups(frame, &mut cells);
    }
    let column = |col: usize| {
        let cells = cells.iter().map(move |row| row[col]).filter(|cell| !cell.text.is_empty());
        let printed = |cell: HeaderCell<'_>| Some((cell.address?, unwrap(cell.text).into_owned()));
        Header { tiers: tiers(cells.clone(), audience), cells: cells.filter_map(printed).collect() }
    };
    (0..frame.grid.width).map(column).collect()
}

/// Whether `header` is `whole` with some lower tiers left blank, so that it can no longer tell its
/// columns apart.
pub fn abridges(header: &[Header], whole: &[Header]) -> bool {
    let begins = |(Header { tiers: own, .. }, Header { tiers: full, .. }): (&Header, &Header)| {
        own.len() <= full.len() && own.iter().zip(full).all(|(a, b)| same_wording(a, b))
    };
    let is_distinct = |header: &[Header]| {
        header.iter().map(|own| &own.tiers).filter(|tiers| !tiers.is_empty()).all_unique()
    };
    header.len() == whole.len()
        && !is_distinct(header)
        && is_distinct(whole)
        && header.iter().zip(whole).all(begins)
}

fn header_row<'g>(frame: &Frame<'g>, row: usize) -> Vec<HeaderCell<'g>> {
    let mut cells = vec![HeaderCell::default(); frame.grid.width];
    for &col in &frame.columns {
        let origin = frame.merge(row, col).filter(|span| span.row == row).map_or(col, |s| s.col);
        let source = if frame.text(row, col).is_empty() { origin } else { col };
        let text = frame.text(row, source);
        let address = Some(frame.address(row, source));
        cells[col] =
            HeaderCell { text, address, shared: !text.is_empty() && frame.reach(row, col) > 1 };
    }
    cells
}

/// Whether two columns have the same header, which suggests that a group's name is missing.
fn has_twins(frame: &Frame<'_>, cells: &[Vec<HeaderCell<'_>>]) -> bool {
    let headers = frame.columns.iter().map(|&col| cells.iter().map(|row| row[col].text).join(""));
    !headers.filter(|header| !header.is_empty()).all_unique()
}

/// Where the file records no merges, a group's name is written once, over its first column.
fn spread_groups(frame: &Frame<'_>, cells: &mut [Vec<HeaderCell<'_>>]) {
    for tier in 0..cells.len().saturating_sub(1) {
        for (&left, &col) in frame.columns.iter().tuple_windows() {
            let named_below =
                |col: usize| cells[tier + 1..].iter().any(|r| !r[col].text.is_empty());
            let same_group = cells[..tier].iter().all(|row| row[left].text == row[col].text);
            let open = cells[tier][col].text.is_empty() && !cells[tier][left].text.is_empty();
            if open && same_group && named_below(left) && named_below(col) {
                cells[tier][left].shared = true;
                cells[tier][col] = cells[tier][left];
            }
        }
    }
}

fn tiers<'g>(cells: impl Iterator<Item = HeaderCell<'g>>, audience: Audience) -> Vec<String> {
    let mut tiers: Vec<String> = Vec::new();
    let mut own_tier = false;
    for cell in cells.dedup_by(|a, b| a.text == b.text) {
        match tiers.last_mut().filter(|_| own_tier && !cell.shared) {
            Some(tier) if audience == Audience::Page => append_line(tier, &unwrap(cell.text)),
            // Only a page breaks a word between two rows.
            Some(tier) => tier.extend([" ", &unwrap(cell.text)]),
            None => tiers.push(unwrap(cell.text).into_owned()),
        }
        own_tier = !cell.shared;
    }
    tiers
}
