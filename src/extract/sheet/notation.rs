//! The part of a cell's number format that changes what its digits mean.

use crate::vocabulary::currency;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum NumberFormat {
    #[default]
    Plain,
    Percent,
    /// A code padded with zeros to a pattern such as `00000-0000`.
    Code(String),
    /// With this sign of a currency.
    Money(String),
}

impl NumberFormat {
    /// From one of Excel's format codes.
    pub fn of(format: &str) -> Self {
        let (mut shown, mut letters) = (String::new(), format.chars());
        while let Some(letter) = letters.next() {
            let mut until = |end| letters.by_ref().take_while(|&c| c != end).collect::<String>();
            match letter {
                ';' => break,
                '%' => return Self::Percent,
                '"' => shown += &until('"'),
                // `[$€-407]` is a sign and a locale. Other brackets hold colours and conditions.
                '[' => shown.extend(until(']').strip_prefix('$').and_then(|s| s.split('-').next())),
                '\\' => shown.extend(letters.next()),
                '_' | '*' => drop(letters.next()),
                _ => shown.push(letter),
            }
        }
        Self::showing(&shown)
    }

    /// From a number as it is shown, or with `0` and `#` for its digits.
    pub fn showing(shown: &str) -> Self {
        let shown = shown.trim();
        let is_padded = shown.len() > 1
            && shown.starts_with('0')
            && shown.chars().all(|c| c.is_ascii_digit() || c == '-' || c == ' ');
        if is_padded {
            return Self::Code(shown.replace(|c: char| c.is_ascii_digit(), "0"));
        }
        let is_numeric =
            |c: char| c.is_ascii_digit() || c.is_whitespace() || "#?.,'’()+-−".contains(c);
        let sign = shown.trim_matches(is_numeric);
        currency(sign).map_or(Self::Plain, |_| Self::Money(sign.to_owned()))
    }
}
