//! Mends the columns of a table on a page, where the layout need not follow the table's logic.

use itertools::Itertools;

use super::draft::{Draft, Field};
use super::text::same_wording;
use crate::model::address::Addresses;
use crate::model::texts::Texts;

/// A header may be set one column to the side of its cells.
pub fn adopt_stray_headers(fields: &mut Vec<Field>) {
    for index in (1..fields.len()).rev() {
        let Some([left, right]) = fields.get_mut(index - 1..=index) else { continue };
        let (header, cells, spare) = match (left.is_blank(), right.is_blank()) {
            (true, false) => (left, right, index - 1),
            (false, true) => (right, left, index),
            _ => continue,
        };
        if cells.tiers.is_empty() || cells.tiers == header.tiers {
            (cells.name, cells.tiers) = (header.name.clone(), header.tiers.clone());
            cells.header_cells.clone_from(&header.header_cells);
            fields.remove(spare);
        }
    }
}

/// Under a header that spans two columns, cells may be set in either. If no row uses both, they
/// are one column. So are a currency sign and the amount that is set apart from it.
pub fn merge_halves(fields: &mut Vec<Field>) {
    for index in (1..fields.len()).rev() {
        let Some([left, right]) = fields.get_mut(index - 1..=index) else { continue };
        let pairs = left.printed.iter().zip(right.printed.iter());
        let twins = !left.tiers.is_empty() && left.tiers == right.tiers;
        let apart = twins && pairs.clone().all(|(a, b)| a.is_empty() || b.is_empty());
        let signs = (twins || left.tiers.is_empty() || right.tiers.is_empty())
            && !left.is_blank()
            && left.printed.iter().all(|text| matches!(text, "" | "$" | "£" | "€"));
        if apart || signs {
            let joined = pairs.map(|(a, b)| [a, b].concat()).collect();
            let half = |row: usize| if right.printed[row].is_empty() { &*left } else { &*right };
            let addresses =
                (0..left.printed.len()).map(|row| half(row).addresses.get(row)).collect();
            let unnamed = if left.tiers.is_empty() { index - 1 } else { index };
            fields.remove(unnamed);
            (fields[index - 1].printed, fields[index - 1].addresses) = (joined, addresses);
        }
    }
}

/// A long, narrow table may be printed in blocks side by side, each under the same headers.
pub fn stack_blocks(draft: &mut Draft) {
    let headers = draft.fields.iter().map(Field::header).collect_vec();
    let repeats = |&width: &usize| {
        headers.len().is_multiple_of(width)
            && headers.iter().zip(&headers[width..]).all(|(a, b)| same_wording(a, b))
    };
    let named = headers.iter().all(|header| !header.is_empty()) && !headers.iter().all_equal();
    let Some(width) = (2..=headers.len() / 2).find(repeats).filter(|_| named) else { return };
    let (mut stacked, mut pages) =
        (vec![(Texts::default(), Addresses::default()); width], Vec::new());
    for block in draft.fields.chunks(width) {
        for row in (0..draft.rows()).filter(|&row| block.iter().any(|f| !f.printed[row].is_empty()))
        {
            for ((cells, addresses), field) in stacked.iter_mut().zip(block) {
                cells.push(&field.printed[row]);
                addresses.push(field.addresses.get(row));
            }
            pages.push(draft.pages[row]);
        }
    }
    draft.fields.truncate(width);
    for (field, column) in draft.fields.iter_mut().zip(stacked) {
        (field.printed, field.addresses) = column;
    }
    draft.pages = pages;
}
