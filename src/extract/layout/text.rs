//! Groups words into lines, and each line into the phrases that could be cells.

use itertools::Itertools;
use unicode_width::UnicodeWidthChar;

use super::lexicon::{is_bullet, is_marker};
use super::page::{Rect, Word};
use super::rules::RulingLines;
use crate::extract::glance::Glance;
use crate::vocabulary::{is_currency_sign, is_dashes, is_mark};

/// Words whose middles differ by less than this share of their height are on one line.
const LINE_DRIFT: f32 = 0.42;
/// A gap of this many ems is wider than a space.
const PHRASE_GAP: f32 = 0.72;
/// Numbers in tight columns stand only this many ems apart; a thousands space is narrower.
const NUMBER_GAP: f32 = 0.4;
/// Outside a sentence, a gap of this many spaces parts two cells.
const TIGHT_GUTTER: f32 = 2.2;
/// Words closer than this many ems are pieces of one word.
const TOUCHING: f32 = 0.04;

#[derive(Clone, Debug)]
pub(super) struct Phrase<'a> {
    pub words: Vec<&'a Word>,
    pub text: String,
    pub rect: Rect,
    pub kind: Glance,
}

impl<'a> Phrase<'a> {
    pub fn new(words: &[&'a Word]) -> Self {
        let mut text = words.first().map(|word| word.text.clone()).unwrap_or_default();
        for (before, word) in words.iter().tuple_windows() {
            if gap(before, word).abs() > TOUCHING {
                text.push(' ');
            }
            text.push_str(&word.text);
        }
        let rect = Rect::around(words.iter().map(|word| word.rect));
        Self { words: words.to_vec(), kind: Glance::of(&text), text, rect }
    }

    pub fn is_bold(&self) -> bool {
        2 * self.words.iter().filter(|word| word.bold).count() > self.words.len()
    }
}

/// Never empty; its phrases run from left to right.
#[derive(Clone, Debug)]
pub(super) struct Line<'a> {
    pub phrases: Vec<Phrase<'a>>,
    pub rect: Rect,
}

impl<'a> Line<'a> {
    pub fn new(phrases: Vec<Phrase<'a>>) -> Option<Self> {
        let rect = phrases.iter().map(|phrase| phrase.rect).reduce(Rect::union)?;
        Some(Self { phrases, rect })
    }

    /// The smallest rectangle around some lines.
    pub fn around<'l>(lines: impl IntoIterator<Item = &'l Self>) -> Rect
    where
        'a: 'l,
    {
        Rect::around(lines.into_iter().map(|line| line.rect))
    }

    /// The line with only the phrases that pass `keep`.
    pub fn filtered(&self, keep: impl Fn(&Phrase<'a>) -> bool) -> Option<Self> {
        Self::new(self.phrases.iter().filter(|phrase| keep(phrase)).cloned().collect())
    }

    pub fn retained(mut self, keep: impl Fn(&Phrase<'a>) -> bool) -> Option<Self> {
        self.phrases.retain(keep);
        Self::new(self.phrases)
    }

    pub fn words(&self) -> impl Iterator<Item = &'a Word> {
        self.phrases.iter().flat_map(|phrase| phrase.words.iter().copied())
    }

    pub fn text(&self) -> String {
        self.phrases.iter().map(|phrase| &phrase.text).join(" ")
    }

    /// The size of its type.
    pub fn em(&self) -> f32 {
        median(self.words().map(|word| word.rect.height())).unwrap_or_default()
    }

    pub fn is_bold(&self) -> bool {
        self.phrases.iter().all(Phrase::is_bold)
    }

    /// The white space between this line and a later one.
    pub fn gap_to(&self, below: &Self) -> f32 {
        below.rect.top - self.rect.bottom
    }

    /// Whether the next line stands beside this one, as a label centred on two lines does.
    pub fn is_interleaved(&self, next: &Self) -> bool {
        self.gap_to(next) < 0.0 && self.rect.overlap_x(&next.rect) < 0.0
    }

    /// Whether it has several cells. A clause's number and its text are one.
    pub fn is_divided(&self) -> bool {
        match self.phrases.as_slice() {
            [_] => false,
            [first, second] => second.kind.is_value() || !is_marker(&first.text),
            _ => true,
        }
    }

    /// Whether an amount follows its first cell.
    pub fn has_amounts(&self) -> bool {
        self.phrases[1..].iter().any(|phrase| phrase.kind == Glance::Amount)
    }

    /// Whether it has the same words over every column, as the heading of a group of rows may.
    pub fn is_refrain(&self) -> bool {
        self.phrases.len() > 2 && self.phrases.iter().map(|phrase| &phrase.text).all_equal()
    }

    /// Whether it only parts what is above from what is below, as `* * *` does.
    pub fn is_ornament(&self) -> bool {
        self.words().nth(2).is_some() && self.words().all(|word| word.text == "*")
    }

    /// Whether a number follows its first cell.
    pub fn has_numbers(&self) -> bool {
        self.phrases[1..].iter().any(|phrase| phrase.kind.is_number())
    }
}

