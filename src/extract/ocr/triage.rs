//! Judges from a page's layout alone whether it can hold a table, so that prose costs no OCR.

use itertools::Itertools;

use crate::extract::layout::page::Rect;

/// Lengths below are in heights of a line of text. A gap this wide is more than a space.
const GUTTER: f32 = 1.2;

/// The number or bullet of a clause is narrower than this, and the text after it wider.
const MARKER: f32 = 4.0;
const CLAUSE: f32 = 6.0;

/// Two stretches of this width side by side are columns of prose.
const PROSE: f32 = 16.0;

/// Rows of one table stand no farther apart, even with wrapped cells between them.
const ROW_REACH: f32 = 8.0;

/// Rows that must share one gutter. Two are enough when they share several.
const ROWS: usize = 3;

pub fn may_hold_table(phrases: &[Rect], rules: &[Rect]) -> bool {
    has_ruled_columns(phrases, rules) || has_aligned_gutters(phrases)
}

/// Whether an upright rule has text on both sides of it.
fn has_ruled_columns(phrases: &[Rect], rules: &[Rect]) -> bool {
    rules.iter().filter(|rule| rule.height() > rule.width()).any(|rule| {
        let beside = phrases.iter().filter(|phrase| rule.overlap_y(phrase) > 0.0);
        let (left, right): (Vec<&Rect>, Vec<_>) = beside.partition(|p| p.mid_x() < rule.left);
        left.len().min(right.len()) > 1
    })
}

fn has_aligned_gutters(phrases: &[Rect]) -> bool {
    let rows =
        lines(phrases).iter().map(|line| gutters(line)).filter(|g| !g.is_empty()).collect_vec();
    let shared = |above: &[Rect], below: &[Rect]| {
        let is_shared = |a: &&Rect| {
            below.iter().any(|b| a.overlap_x(b) > 0.0 && b.top - a.bottom < ROW_REACH * a.height())
        };
        above.iter().filter(is_shared).count()
    };
    let links = rows.windows(2).map(|pair| shared(&pair[0], &pair[1])).collect_vec();
    links.split(|&count| count == 0).any(|run| run.iter().sum::<usize>() >= ROWS - 1)
}

/// The phrases of each line, from the top and from the left.
fn lines(phrases: &[Rect]) -> Vec<Vec<Rect>> {
    let mut lines: Vec<Vec<Rect>> = Vec::new();
    for &phrase in phrases.iter().sorted_by(|a, b| a.mid_y().total_cmp(&b.mid_y())) {
        match lines.last_mut() {
            Some(line) if line[0].overlap_y(&phrase) > 0.0 => line.push(phrase),
            _ => lines.push(vec![phrase]),
        }
    }
    lines.iter_mut().for_each(|line| line.sort_by(|a, b| a.left.total_cmp(&b.left)));
    lines
}

/// The gaps in a line that could separate cells.
fn gutters(line: &[Rect]) -> Vec<Rect> {
    let height = line.iter().map(Rect::height).fold(0.0, f32::max);
    let gaps = line.iter().tuple_windows().enumerate().filter(|(index, (left, right))| {
        let is_clause = *index == 0
            && left.width().max(right.left - left.right) < MARKER * height
            && (line.len() > 2 || right.width() > CLAUSE * height);
        let is_prose = left.width().min(right.width()) > PROSE * height;
        right.left - left.right >= GUTTER * height && !is_clause && !is_prose
    });
    gaps.map(|(_, (left, right))| Rect {
        left: left.right,
        right: right.left,
        ..left.union(*right)
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four lines, ten high, each with phrases between these edges.
    fn page(columns: &[(f32, f32)]) -> Vec<Rect> {
        let lines = [0.0, 15.0, 30.0, 45.0].into_iter().cartesian_product(columns);
        lines.map(|(top, &(left, right))| Rect { left, top, right, bottom: top + 10.0 }).collect()
    }

    #[test]
    fn prose_and_numbered_clauses_hold_no_table() {
        assert!(!may_hold_table(&page(&[(0.0, 450.0)]), &[]));
        assert!(!may_hold_table(&page(&[(0.0, 20.0), (40.0, 450.0)]), &[]));
        assert!(!may_hold_table(&page(&[(0.0, 210.0), (240.0, 450.0)]), &[]));
    }

    #[test]
    fn aligned_gaps_or_a_rule_between_texts_may() {
        assert!(may_hold_table(&page(&[(0.0, 90.0), (200.0, 240.0)]), &[]));
        assert!(may_hold_table(&page(&[(0.0, 10.0), (40.0, 80.0)]), &[]));
        let rule = Rect { left: 225.0, top: 0.0, right: 226.0, bottom: 60.0 };
        assert!(may_hold_table(&page(&[(0.0, 210.0), (240.0, 450.0)]), &[rule]));
    }
}
