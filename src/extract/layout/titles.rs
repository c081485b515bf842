//! Tells which lines above a table are its title, or introduce it.

use itertools::Itertools;

use super::lexicon::{is_caption, is_marker, is_note};
use super::order::Loose;
use super::page::Rect;
use super::running::{Recurrence, is_stamp};
use crate::vocabulary::Term;

pub(super) const MOST_TITLE_LINES: usize = 7;
/// Of a longer paragraph, only the last sentence introduces a table.
const MOST_INTRODUCTION_LINES: usize = 3;
const MOST_HEADING_WORDS: usize = 16;
/// A line with so many words in lower case is part of a sentence.
const PROSE_WORDS: usize = 7;
/// A longer line that ends in a full stop is a sentence, and not a name such as `Mill & Co.`
const MOST_NAME_WORDS: usize = 4;
/// Type this much larger than the body's marks a heading.
const HEADING_SIZE: f32 = 1.14;
/// Bold type smaller than this share of the body's is a note.
const SMALL_PRINT: f32 = 0.88;
/// The parts of one title stand at most so many ems apart.
const TITLE_GAP: f32 = 1.6;

/// A line outside every table.
pub(super) struct LooseLine {
    pub text: String,
    pub rect: Rect,
    pub em: f32,
    pub recurrence: Recurrence,
    bold: bool,
    /// It opens a clause or an item.
    numbered: bool,
    /// It is a running head in several parts, which no title goes on from.
    spread: bool,
    shared: bool,
}

impl LooseLine {
    /// `None` if the line says only which page or clause it is.
    pub fn new(Loose { line, role, shared }: Loose<'_>) -> Option<Self> {
        let is_head = role.recurrence != Recurrence::Fresh && line.phrases.len() > 1;
        let line = line.retained(|phrase| !((role.paged || is_head) && is_stamp(phrase)))?;
        let is_number = |text: &str| is_marker(text) && text.parse::<u16>().is_err();
        let text = Some(line.text()).filter(|text| !is_number(text))?;
        Some(Self {
            text,
            rect: line.rect,
            em: line.em(),
            recurrence: role.recurrence,
            bold: line.is_bold(),
            numbered: is_number(&line.words().next()?.text),
            spread: is_head && role.apart,
            shared,
        })
    }

    /// The letters of a spaced `C I T Y` are no words.
    fn is_short(&self) -> bool {
        let words = self.text.split(' ').filter(|word| word.len() > 1).count();
        let is_name = self.bold && words <= MOST_NAME_WORDS;
        words <= MOST_HEADING_WORDS && (is_name || !self.text.ends_with(['.', ';']))
    }

    pub fn is_set_like(&self, other: &Self) -> bool {
        self.bold == other.bold && (self.em - other.em).abs() < 0.12 * self.em
    }

    /// Whether `next` is the following line of the same heading or paragraph.
    pub fn wraps_to(&self, next: &Self) -> bool {
        self.is_set_like(next)
            && (self.shared, self.spread) == (next.shared, next.spread)
            && !next.numbered
            && !is_caption(&next.text)
            && (-self.em / 2.0..0.65 * self.em).contains(&(next.rect.top - self.rect.bottom))
    }
}

pub(super) fn joined(lines: &[LooseLine]) -> String {
    lines.iter().map(|line| &line.text).join(" ")
}

/// Whether the lines of one block are a heading, where the body's type has the size `body`.
pub(super) fn is_heading(block: &[LooseLine], body: f32) -> bool {
    let LooseLine { em, bold, .. } = block[0];
    let is_prominent = |text: &str| {
        let capitals = text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
        em >= HEADING_SIZE * body || ((bold || capitals) && em >= SMALL_PRINT * body)
    };
    if block.len() > MOST_TITLE_LINES || !block.iter().all(LooseLine::is_short) {
        return false;
    }
    let text = joined(block);
    is_prominent(&text)
        && !text.ends_with(['.', ','])
        && 3 * text.matches(char::is_alphabetic).count() > text.chars().count()
        && !is_note(&text)
        && !is_caption(&text)
}

