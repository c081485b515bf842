//! Joins runs of text, each in its own font, into what a reader sees.

use super::symbols::Symbols;
use crate::vocabulary::{Term, is_currency_sign};

/// A longer raised run is not a footnote mark, unless it is in brackets.
const MAX_MARK_CHARS: usize = 8;

/// Notes are seldom numbered higher than this, and prices seldom end in fewer cents.
const LAST_NOTE: u8 = 19;

/// What a run's font changes for a reader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Font {
    pub bold: bool,
    pub raised: bool,
    /// Struck out or invisible, and so no part of the text.
    pub void: bool,
    pub symbols: Option<Symbols>,
}

#[derive(Debug, Default)]
pub struct Runs {
    text: String,
    /// Raised runs that wait for the rest of their mark.
    mark: String,
}

impl Runs {
    pub fn push(&mut self, text: &str, font: Font) {
        if font.void {
            return;
        }
        if !font.raised {
            self.end_mark();
        }
        let written = if font.raised { &mut self.mark } else { &mut self.text };
        match font.symbols {
            Some(symbols) => written.extend(text.chars().map(|c| symbols.shown(c))),
            None => written.push_str(text),
        }
    }

    pub fn take(&mut self) -> String {
        self.end_mark();
        std::mem::take(&mut self.text)
    }

    /// Raises a note's mark, so that it cannot pass for one more digit of an amount.
    fn end_mark(&mut self) {
        let run = std::mem::take(&mut self.mark);
        let mark = run.trim();
        if mark.starts_with('[') && mark.ends_with(']') {
            self.text.extend(mark.chars().filter(|c| !c.is_whitespace()).map(raise));
        } else if mark.is_empty() || mark.chars().count() > MAX_MARK_CHARS {
            self.text.push_str(&run);
        } else if let Some(point) = self.point_before_cents(mark) {
            self.text.extend([point, mark]);
        } else if self.last_word().parse::<u8>().is_ok() && Term::OrdinalEnding.is(mark) {
            self.text.push_str(&run);
        } else {
            self.text.extend(run.chars().map(raise));
        }
    }

    /// If `mark` is a price's cents, the decimal mark that it lacks. `$19` with a raised `99` or
    /// `.99` becomes `$19.99`.
    fn point_before_cents(&self, mark: &str) -> Option<&'static str> {
        let digits = mark.strip_prefix(['.', ',']).unwrap_or(mark);
        let cents = digits.parse::<u8>().ok().filter(|_| digits.len() == 2)?;
        let amount = self.last_word();
        let whole = amount.trim_matches(is_currency_sign);
        let bare = whole.strip_suffix(['.', ',']).unwrap_or(whole);
        if !bare.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let is_price = whole != amount && !(10..=LAST_NOTE).contains(&cents);
        if digits != mark || is_price && bare != whole {
            Some("")
        } else {
            (is_price && amount.ends_with(whole) && !whole.contains('.')).then_some(".")
        }
    }

    /// As much of it as a number can take up.
    fn last_word(&self) -> &str {
        const LONGEST: usize = 20;
        let letters = self.text.char_indices().rev().take(LONGEST);
        letters
            .take_while(|(_, c)| !c.is_whitespace())
            .last()
            .map_or("", |(at, _)| &self.text[at..])
    }
}

/// The raised form of a character, if it has one.
pub fn raise(c: char) -> char {
    const PLAIN: &str = "0123456789+-()[]abcdefghijklmnoprstuvwxyzABCDEFGHIJKLMNOPRSTUVWXYZ";
    const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᶜᴰᴱᶠᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿˢᵀᵁⱽᵂˣʸᶻ";
    PLAIN.find(c).and_then(|index| RAISED.chars().nth(index)).unwrap_or(c)
}

/// How far the white space that opens `text` indents it, in ems.
pub fn indent(text: &str) -> f32 {
    /// One stray space stays well under a level of indent, and two come near one.
    const SPACE: f32 = 0.3;
    let widths = text.chars().map_while(|c| match c {
        '\t' | '\u{2003}' | '\u{3000}' => Some(1.0),
        '\u{2002}' => Some(0.5),
        _ => c.is_whitespace().then_some(SPACE),
    });
    widths.fold(0.0, |sum, width| sum + width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raised_text_is_a_mark_unless_it_ends_an_ordinal_or_a_price() {
        for (text, raised, shown) in [
            ("1,200", "3", "1,200³"),
            ("1,200", "e", "1,200ᵉ"),
            ("1200", "25", "1200²⁵"),
            ("305", "[note 12]", "305⁽ⁿᵒᵗᵉ¹²⁾"),
            ("the 21", "st", "the 21st"),
            ("1", "er", "1er"),
            ("$19", ".99", "$19.99"),
            ("$19", "99", "$19.99"),
            ("$19.", "05", "$19.05"),
            ("$450", "12", "$450¹²"),
            ("$4.50", "25", "$4.50²⁵"),
        ] {
            let mut runs = Runs::default();
            runs.push(text, Font::default());
            for letter in raised.split_inclusive(|_| true) {
                runs.push(letter, Font { raised: true, ..Font::default() });
            }
            assert_eq!(runs.take(), shown);
        }
    }
}
