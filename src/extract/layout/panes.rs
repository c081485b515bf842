//! Cuts a page that is set in columns into panes, so that no table reaches from one into the next.

use itertools::Itertools;

use super::page::{Rect, Word};
use super::rules::{REACH, RulingLine, RulingLines};
use super::text::{Line, Phrase, is_plain};

/// A page's columns stand at least this many points apart.
const GUTTER: f32 = 6.0;
/// A pane takes at least this share of the width; anything narrower is a column of a table.
const NARROWEST: f32 = 0.25;
/// A gutter runs down at least this share of the height.
const SHORTEST: f32 = 0.3;
/// A rule that bounds a table crosses this share of its pane.
const ACROSS: f32 = 0.5;
/// A line of prose fills this share of its pane, with at least `PROSE_WORDS` words.
const FULL_LINE: f32 = 0.85;
const PROSE_WORDS: usize = 5;
/// So many lines of prose or rules show that a pane has matter of its own.
const FEWEST_SIGNS: usize = 2;
/// The cells of one row differ in height by less than this many ems.
const LEVEL: f32 = 0.1;
/// If this share of the numbers right of a gap are level with text on its left, one table has both.
const SHARED_ROWS: f32 = 0.7;

/// What is above, left of, right of and below the tallest gutter between independent columns.
pub(super) fn panes(lines: &[Line<'_>], rules: &RulingLines) -> Option<[Rect; 4]> {
    let ruled =
        rules.level.iter().map(|r| Rect { left: r.from, top: r.at, right: r.to, bottom: r.at });
    let text = Line::around(lines);
    let whole = ruled.fold(text, Rect::union);
    let margin = NARROWEST * text.width();
    let long = rules.level.iter().filter(|rule| rule.length() > ACROSS * margin);
    let places = long.map(|rule| rule.to + 1.0).chain([text.mid_x() - GUTTER / 2.0]);
    let places = places.filter(|x| (text.left + margin..text.right - margin).contains(x));
    let gutter = (places.sorted_by(f32::total_cmp).dedup_by(|a, b| b - a < 1.0))
        .flat_map(|x| gaps(Rect { left: x, right: x + GUTTER, ..whole }, lines, rules))
        .filter(|gap| gap.height() > SHORTEST * text.height() && !is_in_row(*gap, rules))
        .filter(|gap| parts_panes(*gap, lines, rules))
        .max_by(|a, b| a.height().total_cmp(&b.height()))?;
    let beside = Rect { top: gutter.top, bottom: gutter.bottom, ..whole };
    Some([
        Rect { bottom: gutter.top, ..whole },
        Rect { right: gutter.mid_x(), ..beside },
        Rect { left: gutter.mid_x(), ..beside },
        Rect { top: gutter.bottom, ..whole },
    ])
}

/// The stretches of an upright `strip` that no word or level rule enters.
fn gaps(strip: Rect, lines: &[Line<'_>], rules: &RulingLines) -> Vec<Rect> {
    let words = lines.iter().flat_map(Line::words).filter(|word| word.rect.overlap_x(&strip) > 0.0);
    let level = rules.level.iter().filter(|rule| rule.overlap(strip.left, strip.right) > 0.0);
    let stops = words.map(|word| (word.rect.top, word.rect.bottom));
    let stops = stops.chain(level.map(|rule| (rule.at, rule.at)));
    let stops = stops.chain([(strip.top, strip.top), (strip.bottom, strip.bottom)]);
    (stops.sorted_by(|a, b| a.0.total_cmp(&b.0)))
        .coalesce(|a, b| if b.0 <= a.1 { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) })
        .tuple_windows()
        .map(|((_, top), (bottom, _))| Rect { top, bottom, ..strip })
        .filter(|gap| gap.height() > GUTTER)
        .collect()
}

/// Whether rules close the gap at both ends, as they do between two tall cells of a table.
fn is_in_row(gap: Rect, rules: &RulingLines) -> bool {
    [gap.top, gap.bottom].iter().all(|&y| rules.parts_rows(y, y, gap.mid_x()))
}

/// Whether each side of the gap has prose or rules of its own, and the two share no rows.
fn parts_panes(gap: Rect, lines: &[Line<'_>], rules: &RulingLines) -> bool {
    let before = |y: f32| lines.partition_point(|line| line.rect.mid_y() < y);
    let lines = lines.get(before(gap.top)..before(gap.bottom)).unwrap_or_default();
    let is_left = |word: &&Word| word.rect.mid_x() < gap.mid_x();
    let (left, right): (Vec<Vec<&Word>>, Vec<Vec<&Word>>) =
        lines.iter().map(|line| line.words().partition(is_left)).unzip();
    let level = rules.level_between(gap.top - REACH, gap.bottom + REACH);
    let (west, east): (Vec<RulingLine>, Vec<RulingLine>) =
        level.iter().partition(|r| r.to < gap.mid_x());
    has_own_matter(&left, &west, &east)
        && has_own_matter(&right, &east, &west)
        && !share_rows(lines, gap.mid_x())
}

/// Whether one side's `lines` are prose, or its `rules` stand at other heights than `others`.
fn has_own_matter(lines: &[Vec<&Word>], rules: &[RulingLine], others: &[RulingLine]) -> bool {
    let around = |words: &[&Word]| Rect::around(words.iter().map(|word| word.rect));
    let width = around(&lines.concat()).width();
    let prose = lines.iter().filter(|words| {
        words.len() >= PROSE_WORDS && is_plain(words) && around(words).width() > FULL_LINE * width
    });
    let own = rules.iter().filter(|rule| {
        rule.length() > ACROSS * width && others.iter().all(|other| other.at != rule.at)
    });
    width > 0.0 && prose.count() + own.count() >= FEWEST_SIGNS
}

/// Whether the numbers to the right of `x` carry on rows that start to its left.
fn share_rows(lines: &[Line<'_>], x: f32) -> bool {
    let level = |a: &Phrase<'_>, b: &Phrase<'_>| {
        (a.rect.bottom - b.rect.bottom).abs() < LEVEL * a.rect.height()
    };
    let shared = lines.iter().filter_map(|line| {
        let (left, right) =
            line.phrases.split_at(line.phrases.partition_point(|p| p.rect.left < x));
        let number = right.iter().find(|phrase| phrase.kind.is_number())?;
        Some(left.iter().any(|phrase| level(number, phrase)))
    });
    let (shared, all) = shared.fold((0, 0), |(n, all), shared| (n + usize::from(shared), all + 1));
    shared as f32 > SHARED_ROWS * all as f32
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows};

    #[test]
    fn tables_in_neighbouring_columns_of_a_page_stay_apart() {
        let drawing = "
            -----------------------
            Grade          Pay
            -----------------------
            Clerk          40,000
            Typist         38,000
                                         -----------------------
            Porter         30,000        Duty           Rate
            -----------------------
                                         -----------------------
                                         Nights         12.50
                                         Sundays        14.00
                                         Holidays       19.00
                                         -----------------------";
        let firsts: Vec<_> = grids(drawing).iter().map(|grid| rows(grid).remove(0)).collect();
        assert_eq!(firsts, ["Grade|Pay", "Duty|Rate"]);
    }
}
