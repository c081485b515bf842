//! Finds runs of lines whose phrases fall into columns: the tables that have no frame.
//!
//! A run starts at a row, grows down over the rows that keep its gutters open, and then grows up
//! over its header.

use std::ops::Range;

use super::lexicon::{is_caption, is_note, runs_on};
use super::page::Rect;
use super::rules::{FULL_RULE, RulingLines};
use super::text::{Line, Phrase, is_plain};
use crate::extract::glance::Glance;

/// Rows stand at most this many ems apart.
const ROW_GAP: f32 = 3.6;
/// A full row of numbers may be this many ems down, after an empty row.
const GROUP_GAP: f32 = 6.0;
/// A header's lines stand at most this many ems apart, and from the first row.
const HEADER_GAP: f32 = 2.2;
/// With no columns yet to go by, lines must be within this many ems to pass for one cell's.
const TIGHT_GAP: f32 = 0.6;
/// The most lines of labels and wrapped text between two rows.
const MOST_BETWEEN: usize = 6;
/// Type this much larger than a row's is the title of what comes next.
const TITLE_SIZE: f32 = 1.4;
const MOST_HEADER_LINES: usize = 9;
/// A phrase with so many words, across columns, is a sentence.
const SENTENCE: usize = 10;
/// More words than this, across columns above the first row, are a title and not a label.
const LABEL_WORDS: usize = 4;

/// The lines of one page that tables may be made of, and what stands in their way.
pub(super) struct SearchArea<'p> {
    pub lines: &'p [Line<'p>],
    pub rules: &'p RulingLines,
    /// Paragraphs and charts, whose text is not among the lines.
    pub obstacles: &'p [Rect],
}

/// What a run has taken in so far, on its way up from its first row.
struct HeaderSoFar {
    start: usize,
    /// It has reached a line of column names.
    named: bool,
    /// The size of the rows' type.
    em: f32,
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

    /// Whether the line starts in the first lane, where the labels are.
    fn in_stub(&self, line: &Line<'_>) -> bool {
        line.rect.left < self.0[0].right
    }

    /// Whether the line is a row of these columns.
    fn fit(&self, line: &Line<'_>) -> bool {
        let count = |lanes: fn(usize) -> bool| {
            line.phrases.iter().filter(|p| lanes(self.under(p).len())).count()
        };
        let (placed, bridging) = (count(|n| n == 1), count(|n| n > 1));
        let lone_number = matches!(&line.phrases[..], [only] if only.kind == Glance::Amount && self.under(only).start > 0);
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

impl SearchArea<'_> {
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
            let fits = lanes.fit(line);
            let is_sure = fits && line.has_numbers() && line.phrases.len() > 2;
            let is_title = line.em() > TITLE_SIZE * self.lines[last].em()
                && self.lines[index - 1].gap_to(line) > line.em();
            let has_body = numeric > 1 || (index > last + 1 && self.lines[last].has_amounts());
            if index - last > MOST_BETWEEN + 1
                || self.is_cut(index, if is_sure { GROUP_GAP } else { ROW_GAP }, &lanes)
                || ends_table(line, &lanes)
                || (is_title && !fits)
                || (has_body && self.opens_header(index, last, &lanes))
            {
                break;
            }
            if fits {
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
        let names =
            line.phrases[1..].iter().filter(|p| !p.kind.is_number() && p.kind != Glance::Blank);
        let over_numbers = names.filter(|name| {
            row.phrases[1..]
                .iter()
                .any(|p| p.kind.is_number() && p.rect.overlap_x(&name.rect) > 0.0)
        });
        let set_off = (last..index).any(|i| self.lines[i].gap_to(&self.lines[i + 1]) > line.em());
        let far = self.lines[index - 1].gap_to(line) > HEADER_GAP * line.em();
        let titled = index > last + 1 && line.is_bold() && !row.is_bold();
        (set_off || titled)
            && !line.is_refrain()
            && !line.has_numbers()
            && over_numbers.count() >= if far { 1 } else { (lanes.0.len() - 1).clamp(1, 2) }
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
            above.gap_to(line) < TIGHT_GAP * line.em()
                && !self.is_ruled_above(index, lanes.area())
                && line.phrases.iter().all(carries_on)
        };
        (last_row + 1..self.lines.len()).find(|index| !wraps(index)).unwrap_or(self.lines.len())
    }

