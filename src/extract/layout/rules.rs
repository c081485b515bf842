//! Ruling lines, with their dashes and pieces joined up.

use super::page::{Rect, Word};

/// Lines this close, in points, are one line or a double line.
pub(super) const SNAP: f32 = 2.0;
/// Pieces of one line, and lines that meet, may stop this many points short.
pub(super) const REACH: f32 = 3.0;
/// A line across this share of a table's width opens or closes it.
pub(super) const FULL_RULE: f32 = 0.9;
/// Anything shorter, in points, is a tick or a dot.
const SHORTEST: f32 = 4.5;

/// A level line at height `at`, or an upright line at `at` from the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RulingLine {
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

impl RulingLine {
    pub fn length(&self) -> f32 {
        self.to - self.from
    }

    pub fn covers(&self, point: f32) -> bool {
        (self.from..=self.to).contains(&point)
    }

    pub fn overlap(&self, from: f32, to: f32) -> f32 {
        self.to.min(to) - self.from.max(from)
    }

    /// Whether it meets a line that runs the other way.
    pub fn meets(&self, other: &Self) -> bool {
        let reaches = |rule: &Self, point| (rule.from - REACH..=rule.to + REACH).contains(&point);
        reaches(self, other.at) && reaches(other, self.at)
    }
}

/// Each list is ordered by `at`.
#[derive(Clone, Debug, Default)]
pub(super) struct RulingLines {
    pub level: Vec<RulingLine>,
    pub upright: Vec<RulingLine>,
}

impl RulingLines {
    pub fn new(rects: &[Rect], words: &[&Word]) -> Self {
        let level = rects.iter().filter(|r| r.width() >= r.height());
        let upright = rects.iter().filter(|r| r.width() <= r.height());
        let mut level =
            join(level.map(|r| RulingLine { at: r.mid_y(), from: r.left, to: r.right }));
        let upright =
            join(upright.map(|r| RulingLine { at: r.mid_x(), from: r.top, to: r.bottom }));
        level.retain(|rule| {
            !underlines(rule, words) || upright.iter().filter(|u| u.meets(rule)).count() > 1
        });
        Self { level, upright }
    }

    /// The lines in or on the edge of `area`.
    pub fn within(&self, area: Rect) -> Self {
        let pick = |rules: &[RulingLine], (low, high): (f32, f32), from, to| {
            let near = between(rules, low - REACH, high + REACH).iter();
            near.filter(|rule| rule.overlap(from, to) > REACH).copied().collect()
        };
        Self {
            level: pick(&self.level, (area.top, area.bottom), area.left, area.right),
            upright: pick(&self.upright, (area.left, area.right), area.top, area.bottom),
        }
    }

    /// Whether an upright line between `left` and `right` passes height `y`.
    pub fn parts_columns(&self, left: f32, right: f32, y: f32) -> bool {
        between(&self.upright, left, right).iter().any(|rule| rule.covers(y))
    }

    /// Whether a level line between `top` and `bottom` passes `x`.
    pub fn parts_rows(&self, top: f32, bottom: f32, x: f32) -> bool {
        self.level_between(top, bottom).iter().any(|rule| rule.covers(x))
    }

    pub fn level_between(&self, top: f32, bottom: f32) -> &[RulingLine] {
        between(&self.level, top, bottom)
    }

    /// The share of the width of `area` that level lines between `top` and `bottom` cover.
    pub fn cover(&self, top: f32, bottom: f32, area: Rect) -> f32 {
        let heights = self.level_between(top, bottom).chunk_by(|a, b| a.at == b.at);
        let covered = |rules: &[RulingLine]| -> f32 {
            rules.iter().map(|rule| rule.overlap(area.left, area.right).max(0.0)).sum()
        };
        heights.map(covered).fold(0.0, f32::max) / area.width()
    }
}

fn between(rules: &[RulingLine], low: f32, high: f32) -> &[RulingLine] {
    let rest = &rules[rules.partition_point(|rule| rule.at < low)..];
    &rest[..rest.partition_point(|rule| rule.at <= high)]
}

fn join(pieces: impl Iterator<Item = RulingLine>) -> Vec<RulingLine> {
    let mut pieces: Vec<RulingLine> = pieces.collect();
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut joined: Vec<RulingLine> = Vec::new();
    let mut rest = pieces.as_mut_slice();
    while let Some(&first) = rest.first() {
        let count = rest.partition_point(|piece| piece.at <= first.at + SNAP).max(1);
        let track;
        (track, rest) = rest.split_at_mut(count);
        let at = track[count / 2].at;
        track.sort_by(|a, b| a.from.total_cmp(&b.from));
        for piece in track {
            match joined.last_mut() {
                Some(last) if last.at == at && piece.from <= last.to + REACH => {
                    last.to = last.to.max(piece.to)
                }
                _ => joined.push(RulingLine { at, ..*piece }),
            }
        }
    }
    joined.retain(|rule| rule.length() >= SHORTEST);
    joined
}

/// Whether the line runs just under some words, from the first letter to the last.
fn underlines(rule: &RulingLine, words: &[&Word]) -> bool {
    let above = words.iter().map(|word| word.rect).filter(|rect| {
        (rect.mid_y()..rect.bottom + 1.0).contains(&rule.at)
            && rule.overlap(rect.left, rect.right) > 0.0
    });
    let (inked, count) = above.clone().fold((0.0, 0.0), |(sum, n), r| (sum + r.width(), n + 1.0));
    let text = Rect::around(above);
    let slack = text.height() / 2.0;
    (rule.from - text.left).abs() < slack
        && (rule.to - text.right).abs() < slack
        && inked + count * slack >= rule.length()
}
