//! Mends the numbers and dates that are broken over two lines of a narrow ruled cell.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::region::Region;
use super::rules::RulingLines;
use super::text::{Line, Phrase};
use crate::extract::glance::Glance;
use crate::vocabulary::is_currency_sign;

/// A cell's padding, left and right together, is at most this many ems.
const PADDING: f32 = 1.3;
/// No cell is so narrow that it breaks a value after fewer characters.
const SHORTEST_PIECE: usize = 5;

pub(super) fn mend(region: &mut Region<'_>) {
    let mut mended: Vec<Line<'_>> = Vec::new();
    for mut line in region.lines.split_off(region.header) {
        line.phrases.retain(|tail| {
            let mut above = mended.iter_mut().rev().take(2).flat_map(|line| &mut line.phrases);
            let head = above.find(|head| head.rect.overlap_x(&tail.rect) > 0.0);
            let Some(head) = head.filter(|head| is_broken(head, tail, &region.rules)) else {
                return true;
            };
            head.text.push_str(&tail.text);
            (head.kind, head.rect) = (Glance::of(&head.text), head.rect.union(tail.rect));
            false
        });
        mended.extend(Line::new(line.phrases));
    }
    region.lines.extend(mended);
}

/// Whether `head` stops for want of room between its cell's walls, and `tail` completes it.
fn is_broken(head: &Phrase<'_>, tail: &Phrase<'_>, rules: &RulingLines) -> bool {
    let (rect, em) = (head.rect, tail.rect.height());
    let walls = || rules.upright.iter().filter(|wall| wall.covers(rect.mid_y())).map(|w| w.at);
    let left = walls().rfind(|&x| x < rect.mid_x());
    let Some((left, right)) = left.zip(walls().find(|&x| x > rect.mid_x())) else { return false };
    // After a hyphen the whole tail moves down; elsewhere the line is filled to the last character.
    let pieces = if head.text.ends_with('-') { 1 } else { tail.text.len() };
    head.text.len() >= SHORTEST_PIECE
        && right - left < rect.width() + tail.rect.width() / pieces as f32 + PADDING * em
        && tail.rect.top - rect.bottom < em
        && !rules.parts_rows(rect.mid_y(), tail.rect.mid_y(), rect.mid_x())
        && completes(&head.text, &tail.text)
}

/// Whether the two make a date, or a number that one of them is not: `12,450,30` and `0.00`.
fn completes(head: &str, tail: &str) -> bool {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^([0-9]{1,2}[-./][^-./ ]{1,9}[-./][0-9]{2}([0-9]{2})?|[0-9]{4}(-[0-9]{2}){2})$",
        )
        .expect("the pattern is valid")
    });
    static NUMBER: LazyLock<RegexSet> = LazyLock::new(|| {
        let number = |(group, point)| {
            format!(r"^[-(]*(0|[1-9][0-9]{{0,2}}([{group}][0-9]{{3}})*)([{point}][0-9]{{2}})?\)?$")
        };
        RegexSet::new([(',', '.'), ('.', ',')].map(number)).expect("the patterns are valid")
    });
    let head = &head.replace(is_currency_sign, "");
    let whole = format!("{head}{tail}");
    let is_number =
        |text: &str, style| NUMBER.matches(&text.replace(is_currency_sign, "")).matched(style);
    let is_mended = |style| !(is_number(head, style) && is_number(tail, style));
    DATE.is_match(&whole) || NUMBER.matches(&whole).into_iter().any(is_mended)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn a_number_or_date_broken_in_a_narrow_cell_is_whole() {
        let drawing = "
            +---------+---------+-----------+
            | Job     | Due     | Sum       |
            +---------+---------+-----------+
            | Paving  | 09-Jun- | 71,305,20 |
            |         | 2031    | 0.50      |
            +---------+---------+-----------+";
        assert_eq!(table(drawing), ["Job|Due|Sum", "Paving|09-Jun-2031|71,305,200.50"]);
    }

    #[test]
    fn whole_numbers_in_a_narrow_cell_stay_apart() {
        let drawing = "
            +---------+--------+
            | Job     | Sum    |
            +---------+--------+
            | Paving  | 71,305 |
            | Signs   | 200    |
            +---------+--------+";
        assert_eq!(table(drawing), ["Job|Sum", "Paving|71,305", "Signs|200"]);
    }
}
