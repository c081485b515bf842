//! Tells whether the cells of unruled rows sit on their last line, as a spreadsheet prints them.
//! The first lines of a wrapped cell then stand above the rest of their row.

use itertools::Itertools;

use super::columns::PageColumns;
use super::lexicon::runs_on;
use super::text::{Line, Phrase};

/// Fewer breaks may only be short lines that were ended by hand.
const FEWEST_SIGNS: i32 = 2;

/// Whether the line is only words, within columns after the first.
pub(super) fn is_fragment(line: &Line<'_>, columns: &PageColumns) -> bool {
    line.phrases.iter().all(|phrase| {
        let under = columns.under(&phrase.rect);
        under.start > 0 && under.len() == 1 && !phrase.kind.is_value()
    })
}

/// Whether the fragments among `lines` lead into the line below them, and do not end the one above.
pub(super) fn is_on_last_line(lines: &[Line<'_>], columns: &PageColumns) -> bool {
    let is_fragment = |line: &Line<'_>| is_fragment(line, columns);
    let [first, .., last] = lines else { return false };
    let column = |phrase: &Phrase<'_>| columns.under(&phrase.rect).start;
    let mut rights = columns.0.iter().map(|column| column.right).collect_vec();
    for phrase in lines.iter().filter(|line| is_fragment(line)).flat_map(|line| &line.phrases) {
        rights[column(phrase)] = rights[column(phrase)].max(phrase.rect.right);
    }
    let leads_into = |above: &Line<'_>, below: &Line<'_>| {
        let mut pairs = above.phrases.iter().cartesian_product(&below.phrases);
        pairs.any(|(above, below)| {
            column(above) == column(below) && breaks_before(above, below, rights[column(above)])
        })
    };
    let triples = lines.iter().tuple_windows().filter(|(_, line, _)| is_fragment(line));
    let signs = triples.map(|(above, line, below)| {
        i32::from(leads_into(line, below)) - i32::from(leads_into(above, line))
    });
    let opening = if is_fragment(first) && leads_into(first, &lines[1]) { FEWEST_SIGNS } else { 0 };
    !is_fragment(last) && opening + signs.sum::<i32>() >= FEWEST_SIGNS
}

/// Whether `below` may be the next line of the cell `above`, by its wording or for want of room
/// before the column's `right`.
fn breaks_before(above: &Phrase<'_>, below: &Phrase<'_>, right: f32) -> bool {
    runs_on(&above.text, &below.text) || above.rect.right + below.words[0].rect.width() > right
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn a_cell_that_wraps_upwards_stays_in_its_row() {
        let drawing = "
            Date          Payee                      Amount
            01/06/2020    Mill Ltd                   4,631.13
                          Kings College Hospital
            02/06/2020    Trust                      8,255.03
            03/06/2020    Yard Ltd                   1,891.01
                          Royal London Hospitals
            04/06/2020    Charity                    5,925.49";
        let rows = table(drawing);
        assert_eq!(rows[1], "01/06/2020|Mill Ltd|4,631.13");
        assert_eq!(rows[2], "02/06/2020|Kings College Hospital/Trust|8,255.03");
    }

    #[test]
    fn a_cell_that_wraps_downwards_does_too() {
        let drawing = "
            Date          Payee                      Amount
            01/06/2020    Kings College Hospital     4,631.13
                          Trust
            02/06/2020    Royal London Hospitals     8,255.03
                          Charity
            03/06/2020    Yard Ltd                   1,891.01";
        assert_eq!(table(drawing)[1], "01/06/2020|Kings College Hospital/Trust|4,631.13");
    }
}
