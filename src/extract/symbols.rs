//! What the codes of symbol fonts draw. Files give them as letters, or in the private use area.

/// The Symbol font from 0x20 and from 0xa0. A space stands for a piece of a larger sign.
const SYMBOL_LOW: &str = concat!(
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    " αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
);
const SYMBOL_HIGH: &str = concat!(
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…  ↵",
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    "◊⟨®©™∑           ⟩∫",
);

/// Office stores a symbol font's codes in the private use area, from here on.
const PRIVATE_CODES: u32 = 0xf000;

/// The sign that `font` draws for `code`, if it is a symbol font and the sign is known.
pub fn sign(font: &str, code: u8) -> Option<char> {
    Symbols::of(font)?.sign(code)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbols {
    Symbol,
    Wingdings,
    Wingdings2,
    Wingdings3,
    Webdings,
}

impl Symbols {
    pub fn of(font: &str) -> Option<Self> {
        let name = font.to_ascii_lowercase().replace([' ', '-'], "");
        match name.trim_end_matches("regular").trim_end_matches("mt") {
            "symbol" => Some(Self::Symbol),
            "wingdings" => Some(Self::Wingdings),
            "wingdings2" => Some(Self::Wingdings2),
            "wingdings3" => Some(Self::Wingdings3),
            "webdings" => Some(Self::Webdings),
            _ => None,
        }
    }

    /// What the font draws for `stored`: `ü` in Wingdings is `✓`. A picture that tables seldom use
    /// becomes `�`, so that its cell does not pass for empty.
    pub fn shown(self, stored: char) -> char {
        let code = u32::from(stored);
        match u8::try_from(code.checked_sub(PRIVATE_CODES).unwrap_or(code)) {
            Ok(b' ') => ' ',
            Ok(code) if !stored.is_whitespace() => {
                self.sign(code).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            _ => stored,
        }
    }

    fn sign(self, code: u8) -> Option<char> {
        // Codes as Latin-1 letters, and the sign for each.
        let (letters, signs) = match self {
            Self::Symbol if code < 0xa0 => {
                return SYMBOL_LOW.chars().nth(code.checked_sub(0x20)?.into());
            }
            Self::Symbol => return SYMBOL_HIGH.chars().nth(usize::from(code - 0xa0)),
            Self::Wingdings => ("üûýþx¨oqln§\u{9f}ßàáâçèéêñòØ", "✓✗☒☑☒☐☐☐●■••←→↑↓←→↑↓↑↓➢"),
            Self::Wingdings2 => ("OPQRST£", "✗✓☒☑☒☒☐"),
            Self::Wingdings3 => ("pqrs", "▲▼△▽"),
            Self::Webdings => ("ar56", "✓✗▲▼"),
        };
        signs.chars().nth(letters.chars().position(|letter| letter == char::from(code))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_means_what_its_font_draws() {
        let signs = [0x2d, 0x6d, 0xa3, 0xb1, 0xb3, 0xb7, 0xf2].map(|code| sign("SymbolMT", code));
        assert_eq!(signs.into_iter().flatten().collect::<String>(), "−μ≤±≥•∫");
        assert_eq!((sign("Wingdings-Regular", 0xfc), sign("Arial", 0xfc)), (Some('✓'), None));
    }

    #[test]
    fn a_code_gives_its_sign_wherever_it_is_stored() {
        assert_eq!(['-', '\u{f02d}', '7'].map(|c| Symbols::Symbol.shown(c)), ['−', '−', '7']);
        assert_eq!(['ü', 'Ø', '✓', '!'].map(|c| Symbols::Wingdings.shown(c)), ['✓', '➢', '✓', '�']);
    }
}
