//! Turns bytes into text, whichever encoding they were saved in.

use std::borrow::Cow;
use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::bytes::Regex;

use super::ExtractError;

/// Enough of a file to judge its encoding by.
const SAMPLE_BYTES: usize = 64 << 10;

/// One byte in ten of random or packed data is a control code, while text holds a stray few.
const MAX_CONTROL_SHARE: f64 = 0.03;

/// The escape that colours text, and two codes that separate fields.
const TEXT_CONTROLS: [u8; 3] = [0x1b, 0x01, 0x1f];

/// A web page names its encoding near its start.
const DECLARATION_BYTES: usize = 4096;

/// Tells the detector to prefer Western encodings where the bytes leave it in doubt.
const WESTERN_DOMAIN: &[u8] = b"uk";

/// `chosen` names the encoding of bytes that are not Unicode.
pub fn text<'b>(bytes: &'b [u8], chosen: Option<&str>) -> Result<Cow<'b, str>, ExtractError> {
    let mut text = decode(bytes, chosen.and_then(|name| Encoding::for_label(name.as_bytes())));
    // DOS ends a file with Ctrl-Z, and some exporters pad it with NULs.
    let end = text.trim_end_matches(['\0', '\x1a']).len();
    if is_binary(&text[..end]) || end == 0 && text.len() > 1 {
        return Err(ExtractError::Binary);
    }
    if end < text.len() {
        text.to_mut().truncate(end);
    }
    Ok(text)
}

/// A byte order mark overrules the encoding that is chosen here.
fn decode<'b>(bytes: &'b [u8], chosen: Option<&'static Encoding>) -> Cow<'b, str> {
    let utf8 = || str::from_utf8(bytes).ok().map(|_| UTF_8);
    let stated = unmarked_utf16(bytes).or_else(utf8).or(chosen).or_else(|| declared(bytes));
    stated.unwrap_or_else(|| guess(bytes)).decode(bytes).0
}

/// Digits and separators have a zero in one half of each UTF-16 unit.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let units = bytes[..bytes.len().min(SAMPLE_BYTES)].as_chunks::<2>().0;
    let mostly_zero = |half: usize| {
        units.iter().filter(|unit| unit[half] == 0 && unit[1 - half] != 0).count() * 3 > units.len()
    };
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|&(half, _)| mostly_zero(half)).map(|e| e.1)
}

/// The legacy encoding that a web page declares.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)"#)
            .expect("the pattern is valid")
    });
    let found = DECLARATION.captures(&bytes[..bytes.len().min(DECLARATION_BYTES)])?;
    Encoding::for_label(&found[1]).filter(|e| *e != UTF_8 && e.is_ascii_compatible())
}

/// For bytes that are not UTF-8.
pub fn guess(bytes: &[u8]) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)
}

fn is_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let is_control =
        |byte: u8| byte < b' ' && !byte.is_ascii_whitespace() && !TEXT_CONTROLS.contains(&byte);
    let controls = sample.iter().filter(|&&byte| is_control(byte)).count();
    controls > 1 && controls as f64 > sample.len() as f64 * MAX_CONTROL_SHARE
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn unicode_is_read_with_or_without_a_mark() {
        let plain = "Stufe;Gehälter\n1;2\n";
        for saved in [plain.to_owned(), format!("\u{feff}{plain}")] {
            let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [saved.into_bytes(), little, big] {
                assert_eq!(text(&bytes, None).unwrap(), plain);
            }
        }
    }

    #[test]
    fn legacy_encodings_are_recognised() {
        for (encoding, plain) in [
            (WINDOWS_1252, "Gehälter 2024\nStufe;Betrag\n"),
            (WINDOWS_1252, "grade,pay\nA,£100\n"),
            (WINDOWS_1251, "должность;оклад\nинженер;100\n"),
            (SHIFT_JIS, "名前,給与\nやまだ たろう,100\n"),
            (WINDOWS_1250, "<meta charset=windows-1250><p>Ł"),
        ] {
            assert_eq!(text(&encoding.encode(plain).0, None).unwrap(), plain);
        }
    }

    #[test]
    fn the_end_of_a_dos_file_is_not_text() {
        assert_eq!(text(b"a,5\n\x1a", None).unwrap(), "a,5\n");
    }
}
