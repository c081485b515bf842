//! What a piece of text looks like: an amount, a list marker, a caption, half a sentence.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A number that can only be data: it has a currency, decimals or thousands.
    Amount,
    /// A small whole number or a percentage, which headers have too.
    Count,
    Year,
    /// A dash or the like, standing for a missing value.
    Blank,
    Text,
}

const MISSING: [&str; 6] = ["n/a", "na", "n.a.", "(na)", "(x)", "nil"];

impl Kind {
    pub fn of(text: &str) -> Self {
        let core = text.trim_matches(|c: char| is_mark(c) || c == ' ');
        if !core.contains(|c: char| c.is_ascii_digit()) {
            let blank = core.chars().all(|c| "-–—−.…()".contains(c))
                || MISSING.iter().any(|word| core.eq_ignore_ascii_case(word));
            return if blank { Self::Blank } else { Self::Text };
        }
        let body = without_unit(core);
        let numeric = |c: char| {
            c.is_ascii_digit() || is_currency(c) || is_mark(c) || " .,%()[]+-–−±<>≤≥".contains(c)
        };
        let digits = body.bytes().take_while(u8::is_ascii_digit).count();
        let plain = digits < 4
            && body.len() <= 5
            && !body.contains(|c| c == '.' || c == ',' || is_currency(c));
        if !body.chars().all(numeric) {
            Self::Text
        } else if digits == 4
            && matches!(&body[..2], "19" | "20")
            && !body[digits..].starts_with(['.', ','])
        {
            Self::Year
        } else if plain || body.contains('%') {
            Self::Count
        } else {
            Self::Amount
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Amount | Self::Count)
    }

    /// Whether it fills a cell by itself, and so is never a line of a wrapped one.
    pub fn is_value(self) -> bool {
        self != Self::Text
    }
}

/// A sum of money without its scale or its "per week".
fn without_unit(text: &str) -> &str {
    if !text.starts_with(is_currency) {
        return text;
    }
    let rate = [" p.a", " pa", " per ", "/h", "/w", "/d", "/y"]
        .iter()
        .find_map(|unit| text.split_once(unit));
    match rate {
        Some((sum, unit)) if !unit.contains(' ') => sum,
        _ => text.trim_end_matches(['k', 'K', 'm', 'M', 'B']),
    }
}

/// Whether it is the first half of a range, such as `$100 -`.
pub(super) fn opens_range(text: &str) -> bool {
    text.ends_with(['-', '–']) && text.bytes().filter(u8::is_ascii_digit).count() > 2
}

pub(super) fn is_currency(letter: char) -> bool {
    matches!(letter, '$' | '£' | '€' | '¥')
}

/// Whether it refers to a footnote.
pub(super) fn is_mark(letter: char) -> bool {
    matches!(letter, '*' | '#' | '^' | '†' | '‡' | '§' | '¶' | '¹' | '²' | '³' | '\u{2b0}'..='\u{2e3}' | '\u{1d2c}'..='\u{1dbf}' | '\u{2070}'..='\u{207f}')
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

/// Whether it opens with the likes of "Table 3".
pub(super) fn is_caption(text: &str) -> bool {
    static CAPTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?i-u:table|exhibit|figure|chart) ?([A-Z]{0,3}[-–. ]?[0-9]|[A-Z]{1,3}(?-u:\b))")
    });
    CAPTION.is_match(text)
}

/// Whether it opens like a note under a table.
pub(super) fn is_note(text: &str) -> bool {
    static NOTE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?i-u:(notes?|sources?|key)( ?[0-9]?[:.]| [-0-9]))"));
    NOTE.is_match(text) || (text.starts_with(is_mark) && text.contains(' '))
}

/// Whether the wording shows that `next` carries on from `line`.
pub(super) fn runs_on(line: &str, next: &str) -> bool {
    const LINKS: [&str; 16] = [
        "a", "and", "at", "by", "for", "from", "in", "of", "on", "or", "per", "than", "the", "to",
        "with", "&",
    ];
    let last = line.rsplit(' ').next().unwrap_or(line);
    !line.ends_with(':')
        && (next.starts_with(|c: char| c.is_lowercase() || c == '(' || c == '&')
            || (line.len() > 1 && line.ends_with([',', '-', '–', '/']))
            || line.matches('(').count() > line.matches(')').count()
            || LINKS.contains(&last))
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
    fn text_is_told_from_the_kinds_of_number() {
        for (kind, texts) in [
            (
                Kind::Amount,
                &["$ 62,100**", "(1,200)", "44830", "12.5¹", "$30 per day", "$1.1M"][..],
            ),
            (Kind::Count, &["7", "250", "2.5%"]),
            (Kind::Year, &["2016", "2016–17"]),
            (Kind::Blank, &["-", "N/A", "†"]),
            (Kind::Text, &["Level 4", "1/7/2013", "$30 for each day", "20é"]),
        ] {
            texts.iter().for_each(|text| assert_eq!(Kind::of(text), kind, "{text}"));
        }
    }
}
