//! What a piece of text is at a glance, which is all that any reader needs to find rows and columns.
//! It takes `1,200 3,400` for figures, since the cell may be yet to be cut. Tidying reads the values.

use crate::vocabulary;
use crate::vocabulary::{Term, is_currency_sign, is_dash, is_mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Glance {
    /// A number that can only be data: it has a currency, decimals or thousands.
    Amount,
    /// A small whole number or a percentage, which headers have too.
    Count,
    Year,
    /// One that starts with its year, as `2013-07-01` does.
    Date,
    /// Digits between slashes or colons, as in `1/7/2013`, `2016/17` and `12:30`.
    Parted,
    /// A dash or the like, standing for a missing value.
    Blank,
    Text,
}

impl Glance {
    pub fn of(text: &str) -> Self {
        let core = text.trim_matches(|c: char| is_mark(c) || c == ' ');
        if !core.contains(is_digit) {
            let blank = core.chars().all(|c| is_dash(c) || ".…()".contains(c));
            return if blank || vocabulary::is_missing(core) { Self::Blank } else { Self::Text };
        }
        if core.chars().all(is_in_number) {
            Self::of_number(core)
        } else if core.chars().all(|c| is_in_number(c) || c == '/' || c == ':') {
            Self::Parted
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
            && !number.contains(|c| c == '.' || c == ',' || is_currency_sign(c));
        if digits == 4
            && (number.starts_with("19") || number.starts_with("20"))
            && !number.chars().nth(digits).is_some_and(|c| c == '.' || c == ',')
        {
            if number.matches(is_dash).count() == 2 { Self::Date } else { Self::Year }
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
        !self.is_wording()
    }

    /// Whether it could be a line of a label or a header, as `1/7/2013` is under `From`.
    pub fn is_wording(self) -> bool {
        matches!(self, Self::Text | Self::Parted)
    }

    /// The same for all that one column of data may hold: every number is an amount.
    pub fn broadly(self) -> Self {
        match self {
            Self::Count | Self::Year => Self::Amount,
            Self::Parted => Self::Date,
            other => other,
        }
    }

    pub fn is_figures(self) -> bool {
        !matches!(self, Self::Text | Self::Blank)
    }
}

/// Western, Arabic, Persian, Devanagari or full-width.
fn is_digit(letter: char) -> bool {
    matches!(letter, '0'..='9' | '٠'..='٩' | '۰'..='۹' | '०'..='९' | '０'..='９')
}

/// Whether it may stand beside a number's digits. Japanese accounts write `▲` for a minus.
fn is_sign(letter: char) -> bool {
    matches!(letter, ' ' | '.' | ',' | '(' | ')' | '[' | ']' | '+' | '±' | '▲' | '△' | '▼' | '▽')
        || matches!(letter, '<' | '>' | '≤' | '≥')
        || is_dash(letter)
        || is_mark(letter)
}

fn is_in_number(letter: char) -> bool {
    is_digit(letter)
        || is_sign(letter)
        || is_currency_sign(letter)
        || matches!(letter, '%' | '％' | '‰' | '\'' | '’' | 'ʼ' | '，' | '．' | '٫' | '٬')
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
    is_money && (text.contains(is_currency_sign) || Glance::of_number(number) == Glance::Amount)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_told_from_the_kinds_of_number() {
        for (kind, texts) in [
            (
                Glance::Amount,
                &["$ 62,100**", "(1,200)", "44830", "12.5¹", "$30 per day", "$1.1M"][..],
            ),
            (Glance::Count, &["7", "250", "2.5%"]),
            (Glance::Year, &["2016", "2016–17"]),
            (Glance::Blank, &["-", "N/A", "†"]),
            (Glance::Date, &["2013-07-01"]),
            (Glance::Parted, &["1/7/2013", "12:30"]),
            (Glance::Text, &["Level 4", "$30 for each day", "20é"]),
        ] {
            texts.iter().for_each(|text| assert_eq!(Glance::of(text), kind, "{text}"));
        }
    }

    #[test]
    fn amounts_are_known_in_any_currency_and_with_any_minus() {
        let amounts =
            ["₹1,20,000", "R$ 12", "CHF 1'200.50", "1 200,50 zł", "30 € par jour", "▲1,200"];
        for text in amounts.into_iter().chain(["\u{2011}4.5", "410.50 CR", "(USD 1,200)", "$9/hr"])
        {
            assert_eq!(Glance::of(text), Glance::Amount, "{text}");
        }
        for text in ["TOP 10", "EUR 2020", "1,200 km", "Dr 5"] {
            assert_eq!(Glance::of(text), Glance::Text, "{text}");
        }
    }
}
