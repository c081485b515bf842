//! What a line of text opens or ends as: a list marker, a caption, a note, half a sentence.

use std::sync::LazyLock;

use regex::Regex;

use crate::vocabulary::{Term, is_mark, is_minus};

/// Whether it is the first half of a range, such as `$100 -`.
pub(super) fn opens_range(text: &str) -> bool {
    text.ends_with(is_minus) && text.bytes().filter(u8::is_ascii_digit).count() > 2
}

pub(super) fn is_bullet(text: &str) -> bool {
    let mut letters = text.chars();
    let bullet = |c| {
        matches!(
            c,
            '•' | '·' | '▪' | '■' | '●' | '○' | '◦' | '➢' | '►' | '\u{e000}'
                ..='\u{f8ff}' | '\u{fffd}'
        )
    };
    letters.next().is_some_and(bullet) && letters.next().is_none()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Whether it numbers a clause or an item: `12.3`, `(a)`, `iv.`, `B.2`, a bullet.
pub(super) fn is_marker(text: &str) -> bool {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(\(?([A-Z]\.?)?[0-9]{1,3}[A-Za-z]?(\.[0-9]{1,3})*[.)]?|\(?([A-Za-z]{1,2}|[ivxIVX]{1,5})[.)]|[-–—*o])$",
        )
    });
    is_bullet(text) || MARKER.is_match(text)
}

/// The letters with which `text` starts, and the rest of it.
fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()))
}

/// Whether it opens with a word of that kind and a number: `Table 3`, `Cuadro No. 2`, `Chart B`.
pub(in crate::extract) fn is_numbered(term: Term, text: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^ ?(([A-Z]{0,3}|[Nn][or°º]?\.?)[-–. ]? ?[0-9]|[A-Z]{1,3}(?-u:\b))")
    });
    let (word, rest) = first_word(text);
    NUMBER.is_match(rest) && term.is(word)
}

/// Whether it opens like the title of a table or a figure.
pub(super) fn is_caption(text: &str) -> bool {
    is_numbered(Term::Caption, text) || is_numbered(Term::Figure, text)
}

/// Whether it opens like a note under a table.
pub(super) fn is_note(text: &str) -> bool {
    static STOP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^( ?[0-9]? ?[:.]| [-0-9])"));
    let (word, rest) = first_word(text);
    (STOP.is_match(rest) && Term::Note.is(word))
        || (text.starts_with(is_mark) && text.contains(' '))
}

/// Whether the wording shows that `next` carries on from `line`.
pub(super) fn runs_on(line: &str, next: &str) -> bool {
    let last = line.rsplit(' ').next().unwrap_or(line);
    !line.ends_with(':')
        && (next.starts_with(|c: char| c.is_lowercase() || c == '(' || c == '&')
            || (line.len() > 1 && line.ends_with(|c| c == ',' || c == '/' || is_minus(c)))
            || line.matches('(').count() > line.matches(')').count()
            || (!last.contains(char::is_uppercase) && Term::Link.is(last)))
}

/// Whether it could point at pages or clauses: `12`, `4–7, 19`, `B.2`.
pub(super) fn is_reference(text: &str) -> bool {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let one = r"(([A-Z]\.?)?[0-9]{1,3}(\.[0-9]{1,2})?|[ivx]{1,5})";
        pattern(&format!(r"^{one}((,[ \n]| ?[-–] ?|\n){one})*,?$"))
    });
    REFERENCE.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn captions_notes_and_links_are_known_in_other_languages() {
        assert!(["Tabelle 3: Löhne", "Cuadro No. 2", "Gráfico B"].into_iter().all(is_caption));
        assert!(!is_caption("Table salt") && !is_caption("Figures 2020"));
        assert!(is_note("Fuente: el censo") && is_note("Source : le cadastre"));
        assert!(runs_on("Ministerio de", "Hacienda") && !runs_on("Vitamin E", "Zinc"));
    }
}
