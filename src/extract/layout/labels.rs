//! Works out which rows a label stands for, when no ruling line shows it.

use std::ops::Range;

use itertools::Itertools;

use super::lattice::Lattice;
use super::lexicon::runs_on;
use super::page::Rect;
use super::text::Phrase;

/// More lines than this, one beside each row, are a list and not a label.
const MOST_LINES: usize = 3;
/// A label is centred on some rows if it is within this many ems of their middle.
const OFF_CENTRE: f32 = 0.6;
/// Rows this many times further apart than usual are in different groups.
const GROUP_PITCH: f32 = 1.5;
/// A table in this many ruled bands has lines between its groups of rows.
const GROUPED_BANDS: usize = 4;

/// Whether these columns hold one label for both `row` and the row above.
pub(super) fn is_shared(lattice: &Lattice<'_>, row: usize, cols: &Range<usize>) -> bool {
    let is_cut = |row| row <= lattice.first_row || parts_groups(lattice, row, cols);
    if cols.end > lattice.first_values || is_cut(row) {
        return false;
    }
    let rows = stretch(lattice, row, is_cut);
    let own = slots(lattice, rows.clone(), cols);
    if let Some(groups) = centred_groups(&own) {
        return groups.iter().all(|group| rows.start + group.start != row);
    }
    let banded = lattice.rows.last().is_some_and(|last| last.band + 1 >= GROUPED_BANDS);
    let body = lattice.rows.len() - lattice.first_row;
    let is_group = rows.len() < body && (banded || 2 * rows.len() < body);
    // Where every row has text, it is one label only if the next column names the rows.
    let named_beside = || {
        let next = slots(lattice, rows.clone(), &(cols.end..cols.end + 1));
        banded && texts(&next).filter(|name| !name.kind.is_value()).count() == rows.len()
    };
    is_group && is_one_label(&own) && (!own.iter().all(Slot::is_filled) || named_beside())
}

/// Whether nearly every row of the ruled box around `row` has text of its own in these columns.
pub(super) fn is_listed(lattice: &Lattice<'_>, row: usize, cols: &Range<usize>) -> bool {
    let rows = stretch(lattice, row, |row| lattice.is_ruled_above(row, cols.start));
    let slots = slots(lattice, rows, cols);
    let filled = texts(&slots).count();
    let wraps = texts(&slots).tuple_windows().any(|(a, b)| runs_on(&a.text, &b.text));
    let many = filled > MOST_LINES || (filled == MOST_LINES && !wraps);
    (many && 4 * filled >= 3 * slots.len()) || are_alike(&slots)
}

/// Whether a ruling line parts `row` from the one above or, outside a box, a gap or a heading does.
fn parts_groups(lattice: &Lattice<'_>, row: usize, cols: &Range<usize>) -> bool {
    let is_heading = |row| !lattice.phrases(row).any(|phrase| phrase.kind.is_value());
    let boxed = lattice.is_boxed(cols.start) && lattice.walled.get(cols.end) == Some(&true);
    let apart = lattice.middles[row] - lattice.middles[row - 1] > GROUP_PITCH * lattice.pitch;
    lattice.is_ruled_above(row, cols.start)
        || (!boxed && (apart || is_heading(row) || is_heading(row - 1)))
}

/// The rows around `row`, as far as the nearest above which `is_cut`.
fn stretch(lattice: &Lattice<'_>, row: usize, is_cut: impl Fn(usize) -> bool) -> Range<usize> {
    let start = (1..row).rfind(|&row| is_cut(row)).unwrap_or_default();
    start..(row + 1..lattice.rows.len()).find(|&row| is_cut(row)).unwrap_or(lattice.rows.len())
}

fn slots<'r>(lattice: &Lattice<'r>, rows: Range<usize>, cols: &Range<usize>) -> Vec<Slot<'r>> {
    let slot = |row| {
        let phrases = lattice.phrases(row).filter(|p| cols.contains(&lattice.place(p, row).start));
        Slot { y: lattice.middles[row], phrases: phrases.collect() }
    };
    rows.map(slot).collect()
}

