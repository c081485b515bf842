//! Finds frames: networks of ruling lines with text on both sides of an upright one.

use itertools::Itertools;

use super::page::Rect;
use super::rules::{REACH, RulingLine, RulingLines};
use super::text::Line;

/// Boxes of one table stand at most this many ems apart.
const BOX_GAP: f32 = 4.0;

/// From top to bottom. Boxes that carry on one table are one frame, and one box around several
/// tables is several.
pub(super) fn frames(rules: &RulingLines, lines: &[Line<'_>], ladders: &[Rect]) -> Vec<Rect> {
    let mut frames: Vec<Rect> = Vec::new();
    for network in networks(rules) {
        for area in
            storeys(&network).into_iter().filter(|&area| divides_text(&network, area, lines))
        {
            match frames.iter_mut().find(|above| carries_on(**above, area, lines)) {
                Some(above) => *above = above.union(area),
                None => frames.push(area),
            }
        }
    }
    frames.into_iter().map(|frame| with_rungs(frame, rules, ladders)).collect()
}

/// A frame with open sides is a ladder with some upright lines, which may stop at any rung.
fn with_rungs(frame: Rect, rules: &RulingLines, ladders: &[Rect]) -> Rect {
    let is_walled = rules.parts_columns(frame.left - REACH, frame.left + REACH, frame.mid_y());
    let ladder = ladders.iter().find(|ladder| are_aligned(**ladder, frame) && ladder.meets(&frame));
    ladder.filter(|_| !is_walled).map_or(frame, |ladder| ladder.union(frame))
}

fn are_aligned(a: Rect, b: Rect) -> bool {
    (a.left - b.left).abs() < REACH && (a.right - b.right).abs() < REACH
}

/// Cuts a network wherever its inner upright lines all stop, and other ones start further down.
fn storeys(network: &RulingLines) -> Vec<Rect> {
    let mut rest = bounds(network);
    let inner =
        network.upright.iter().filter(|r| r.at > rest.left + REACH && r.at < rest.right - REACH);
    // The bottom of each stretch that upright lines divide, and where they stand.
    let mut stretches: Vec<(f32, Vec<f32>)> = Vec::new();
    for rule in inner.sorted_by(|a, b| a.from.total_cmp(&b.from)) {
        match stretches.last_mut() {
            Some((bottom, walls)) if rule.from < *bottom + REACH => {
                *bottom = bottom.max(rule.to);
                walls.push(rule.at);
            }
            _ => stretches.push((rule.to, vec![rule.at])),
        }
    }
    let mut storeys = Vec::new();
    for ((bottom, above), (_, below)) in stretches.iter().tuple_windows() {
        let kept = |these: &[f32], those: &[f32]| {
            these.iter().filter(|a| those.iter().any(|b| (*a - b).abs() < 2.0 * REACH)).count()
        };
        if 2 * kept(above, below) < above.len().min(below.len()) && above.len().max(below.len()) > 2
        {
            storeys.push(Rect { bottom: *bottom, ..rest });
            rest.top = *bottom;
        }
    }
    storeys.push(rest);
    storeys
}

/// The sets of lines that are connected to each other, ordered by their top lines.
fn networks(rules: &RulingLines) -> Vec<RulingLines> {
    let (mut level, mut upright) = (rules.level.clone(), rules.upright.clone());
    let mut networks = Vec::new();
    while !level.is_empty() && !upright.is_empty() {
        let mut network = RulingLines { level: vec![level.remove(0)], upright: Vec::new() };
        let mut explored = 0;
        while explored < network.level.len() {
            let meets_any =
                |rule: &RulingLine, others: &[RulingLine]| others.iter().any(|o| o.meets(rule));
            let new: Vec<RulingLine> =
                upright.extract_if(.., |u| meets_any(u, &network.level[explored..])).collect();
            explored = network.level.len();
            network.level.extend(level.extract_if(.., |rule| meets_any(rule, &new)));
            network.upright.extend(new);
        }
        if !network.upright.is_empty() {
            networks.push(network);
        }
    }
    networks
}

fn bounds(network: &RulingLines) -> Rect {
    let level =
        network.level.iter().map(|r| Rect { left: r.from, top: r.at, right: r.to, bottom: r.at });
    let upright =
        network.upright.iter().map(|r| Rect { left: r.at, top: r.from, right: r.at, bottom: r.to });
    Rect::around(level.chain(upright))
}

fn divides_text(network: &RulingLines, area: Rect, lines: &[Line<'_>]) -> bool {
    let inside: Vec<Rect> = (lines.iter().flat_map(|line| &line.phrases))
        .map(|phrase| phrase.rect)
        .filter(|rect| area.holds(rect))
        .collect();
    network.upright.iter().any(|rule| {
        let beside = || inside.iter().filter(|rect| rule.covers(rect.mid_y()));
        beside().any(|rect| rect.mid_x() < rule.at) && beside().any(|rect| rect.mid_x() > rule.at)
    })
}

/// Whether `below` is as wide as `above`, follows it at once and opens with data, not a header.
fn carries_on(above: Rect, below: Rect, lines: &[Line<'_>]) -> bool {
    let mut after = lines
        .iter()
        .filter(|line| line.rect.mid_y() > above.bottom && line.rect.overlap_x(&above) > 0.0);
    are_aligned(above, below)
        && after.next().is_some_and(|first| {
            below.holds(&first.rect)
                && first.has_numbers()
                && !first.is_bold()
                && below.top - above.bottom < BOX_GAP * first.em()
        })
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn boxes_under_one_header_are_one_table() {
        let drawing = "
            +---------+----------+
            | Grade   | Pay      |
            +---------+----------+
            | Clerk   | 40,000   |
            +---------+----------+

            +---------+----------+
            | Manager | 60,000   |
            +---------+----------+";
        assert_eq!(table(drawing), ["Grade|Pay", "Clerk|40,000", "Manager|60,000"]);
    }

    #[test]
    fn upright_lines_that_stop_at_each_rule_make_one_table() {
        let drawing = "
            ----------------------
            Grade      Now   Later
            ----------------------
            Clerk    | 40    41
            Typist   | 38    39
            ----------------------
            Porter     30    31
            ----------------------";
        assert_eq!(
            table(drawing),
            ["Grade|Now|Later", "Clerk|40|41", "Typist|38|39", "Porter|30|31"]
        );
    }
}