/// From top to bottom.
pub(super) fn lines<'a>(
    words: impl IntoIterator<Item = &'a Word>,
    rules: &RulingLines,
) -> Vec<Line<'a>> {
    let mut words: Vec<&Word> = words.into_iter().collect();
    words.sort_by(|a, b| a.rect.mid_y().total_cmp(&b.rect.mid_y()));
    let mut lines = Vec::new();
    let mut rest = words.as_mut_slice();
    while !rest.is_empty() {
        let line;
        (line, rest) = rest.split_at_mut(line_length(rest));
        line.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
        let line = line.iter().copied().coalesce(overprinted).collect_vec();
        let space = widest_space(&line);
        let phrases = line.chunk_by(|a, b| !parted(a, b, space, rules)).map(Phrase::new);
        lines.extend(Line::new(phrases.collect()));
    }
    lines
}

/// Some programs draw text twice, to embolden it or to clip it in pieces. Keeps the fuller copy.
fn overprinted<'a>(a: &'a Word, b: &'a Word) -> Result<&'a Word, (&'a Word, &'a Word)> {
    let (short, long) = if a.text.len() < b.text.len() { (a, b) } else { (b, a) };
    let covered = a.rect.overlap_x(&b.rect) > 0.7 * short.rect.width();
    if covered && long.text.contains(&short.text) { Ok(long) } else { Err((a, b)) }
}

/// How many of the words, which are ordered by height on the page, make up the first line.
fn line_length(words: &[&Word]) -> usize {
    let (mut middle, mut em) = (words[0].rect.mid_y(), words[0].rect.height());
    for (count, word) in words.iter().enumerate().skip(1) {
        let (drift, height) = (word.rect.mid_y() - middle, word.rect.height());
        if drift > LINE_DRIFT * em.max(height).min(1.6 * em.min(height)) {
            return count;
        }
        middle += drift / (count + 1) as f32;
        em += (height - em) / (count + 1) as f32;
    }
    words.len()
}

/// The gap between two words of a line, in ems.
pub(super) fn gap(left: &Word, right: &Word) -> f32 {
    (right.rect.left - left.rect.right) / left.rect.height().max(right.rect.height())
}

/// The widest gap, in ems, that is still a space between two words of this line.
fn widest_space(line: &[&Word]) -> f32 {
    let wordy = |word: &Word| word.text.ends_with(|c: char| c.is_alphabetic() || c == ',');
    let after_words = line.iter().tuple_windows().filter(|(a, _)| wordy(a));
    let spaces = after_words.map(|(a, b)| (gap(a, b), b.text.starts_with(char::is_lowercase)));
    let spaces = spaces.filter(|(gap, _)| (TOUCHING..2.0 * PHRASE_GAP).contains(gap)).collect_vec();
    let in_sentence =
        spaces.iter().filter(|(_, lowercase)| *lowercase).map(|&(gap, _)| gap).collect_vec();
    if in_sentence.len() > 2 {
        // Justifying widens all the spaces of a line alike.
        return PHRASE_GAP.max(1.3 * median(in_sentence).unwrap_or_default());
    }
    let narrowest = spaces.iter().map(|&(gap, _)| gap).fold(PHRASE_GAP, f32::min);
    (TIGHT_GUTTER * narrowest).clamp(NUMBER_GAP, PHRASE_GAP)
}

fn parted(left: &Word, right: &Word, space: f32, rules: &RulingLines) -> bool {
    if rules.parts_columns(left.rect.mid_x(), right.rect.mid_x(), right.rect.mid_y()) {
        return true;
    }
    let gap = gap(left, right);
    if gap < NUMBER_GAP {
        return gap > TOUCHING
            && has_cents(&left.text)
            && right.text.contains(char::is_numeric)
            && !right.text.starts_with(['(', '[', '/']);
    }
    let is_number = |word: &Word| Glance::of(&word.text).is_number();
    let is_sign = |word: &Word| word.text.chars().all(is_currency_sign);
    if is_sign(left)
        && (is_number(right) || is_dashes(&right.text))
        && !right.text.starts_with(is_currency_sign)
    {
        return false;
    }
    if (is_bullet(&left.text) && !is_bullet(&right.text) && gap < 3.0 && !is_number(right))
        || (right.text.chars().all(|c| is_mark(c) || c == '%') && gap < 1.0)
    {
        return false;
    }
    // Justifying stretches the space after a sentence more than the others.
    let ends_sentence = left
        .text
        .strip_suffix('.')
        .is_some_and(|w| w.len() > 2 && w.chars().all(char::is_lowercase));
    let is_next_sentence = ends_sentence && right.text.starts_with(char::is_uppercase);
    gap > if is_next_sentence { 2.0 * space } else { space }
        || (is_number(left) && (is_number(right) || is_sign(right)))
}

/// Whether it is a whole sum such as `9,554.76`, which no group of thousands can follow.
fn has_cents(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9'])
        && Glance::of(text) == Glance::Amount
}

/// Whether two words are in a fixed-width font, with just one space between them.
pub(super) fn one_typed_space(left: &Word, right: &Word) -> bool {
    let pitch = |word: &Word| word.rect.width() / word.text.chars().count() as f32;
    let same = |width: f32| (width - pitch(left)).abs() < 0.03 * width;
    same(pitch(right)) && same(right.rect.left - left.rect.right)
}

/// Whether most of the words start in lower case, as those of a sentence do.
pub(super) fn is_plain(words: &[&Word]) -> bool {
    2 * words.iter().filter(|word| word.text.starts_with(char::is_lowercase)).count() > words.len()
}

/// Whether it is one character of a script in which short names are spread out to fill their cell.
pub(super) fn is_ideograph(text: &str) -> bool {
    text.chars().exactly_one().is_ok_and(|c| c.is_alphabetic() && c.width() == Some(2))
}

pub fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f32::total_cmp).1)
}
