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
/// Text this many ems from the middle of its row is not level with the other cells.
const OFF_LINE: f32 = 0.15;
/// Rows this many times further apart than usual are in different groups.
const GROUP_PITCH: f32 = 1.5;
/// A table in this many ruled bands has lines between its groups of rows.
const GROUPED_BANDS: usize = 4;

/// Whether these columns hold one label for both `row` and the row above.
pub(super) fn is_shared(lattice: &Lattice<'_>, row: usize, cols: &Range<usize>) -> bool {
    let is_cut = |row| row <= lattice.first_row || parts_groups(lattice, row, cols);
    if cols.end > lattice.first_values.max(1) || is_cut(row) {
        return false;
    }
    let rows = stretch(lattice, row, is_cut);
    let own = slots(lattice, rows.clone(), cols);
    let body = lattice.rows.len() - lattice.first_row;
    // Right of a column that names every row, a blank is a missing value.
    if cols.start > 0 && slots(lattice, rows.clone(), &(0..1)).iter().all(RowShare::is_filled) {
        return false;
    }
    let is_off_line = own.iter().any(RowShare::is_off_line);
    if lattice.first_values == 0 && !is_off_line {
        return false;
    }
    if let Some(groups) = centred_groups(&own) {
        // One label halfway down a page may well head a group that starts there.
        let is_sure = groups.len() > 1 || rows.len() < body || is_off_line;
        return is_sure && groups.iter().all(|group| rows.start + group.start != row);
    }
    let banded = lattice.rows.last().is_some_and(|last| last.band + 1 >= GROUPED_BANDS);
    let is_group = rows.len() < body && (banded || 2 * rows.len() < body);
    // Where every row has text, it is one label only if it reads on and the next column names the rows.
    let named_beside = || {
        let next = slots(lattice, rows.clone(), &(cols.end..cols.end + 1));
        banded
            && reads_on(lattice, &own, cols)
            && texts(&next).filter(|name| !name.kind.is_value()).count() == rows.len()
    };
    is_group && is_one_label(&own) && (!own.iter().all(RowShare::is_filled) || named_beside())
}

/// Whether the texts are lines of one label: by their wording, or as "Senior" over "Level 1" is
/// when another label starts with "Senior" too.
fn reads_on(lattice: &Lattice<'_>, own: &[RowShare<'_>], cols: &Range<usize>) -> bool {
    let recurs = |first: &Phrase<'_>| {
        let column = slots(lattice, lattice.first_row..lattice.rows.len(), cols);
        texts(&column).filter(|text| text.words[0].text == first.words[0].text).count() > 1
    };
    let mut pairs = texts(own).tuple_windows();
    pairs.any(|(a, b)| runs_on(&a.text, &b.text) || (own.len() == 2 && recurs(a)))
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

fn slots<'r>(lattice: &Lattice<'r>, rows: Range<usize>, cols: &Range<usize>) -> Vec<RowShare<'r>> {
    let slot = |row| {
        let phrases = lattice.phrases(row).filter(|p| cols.contains(&lattice.place(p, row).start));
        RowShare { y: lattice.middles[row], phrases: phrases.collect() }
    };
    rows.map(slot).collect()
}

/// One column's share of one row.
struct RowShare<'r> {
    /// The row's height on the page.
    y: f32,
    phrases: Vec<&'r Phrase<'r>>,
}

impl RowShare<'_> {
    fn is_filled(&self) -> bool {
        !self.phrases.is_empty()
    }

    /// Whether its text is set between two rows.
    fn is_off_line(&self) -> bool {
        self.phrases.iter().any(|p| (p.rect.mid_y() - self.y).abs() > OFF_LINE * p.rect.height())
    }
}

fn texts<'r>(slots: &[RowShare<'r>]) -> impl Iterator<Item = &'r Phrase<'r>> {
    slots.iter().filter_map(|slot| slot.phrases.first().copied())
}

/// Whether the texts read like items of one list, not like the lines of one label.
fn are_alike(slots: &[RowShare<'_>]) -> bool {
    let alike = |(a, b): (&Phrase<'_>, &Phrase<'_>)| {
        a.words[0].text == b.words[0].text || (a.kind.is_value() && b.kind.is_value())
    };
    texts(slots).tuple_windows().any(alike)
}

/// The runs of rows that have text.
fn blocks(slots: &[RowShare<'_>]) -> Vec<Range<usize>> {
    let filled = slots.iter().positions(RowShare::is_filled).map(|row| row..row + 1);
    filled
        .coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) })
        .collect()
}

fn is_label(block: &[RowShare<'_>]) -> bool {
    block.len() <= MOST_LINES && !are_alike(block)
}

/// Whether the rows have just one label between them, on one line or wrapped over a few.
fn is_one_label(slots: &[RowShare<'_>]) -> bool {
    matches!(&blocks(slots)[..], [block] if is_label(&slots[block.clone()]))
}

/// The groups into which the rows fall, if each label is centred on its own and none is left over.
fn centred_groups(slots: &[RowShare<'_>]) -> Option<Vec<Range<usize>>> {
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

    #[test]
    fn names_in_ruled_bands_keep_their_own_rows() {
        let drawing = "
            +--------+--------+------+
            | Farm   | Crop   | Tons |
            +--------+--------+------+
            | Ash    | Oats   | 1.5  |
            | Birch  | Rye    | 2.5  |
            +--------+--------+------+
            | Cedar  | Beet   | 3.5  |
            | Dell   | Kale   | 4.5  |
            +--------+--------+------+
            | Elm    | Peas   | 5.5  |
            | Fir    | Hops   | 6.5  |
            +--------+--------+------+";
        assert_eq!(table(drawing)[1..3], ["Ash|Oats|1.5", "Birch|Rye|2.5"]);
    }

    #[test]
    fn a_lone_text_halfway_down_a_column_spans_nothing() {
        let drawing = "
            Payee    Owner     Sum
            Mill               10.00
            Yard     Acme      20.00
            Dock               30.00";
        assert_eq!(
            table(drawing),
            ["Payee|Owner|Sum", "Mill||10.00", "Yard|Acme|20.00", "Dock||30.00"]
        );
    }
}
