//! Finds ladders: stacks of level rules of one width, with divided text between each two.

use itertools::Itertools;

use super::lexicon::{is_caption, is_note};
use super::page::Rect;
use super::rules::{REACH, RulingLine, RulingLines};
use super::text::Line;
use crate::extract::glance::Glance;

/// A phrase across this share of the width is a sentence, and no cell.
const ACROSS: f32 = 0.8;
/// A rung is at most this many ems from the text beside it.
const MOST_PADDING: f32 = 3.0;
/// A blank of more ems than this, above a line of names, is no empty row: it parts two tables.
const TABLE_GAP: f32 = 1.8;
/// A title has at least this many ems of space above it.
const TITLE_GAP: f32 = 1.2;

/// What stands between two rungs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RungGap {
    Cells,
    /// A heading, or nothing.
    Plain,
    /// Something that no table holds.
    Foreign,
}

pub(super) fn ladders(rules: &RulingLines, lines: &[Line<'_>]) -> Vec<Rect> {
    let mut stacks: Vec<Vec<RulingLine>> = Vec::new();
    for rule in &rules.level {
        let matches = |top: &RulingLine| {
            (top.from - rule.from).abs() < REACH && (top.to - rule.to).abs() < REACH
        };
        match stacks.iter_mut().find(|stack| matches(&stack[0])) {
            Some(stack) => stack.push(*rule),
            None => stacks.push(vec![*rule]),
        }
    }
    let mut ladders = Vec::new();
    for stack in stacks.iter().filter(|stack| stack.len() > 2) {
        let gaps = stack.iter().tuple_windows().map(|(a, b)| Rect {
            left: a.from,
            top: a.at,
            right: a.to,
            bottom: b.at,
        });
        let steps = gaps.map(|gap| (gap, step(gap, lines))).collect_vec();
        for steps in steps.split(|(_, step)| *step == RungGap::Foreign) {
            let cells =
                steps.iter().filter(|(_, step)| *step == RungGap::Cells).map(|&(gap, _)| gap);
            if cells.clone().count() > 1 {
                ladders.push(Rect::around(cells));
            }
        }
    }
    ladders
}

fn step(gap: Rect, lines: &[Line<'_>]) -> RungGap {
    let start = lines.partition_point(|line| line.rect.mid_y() < gap.top);
    let between = lines[start..].iter().take_while(|line| line.rect.mid_y() < gap.bottom);
    let inside =
        between.filter_map(|line| line.filtered(|p| p.rect.overlap_x(&gap) > 0.0)).collect_vec();
    let (Some(first), Some(last)) = (inside.first(), inside.last()) else {
        let mut below = lines[start..].iter().filter(|line| line.rect.overlap_x(&gap) > 0.0);
        let parts = |next: &Line<'_>| gap.height() > TABLE_GAP * next.em() && !next.has_amounts();
        return if below.next().is_some_and(parts) { RungGap::Foreign } else { RungGap::Plain };
    };
    let (above, below) = (first.rect.top - gap.top, gap.bottom - last.rect.bottom);
    if above.max(below) > MOST_PADDING * first.em()
        || inside.iter().any(|line| is_foreign(line, gap))
        || has_title(&inside, gap)
    {
        RungGap::Foreign
    } else if inside.iter().any(Line::is_divided)
        || inside.iter().tuple_windows().any(|(a, b)| a.is_interleaved(b))
    {
        RungGap::Cells
    } else {
        RungGap::Plain
    }
}

/// Whether the line is a caption, a note or a sentence, or sticks out beyond the rungs.
fn is_foreign(line: &Line<'_>, gap: Rect) -> bool {
    let first = &line.phrases[0].text;
    line.rect.left < gap.left - line.em()
        || line.rect.right > gap.right + line.em()
        || is_caption(first)
        || (is_note(first) && !line.is_divided())
        || line.phrases.iter().any(|phrase| phrase.rect.width() > ACROSS * gap.width())
}

/// Whether the lines hold another table's title: one that stands clear, or over a new header.
fn has_title(lines: &[Line<'_>], gap: Rect) -> bool {
    let tops = [gap.top].into_iter().chain(lines.iter().map(|line| line.rect.bottom));
    let mut leading = lines.iter().zip(tops).take_while(|(line, _)| !line.is_divided());
    let is_title = |line: &Line<'_>| {
        !line.is_divided() && line.is_bold() && line.rect.left < gap.left + line.em()
    };
    let is_header = |line: &Line<'_>| {
        line.is_bold()
            && line.phrases.len() > 2
            && line.phrases.iter().all(|p| p.kind != Glance::Amount)
    };
    leading.any(|(line, top)| line.rect.top - top > TITLE_GAP * line.em())
        || (lines.iter().any(is_title) && lines.last().is_some_and(is_header))
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows, table};

    #[test]
    fn level_rules_alone_divide_a_table_of_text() {
        let drawing = "
            ------------------------------------------
            Term       Meaning
            ------------------------------------------
            Shift      Work that starts before dawn
                       Any roster counts
            ------------------------------------------
            Day off    A day with no work
            ------------------------------------------
            Week       Seven days
            ------------------------------------------";
        assert_eq!(
            table(drawing),
            [
                "Term|Meaning",
                "Shift|Work that starts before dawn/Any roster counts",
                "Day off|A day with no work",
                "Week|Seven days"
            ]
        );
    }

    #[test]
    fn a_blank_between_rules_parts_two_tables() {
        let drawing = "
            --------------------
            Grade      Office
            --------------------
            Clerk      North
            Typist     South
            --------------------


            --------------------
            Duty       Season
            --------------------
            Nights     Winter
            Sundays    Summer
            --------------------";
        let firsts: Vec<_> = grids(drawing).iter().map(|grid| rows(grid).remove(0)).collect();
        assert_eq!(firsts, ["Grade|Office", "Duty|Season"]);
    }

    #[test]
    fn a_list_between_two_rules_keeps_its_rows() {
        let drawing = "
            --------------------
            Post       Office
            --------------------
            Clerk      North
            Typist     South
            Porter     East
            --------------------
            Cook       West
            --------------------
            Driver     Depot
            --------------------";
        assert_eq!(
            table(drawing),
            [
                "Post|Office",
                "Clerk|North",
                "Typist|South",
                "Porter|East",
                "Cook|West",
                "Driver|Depot"
            ]
        );
    }
}