/// The parts of the title with which `lines` end, from the last up: a name, a date, a unit. A
/// numbered title starts with its number.
pub(super) fn title(lines: &[LooseLine]) -> Vec<&[LooseLine]> {
    let (mut parts, mut count): (Vec<&[LooseLine]>, _) = (Vec::new(), 0);
    for block in lines.chunk_by(LooseLine::wraps_to).rev() {
        count += block.len();
        let last = &block[block.len() - 1];
        let adjoins = parts.last().is_none_or(|below| {
            let gap = below[0].rect.top - last.rect.bottom;
            !last.spread && (-last.em..TITLE_GAP * last.em.max(below[0].em)).contains(&gap)
        });
        let may_top = parts.is_empty()
            || is_caption(&block[0].text)
            || is_gloss(block)
            || !is_running_text(block);
        if !adjoins || !may_top || !is_title(block) {
            break;
        }
        if count > MOST_TITLE_LINES {
            // So many short lines are a list.
            parts.truncate(1);
            break;
        }
        parts.push(block);
        if is_caption(&block[0].text) {
            break;
        }
    }
    // `in thousands` may go on from a title, but such a line by itself ends a sentence.
    let is_stray = |top: &mut &[LooseLine]| {
        top[0].text.starts_with(char::is_lowercase) && !states_scale(&top[0].text)
    };
    while parts.pop_if(is_stray).is_some() {}
    parts
}

fn is_title(block: &[LooseLine]) -> bool {
    let text = joined(block);

    let is_name = block.iter().all(LooseLine::is_short)
        && text.contains(char::is_alphanumeric)
        && !text.ends_with(',')
        && !(text.ends_with(':') && is_running_text(block));
    !is_note(&text)
        && (is_caption(&text)
            || is_gloss(block)
            || is_name
            || (block.len() == 1 && states_scale(&text)))
}

/// Whether the lines are all in brackets, like `(unaudited)`.
fn is_gloss(block: &[LooseLine]) -> bool {
    let (first, last) = (&block[0], &block[block.len() - 1]);
    first.text.starts_with('(') && last.text.ends_with(')') && !first.numbered
}

/// Whether lines in plain type are a clause, or as long as a paragraph's.
fn is_running_text(block: &[LooseLine]) -> bool {
    let is_long = |line: &LooseLine| {
        line.text.split(' ').filter(|word| word.starts_with(char::is_lowercase)).count()
            >= PROSE_WORDS
    };
    !block[0].bold && (block[0].numbered || block.iter().any(is_long))
}

fn states_scale(text: &str) -> bool {
    let scales = [Term::Thousand, Term::Million, Term::Billion];
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
    words.cartesian_product(scales).any(|(word, scale)| scale.is(word))
}

/// The sentence with which `lines` end, if it introduces a table, with any numbered title over it.
pub(super) fn introduction(lines: &[LooseLine]) -> Option<String> {
    let block = lines.chunk_by(LooseLine::wraps_to).next_back()?;
    let (text, above) = (joined(block), title(&lines[..lines.len() - block.len()]));
    let is_brief = block.len() <= MOST_INTRODUCTION_LINES;
    if is_note(&text) {
        return None;
    }
    if let [numbered] | [numbered, _] = above[..]
        && is_brief
        && is_caption(&numbered[0].text)
        && block[0].rect.top - numbered[numbered.len() - 1].rect.bottom < TITLE_GAP * block[0].em
    {
        return Some(format!("{} {text}", joined(numbered)));
    }
    let sentence = match text.split_once(' ') {
        _ if !is_brief => text.rsplit_once(". ")?.1,
        Some((_, sentence)) if block[0].numbered => sentence,
        _ => &text,
    };
    let last = text.rsplit(". ").next().unwrap_or_default();
    let introduces = text.ends_with(':') || Term::Below.is_in(last);
    (introduces && !sentence.starts_with(char::is_lowercase)).then(|| sentence.to_owned())
}
