//! Finds frames: networks of ruling lines with text on both sides of an upright one.

use super::page::Rect;
use super::rules::{REACH, Rule, Rules};
use super::text::Line;

/// Boxes of one table stand at most this many ems apart.
const BOX_GAP: f32 = 4.0;

/// From top to bottom. Boxes that carry on one table are one frame.
pub(super) fn frames(rules: &Rules, lines: &[Line<'_>]) -> Vec<Rect> {
    let mut frames: Vec<Rect> = Vec::new();
    for network in networks(rules) {
        let area = bounds(&network);
        if !divides_text(&network, area, lines) {
            continue;
        }
        match frames.iter_mut().find(|above| carries_on(**above, area, lines)) {
            Some(above) => *above = above.union(area),
            None => frames.push(area),
        }
    }
    frames
}

/// The sets of lines that are connected to each other, ordered by their top lines.
fn networks(rules: &Rules) -> Vec<Rules> {
    let (mut level, mut upright) = (rules.level.clone(), rules.upright.clone());
    let mut networks = Vec::new();
    while !level.is_empty() && !upright.is_empty() {
        let mut network = Rules { level: vec![level.remove(0)], upright: Vec::new() };
        let mut explored = 0;
        while explored < network.level.len() {
            let meets_any = |rule: &Rule, others: &[Rule]| others.iter().any(|o| o.meets(rule));
            let new: Vec<Rule> =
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

fn bounds(network: &Rules) -> Rect {
    let level =
        network.level.iter().map(|r| Rect { left: r.from, top: r.at, right: r.to, bottom: r.at });
    let upright =
        network.upright.iter().map(|r| Rect { left: r.at, top: r.from, right: r.at, bottom: r.to });
    Rect::around(level.chain(upright))
}

fn divides_text(network: &Rules, area: Rect, lines: &[Line<'_>]) -> bool {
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
    let aligned =
        (above.left - below.left).abs() < REACH && (above.right - below.right).abs() < REACH;
    let mut after = lines
        .iter()
        .filter(|line| line.rect.mid_y() > above.bottom && line.rect.overlap_x(&above) > 0.0);
    aligned
        && after.next().is_some_and(|first| {
            below.holds(&first.rect)
                && first.has_numbers()
                && below.top - above.bottom < BOX_GAP * first.em()
        })
}
