//! Extends ruled tables over the labels, header and rows that are printed outside their lines.

use itertools::Itertools;

use super::page::Rect;
use super::region::RuledBy;
use super::text::{Line, Phrase, median};

/// A further row has at least this share of the usual number of cells.
const FULL_ROW: f32 = 0.6;
/// A row that starts within this many ems of a table's last is its neighbour.
const TOUCHING: f32 = 1.2;

/// The area of the tables at `parts` with what a run of `lines` adds; `None` if it adds nothing.
pub(super) fn extended(lines: &[Line<'_>], parts: &[Rect], ruled_by: RuledBy) -> Option<Rect> {
    let whole = Rect::around(parts.iter().copied());
    let inside = |phrase: &Phrase<'_>| parts.iter().any(|part| part.holds(&phrase.rect));
    let (mut rows, outside): (Vec<_>, Vec<_>) =
        lines.iter().partition(|line| line.phrases.iter().any(inside));
    rows.retain(|line| line.is_divided());
    let (above, below): (Vec<_>, Vec<_>) =
        outside.into_iter().partition(|line| line.rect.top < whole.top);

    let mut area = whole;
    if 3 * rows.iter().filter(|row| !row.phrases.iter().all(inside)).count() > 2 * rows.len() {
        area =
            area.union(Line::around(lines.iter().filter(|line| line.rect.overlap_y(&whole) > 0.0)));
    }
    let width = area;
    let fits = |line: &&&Line<'_>| {
        line.is_divided()
            && line.phrases[1..].iter().all(|phrase| phrase.rect.overlap_x(&width) > 0.0)
    };

    // A frame closes its table, but a ladder may lack its top and bottom rungs.
    let open = ruled_by == RuledBy::Ladder;
    let is_record = |line: &Line<'_>| {
        !line.is_bold() && line.phrases[1..].iter().all(|phrase| phrase.kind.is_number())
    };
    let headless = rows
        .first()
        .is_some_and(|first| first.has_amounts() || first.is_refrain() || is_record(first));
    if above.iter().filter(fits).any(|line| open || headless || line.has_amounts()) {
        area = area.union(Line::around(above));
    }
    let cells = median(rows.iter().map(|row| row.phrases.len() as f32))?;
    let is_row =
        |line: &&&Line<'_>| line.has_numbers() && line.phrases.len() as f32 >= FULL_ROW * cells;
    // One row is enough if it touches the frame, as a total or the last of some shaded rows does.
    let further = below.iter().filter(fits).filter(is_row).collect_vec();
    let touches = |line: &&&Line<'_>| {
        line.has_amounts() && line.rect.top - whole.bottom < TOUCHING * line.em()
    };
    if further.len() > usize::from(!open) || further.first().is_some_and(touches) {
        area = area.union(Line::around(below));
    }
    (area != whole).then_some(area)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn labels_and_a_header_outside_the_frame_belong_to_it() {
        let drawing = "
            Grade       Now        Later
                      +----------+----------+
            Clerk     | 40,000   | 41,000   |
                      +----------+----------+
            Typist    | 38,000   | 39,000   |
                      +----------+----------+
            Manager   | 60,000   | 61,000   |
                      +----------+----------+";
        assert_eq!(
            table(drawing),
            [
                "Grade|Now|Later",
                "Clerk|40,000|41,000",
                "Typist|38,000|39,000",
                "Manager|60,000|61,000"
            ]
        );
    }
}
