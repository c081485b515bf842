//! Amounts as people print them: `$ 62,100**`, `(1,200)`, `1.234,50 €`, `91 ,3 42`.

use crate::model::stats::Unit;
pub use crate::model::value::DecimalMark;
use crate::tidy::text::strip_marks;
use crate::vocabulary::{Term, currency, is_currency_sign, is_dash, is_mark, is_minus};

pub const ANNUM: &str = "annum";
/// `bp` is a break in a series and a provisional figure. More letters are a word.
const MOST_FLAGS: usize = 2;
/// After `+`, this many bare digits are a telephone number.
const PHONE_DIGITS: usize = 8;
/// Beyond this power of ten, no `DECIMAL` holds the number.
const MAX_EXPONENT: u8 = 38;

impl DecimalMark {
    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub fn sign(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

/// A mark that gives an amount's sign only together with the rest of its column. Of those that a
/// column has, the first here is the negative one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Debit,
    /// `▼`
    Down,
    Credit,
    /// `▲`, which is a rise beside `▼`, and Japan's minus sign by itself.
    Up,
}

/// A printed number, apart from the choice of decimal mark.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount<'a> {
    /// Digits and separators.
    pub figures: &'a str,
    pub unit: Option<Unit>,
    /// As printed.
    pub currency: Option<&'a str>,
    pub side: Option<Side>,
    /// It is a number only among numbers: `12.3 p` has a flag, but `5 s` is a time, `2.` a clause
    /// and `TOP 10` no sum of money.
    pub loose: bool,
    /// The `day` of `$22 per day`.
    pub per: Option<&'a str>,
    /// A space follows its figures.
    spaced: bool,
    negative: bool,
    exponent: i8,
}

