//! Recognises charts, whose labels and grid lines look much like a table's.

use itertools::Itertools;

use super::page::Rect;
use super::rules::RulingLines;
use super::table::PageTable;
use super::text::Line;
use crate::vocabulary::is_currency_sign;

const FEWEST_TICKS: usize = 4;
/// A plot begins within this many ems of its axis's numbers, and its labels end within as many.
const MARGIN: f32 = 3.0;
/// So many curves and slanted lines among the text make a chart or a diagram.
const CHART_STROKES: usize = 6;
/// A table with fewer of its cells filled than this is in doubt.
const MOSTLY_FILLED: f32 = 0.8;

struct Tick {
    value: f32,
    rect: Rect,
}

impl Tick {
    fn new(text: &str, rect: Rect) -> Option<Self> {
        let bare = text.replace(|c| is_currency_sign(c) || ",% ".contains(c), "");
        Some(Self { value: bare.parse().ok()?, rect })
    }
}

/// The areas of the charts that have an upright axis.
pub(super) fn plots(lines: &[Line<'_>], rules: &RulingLines, drawings: &[Rect]) -> Vec<Rect> {
    let mut stacks: Vec<Vec<Tick>> = Vec::new();
    let numbers =
        lines.iter().flat_map(|line| &line.phrases).filter(|phrase| phrase.kind.is_number());
    for tick in numbers.filter_map(|phrase| Tick::new(&phrase.text, phrase.rect)) {
        match stacks.iter_mut().rfind(|stack| stack[0].rect.overlap_x(&tick.rect) > 0.0) {
            Some(stack) => stack.push(tick),
            None => stacks.push(vec![tick]),
        }
    }
    let falling = stacks.iter().flat_map(|stack| stack.chunk_by(|a, b| a.value > b.value));
    falling
        .filter(|ticks| is_scale(ticks))
        .filter_map(|ticks| plot(ticks, rules, drawings))
        .collect()
}

/// Whether both the values and the places go down in even steps.
fn is_scale(ticks: &[Tick]) -> bool {
    let even =
        |a: f32, b: f32, c: f32, slack: f32| ((a - b) - (b - c)).abs() <= slack * (a - b).abs();
    let steps = ticks.iter().tuple_windows().take_while(|(a, b, c)| {
        even(a.value, b.value, c.value, 0.01) && even(a.rect.top, b.rect.top, c.rect.top, 0.15)
    });
    steps.count() + 2 >= FEWEST_TICKS
}

/// The plot to the right of a scale: a curve, or lines that point at the numbers. A table's lines
/// run between them.
fn plot(ticks: &[Tick], rules: &RulingLines, drawings: &[Rect]) -> Option<Rect> {
    let (scale, em) = (Rect::around(ticks.iter().map(|tick| tick.rect)), ticks[0].rect.height());
    let level_with = |tick: &Tick| {
        rules.level_between(tick.rect.mid_y() - em / 4.0, tick.rect.mid_y() + em / 4.0)
    };
    let grid = ticks.iter().flat_map(level_with).map(|rule| (rule.from, rule.to));
    let curves = drawings
        .iter()
        .filter(|curve| curve.overlap_y(&scale) > 2.0 * em)
        .map(|curve| (curve.left, curve.right));
    let beside = grid
        .chain(curves)
        .filter(|(left, _)| (-em / 2.0..MARGIN * em).contains(&(left - scale.right)));
    let right = beside.map(|(_, right)| right).reduce(f32::max)?;
    Some(Rect { right: right + MARGIN * em, bottom: scale.bottom + MARGIN * em, ..scale })
}

/// Whether what was read as a table has too much drawn among its text to be one.
pub(super) fn is_diagram(table: &PageTable, drawings: &[Rect]) -> bool {
    let strokes = drawings.iter().filter(|drawing| table.area.holds(drawing)).collect_vec();
    // Ticks and icons are small, and rounded cells have text in them.
    let is_curve = |stroke: &&&Rect| {
        stroke.width() > 2.0 * table.em() && !table.entries.iter().any(|e| stroke.holds(&e.rect))
    };
    strokes.len() >= CHART_STROKES
        && (table.filled() < MOSTLY_FILLED
            || strokes.iter().filter(is_curve).nth(CHART_STROKES).is_some())
}

/// Whether a column at either side counts down to zero beside mostly empty cells, or a drawing.
pub(super) fn has_axis(table: &PageTable, drawings: &[Rect]) -> bool {
    let drawn = drawings.iter().any(|drawing| table.area.holds(drawing));
    [0, table.width - 1].into_iter().any(|col| {
        let ticks =
            table.column(col).filter_map(|entry| Tick::new(&entry.text, entry.rect)).collect_vec();
        let ranks = ticks.iter().tuple_windows().any(|(a, b)| a.value - b.value == 1.0);
        let from_zero =
            ticks.iter().any(|tick| tick.value == 0.0) && table.filled() < MOSTLY_FILLED;
        is_scale(&ticks) && !ranks && (drawn || from_zero)
    })
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::grids;

    #[test]
    fn an_axis_and_its_labels_are_no_table() {
        let drawing = "
            30               28

            20         19

            10                     12

            0          1     2     3";
        assert_eq!(grids(drawing), []);
    }
}
