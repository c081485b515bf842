//! Pages for tests, drawn as text.
//!
//! Three spaces make a gutter. A line of only `+`, `-` and `|` is a level rule, and a `|` anywhere
//! is a piece of an upright one. A line that ends in `!` is bold.

use itertools::Itertools;

use super::find_tables;
use super::page::{Page, Rect, Word};
use crate::model::grid::Grid;

const EM: f32 = 10.0;
const LETTER: f32 = 3.0;
const LEADING: f32 = 12.0;
const RULE_LEADING: f32 = 4.0;
const MARGIN: f32 = 120.0;

pub fn page(number: u32, drawing: &str) -> Page {
    let mut page = Page { number, width: 600.0, height: 800.0, ..Page::default() };
    let mut top = MARGIN;
    for line in drawing.lines().skip(1) {
        let is_rule = line.contains("--") && line.chars().all(|c| " +-|".contains(c));
        let bottom = top + if is_rule { RULE_LEADING } else { LEADING };
        let letters = line.trim_end_matches('!').chars().zip(0u16..).collect_vec();
        let class = |c: char| {
            [" ", "|", if is_rule { "+-" } else { "" }].iter().position(|set| set.contains(c))
        };
        for run in letters.chunk_by(|a, b| class(a.0) == class(b.0)) {
            let left = f32::from(run[0].1) * LETTER;
            let rect = Rect { left, top, right: left + run.len() as f32 * LETTER, bottom };
            match run[0].0 {
                ' ' => {}
                '|' => page.rules.push(Rect { left: rect.mid_x(), right: rect.mid_x(), ..rect }),
                _ if is_rule => {
                    page.rules.push(Rect { top: rect.mid_y(), bottom: rect.mid_y(), ..rect })
                }
                _ => page.words.push(Word {
                    text: run.iter().map(|&(letter, _)| letter).collect(),
                    rect: Rect { top: top + 1.0, bottom: top + 1.0 + EM, ..rect },
                    bold: line.ends_with('!'),
                }),
            }
        }
        top = bottom;
    }
    page
}

pub fn grids(drawing: &str) -> Vec<Grid> {
    find_tables(&[page(1, drawing)])
}

/// Each row with `|` between its cells, `/` between a cell's lines and `<2x1>` after a merged cell.
pub fn rows(grid: &Grid) -> Vec<String> {
    let cell = |row, col| {
        let span = grid.spans.iter().find(|span| (span.row, span.col) == (row, col));
        let span = span.map(|span| format!("<{}x{}>", span.rows, span.cols));
        grid.cell(row, col).replace('\n', "/") + &span.unwrap_or_default()
    };
    (0..grid.height()).map(|row| (0..grid.width).map(|col| cell(row, col)).join("|")).collect()
}

/// The rows of the only table.
#[track_caller]
pub fn table(drawing: &str) -> Vec<String> {
    let grids = grids(drawing);
    assert_eq!(grids.len(), 1, "{grids:#?}");
    rows(&grids[0])
}