impl<'a> Amount<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut amount = Self { figures: text, ..Self::default() };
        if amount.is_plain() {
            return (!text.is_empty()).then_some(amount);
        }
        if !is_figures(text) || text.ends_with('.') {
            amount.strip_signs()?;
        }
        (amount.fits(DecimalMark::Point) || amount.fits(DecimalMark::Comma)).then_some(amount)
    }

    /// Narrows `figures` to the digits, noting what stood around them.
    fn strip_signs(&mut self) -> Option<()> {
        let first = self.figures.find(|c: char| c.is_ascii_digit())?;
        let text = strip_marks(self.figures);
        let (before, rest) = text.split_at_checked(first)?;
        // The point of `Rs.5` ends the abbreviation.
        let lead = before.strip_suffix('.').filter(|lead| !lead.ends_with(char::is_alphabetic));
        let start = lead.map_or(first, str::len);
        let end = first + rest.find(|c| !is_figure(c)).unwrap_or(rest.len());
        self.figures = text[start..end].trim_end();
        self.spaced = self.figures.len() < end - start;
        // A spreadsheet's export may guard a minus sign with an apostrophe.
        let before = text[..start].trim_start_matches(|c| is_mark(c) || c == '\'');
        let (mut before, mut after) = (before, &text[end..]);
        if let Some(whole) = self.figures.strip_suffix(['.', ',']) {
            // `45.–` has no cents.
            let past_dash = after.trim_start_matches(is_dash);
            self.loose = past_dash == after;
            (self.figures, after) = (whole, past_dash);
        }
        self.loose |= before.trim_end().ends_with(|c: char| c.is_ascii_alphabetic())
            && self.is_plain()
            && (self.figures.len() <= 2 || !before.ends_with(' '));
        if before == "+" && self.is_plain() && self.figures.len() >= PHONE_DIGITS {
            return None;
        }
        if let Some(exponent) = self.exponent_in(after).or_else(|| multiplier(before, after)) {
            (self.exponent, after) = (exponent, "");
        }
        (after, self.per) = split_basis(after);
        let (mut opened, mut closed) = (false, false);
        self.take_affixes(&mut before, '(', &mut opened)?;
        self.take_affixes(&mut after, ')', &mut closed)?;
        self.negative |= opened;
        let meant = self.per.is_none_or(|per| per == ANNUM) || self.unit == Some(Unit::Money);
        (opened == closed && meant).then_some(())
    }

    /// `12E3` is more often a code, so an exponent needs a sign or a fraction before it.
    fn exponent_in(&self, suffix: &str) -> Option<i8> {
        let power = suffix.strip_prefix(['e', 'E'])?;
        let meant = power.starts_with(['+', '-']) || !self.is_plain();
        power.parse().ok().filter(|power: &i8| meant && power.unsigned_abs() <= MAX_EXPONENT)
    }

    /// Consumes one side of the figures, or fails if it holds anything but signs.
    fn take_affixes(&mut self, side: &mut &'a str, bracket: char, seen: &mut bool) -> Option<()> {
        let is_before = bracket == '(';
        while let Some(c) = side.chars().next() {
            let mut taken = c.len_utf8();
            match c {
                _ if c.is_alphabetic() || is_currency_sign(c) => {
                    let rest =
                        side.trim_start_matches(|c: char| c.is_alphabetic() || is_currency_sign(c));
                    self.take_word(&side[..side.len() - rest.len()], is_before)?;
                    taken = side.len() - rest.strip_prefix('.').unwrap_or(rest).len();
                }
                '%' => self.unit = Some(Unit::Percent),
                '▲' | '△' => self.side = Some(Side::Up),
                '▼' | '▽' => self.side = Some(Side::Down),
                _ if c == bracket && !*seen => *seen = true,
                // Ledgers print `12.50-`, but `12-` is the start of a range.
                _ if is_minus(c) && !self.negative && (is_before || !self.is_plain()) => {
                    self.negative = true
                }
                _ if c.is_whitespace() || c == '+' && is_before => {}
                _ => return None,
            }
            *side = &side[taken..];
        }
        Some(())
    }

    fn take_word(&mut self, word: &'a str, is_before: bool) -> Option<()> {
        let is_flag = |c: char| Term::Flag.is(c.encode_utf8(&mut [0; 4]));
        // `1.5B` is far more than `1.5 b`.
        let is_scale = Term::Billion.is(word) && !self.spaced;
        if word.chars().all(is_currency_sign) || currency(word).is_some() {
            (self.unit, self.currency) = (Some(Unit::Money), Some(word));
        } else if is_before {
            return None;
        } else if Term::Debit.is(word) {
            self.side = Some(Side::Debit);
        } else if Term::Credit.is(word) {
            self.side = Some(Side::Credit);
        } else if word.len() <= MOST_FLAGS
            && word.chars().all(is_flag)
            && self.unit != Some(Unit::Money)
            && !is_scale
        {
            self.loose = true;
        } else {
            return None;
        }
        Some(())
    }

    /// Below zero if it is on the `negative` side.
    pub fn signed(self, negative: Option<Side>) -> Self {
        Self { negative: self.negative || self.side.is_some() && self.side == negative, ..self }
    }

    /// Whether its currency is one whose users write a decimal point.
    pub fn implies_point(&self) -> bool {
        self.currency.is_some_and(|sign| matches!(sign, "$" | "£" | "¥" | "₹"))
    }

    /// Whether the figures are digits alone, and so read the same under either mark.
    pub fn is_plain(&self) -> bool {
        self.figures.bytes().all(|b| b.is_ascii_digit())
    }

    /// Whether the figures are a well-formed number when `mark` is the decimal mark.
    pub fn fits(&self, mark: DecimalMark) -> bool {
        let Some((whole, fraction)) = self.figures.split_once(mark.sign()) else {
            return is_whole(self.figures, mark.other().sign());
        };
        let digits = |b: u8| b.is_ascii_digit();
        let spaced = || whole.contains(mark.other().sign()) && is_digits_and_spaces(fraction);
        !fraction.is_empty()
            && (fraction.bytes().all(digits) || spaced())
            && (is_whole(whole.trim_end(), mark.other().sign())
                || whole.is_empty() && mark == DecimalMark::Point)
    }

    /// Appends the canonical text. The figures must fit `mark`.
    pub fn write(&self, mark: DecimalMark, out: &mut String) {
        let (whole, fraction) = self.figures.split_once(mark.sign()).unwrap_or((self.figures, ""));
        if self.negative && self.figures.contains(|c| matches!(c, '1'..='9')) {
            out.push('-');
        }
        let start = out.len();
        out.extend(whole.chars().filter(char::is_ascii_digit));
        if whole.is_empty() {
            out.push('0');
        }
        if !fraction.is_empty() {
            out.push('.');
            out.extend(fraction.chars().filter(char::is_ascii_digit));
        }
        if self.exponent != 0
            && let Ok(value) = format!("{}e{}", &out[start..], self.exponent).parse::<f64>()
        {
            out.replace_range(start.., &value.to_string());
        }
    }
}

