//! The text and ruling lines of one table, before they are divided into cells.

use super::lexicon::{is_caption, runs_on};
use super::page::{Rect, Word};
use super::rules::RulingLines;
use super::text::{self, Line, Phrase};
use crate::extract::glance::Glance;
use crate::vocabulary::is_currency_sign;

/// A line across this share of the text's width divides the whole table.
const DIVIDING_RULE: f32 = 0.93;
/// A line that starts in this first share of the width has a label.
const STUB: f32 = 0.12;
/// A title is within this many ems of the middle of its table.
const OFF_CENTRE: f32 = 1.5;
/// The name of a column of labels has no more words than this.
const NAME_WORDS: usize = 3;

/// The ruling lines by which a table was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RuledBy {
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
    pub rules: RulingLines,
    /// How many of the first lines are the header.
    pub header: usize,
    pub ruled_by: RuledBy,
    /// A title that stood in its first line.
    pub title: Option<String>,
    /// The most phrases in one line.
    widest: usize,
}

impl<'a> Region<'a> {
    pub fn new(
        bounds: Rect,
        words: &[&'a Word],
        rules: &RulingLines,
        ruled_by: RuledBy,
    ) -> Option<Self> {
        let rules = rules.within(bounds);
        let lines =
            text::lines(words.iter().copied().filter(|word| bounds.holds(&word.rect)), &rules);
        let area = lines.iter().map(|line| line.rect).reduce(Rect::union)?;
        let widest = lines.iter().map(|line| line.phrases.len()).max()?;
        let mut region = Self { area, lines, rules, header: 0, ruled_by, title: None, widest };
        if region.opens_with_title() {
            region.title = Some(region.lines.remove(0).text());
        }
        region.header = region.header_length();
        // "Revenue:" heads the rows under it, on whichever side of the header's rule it stands.
        if let [.., above, last] = &region.lines[..region.header]
            && matches!(&last.phrases[..], [only] if only.text.ends_with(':') && !runs_on(&above.text(), &only.text))
            && region.has_label(last)
        {
            region.header -= 1;
        }
        Some(region)
    }

    pub fn is_framed(&self) -> bool {
        self.ruled_by == RuledBy::Frame
    }

    pub fn is_centred(&self, text: Rect) -> bool {
        (text.mid_x() - self.area.mid_x()).abs() < OFF_CENTRE * text.height()
    }

    /// Whether a ruling line crosses the whole table just above the line at `index`.
    fn is_ruled_above(&self, index: usize) -> bool {
        let (above, line) = (self.lines[index - 1].rect, self.lines[index].rect);
        self.rules.cover(above.mid_y(), line.mid_y(), self.area) >= DIVIDING_RULE
    }

    /// Whether the first line would be taken for names of columns, though it is about them all: a
    /// caption with its publisher beside it, or a centred "May 2031" well clear of the name below.
    fn opens_with_title(&self) -> bool {
        let [first, rest @ ..] = &self.lines[..] else { return false };
        let is_title = |title: &Phrase<'_>| {
            let (rect, em) = (title.rect, first.em());
            let phrases = rest.iter().flat_map(|line| &line.phrases);
            let mut under = phrases.filter(|phrase| phrase.rect.overlap_x(&rect) > 0.0);
            self.is_centred(rect)
                && under.next().is_some_and(|name| {
                    name.kind.is_wording()
                        && name.rect.top - rect.bottom
                            > if title.is_bold() == name.is_bold() { em } else { 0.0 }
                        && self.rules.level_between(rect.mid_y(), name.rect.mid_y()).is_empty()
                })
        };
        // A report's name at one margin and its date at the other.
        let is_letterhead = |name: &Phrase<'_>, beside: &Phrase<'_>| {
            let em = first.em();
            name.words.len() > NAME_WORDS
                && name.rect.left < self.area.left + em
                && beside.rect.right > self.area.right - em
                && self.widest > 4
                && rest.first().is_some_and(|next| first.gap_to(next) > em)
        };
        self.widest > 2
            && match &first.phrases[..] {
                [only] => is_title(only),
                [caption, beside] => is_caption(&caption.text) || is_letterhead(caption, beside),
                _ => false,
            }
    }

    fn has_label(&self, line: &Line<'_>) -> bool {
        line.rect.left < self.area.left + STUB * self.area.width()
            || (line.phrases.len() == self.widest && line.phrases[0].kind.is_wording())
    }

    fn is_data(&self, line: &Line<'_>) -> bool {
        let count = |wanted: fn(Glance) -> bool| {
            line.phrases[1..].iter().filter(|p| wanted(p.kind)).count()
        };
        let (numbers, texts) = (count(Glance::is_number), count(Glance::is_wording));
        let priced = line.phrases[1..].iter().any(|p| {
            p.text.len() > 4 && p.text.starts_with(is_currency_sign) && !p.text.contains("000")
        });
        priced
            || count(|kind| kind == Glance::Amount) > 0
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
        let has_amount = |line: &&Line<'_>| line.phrases.iter().any(|p| p.kind == Glance::Amount);
        let data = lines.iter().filter(|line| self.is_data(line)).count();
        let amounts = lines.iter().filter(has_amount).count();
        let is_record = |line: &Line<'_>| {
            let figures = line.phrases[1..].iter().all(|phrase| phrase.kind.is_value());
            line.phrases.len() == self.widest && figures && line.has_amounts() && !line.is_bold()
        };
        let may_have_one = lines.len() > 1 && self.is_framed() && !lines.iter().any(is_record);
        (amounts == 0 || (amounts == 1 && may_have_one)) && (data == 1 || 2 * data <= lines.len())
    }

    /// Where an unruled header ends. Labels may stand between it and the first line of `data`.
    fn header_before(&self, data: usize) -> usize {
        let lines = &self.lines;
        // A heading may have a wide space in it, over the label of its first row.
        let is_filler = |phrase: &Phrase<'_>| {
            phrase.kind == Glance::Blank
                || phrase.rect.overlap_x(&lines[data].phrases[0].rect) > 0.0
        };
        let is_row =
            |line: &Line<'_>| self.has_label(line) && line.phrases[1..].iter().all(is_filler);
        let end = lines[..data].iter().rposition(|line| !is_row(line)).map_or(0, |last| last + 1);
        let wraps = |index: usize| index > 0 && lines[index - 1].gap_to(&lines[index]) < 0.0;
        (end..data).find(|&index| !wraps(index)).unwrap_or(data)
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows, table};

    #[test]
    fn a_centred_title_is_no_part_of_a_columns_name() {
        let drawing = "
                       May 2031!
            Ward       In work      Seeking
            North      40,000       1,000
            South      60,000       2,000";
        let grid = &grids(drawing)[0];
        assert_eq!(grid.caption.as_deref(), Some("May 2031"));
        assert_eq!(rows(grid)[0], "Ward|In work|Seeking");
    }

    #[test]
    fn a_first_heading_with_a_wide_space_is_no_part_of_the_header() {
        let drawing = "
            Prison              Held      Places
            HD   (High Down)
            Open wings          1,200     1,300
            Closed wings        2,200     2,300";
        assert_eq!(table(drawing)[0], "Prison|Held|Places");
    }

    #[test]
    fn a_heading_above_the_headers_rule_is_a_row() {
        let drawing = "
                       Now       Later
            Sales:
            ---------------------------
            Goods      1,200     1,300
            Hire       2,200     2,300";
        assert_eq!(
            table(drawing),
            ["|Now|Later", "Sales:||", "Goods|1,200|1,300", "Hire|2,200|2,300"]
        );
    }
}
