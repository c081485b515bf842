//! The text and ruling lines of one table, before they are divided into cells.

use super::lexicon::Kind;
use super::page::{Rect, Word};
use super::rules::Rules;
use super::text::{self, Line};

/// A line across this share of the text's width divides the whole table.
const FULL_RULE: f32 = 0.93;
/// A line that starts in this first share of the width has a label.
const STUB: f32 = 0.12;

pub(super) struct Region<'a> {
    /// The bounds of the text.
    pub area: Rect,
    /// Never empty.
    pub lines: Vec<Line<'a>>,
    pub rules: Rules,
    /// How many of the first lines are the header.
    pub header: usize,
    /// A network of ruling lines holds it.
    pub framed: bool,
}

impl<'a> Region<'a> {
    pub fn new(bounds: Rect, words: &[&'a Word], rules: &Rules, framed: bool) -> Option<Self> {
        let rules = rules.within(bounds);
        let lines =
            text::lines(words.iter().copied().filter(|word| bounds.holds(&word.rect)), &rules);
        let area = lines.iter().map(|line| line.rect).reduce(Rect::union)?;
        let mut region = Self { area, lines, rules, header: 0, framed };
        region.header = region.header_length();
        Some(region)
    }

    /// Whether a ruling line crosses the whole table just above the line at `index`.
    pub fn is_ruled_above(&self, index: usize) -> bool {
        let (above, line) = (self.lines[index - 1].rect, self.lines[index].rect);
        self.rules.cover(above.mid_y(), line.mid_y(), self.area) >= FULL_RULE
    }

    fn has_label(&self, line: &Line<'_>) -> bool {
        line.rect.left < self.area.left + STUB * self.area.width()
    }

    fn is_data(&self, line: &Line<'_>) -> bool {
        let count =
            |wanted: fn(Kind) -> bool| line.phrases[1..].iter().filter(|p| wanted(p.kind)).count();
        let (numbers, texts) = (count(Kind::is_number), count(|kind| kind == Kind::Text));
        count(|kind| kind == Kind::Amount) > 0
            || (self.has_label(line) && numbers > 0 && 2 * numbers >= texts)
    }

    fn header_length(&self) -> usize {
        let lines = &self.lines;
        let first_data = lines.iter().position(|line| self.is_data(line));
        let named = lines.iter().position(|line| line.phrases.len() > 1).unwrap_or_default();
        let rule = (named + 1..lines.len()).find(|&index| self.is_ruled_above(index));
        let data_above = |end: usize| lines[..end].iter().filter(|line| self.is_data(line)).count();
        match (rule, first_data) {
            (_, Some(0)) => 0,
            (Some(rule), Some(data))
                if rule <= data || (data_above(rule) == 1 && data + 1 == rule && self.framed) =>
            {
                rule
            }
            (Some(rule), None) if 2 * rule <= lines.len() || self.framed => rule,
            (_, Some(data)) => {
                // Labels and rows of text may stand between the header and the first number.
                let is_row = |line: &Line<'_>| {
                    self.has_label(line)
                        && (line.phrases.len() == 1
                            || line.phrases[1..].iter().all(|p| p.kind == Kind::Blank))
                };
                let end =
                    lines[..data].iter().rposition(|line| !is_row(line)).map_or(0, |last| last + 1);
                let wraps = |&i: &usize| {
                    i > 0 && lines[i].phrases.len() == 1 && lines[i - 1].gap_to(&lines[i]) < 0.0
                };
                (end..data).find(|index| !wraps(index)).unwrap_or(data)
            }
            (_, None) => lines
                .iter()
                .take_while(|line| line.is_bold())
                .count()
                .clamp(1, lines.len().div_ceil(2)),
        }
    }
}