/// The two ends of a range of amounts, such as `$95,881 - $105,030`. Without a currency, both ends
/// need separators: `2019-20` and `10-12` are names.
pub fn range(text: &str) -> Option<(&str, &str)> {
    if text.starts_with(char::is_alphabetic) {
        return None;
    }
    let (low, high) = text.split_once(is_dash).or_else(|| text.split_once(" to "))?;
    let (low, high) = (low.trim(), high.trim());
    let (from, to) = (Amount::parse(low)?, Amount::parse(high)?);
    let grouped = |end: Amount<'_>| !end.is_plain() && end.figures.len() >= "1,000".len();
    let money = from.unit.or(to.unit) == Some(Unit::Money);
    (money || grouped(from) && grouped(to)).then_some((low, high))
}

/// The count and the percentage of `547 70.7%` or `547 (70.7%)`.
pub fn with_share(text: &str) -> Option<(&str, &str)> {
    let (count, share) = text.strip_suffix(['%', ')']).and(text.rsplit_once([' ', '\n']))?;
    let share = share.strip_prefix('(').and_then(|share| share.strip_suffix(')')).unwrap_or(share);
    let is_percent = |text: &str| Some(Amount::parse(text)?.unit == Some(Unit::Percent));
    (is_percent(share)? && !is_percent(count)?).then_some((count, share))
}

/// Whether `text` starts as `$9,594 or less` does, and not as the unit `$000`.
pub fn opens_with_money(text: &str) -> bool {
    text.strip_prefix(is_currency_sign)
        .is_some_and(|rest| rest.starts_with(|c| matches!(c, '1'..='9')))
}

/// The power of ten in `$8.6M`. Without a currency, `M` is as likely to be metres.
fn multiplier(prefix: &str, suffix: &str) -> Option<i8> {
    const POWERS: [(i8, Term); 3] = [(3, Term::Thousand), (6, Term::Million), (9, Term::Billion)];
    let powers = POWERS.into_iter().filter(|_| prefix.contains(is_currency_sign));
    powers.into_iter().find(|(_, word)| word.is(suffix)).map(|(power, _)| power)
}

/// Splits what an amount is paid for from the rest of its suffix.
fn split_basis(suffix: &str) -> (&str, Option<&str>) {
    let (rest, last) = suffix.rsplit_once(' ').unwrap_or(("", suffix));
    if Term::Yearly.is(last) {
        return (rest, Some(ANNUM));
    }
    let (before, link) = rest.rsplit_once(' ').unwrap_or(("", rest));
    let split = Term::Per.is(link).then_some((before, last)).or_else(|| suffix.split_once('/'));
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphabetic);
    split.filter(|(_, per)| is_word(per)).map_or((suffix, None), |(rest, per)| (rest, Some(per)))
}

fn is_figure(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '.' | ',' | '\'' | '’') || c.is_whitespace() && c != '\n'
}

fn is_figures(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_digit() || b == b'.' || b == b',')
}

fn is_digits_and_spaces(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || c == ' ')
}

/// Whether `text` is digits, perhaps in groups of thousands.
fn is_whole(text: &str, separator: char) -> bool {
    if text.bytes().all(|b| b.is_ascii_digit()) {
        !text.is_empty()
    } else if text.starts_with('0') {
        false
    } else if text.contains(separator) {
        // A poor text layer scatters spaces among the digits. The separators still vouch for them.
        in_groups(text.split(separator), separator == ',')
    } else {
        in_groups(text.split(|c: char| c.is_whitespace() || c == '\'' || c == '’'), false)
    }
}