/// One column's share of one row.
struct Slot<'r> {
    /// The row's height on the page.
    y: f32,
    phrases: Vec<&'r Phrase<'r>>,
}

impl Slot<'_> {
    fn is_filled(&self) -> bool {
        !self.phrases.is_empty()
    }
}

fn texts<'r>(slots: &[Slot<'r>]) -> impl Iterator<Item = &'r Phrase<'r>> {
    slots.iter().filter_map(|slot| slot.phrases.first().copied())
}

/// Whether the texts read like items of one list, not like the lines of one label.
fn are_alike(slots: &[Slot<'_>]) -> bool {
    let alike = |(a, b): (&Phrase<'_>, &Phrase<'_>)| {
        a.words[0].text == b.words[0].text || (a.kind.is_value() && b.kind.is_value())
    };
    texts(slots).tuple_windows().any(alike)
}

/// The runs of rows that have text.
fn blocks(slots: &[Slot<'_>]) -> Vec<Range<usize>> {
    let filled = slots.iter().positions(Slot::is_filled).map(|row| row..row + 1);
    filled
        .coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) })
        .collect()
}

fn is_label(block: &[Slot<'_>]) -> bool {
    block.len() <= MOST_LINES && !are_alike(block)
}

/// Whether the rows have just one label between them, on one line or wrapped over a few.
fn is_one_label(slots: &[Slot<'_>]) -> bool {
    matches!(&blocks(slots)[..], [block] if is_label(&slots[block.clone()]))
}

/// The groups into which the rows fall, if each label is centred on its own and none is left over.
fn centred_groups(slots: &[Slot<'_>]) -> Option<Vec<Range<usize>>> {
    let blocks = blocks(slots);
    let mut groups: Vec<Range<usize>> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let label = Some(&slots[block.clone()]).filter(|block| is_label(block))?;
        let rect =
            Rect::around(label.iter().flat_map(|slot| &slot.phrases).map(|phrase| phrase.rect));
        let em = label[0].phrases[0].rect.height();
        let start = groups.last().map_or(0, |before| before.end);
        let off_centre =
            |end: usize| (slots[start].y.midpoint(slots[end - 1].y) - rect.mid_y()).abs();
        let limit = blocks.get(index + 1).map_or(slots.len(), |next| next.start);
        let is_last = index + 1 == blocks.len();
        let ends = if is_last { limit } else { block.end }..=limit;
        let end = ends.min_by(|&a, &b| off_centre(a).total_cmp(&off_centre(b)))?;
        // A label set in a row, beside an even number of them, is half a row off.
        let slack = if is_last && block.start > start {
            slots[block.start].y - slots[block.start - 1].y
        } else {
            em
        };
        groups.push((off_centre(end) < OFF_CENTRE * slack.max(em)).then_some(start..end)?);
    }
    // Labels at the tops of equal groups would pass too, as groups of one row and of many by turns.
    (groups.first()? != &blocks[0]).then_some(groups)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn centred_labels_span_their_groups() {
        let drawing = "
            Grade      Step    Pay
                       1       40,000
            Clerk      2       41,000
                       3       42,000
                       1       60,000
            Manager    2       61,000
                       3       62,000";
        assert_eq!(
            table(drawing),
            [
                "Grade|Step|Pay",
                "Clerk<3x1>|1|40,000",
                "|2|41,000",
                "|3|42,000",
                "Manager<3x1>|1|60,000",
                "|2|61,000",
                "|3|62,000"
            ]
        );
    }

    #[test]
    fn labels_at_the_top_of_equal_groups_are_not_taken_for_centred() {
        let drawing = "
            Grade      Step    Pay
            Clerk      1       40,000
                       2       41,000
            Manager    1       60,000
                       2       61,000";
        assert_eq!(
            table(drawing),
            ["Grade|Step|Pay", "Clerk|1|40,000", "|2|41,000", "Manager|1|60,000", "|2|61,000"]
        );
    }
}