    /// Where the run starts, above its header.
    fn start(&self, seed: usize, floor: usize, lanes: &Lanes) -> usize {
        let mut header = HeaderSoFar { start: seed, named: false, em: self.lines[seed].em() };
        for index in (floor.max(seed.saturating_sub(MOST_HEADER_LINES))..seed).rev() {
            let line = &self.lines[index];
            if self.is_beyond(index, &header, lanes) {
                break;
            }
            if line.is_divided() || self.tops_header(index, &header, lanes) {
                header.start = index;
                header.named |= line.is_divided() && !line.has_numbers();
            }
        }
        header.start
    }

    /// Whether the line, and all above it, are no part of the table.
    fn is_beyond(&self, index: usize, header: &HeaderSoFar, lanes: &Lanes) -> bool {
        let (line, area) = (&self.lines[index], lanes.area());
        let (first, ruled) = (&line.phrases[0], self.is_ruled_above(index, area));
        // Far above the rows, only a line that names most of the columns is their header.
        let names_most = lanes.fit(line) && line.phrases.len() + 1 >= lanes.0.len();
        let reach = match (header.named, names_most) {
            (true, _) => HEADER_GAP,
            (false, true) => GROUP_GAP,
            (false, false) => ROW_GAP,
        };
        let runs_across =
            lanes.in_stub(line) && lanes.bridges(first) && !(ruled && line.is_divided());
        let is_title = line.em() > TITLE_SIZE * header.em
            || (runs_across && (header.named || first.words.len() > LABEL_WORDS));
        let is_topped =
            header.named && header.start == index + 1 && self.is_ruled_above(header.start, area);
        let is_heading = line.is_divided() || (ruled && !lanes.in_stub(line));
        self.is_cut(index + 1, reach, lanes)
            || ends_table(line, lanes)
            || is_title
            || (is_topped && !is_heading)
    }

    /// Whether a line of one phrase is a heading over some columns, or the top of a wrapped name.
    fn tops_header(&self, index: usize, header: &HeaderSoFar, lanes: &Lanes) -> bool {
        let (line, below) = (&self.lines[index], &self.lines[index + 1]);
        let ruled = self.is_ruled_above(index, lanes.area());
        if lanes.in_stub(line) {
            return ruled && header.named;
        }
        let tight = header.start == index + 1 && line.gap_to(below) < TIGHT_GAP * line.em();
        let underlined =
            !self.rules.level_between(line.rect.mid_y(), below.rect.mid_y()).is_empty();
        ruled || underlined || (tight && !lanes.bridges(&line.phrases[0]))
    }
}

/// Whether the line is a caption, a note or a sentence.
fn ends_table(line: &Line<'_>, lanes: &Lanes) -> bool {
    let first = &line.phrases[0].text;
    let is_sentence = |phrase: &Phrase<'_>| {
        let fills = phrase.rect.width() > FULL_RULE * lanes.area().width();
        let is_prose = fills && phrase.words.len() >= SENTENCE / 2 && is_plain(&phrase.words);
        (phrase.words.len() >= SENTENCE || is_prose)
            && lanes.bridges(phrase)
            && (lanes.under(phrase).start == 0 || lanes.0.len() < 4)
    };
    is_caption(first)
        || (!line.has_numbers() && (is_note(first) || line.phrases.iter().any(is_sentence)))
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows, table};

    #[test]
    fn a_wrapped_header_is_one_row_and_the_prose_around_is_left_out() {
        let drawing = "
            Each employee is paid at the rate that is set out in this table.

                       On            After twelve
            Grade      starting      months
            Clerk      40,000        41,000
            Manager    60,000        61,000
            These rates are reviewed by the board at the end of every year.";
        assert_eq!(
            table(drawing),
            [
                "Grade|On/starting|After twelve/months",
                "Clerk|40,000|41,000",
                "Manager|60,000|61,000"
            ]
        );
    }

    #[test]
    fn a_new_header_starts_a_new_table() {
        let drawing = "
            Grade      Now       Later
            Clerk      40,000    41,000
            Manager    60,000    61,000

            Duty       Day       Night
            Driving    10.50     12.50
            Cooking    11.50     13.50";
        let headers: Vec<_> = grids(drawing).iter().map(|grid| rows(grid).remove(0)).collect();
        assert_eq!(headers, ["Grade|Now|Later", "Duty|Day|Night"]);
    }

    #[test]
    fn a_table_of_one_row_ends_at_the_next_title() {
        let drawing = "
            Step    Now       Later!
            1       90,000    91,000
            *       *         *
            Porters!
            Step    Day       Night!
            1       30,000    31,000
            2       32,000    33,000";
        let firsts: Vec<_> = grids(drawing).iter().map(|grid| rows(grid).remove(0)).collect();
        assert_eq!(firsts, ["Step|Now|Later", "Step|Day|Night"]);
    }
}
