//! Finds ladders: stacks of level rules of one width, with divided text between each two.

use itertools::Itertools;

use super::lexicon::{Kind, is_caption, is_note};
use super::page::Rect;
use super::rules::{REACH, Rule, Rules};
use super::text::Line;

/// A phrase across this share of the width is a sentence, and no cell.
const ACROSS: f32 = 0.8;
/// A rung is at most this many ems from the text beside it.
const MOST_PADDING: f32 = 3.0;

/// What stands between two rungs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Cells,
    /// A heading, or nothing.
    Plain,
    /// Something that no table holds.
    Foreign,
}

pub(super) fn ladders(rules: &Rules, lines: &[Line<'_>]) -> Vec<Rect> {
    let mut stacks: Vec<Vec<Rule>> = Vec::new();
    for rule in &rules.level {
        let matches =
            |top: &Rule| (top.from - rule.from).abs() < REACH && (top.to - rule.to).abs() < REACH;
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
        for steps in steps.split(|(_, step)| *step == Step::Foreign) {
            let cells = steps.iter().filter(|(_, step)| *step == Step::Cells).map(|&(gap, _)| gap);
            if cells.clone().count() > 1 {
                ladders.push(Rect::around(cells));
            }
        }
    }
    ladders
}

fn step(gap: Rect, lines: &[Line<'_>]) -> Step {
    let start = lines.partition_point(|line| line.rect.mid_y() < gap.top);
    let between = lines[start..].iter().take_while(|line| line.rect.mid_y() < gap.bottom);
    let inside =
        between.filter_map(|line| line.filtered(|p| p.rect.overlap_x(&gap) > 0.0)).collect_vec();
    let (Some(first), Some(last)) = (inside.first(), inside.last()) else { return Step::Plain };
    let padding = (first.rect.top - gap.top).max(gap.bottom - last.rect.bottom);
    let is_foreign = |line: &Line<'_>| {
        let text = &line.phrases[0].text;
        let overhangs =
            line.rect.left < gap.left - line.em() || line.rect.right > gap.right + line.em();
        overhangs
            || is_caption(text)
            || (is_note(text) && !line.is_divided())
            || line.phrases.iter().any(|p| p.rect.width() > ACROSS * gap.width())
    };
    // The title of another table stands well clear of the last one, or over a new header.
    let is_names = |line: &Line<'_>| {
        line.phrases.len() > 2 && line.phrases.iter().all(|p| p.kind != Kind::Amount)
    };
    let is_title = !first.is_divided()
        && (first.rect.top - gap.top > 1.2 * first.em()
            || (first.is_bold()
                && last.is_bold()
                && is_names(last)
                && first.rect.left < gap.left + first.em()));
    if padding > MOST_PADDING * first.em() || is_title || inside.iter().any(is_foreign) {
        Step::Foreign
    } else if inside.iter().any(Line::is_divided) {
        Step::Cells
    } else {
        Step::Plain
    }
}
