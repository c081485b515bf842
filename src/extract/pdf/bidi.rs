//! Puts Hebrew and Arabic, which a page holds in the order of its ink, in the order of reading.

use std::mem;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::glyph::Glyph;
use crate::extract::layout::page::Word;

/// Words of one phrase stand closer than this many ems.
const SPACE: f32 = 0.5;

pub(super) fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && letter.is_alphabetic()
}

/// Sorts each such line, since some programs draw it from the right and others from the left.
pub(super) fn order_from_left(glyphs: &mut [Glyph]) {
    let same_line = |a: &Glyph, b: &Glyph| {
        a.turn == b.turn && (a.baseline - b.baseline).abs() < a.size.min(b.size) / 2.0
    };
    for line in glyphs.chunk_by_mut(same_line) {
        if line.iter().any(|glyph| is_right_to_left(glyph.letter)) {
            line.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
    }
}

/// Makes one word of each phrase that reads from the right, so that nothing reorders it again.
pub(super) fn in_reading_order(mut words: Vec<Word>) -> Vec<Word> {
    let adjoin = |a: &Word, b: &Word| {
        a.rect.overlap_y(&b.rect) > a.rect.height() / 2.0
            && (b.rect.left - a.rect.right).abs() < SPACE * a.rect.height()
    };
    let mut ordered = Vec::with_capacity(words.len());
    for phrase in words.chunk_by_mut(adjoin) {
        if phrase.iter().any(|word| word.text.contains(is_right_to_left)) {
            let text = reversed(&phrase.iter().map(|word| &word.text).join(" "));
            let rect = phrase[0].rect.union(phrase[phrase.len() - 1].rect);
            ordered.push(Word { text, rect, bold: phrase[0].bold });
        } else {
            ordered.extend(phrase.iter_mut().map(mem::take));
        }
    }
    ordered
}

/// Reads `ink` from the right, but for its numbers and its words in other scripts.
fn reversed(ink: &str) -> String {
    let reads_from_left = |c: char| (c.is_alphanumeric() || c == '%') && !is_right_to_left(c);
    let mut letters = ink.chars().rev().collect_vec();
    for stretch in letters.split_mut(|&letter| is_right_to_left(letter)) {
        // Two numbers side by side still follow each other from the right.
        let has_words = stretch.iter().any(|letter| letter.is_alphabetic());
        for part in stretch.split_mut(|&letter| letter == ' ' && !has_words) {
            let start = part.iter().position(|&c| reads_from_left(c)).unwrap_or(part.len());
            let end = part.iter().rposition(|&c| reads_from_left(c)).map_or(start, |last| last + 1);
            part[start..end].reverse();
            (0..start).chain(end..part.len()).for_each(|at| part[at] = mirrored(part[at]));
        }
    }
    // Arabic fonts name the form that a letter takes in its word, and not the letter.
    let plain = |letter: char| {
        let form = is_right_to_left(letter).then(|| letter.nfkc());
        form.into_iter().flatten().chain((!is_right_to_left(letter)).then_some(letter))
    };
    letters.into_iter().flat_map(plain).collect()
}

fn mirrored(letter: char) -> char {
    match letter {
        '(' => ')',
        ')' => '(',
        '[' => ']',
        ']' => '[',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use hayro::kurbo::Affine;

    use super::*;
    use crate::extract::pdf::glyph::{Ink, Turn};
    use crate::extract::pdf::words::words;

    /// The letters of `ink` from left to right.
    fn line(ink: impl Iterator<Item = char>) -> Vec<Glyph> {
        let glyph = |(letter, place): (char, u8)| Glyph {
            letter,
            x: 4.0 * f32::from(place),
            baseline: 20.0,
            width: 4.0,
            size: 10.0,
            turn: Turn::Right,
            bold: None,
            ink: Ink::Mixed,
        };
        ink.zip(0..).map(glyph).collect()
    }

    fn read(glyphs: Vec<Glyph>) -> Vec<String> {
        words(glyphs, Turn::Right, Affine::IDENTITY).into_iter().map(|word| word.text).collect()
    }

    #[test]
    fn a_phrase_reads_from_the_right_and_its_numbers_from_the_left() {
        let ink = "40   (12.5) ".chars().chain("מחיר ממוצע".chars().rev());
        let mut glyphs = line(ink);
        let expected = ["40", "מחיר ממוצע (12.5)"];
        assert_eq!(read(glyphs.clone()), expected);
        glyphs.reverse();
        assert_eq!(read(glyphs), expected);
    }

    #[test]
    fn the_joined_forms_of_arabic_become_its_letters() {
        assert_eq!(read(line("\u{feae}\u{fecc}\u{feb3}".chars())), ["سعر"]);
    }
}
