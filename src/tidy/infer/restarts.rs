//! Where a header starts again in the middle of a grid, and with it another table.

use itertools::Itertools;

use super::sample::RowSample;
use super::zones::Zones;
use crate::tidy::Audience;
use crate::tidy::frame::Frame;
use crate::tidy::text::{opens_note, same_wording};
use crate::tidy::values::Look;

/// The titles and upper tiers of a table that starts inside a grid take no more rows than this.
const MOST_ROWS_ABOVE: usize = 3;

/// The index in the body at which another table starts.
pub fn next_table(frame: &Frame<'_>, zones: Zones<'_>, audience: Audience) -> Option<usize> {
    let &header = zones.header.first().filter(|_| frame.columns.len() > 1)?;
    let (body, sample) = (zones.body, RowSample::new(frame, zones.body));
    let is_title = |&&row: &&usize| frame.lone(row).is_some_and(|(_, text)| !opens_note(text));
    let start = |index: usize| {
        let row = body[index];
        let titles =
            || body[1..index].iter().rev().take(MOST_ROWS_ABOVE).take_while(is_title).count();
        if repeats(frame, row, header) {
            Some(index - titles()).filter(|&start| start < index)
        } else if has_other_corner(frame, row, header) && index + 1 < body.len() {
            Some(index - titles())
        } else if let Some(start) = under_new_tiers(frame, zones, index) {
            Some(start)
        } else if (audience == Audience::Page || frame.follows_gap(row))
            && is_new_header(&sample, body, index, zones.header)
        {
            let is_above = |&&row: &&usize| {
                !frame.has_values(row) && frame.filled(row).all(|(_, text)| !opens_note(text))
            };
            Some(
                index
                    - body[1..index]
                        .iter()
                        .rev()
                        .take(MOST_ROWS_ABOVE)
                        .take_while(is_above)
                        .count(),
            )
        } else {
            None
        }
    };
    (1..body.len()).find_map(start)
}

/// Where a header starts that repeats a lower tier at `index` under other words, as `Six months`
/// does with the dates of `Three months`.
fn under_new_tiers(frame: &Frame<'_>, zones: Zones<'_>, index: usize) -> Option<usize> {
    let row = zones.body[index];
    let tier = (1..zones.header.len()).find(|&tier| repeats(frame, row, zones.header[tier]))?;
    let start = index.checked_sub(tier).filter(|&start| start > 0 && frame.lone(row).is_none())?;
    let mut tiers = zones.body[start..index].iter().zip(zones.header);
    let places = |row: usize| frame.filled(row).map(|(col, _)| col);
    let is_alike = tiers.clone().all(|(&own, &first)| places(own).eq(places(first)));
    (is_alike && tiers.any(|(&own, &first)| !repeats(frame, own, first))).then_some(start)
}

/// Whether a row has a name of its own over each of several columns of values, with values above it
/// and below it.
fn is_new_header(sample: &RowSample<'_>, body: &[usize], index: usize, header: &[usize]) -> bool {
    let (frame, row) = (sample.frame, body[index]);
    let values =
        sample.value_columns.iter().filter(|&&(col, _)| Some(&col) != frame.columns.first());
    let names = values.clone().filter(|&&(col, _)| !frame.text(row, col).is_empty());
    let is_name = |&(col, usual): &(usize, Look)| match frame.look(row, col) {
        Look::Text => {
            frame.text(row, col).starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        }
        // Years and dates are names only where the header has them.
        look @ (Look::Year | Look::Date) => {
            look != usual && header.iter().any(|&above| frame.look(above, col) == look)
        }
        _ => false,
    };
    let is_valued = |&row: &usize| {
        names.clone().all(|&(col, usual)| [usual, Look::Missing].contains(&frame.look(row, col)))
    };
    // The fewer the names, the more rows must bear them out.
    let below = if names.clone().nth(2).is_some() { 1 } else { 2 };
    names.clone().all(is_name)
        && names.clone().count() > (values.count() / 2).max(1)
        && names.clone().map(|&(col, _)| frame.text(row, col)).all_unique()
        && !header.iter().any(|&above| repeats(frame, row, above))
        && body[..index].iter().any(is_valued)
        && body.get(index + 1..=index + below).is_some_and(|next| next.iter().all(is_valued))
}

/// Whether `row` says what the `header` row says.
pub fn repeats(frame: &Frame<'_>, row: usize, header: usize) -> bool {
    frame.columns.iter().all(|&col| agree(frame, row, header, col))
}

/// Whether `row` says what the `header` row says, but for the first cell of each.
pub fn has_other_corner(frame: &Frame<'_>, row: usize, header: usize) -> bool {
    let mut names = frame.filled(header);
    let Some((corner, _)) = names.next() else { return false };
    frame.columns.iter().all(|&col| agree(frame, row, header, col) != (col == corner))
        && !frame.text(row, corner).is_empty()
        && names.any(|(_, text)| Look::of(text) != Look::Number)
}

fn agree(frame: &Frame<'_>, row: usize, header: usize, col: usize) -> bool {
    let (text, name) = (frame.text(row, col), frame.text(header, col));
    text.is_empty() == name.is_empty() && same_wording(text, name)
}
