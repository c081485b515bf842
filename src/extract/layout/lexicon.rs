//! What a piece of text looks like: an amount, a list marker, a caption, half a sentence.

use std::sync::LazyLock;

use regex::Regex;

pub(super) use crate::vocabulary::is_currency_sign as is_currency;
use crate::vocabulary::{self, Term};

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

impl Kind {
    pub fn of(text: &str) -> Self {
        let core = text.trim_matches(|c: char| is_mark(c) || c == ' ');
        if !core.contains(is_digit) {
            let blank = core.chars().all(|c| is_dash(c) || ".…()".contains(c));
            return if blank || vocabulary::is_missing(core) { Self::Blank } else { Self::Text };
        }
        if core.chars().all(is_in_number) {
            Self::of_number(core)
        } else if is_worded_amount(core) {
            Self::Amount
        } else {
            Self::Text
        }
    }

    fn of_number(number: &str) -> Self {
        let digits = number.chars().take_while(|&c| is_digit(c)).count();
        let plain = digits < 4
            && number.chars().count() <= 5
            && !number.contains(|c| c == '.' || c == ',' || is_currency(c));
        if digits == 4
            && (number.starts_with("19") || number.starts_with("20"))
            && !number.chars().nth(digits).is_some_and(|c| c == '.' || c == ',')
        {
            Self::Year
        } else if plain || number.contains(['%', '％', '‰']) {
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

/// Western, Arabic, Persian, Devanagari or full-width.
fn is_digit(letter: char) -> bool {
    matches!(letter, '0'..='9' | '٠'..='٩' | '۰'..='۹' | '०'..='९' | '０'..='９')
}

fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '‐'..='―' | '−' | '－')
}

/// Whether it may stand beside a number's digits. Japanese accounts write `▲` for a minus.
fn is_sign(letter: char) -> bool {
    matches!(letter, ' ' | '.' | ',' | '(' | ')' | '[' | ']' | '+' | '±' | '▲' | '△' | '▼')
        || matches!(letter, '<' | '>' | '≤' | '≥')
        || is_dash(letter)
        || is_mark(letter)
}

fn is_in_number(letter: char) -> bool {
    is_digit(letter)
        || is_sign(letter)
        || is_currency(letter)
        || matches!(letter, '%' | '％' | '‰' | '\'' | '’' | '，' | '．' | '٫' | '٬')
}

/// Whether the letters around a number only say what money it is: `CHF 1'200`, `$30 per day`,
/// `410.50 CR`. Without a currency's sign the number must look like an amount, as `TOP 10` does not.
fn is_worded_amount(text: &str) -> bool {
    let from_digits = text.trim_start_matches(|c| !is_digit(c));
    let number = from_digits.trim_end_matches(|c| !is_digit(c));
    if !number.chars().all(is_in_number) {
        return false;
    }
    let before = text[..text.len() - from_digits.len()].trim_matches(is_sign);
    let after = from_digits[number.len()..].trim_matches(is_sign);
    let names_currency = |word: &str| vocabulary::currency(word).is_some();
    let (first, rest) = after.split_at(after.find([' ', '/']).unwrap_or(after.len()));
    let is_money = match before {
        "" if names_currency(first) => is_unit(rest.trim_start()),
        "" => is_side(after),
        _ => names_currency(before) && is_unit(after),
    };
    is_money && (text.contains(is_currency) || Kind::of_number(number) == Kind::Amount)
}

/// Whether it names a side of an account.
fn is_side(word: &str) -> bool {
    Term::Credit.is(word) || Term::Debit.is(word)
}

/// Whether it may follow a sum of money: nothing, a scale, or the likes of `per week` and `/hr`.
fn is_unit(text: &str) -> bool {
    const WORDS: [Term; 4] = [Term::Thousand, Term::Million, Term::Billion, Term::Yearly];
    match text.split_once(' ') {
        Some((per, basis)) => Term::Per.is(per) && !basis.contains(' '),
        None if text.is_empty() || text.starts_with('/') => true,
        None => is_side(text) || WORDS.iter().any(|term| term.is(text)),
    }
}

/// Whether it is the first half of a range, such as `$100 -`.
pub(super) fn opens_range(text: &str) -> bool {
    text.ends_with(['-', '–']) && text.bytes().filter(u8::is_ascii_digit).count() > 2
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
            || (line.len() > 1 && line.ends_with([',', '-', '–', '/']))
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

    #[test]
    fn amounts_are_known_in_any_currency_and_with_any_minus() {
        let amounts =
            ["₹1,20,000", "R$ 12", "CHF 1'200.50", "1 200,50 zł", "30 € par jour", "▲1,200"];
        for text in amounts.into_iter().chain(["\u{2011}4.5", "410.50 CR", "(USD 1,200)", "$9/hr"])
        {
            assert_eq!(Kind::of(text), Kind::Amount, "{text}");
        }
        for text in ["TOP 10", "EUR 2020", "1,200 km", "Dr 5"] {
            assert_eq!(Kind::of(text), Kind::Text, "{text}");
        }
    }

    #[test]
    fn captions_notes_and_links_are_known_in_other_languages() {
        assert!(["Tabelle 3: Löhne", "Cuadro No. 2", "Gráfico B"].into_iter().all(is_caption));
        assert!(!is_caption("Table salt") && !is_caption("Figures 2020"));
        assert!(is_note("Fuente: el censo") && is_note("Source : le cadastre"));
        assert!(runs_on("Ministerio de", "Hacienda") && !runs_on("Vitamin E", "Zinc"));
    }
}