/// `lakhs` allows the pairs of digits of `12,34,567`.
fn in_groups<'a>(groups: impl Iterator<Item = &'a str>, lakhs: bool) -> bool {
    let mut last = 0;
    for (index, group) in groups.enumerate() {
        last = group.bytes().filter(u8::is_ascii_digit).count();
        let least = match index {
            0 => 1,
            _ if lakhs => 2,
            _ => 3,
        };
        if !is_digits_and_spaces(group) || !(least..=3).contains(&last) {
            return false;
        }
    }
    last == 3
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::value::Literal;
    use crate::tidy::tests::seeded;

    fn read(text: &str, mark: DecimalMark) -> Option<String> {
        let amount = Amount::parse(text).filter(|amount| amount.fits(mark))?;
        let mut out = String::new();
        amount.write(mark, &mut out);
        Some(out)
    }

    #[test]
    fn amounts_are_read_through_their_decoration() {
        for (printed, value) in [
            ("155,874*", "155874"),
            ("$ 62,100**", "62100"),
            ("(1,200)", "-1200"),
            ("-£3.50", "-3.50"),
            ("12.50-", "-12.50"),
            ("91 ,3 42", "91342"),
            ("98 452", "98452"),
            ("12,34,567", "1234567"),
            ("4,100²", "4100"),
            ("2.5%", "2.5"),
            (".5", "0.5"),
            ("1.5E-3", "0.0015"),
            ("AUD 900 p.a.", "900"),
            ("$8.6M", "8600000"),
            ("007", "007"),
            ("Rs. 1,25,000", "125000"),
            ("CHF 1'250.–", "1250"),
            ("'-47", "-47"),
            ("‑3.4", "-3.4"),
            ("15.1 bp", "15.1"),
            ("27,994[¹][a]", "27994"),
        ] {
            assert_eq!(read(printed, DecimalMark::Point).as_deref(), Some(value), "{printed}");
        }
        assert_eq!(read("1.234,50 €", DecimalMark::Comma).as_deref(), Some("1234.50"));
        assert_eq!(read("-R$ 80,10", DecimalMark::Comma).as_deref(), Some("-80.10"));
        assert_eq!(read("1 850,00 zł", DecimalMark::Comma).as_deref(), Some("1850.00"));
    }

    #[test]
    fn other_figures_are_not_amounts() {
        for text in [
            "1.2.3",
            "1 2",
            "12E3",
            "+4412345678",
            "12 kg",
            "410\n395",
            "10-12",
            "1,000 2,000",
            "A1",
            "",
        ] {
            assert_eq!(Amount::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_range_needs_amounts_at_both_ends() {
        assert_eq!(range("$95,881 - $105,030"), Some(("$95,881", "$105,030")));
        assert_eq!(range("1,000 to 2,000"), Some(("1,000", "2,000")));
        assert_eq!(["2019-20", "-1,000", "1.1-1.4"].map(range), [None; 3]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_printed_amount_reads_back(
            whole in 1u64..10_000_000_000,
            cents in 0u8..100,
            (separator, mark) in prop::sample::select(vec![
                ("", DecimalMark::Point), (",", DecimalMark::Point), ("'", DecimalMark::Point),
                (".", DecimalMark::Comma), ("\u{a0}", DecimalMark::Comma),
            ]),
            (before, after, sign) in prop::sample::select(vec![
                ("", "", ""), ("$ ", "*", ""), ("(", ")", "-"), ("−", " €", "-"),
            ]),
        ) {
            let digits = whole.to_string();
            let groups = digits.as_bytes().rchunks(3).rev().map(|g| str::from_utf8(g).unwrap());
            let grouped = groups.collect::<Vec<_>>().join(separator);
            let printed = format!("{before}{grouped}{}{cents:02}{after}", mark.sign());
            prop_assert_eq!(read(&printed, mark), Some(format!("{sign}{whole}.{cents:02}")));
        }

        #[test]
        fn whatever_is_read_is_canonical(
        text in "[-+$€(.,²*]{0,2}[0-9 .,']{1,8}[-)%²*a]{0,2}",
    ) {
            for value in [DecimalMark::Point, DecimalMark::Comma].into_iter().filter_map(|m| read(&text, m)) {
                prop_assert_ne!(Literal::of(&value), Literal::Text);
            }
        }
    }
}
