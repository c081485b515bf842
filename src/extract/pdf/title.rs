//! Chooses a document's title.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::text_string;
use crate::extract::layout::page::{Page, Word};
use crate::vocabulary::Term;

/// Fewer words are a logo or a label, and more are a paragraph.
const TITLE_WORDS: std::ops::RangeInclusive<usize> = 2..=25;
/// Words at least this share of the largest size belong to the printed title.
const TITLE_SIZE: f32 = 0.85;

/// What programs write as the title when the author gave none.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)^microsoft |\.[a-z]{3,4}$").expect("the pattern is valid"));

/// The title in the metadata, unless it is a file's name; else the largest text on the first page.
pub(super) fn title(metadata: Option<&[u8]>, first: Option<&Page>) -> Option<String> {
    let stated = metadata.map(|bytes| text_string(bytes).replace(char::is_control, " "));
    let stated = stated.map(|title| title.split_whitespace().join(" "));
    let is_word = |word: &&str| word.chars().filter(|letter| letter.is_alphabetic()).count() > 2;
    let sensible = |title: &String| {
        TITLE_WORDS.contains(&title.split(' ').filter(is_word).count()) && !title.contains('_')
    };
    stated
        .filter(|title| {
            sensible(title) && !PLACEHOLDER.is_match(title) && !Term::Untitled.is_in(title)
        })
        .or_else(|| printed(&first?.words).filter(sensible))
}

fn printed(words: &[Word]) -> Option<String> {
    let largest = words.iter().map(|word| word.rect.height()).reduce(f32::max)?;
    let large = words.iter().filter(|word| word.rect.height() >= TITLE_SIZE * largest);
    Some(large.map(|word| &word.text).join(" "))
}
