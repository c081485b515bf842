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

/// The sign that `font` draws for `code`, if it is a symbol font and the sign is known.
pub fn sign(font: &str, code: u8) -> Option<char> {
    let name = font.to_ascii_lowercase().replace([' ', '-'], "");
    match (name.trim_end_matches("regular").trim_end_matches("mt"), code) {
        ("symbol", 0x20..0xa0) => SYMBOL_LOW.chars().nth(usize::from(code - 0x20)),
        ("symbol", 0xa0..) => SYMBOL_HIGH.chars().nth(usize::from(code - 0xa0)),
        ("wingdings", 0xfc) | ("wingdings2", 0x50) | ("webdings", 0x61) => Some('✓'),
        ("wingdings", 0xfb) | ("wingdings2", 0x4f) | ("webdings", 0x72) => Some('✗'),
        ("wingdings", 0xfe) | ("wingdings2", 0x52) => Some('☑'),
        ("wingdings", 0x78 | 0xfd) | ("wingdings2", 0x51 | 0x53 | 0x54) => Some('☒'),
        ("wingdings", 0xa7) => Some('•'),
        _ => None,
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
}
