//! Finds runs of lines whose phrases fall into columns: the tables that have no frame.
//!
//! A run starts at a row, grows down over the rows that keep its gutters open, and then grows up
//! over its header.

use std::ops::Range;

use itertools::Itertools;

use super::lexicon::{Kind, is_caption, is_note, runs_on};
use super::page::Rect;
use super::rules::Rules;
use super::text::{Line, Phrase};

/// Rows stand at most this many ems apart.
const ROW_GAP: f32 = 3.6;
/// A header's lines stand at most this many ems apart, and from the first row.
const HEADER_GAP: f32 = 2.2;
/// The lines of one cell stand at most this many ems apart.
const WRAP_GAP: f32 = 0.6;
/// The most lines of labels and wrapped text between two rows.
const MOST_BETWEEN: usize = 6;
/// Type this much larger than a row's is the title of what comes next.
const TITLE_SIZE: f32 = 1.4;
const MOST_HEADER_LINES: usize = 9;
/// A line across this share of a table's width opens or closes it.
const FULL_RULE: f32 = 0.9;
/// A phrase with so many words, across columns, is a sentence.
const SENTENCE: usize = 10;

/// The lines of one page that tables may be made of, and what stands in their way.
pub(super) struct Field<'p> {
    pub lines: &'p [Line<'p>],
    pub rules: &'p Rules,
    /// Paragraphs and charts, whose text is not among the lines.
    pub obstacles: &'p [Rect],
}

/// The stretches of a run's width that hold text, from left to right.
struct Lanes(Vec<Rect>);

impl Lanes {
    fn area(&self) -> Rect {
        Rect::around(self.0.iter().copied())
    }

    fn under(&self, phrase: &Phrase<'_>) -> Range<usize> {
        let start = self.0.partition_point(|lane| lane.right <= phrase.rect.left);
        start..self.0.partition_point(|lane| lane.left < phrase.rect.right).max(start)
    }

    fn bridges(&self, phrase: &Phrase<'_>) -> bool {
        self.under(phrase).len() > 1
    }

    /// Whether the line is a row of these columns.
    fn fit(&self, line: &Line<'_>) -> bool {
        let count = |lanes: fn(usize) -> bool| {
            line.phrases.iter().filter(|p| lanes(self.under(p).len())).count()
        };
        let (placed, bridging) = (count(|n| n == 1), count(|n| n > 1));
        let lone_number = matches!(&line.phrases[..], [only] if only.kind == Kind::Amount && self.under(only).start > 0);
        (line.is_divided() || lone_number)
            && placed > 0
            && 2 * bridging <= placed
            && 3 * placed >= line.phrases.len().min(self.0.len())
    }

    fn add(&mut self, line: &Line<'_>) {
        for phrase in &line.phrases {
            let under = self.under(phrase);
            match under.len() {
                0 => self.0.insert(under.start, phrase.rect),
                1 => self.0[under.start] = self.0[under.start].union(phrase.rect),
                _ => {}
            }
        }
    }
}

