//! The text and ruling lines of one table, before they are divided into cells.

use super::lexicon::{Kind, is_currency};
use super::page::{Rect, Word};
use super::rules::Rules;
use super::text::{self, Line};

/// A line across this share of the text's width divides the whole table.
const FULL_RULE: f32 = 0.93;
/// A line that starts in this first share of the width has a label.
const STUB: f32 = 0.12;

/// The ruling lines by which a table was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ruling {
    /// None: its text lines up.
    Open,
    /// Level lines of one width.
    Ladder,
    /// Level and upright lines that meet.
    Frame,
}

pub(super) struct Region<'a> {
    /// The bounds of the text.
    pub area: Rect,
    /// Never empty.
    pub lines: Vec<Line<'a>>,
    pub rules: Rules,
    /// How many of the first lines are the header.
    pub header: usize,
    pub ruling: Ruling,
}

impl<'a> Region<'a> {
    pub fn new(bounds: Rect, words: &[&'a Word], rules: &Rules, ruling: Ruling) -> Option<Self> {
        let rules = rules.within(bounds);
        let lines =
            text::lines(words.iter().copied().filter(|word| bounds.holds(&word.rect)), &rules);
        let area = lines.iter().map(|line| line.rect).reduce(Rect::union)?;
        let mut region = Self { area, lines, rules, header: 0, ruling };
        region.header = region.header_length();
        Some(region)
    }

    pub fn is_framed(&self) -> bool {
        self.ruling == Ruling::Frame
    }

    /// Whether a ruling line crosses the whole table just above the line at `index`.
    fn is_ruled_above(&self, index: usize) -> bool {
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
        let priced = line.phrases[1..].iter().any(|p| {
            p.text.len() > 4 && p.text.starts_with(is_currency) && !p.text.contains("000")
        });
        priced
            || count(|kind| kind == Kind::Amount) > 0
            || (self.has_label(line) && numbers > 0 && 2 * numbers >= texts)
    }

    fn header_length(&self) -> usize {
        let lines = &self.lines;
        let first_data = lines.iter().position(|line| self.is_data(line));
        let named = lines.iter().position(|line| line.phrases.len() > 1).unwrap_or_default();
        let rule = (named + 1..lines.len()).find(|&index| self.is_ruled_above(index));
        match (rule, first_data) {
            (Some(rule), Some(data)) if rule <= data || self.are_names(&lines[..rule]) => rule,
            (Some(rule), None) if 2 * rule <= lines.len() || self.is_framed() => rule,
            (_, Some(data)) => self.header_before(data),
            (_, None) => {
                let bold = lines.iter().take_while(|line| line.is_bold()).count();
                bold.clamp(1, lines.len().div_ceil(2))
            }
        }
    }

    /// Whether the numbers in some first lines are names, such as steps or dates, and not data.
    fn are_names(&self, lines: &[Line<'_>]) -> bool {
        let has_amount = |line: &&Line<'_>| line.phrases.iter().any(|p| p.kind == Kind::Amount);
        let data = lines.iter().filter(|line| self.is_data(line)).count();
        let amounts = lines.iter().filter(has_amount).count();
        (amounts == 0 || (amounts == 1 && lines.len() > 1 && self.is_framed()))
            && (data == 1 || 2 * data <= lines.len())
    }

    /// Where an unruled header ends. Labels may stand between it and the first line of `data`.
    fn header_before(&self, data: usize) -> usize {
        let lines = &self.lines;
        let is_row = |line: &Line<'_>| {
            self.has_label(line) && line.phrases[1..].iter().all(|p| p.kind == Kind::Blank)
        };
        let end = lines[..data].iter().rposition(|line| !is_row(line)).map_or(0, |last| last + 1);
        let wraps = |index: usize| index > 0 && lines[index - 1].gap_to(&lines[index]) < 0.0;
        (end..data).find(|&index| !wraps(index)).unwrap_or(data)
    }
}
