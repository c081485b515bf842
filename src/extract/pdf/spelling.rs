//! Spells words as they look: raised marks as superscripts, and accents on their letters.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::glyph::{ASCENT, Glyph};
use crate::extract::layout::page::{Rect, Word};
use crate::vocabulary::Term;

/// A superscript is at most this share of its word's size, and raised by so many of its ems.
const SMALL: f32 = 0.88;
const RAISE: Range<f32> = 0.15..0.6;
/// A mark that is drawn apart from its word stands within so many ems of it.
const MARK_GAP: Range<f32> = -0.2..0.6;
/// Its word is among so many that follow it down the page: more than any line has.
const MOST_HOSTS: usize = 128;
/// In bytes, as in `(10)(11)`.
const LONGEST_MARK: usize = 8;

/// The text of a word whose largest glyph is `main`. Only a `sideways` one has spaces in it.
pub(super) fn spell(letters: &[Glyph], main: &Glyph, sideways: bool) -> String {
    // Nearly every word is of plain letters in one size, each clear of the last.
    let is_plain =
        |glyph: &Glyph| matches!(glyph.letter, '!'..='_' | 'a'..='~') && glyph.size == main.size;
    let advances = |pair: &[Glyph]| pair[1].x >= pair[0].mid_x();
    if letters.iter().all(is_plain) && letters.windows(2).all(advances) {
        return letters.iter().map(|glyph| glyph.letter).collect();
    }
    let is_raised = |glyph: &Glyph| {
        !glyph.is_invisible()
            && glyph.size < SMALL * main.size
            && main.baseline - glyph.baseline > RAISE.start * main.size
    };
    let raised: String = letters.iter().filter(|g| is_raised(g)).map(|g| g.letter).collect();
    // A lone `e` after a number more often marks an estimate than a French ordinal.
    let ordinal = raised.len() > 1 && Term::OrdinalEnding.is(&raised);
    let mut text = String::with_capacity(letters.len());
    let (mut waiting, mut accented) = (None, false);
    for (index, glyph) in letters.iter().enumerate() {
        let (before, after) = (letters[..index].last(), letters.get(index + 1));
        let overprints = |before: &Glyph| {
            before.letter == glyph.letter && (glyph.x - before.x).abs() < glyph.width / 4.0
        };
        let bears = |base: &Glyph| (base.x..base.right()).contains(&glyph.mid_x());
        match (glyph.letter, combining(glyph.letter)) {
            _ if before.is_some_and(overprints) => {}
            _ if glyph.is_blank() => text.extend(sideways.then_some(' ')),
            (_, Some(accent)) if after.is_some_and(bears) => {
                (waiting, accented) = (Some(accent), true);
                continue;
            }
            (_, Some(accent)) if before.is_some_and(bears) => {
                (waiting, accented) = (Some(accent), true);
            }
            ('ı', _) if waiting.is_some() => text.push('i'),
            (letter, _) if !ordinal && is_raised(glyph) => text.push(superscript(letter)),
            ('\u{ad}', _) => text.push('-'),
            (ligature @ '\u{fb00}'..='\u{fb06}', _) => text.extend(ligature.nfkc()),
            (letter, _) => text.push(letter),
        }
        text.extend(waiting.take());
    }
    if accented { text.nfc().collect() } else { text }
}

/// The combining form of an accent. TeX draws `é` as a `´` and an `e` in one place.
fn combining(accent: char) -> Option<char> {
    match accent {
        '`' => Some('\u{300}'),
        'ˆ' => Some('\u{302}'),
        'ˇ' => Some('\u{30c}'),
        '´' | '¨' | '¯' | '¸' | '˘'..='˝' => accent.nfkd().last(),
        _ => None,
    }
}

fn superscript(letter: char) -> char {
    const PLAIN: &str = "0123456789()+abcdefghijklmnoprstuvwxyz";
    const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁺ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ";
    PLAIN.find(letter).and_then(|index| RAISED.chars().nth(index)).unwrap_or(letter)
}

/// Makes superscripts of the footnote marks that are words of their own: `410 1)` is `410 ¹⁾`.
pub(super) fn raise_marks(words: &mut [Word]) {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\(?([0-9]{1,2}|[a-z])(\),?|,|$))+$").expect("the pattern is valid")
    });
    let baseline = |rect: &Rect| rect.top + ASCENT * rect.height();
    let opens_mark = |c: char| c.is_ascii_digit() || c == '(';
    let may_mark = |word: &Word| match word.text.as_bytes() {
        [_] | [_, b')' | b',', ..] => true,
        text => text.len() <= LONGEST_MARK && word.text.starts_with(opens_mark),
    };
    let heights = words.iter().filter(|word| may_mark(word)).map(|word| word.rect.height());
    let smallest = heights.fold(f32::MAX, f32::min);
    let places = words.iter().map(|word| word.rect).filter(|host| smallest < SMALL * host.height());
    let places =
        places.sorted_unstable_by(|a, b| baseline(a).total_cmp(&baseline(b))).collect_vec();
    for word in words.iter_mut().filter(|word| may_mark(word)) {
        let mark = word.rect;
        let rise = |host: &Rect| baseline(host) - baseline(&mark);
        let lower =
            &places[places.partition_point(|host| rise(host) < RAISE.start * mark.height())..];
        let host =
            lower.iter().take(MOST_HOSTS).take_while(|host| rise(host) < mark.height()).find(
                |host| {
                    mark.height() < SMALL * host.height()
                        && RAISE.contains(&(rise(host) / host.height()))
                        && MARK_GAP.contains(&(-host.overlap_x(&mark) / host.height()))
                },
            );
        if let Some(host) = host.filter(|_| MARK.is_match(&word.text)) {
            word.text = word.text.chars().map(superscript).collect();
            word.rect = Rect { top: host.top, bottom: host.bottom, ..mark };
        }
    }
}

#[cfg(test)]
mod tests {
    use pdf_writer::Str;

    use crate::extract::pdf::fixtures::{REGULAR, pay_table, table, write};

    #[test]
    fn a_raised_mark_is_a_superscript_whenever_it_is_drawn() {
        let content = pay_table(|content| {
            write(content, REGULAR, 6.0, (234.6, 470.0), "1)");
            write(content, REGULAR, 6.0, (298.0, 470.0), "2");
        });
        assert_eq!(table(content)[1], "Head clerk|40,000¹⁾|² 41,000");
    }

    #[test]
    fn an_accent_that_is_drawn_by_itself_joins_its_letter() {
        const ACUTE: u8 = 0xc2;
        let mut content = pay_table(|_| {});
        write(&mut content, REGULAR, 10.0, (204.0, 426.0), "1,000");
        content.begin_text().set_font(REGULAR, 10.0).next_line(104.0, 426.0);
        let mut shown = content.show_positioned();
        shown
            .items()
            .show(Str(b"Caf"))
            .adjust(-110.0)
            .show(Str(&[ACUTE]))
            .adjust(443.0)
            .show(Str(b"e"));
        drop(shown);
        content.end_text();
        assert_eq!(table(content)[3], "Café|1,000|");
    }
}