impl Field<'_> {
    /// The run that has `seed` as an early line and starts no sooner than line `floor`.
    pub fn run(&self, mut seed: usize, floor: usize) -> Option<Range<usize>> {
        let (mut last_row, mut lanes) = self.rows_from(seed);
        // A title or a heading hides gutters that the rows under it show.
        let cells = |index: usize| self.lines[index].phrases.len();
        if let Some(fuller) = (seed + 1..=last_row)
            .take(MOST_HEADER_LINES)
            .find(|&index| cells(index) > 2 * cells(seed))
        {
            seed = fuller;
            (last_row, lanes) = self.rows_from(seed);
        }
        let start = self.start(seed, floor, &lanes);
        (last_row > start).then(|| start..self.end(last_row, &lanes))
    }

    /// The last of the rows from `seed` on, and the lanes that they fill.
    fn rows_from(&self, seed: usize) -> (usize, Lanes) {
        let mut lanes = Lanes(self.lines[seed].phrases.iter().map(|phrase| phrase.rect).collect());
        let (mut last, mut numeric) = (seed, usize::from(self.lines[seed].has_numbers()));
        for (index, line) in self.lines.iter().enumerate().skip(seed + 1) {
            if index - last > MOST_BETWEEN + 1
                || self.is_cut(index, ROW_GAP, &lanes)
                || ends_table(line, &lanes)
                || (!line.is_divided() && line.em() > TITLE_SIZE * self.lines[last].em())
                || (numeric > 1 && self.opens_header(index, last, &lanes))
            {
                break;
            }
            if lanes.fit(line) {
                lanes.add(line);
                numeric += usize::from(line.has_numbers());
                last = index;
            }
        }
        (last, lanes)
    }

    /// Whether the line, set off from the row at `last`, names the columns of another table.
    fn opens_header(&self, index: usize, last: usize, lanes: &Lanes) -> bool {
        let (line, row) = (&self.lines[index], &self.lines[last]);
        let names = line.phrases[1..].iter().filter(|p| matches!(p.kind, Kind::Text | Kind::Year));
        let over_numbers = names.filter(|name| {
            row.phrases[1..]
                .iter()
                .any(|p| p.kind.is_number() && p.rect.overlap_x(&name.rect) > 0.0)
        });
        let set_off = (last..index).any(|i| self.lines[i].gap_to(&self.lines[i + 1]) > line.em());
        // One word over every column heads a group of rows.
        let is_group = line.phrases.len() > 2 && line.phrases.iter().map(|p| &p.text).all_equal();
        set_off
            && !is_group
            && !line.has_numbers()
            && over_numbers.count() >= (lanes.0.len() - 1).clamp(1, 2)
    }

    /// Whether too wide a gap, or an obstacle, lies above the line.
    fn is_cut(&self, index: usize, ems: f32, lanes: &Lanes) -> bool {
        let (above, line) = (&self.lines[index - 1], &self.lines[index]);
        let between = Rect { top: above.rect.mid_y(), bottom: line.rect.mid_y(), ..lanes.area() };
        above.gap_to(line) > ems * line.em().max(above.em())
            || self.obstacles.iter().any(|obstacle| obstacle.meets(&between))
    }

    fn is_ruled_above(&self, index: usize, area: Rect) -> bool {
        let line = &self.lines[index];
        let above = index.checked_sub(1).map_or(0.0, |i| self.lines[i].rect.mid_y());
        let top = above.max(line.rect.top - HEADER_GAP * line.em());
        self.rules.cover(top, line.rect.mid_y(), area) >= FULL_RULE
    }

    /// Where the run ends, after the wrapped lines of its last row.
    fn end(&self, last_row: usize, lanes: &Lanes) -> usize {
        let wraps = |&index: &usize| {
            let (above, line) = (&self.lines[index - 1], &self.lines[index]);
            let carries_on = |phrase: &Phrase<'_>| {
                let under = lanes.under(phrase);
                under.len() == 1
                    && (under.start > 0 || runs_on(&above.phrases[0].text, &phrase.text))
            };
            above.gap_to(line) < WRAP_GAP * line.em()
                && !self.is_ruled_above(index, lanes.area())
                && line.phrases.iter().all(carries_on)
        };
        (last_row + 1..self.lines.len()).find(|index| !wraps(index)).unwrap_or(self.lines.len())
    }

    /// Where the run starts, above its header.
    fn start(&self, seed: usize, floor: usize, lanes: &Lanes) -> usize {
        let (area, mut start, mut named) = (lanes.area(), seed, false);
        for index in (floor.max(seed.saturating_sub(MOST_HEADER_LINES))..seed).rev() {
            let (line, first) = (&self.lines[index], &self.lines[index].phrases[0]);
            let in_stub = first.rect.left < lanes.0[0].right;
            let reach = if named { HEADER_GAP } else { ROW_GAP };
            let across = in_stub && lanes.bridges(first);
            let ruled = self.is_ruled_above(index, area);
            let topped = named && start == index + 1 && self.is_ruled_above(start, area);
            if self.is_cut(index + 1, reach, lanes)
                || ends_table(line, lanes)
                || (across && (named || first.words.len() > 4))
            {
                break;
            }
            if topped && !(line.is_divided() || (ruled && !in_stub)) {
                break;
            }
            let tight =
                start == index + 1 && line.gap_to(&self.lines[start]) < WRAP_GAP * line.em();
            let underlined = !self
                .rules
                .level_between(line.rect.mid_y(), self.lines[index + 1].rect.mid_y())
                .is_empty();
            if line.is_divided() {
                if line
                    .phrases
                    .iter()
                    .any(|p| p.rect.overlap_x(&area) < -4.0 * line.em() && p.words.len() > 4)
                {
                    break;
                }
                named |= !line.has_numbers();
                start = index;
            } else if (ruled && (named || !in_stub))
                || (!in_stub && (underlined || (tight && !lanes.bridges(first))))
            {
                start = index;
            }
        }
        start
    }
}

/// Whether the line is a caption, a note or a sentence.
fn ends_table(line: &Line<'_>, lanes: &Lanes) -> bool {
    let first = &line.phrases[0].text;
    let is_sentence = |phrase: &Phrase<'_>| {
        phrase.words.len() >= SENTENCE
            && lanes.bridges(phrase)
            && (lanes.under(phrase).start == 0 || lanes.0.len() < 4)
    };
    is_caption(first)
        || (!line.has_numbers() && (is_note(first) || line.phrases.iter().any(is_sentence)))
}
