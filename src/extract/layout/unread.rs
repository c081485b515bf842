//! Tells whether a page has rows of amounts that are in none of its tables.

use itertools::Itertools;

use super::lexicon::{is_marker, is_reference};
use super::order::Loose;
use super::page::Rect;
use super::table::PageTable;
use super::text::{Line, Phrase};
use crate::extract::glance::Glance;
use crate::vocabulary::is_dash;

/// Rows of one table stand at most so many ems apart.
const ROW_REACH: f32 = 4.0;
/// Rows with numbers under each other are a table from this weight on: six amounts, or three
/// times as many small numbers, which lists and forms have too.
const TABLE_WEIGHT: usize = 18;
const AMOUNT_WEIGHT: usize = 3;
/// Small numbers weigh only where a row has so many. An index has one in each of its two columns.
const ROW_COUNTS: usize = 3;
/// One row with so many amounts, next to a table, was left out of it.
const ROW_AMOUNTS: usize = 2;
/// So many curves and slanted lines among numbers make them a chart's.
const CHART_STROKES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loss {
    /// The page gave no table.
    Whole,
    Part,
}

/// The numbers of a line that stand as a table's do, and not in a sentence.
struct NumberLine {
    figures: Vec<(Rect, Glance)>,
    rect: Rect,
}

impl NumberLine {
    fn new(line: &Line<'_>, plots: &[Rect]) -> Option<Self> {
        if line.phrases.len() < 2 && !is_mostly_digits(&line.phrases[0].text) {
            return None;
        }
        let numbered = line.phrases.first().is_some_and(|first| is_marker(&first.text));
        let figures = line.phrases.iter().skip(numbered.into()).flat_map(figures);
        let figures = figures.filter(|(rect, _)| !plots.iter().any(|plot| plot.holds(rect)));
        let figures = figures.collect_vec();
        let is_row = line.phrases.len() > 1 || figures.len() > 1;
        (is_row && !figures.is_empty()).then_some(Self { figures, rect: line.rect })
    }

    fn amounts(&self) -> usize {
        self.figures.iter().filter(|(_, kind)| *kind == Glance::Amount).count()
    }

    fn weight(&self) -> usize {
        let counts =
            if self.figures.len() < ROW_COUNTS { 0 } else { self.figures.len() - self.amounts() };
        counts + AMOUNT_WEIGHT * self.amounts()
    }

    fn is_near(&self, other: &Rect) -> bool {
        -self.rect.overlap_y(other) < ROW_REACH * self.figures[0].0.height()
    }

    fn stands_over(&self, below: &Self) -> bool {
        let is_over =
            |(a, _): &(Rect, Glance)| below.figures.iter().any(|(b, _)| a.overlap_x(b) > 0.0);
        self.is_near(&below.rect) && self.figures.iter().any(is_over)
    }

    fn strays_from(&self, table: &PageTable) -> bool {
        self.amounts() >= ROW_AMOUNTS
            && self.is_near(&table.area)
            && self.rect.overlap_x(&table.area) > 0.0
    }
}

fn is_mostly_digits(text: &str) -> bool {
    2 * text.bytes().filter(u8::is_ascii_digit).count() >= text.len()
}

/// A phrase that is a number, or the numbers of one that is little else.
fn figures(phrase: &Phrase<'_>) -> Vec<(Rect, Glance)> {
    // Such as `12-14, 31` in an index.
    if phrase.kind.is_number()
        && phrase.text.contains(|c| c == ',' || is_dash(c))
        && is_reference(&phrase.text)
    {
        return Vec::new();
    }
    if phrase.kind.is_number() {
        return vec![(phrase.rect, phrase.kind)];
    }
    if !is_mostly_digits(&phrase.text) {
        return Vec::new();
    }
    let words = phrase.words.iter().map(|word| (word.rect, Glance::of(&word.text)));
    words.filter(|(_, kind)| *kind == Glance::Amount).collect()
}

pub(super) fn loss(
    lines: &[Loose<'_>],
    tables: &[PageTable],
    plots: &[Rect],
    drawings: &[Rect],
) -> Option<Loss> {
    let lines = lines.iter().filter(|loose| !loose.role.apart);
    let rows = lines.filter_map(|loose| NumberLine::new(&loose.line, plots)).collect_vec();
    let is_lost = |block: &[NumberLine]| {
        let area = Rect::around(block.iter().map(|row| row.rect));
        let is_chart =
            || drawings.iter().filter(|d| d.meets(&area)).nth(CHART_STROKES - 1).is_some();
        let is_table =
            block.len() > 1 && block.iter().map(NumberLine::weight).sum::<usize>() >= TABLE_WEIGHT;
        let strays = || block.iter().any(|row| tables.iter().any(|table| row.strays_from(table)));
        (is_table || strays()) && !is_chart()
    };
    let loss = if tables.is_empty() { Loss::Whole } else { Loss::Part };
    rows.chunk_by(NumberLine::stands_over).any(is_lost).then_some(loss)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::layout::fixtures::page;
    use crate::extract::layout::rules::RulingLines;
    use crate::extract::layout::running::PageRole;
    use crate::extract::layout::{read, text};

    const PAY: &str = "
        Clerk       40,000    41,000
        Porter      38,000    39,000
        Manager     60,000    61,000";

    /// The loss of a page on which no table was found.
    fn loss_of(drawing: &str, drawings: &[Rect]) -> Option<Loss> {
        let page = page(1, drawing);
        let lines = text::lines(&page.words, &RulingLines::new(&[], &[])).into_iter();
        let loose = lines.map(|line| Loose { line, role: PageRole::default(), shared: false });
        loss(&loose.collect_vec(), &[], &[], drawings)
    }

    #[test]
    fn rows_of_amounts_are_a_loss_unless_a_table_has_them() {
        assert_eq!(loss_of(PAY, &[]), Some(Loss::Whole));
        assert_eq!(read(&[page(1, PAY)], &[]).losses, []);
    }

    #[test]
    fn the_labels_of_a_chart_are_no_loss() {
        let curve = Rect { left: 0.0, top: 100.0, right: 200.0, bottom: 200.0 };
        assert_eq!(loss_of(PAY, &[curve; CHART_STROKES]), None);
    }

    #[test]
    fn clauses_and_references_are_no_loss() {
        for line in ["12.1    A clerk earns $40,000 and a porter $38,000.", "Leave       12-14, 31"]
        {
            assert_eq!(loss_of(&format!("\n{line}").repeat(30), &[]), None, "{line}");
        }
    }
}
