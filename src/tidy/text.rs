//! Small judgements about printed text: its words, its line breaks and its footnote marks.

use std::borrow::Cow;

use crate::vocabulary::{Term, is_mark};

/// More words than this make a sentence rather than a label.
const LABEL_WORDS: usize = 12;
/// `[note 12]` is about the longest of marks.
const MARK_LETTERS: usize = 7;

/// `text` with each run of white space as one space.
pub fn squeeze(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Cow::Borrowed(text);
    }
    let irregular = |c: char| c != ' ' && c.is_whitespace();
    if text.contains(irregular) || text.contains("  ") {
        Cow::Owned(text.split_whitespace().collect::<Vec<_>>().join(" "))
    } else {
        Cow::Borrowed(text)
    }
}

/// `text` with the full-width forms that East Asian keyboards type, such as `１２．５`, as ASCII.
pub fn narrow(text: &str) -> Cow<'_, str> {
    const OFFSET: u32 = '！' as u32 - '!' as u32;
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let narrowed = |c: char| match c {
        '！'..='～' => char::from_u32(u32::from(c) - OFFSET).unwrap_or(c),
        _ => c,
    };
    text.chars().map(narrowed).collect()
}

/// A wrapped cell on one line, with the words that the wrapping broke made whole.
pub fn unwrap(text: &str) -> Cow<'_, str> {
    if !text.contains('\n') {
        return squeeze(text);
    }
    let mut joined = String::with_capacity(text.len());
    text.lines().for_each(|line| append_line(&mut joined, &squeeze(line)));
    Cow::Owned(joined)
}

/// Adds `line` to the text that it was wrapped from.
pub fn append_line(text: &mut String, line: &str) {
    let next = line.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let hyphenated = text.strip_suffix(['-', '\u{2010}', '\u{ad}']);
    match hyphenated.filter(|stem| stem.ends_with(char::is_alphanumeric)) {
        _ if text.is_empty() || line.is_empty() => {}
        Some(stem) if breaks_word(stem, next) => text.truncate(stem.len()),
        Some(_) => {}
        None if text.ends_with(char::is_lowercase) && is_ending(next, line) => {}
        None => text.push(' '),
    }
    text.push_str(line);
}

/// Whether `next`, which starts `line`, finishes the word before. The `y` of `y salarios` does not.
fn is_ending(next: &str, line: &str) -> bool {
    next.starts_with(char::is_lowercase)
        && Term::Ending.is(next)
        && (next == line || !Term::Link.is(next))
}

/// Whether a hyphen between `stem` and `next` is only there because the line ended.
fn breaks_word(stem: &str, next: &str) -> bool {
    let last = stem.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let same_case = next.starts_with(char::is_lowercase) || is_capitals(last) && is_capitals(next);
    same_case && !last.is_empty() && !Term::Prefix.is(last) && !Term::Suffix.is(next)
}

pub fn is_capitals(word: &str) -> bool {
    !word.is_empty() && word.chars().all(char::is_uppercase)
}

/// Whether two texts differ only in case, spacing and punctuation.
pub fn same_wording(a: &str, b: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

pub fn is_sentence(text: &str) -> bool {
    text.split_whitespace().nth(LABEL_WORDS).is_some()
}

/// `text` without the footnote marks that follow it: `*`, `²`, `(a)`, `[1]`.
pub fn strip_marks(text: &str) -> &str {
    let mut text = text;
    loop {
        text = text.trim_end_matches(|c: char| is_mark(c) || c.is_whitespace());
        let bracketed = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        text = match (text.as_bytes(), bracketed) {
            ([_, .., b'(', b'a'..=b'z', b')'], _) => &text[..text.len() - "(a)".len()],
            (_, Some((before, mark)))
                if !before.is_empty() && mark.chars().count() <= MARK_LETTERS =>
            {
                before
            }
            _ => return text,
        };
    }
}

/// Whether `text` opens as a footnote or a source line does. `Key ratios` opens a heading.
pub fn opens_note(text: &str) -> bool {
    let word_end = text.trim_start_matches(char::is_alphabetic);
    let is_labelled = !word_end.trim_start().starts_with(char::is_alphabetic) || text.contains(':');
    let in_brackets = text.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    text.starts_with(|c| is_mark(c) || c == '©')
        || in_brackets.is_some_and(|(mark, _)| mark.chars().all(|c| is_mark(c) || c == '°'))
        || matches!(text.as_bytes(), [b'(', _, b')', b' ', ..] | [b'1'..=b'9', b'/', b' ', ..])
        || Term::Note.opens(text) && (is_labelled || is_sentence(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_words_are_mended_and_compounds_keep_their_hyphen() {
        for (wrapped, whole) in [
            ("Classifi-\ncation", "Classification"),
            ("On Commence\nment", "On Commencement"),
            ("Full-\ntime  rate", "Full-time rate"),
            ("pre-\napproval", "pre-approval"),
            ("2019-\n20", "2019-20"),
            ("$10 -\n$20", "$10 - $20"),
            ("Unit\nprice", "Unit price"),
            ("Sueldos\ny salarios", "Sueldos y salarios"),
        ] {
            assert_eq!(unwrap(wrapped), whole);
        }
    }

    #[test]
    fn footnote_marks_are_stripped_from_the_end() {
        assert_eq!(["12**", "12 (a)†", "12²", "12[3]"].map(strip_marks), ["12"; 4]);
        assert_eq!(strip_marks("(a)"), "(a)");
    }
}
