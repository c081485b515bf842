//! Turns bytes into text, whichever encoding they were saved in.

use std::borrow::Cow;
use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

use super::ExtractError;

/// Enough of a file to judge its encoding by.
const SAMPLE_BYTES: usize = 64 << 10;

/// One byte in ten of random or packed data is a control code, while text holds a stray few.
const MAX_CONTROL_SHARE: f64 = 0.03;

/// A web page names its encoding near its start.
const DECLARATION_BYTES: usize = 4096;

pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, ExtractError> {
    let mut text = decode(bytes);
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

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Some(wide) = utf32(bytes) {
        return wide.into();
    }
    let (marked, bytes) = match Encoding::for_bom(bytes) {
        Some((encoding, length)) => (Some(encoding), &bytes[length..]),
        None => (unmarked_utf16(bytes), bytes),
    };
    if let Some(encoding) = marked.filter(|&encoding| encoding != UTF_8) {
        return encoding.decode_without_bom_handling(bytes).0;
    }
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) if is_mostly_utf8(bytes) => mend_utf8(bytes).into(),
        Err(error) => {
            let encoding = declared(bytes).unwrap_or_else(|| guess(bytes, error.valid_up_to()));
            encoding.decode_without_bom_handling(bytes).0
        }
    }
}

fn utf32(bytes: &[u8]) -> Option<String> {
    let (mark, units) = bytes.as_chunks::<4>().0.split_first()?;
    let orders = [u32::from_le_bytes, u32::from_be_bytes];
    let read = orders.into_iter().find(|read| read(*mark) == 0xfeff)?;
    units.iter().map(|&unit| char::from_u32(read(unit))).collect()
}

/// Digits and separators have a zero in one half of each UTF-16 unit.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let units = bytes[..bytes.len().min(SAMPLE_BYTES)].as_chunks::<2>().0;
    let mostly_zero = |half: usize| {
        units.iter().filter(|unit| unit[half] == 0 && unit[1 - half] != 0).count() * 3 > units.len()
    };
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|&(half, _)| mostly_zero(half)).map(|e| e.1)
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (valid, invalid) = bytes.utf8_chunks().fold((0, 0), |(valid, invalid), chunk| {
        let accented = chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        (valid + accented, invalid + chunk.invalid().len())
    });
    valid >= invalid
}

/// UTF-8 with a few legacy bytes comes of joining files, and those bytes are usually Western.
fn mend_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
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

fn guess(bytes: &[u8], first_legacy_byte: usize) -> &'static Encoding {
    let line = bytes[..first_legacy_byte].iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
    let sample = &bytes[line..bytes.len().min(first_legacy_byte + SAMPLE_BYTES)];
    // With no letters to go by, the detector takes `£` for a Polish `Ł`.
    let western = WINDOWS_1252.decode_without_bom_handling(sample).0;
    if western.chars().all(|c| c.is_ascii() || !c.is_alphabetic()) {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    detector.guess(None, Utf8Detection::Deny)
}

fn is_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let is_control = |byte: u8| byte < b' ' && !byte.is_ascii_whitespace() && byte != 0x1b;
    let controls = sample.iter().filter(|&&byte| is_control(byte)).count();
    controls > 1 && controls as f64 > sample.len() as f64 * MAX_CONTROL_SHARE
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251};

    use super::*;

    #[test]
    fn unicode_is_read_with_or_without_a_mark() {
        let plain = "Stufe;Gehälter\n1;2\n";
        for saved in [plain.to_owned(), format!("\u{feff}{plain}")] {
            let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [saved.into_bytes(), little, big] {
                assert_eq!(text(&bytes).unwrap(), plain);
            }
        }
        assert_eq!(text(b"\xff\xfe\0\0a\0\0\0").unwrap(), "a");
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
            assert_eq!(text(&encoding.encode(plain).0).unwrap(), plain);
        }
    }

    #[test]
    fn a_legacy_byte_does_not_spoil_the_utf8_around_it() {
        assert_eq!(text(b"caf\xc3\xa9,\xa35\n\x1a").unwrap(), "café,£5\n");
    }
}
