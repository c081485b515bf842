//! Joins glyphs into words, in the order in which they are drawn.

use hayro::kurbo::{self, Affine, Vec2};
use unicode_normalization::UnicodeNormalization;

use super::to_rect;
use crate::extract::layout::page::Word;

/// Text that slopes more than this is a watermark or a chart's label.
const MOST_SLOPE: f64 = 0.1;
/// A gap of this many ems parts words. The tightest justified space is about 0.2.
const WORD_GAP: f32 = 0.17;
/// A drawn space parts words only if it leaves this many ems; some are overprinted.
const SPACE_GAP: f32 = 0.04;
/// Kerning and accents step back less than this many ems.
const MOST_BACKSTEP: f32 = 0.6;
/// Superscripts and subscripts stay within this many ems of the baseline.
const MOST_SHIFT: f32 = 0.6;
/// A superscript is at most this share of its word's size, and raised by at least `RAISE` ems.
const SMALL: f32 = 0.88;
const RAISE: f32 = 0.15;
/// The share of an em that lies above the baseline.
const ASCENT: f32 = 0.8;

/// The direction of a line of text, as seen on the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Turn {
    #[default]
    Right,
    Down,
    Left,
    Up,
}

impl Turn {
    pub fn of(along: Vec2) -> Option<Self> {
        if along.y.abs() < MOST_SLOPE * along.x.abs() {
            Some(if along.x > 0.0 { Self::Right } else { Self::Left })
        } else if along.x.abs() < MOST_SLOPE * along.y.abs() {
            Some(if along.y > 0.0 { Self::Down } else { Self::Up })
        } else {
            None
        }
    }

    /// The direction of most of the glyphs.
    pub fn commonest(glyphs: &[Glyph]) -> Self {
        let count = |turn: &Self| glyphs.iter().filter(|glyph| glyph.turn == *turn).count();
        [Self::Left, Self::Down, Self::Up, Self::Right]
            .into_iter()
            .max_by_key(count)
            .unwrap_or_default()
    }

    /// The rotation after which such text reads from left to right.
    pub fn upright(self) -> Affine {
        let (cos, sin) = match self {
            Self::Right => (1.0, 0.0),
            Self::Down => (0.0, -1.0),
            Self::Left => (-1.0, 0.0),
            Self::Up => (0.0, 1.0),
        };
        Affine::new([cos, sin, -sin, cos, 0.0, 0.0])
    }
}

/// One letter, placed as it is after its own `turn` has been made upright.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    pub letter: char,
    pub x: f32,
    pub baseline: f32,
    pub width: f32,
    pub size: f32,
    pub turn: Turn,
    pub bold: Option<bool>,
    /// Part of the invisible text over a scan.
    pub hidden: bool,
}

impl Glyph {
    fn is_blank(&self) -> bool {
        self.letter.is_whitespace() || self.letter.is_control() || self.letter == '\u{200b}'
    }
}

/// The words of a page whose main direction is `turn`, and which `view` makes upright.
pub(super) fn words(glyphs: &[Glyph], turn: Turn, view: Affine) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut rest = glyphs;
    while let Some(start) = rest.iter().position(|glyph| !glyph.is_blank()) {
        let sideways = rest[start].turn != turn;
        let letters;
        (letters, rest) = rest[start..].split_at(word_length(&rest[start..], sideways));
        words.push(word(letters, sideways, view, words.last().is_some_and(|word| word.bold)));
    }
    words
}

/// How many glyphs make up the first word. A sideways line is kept whole, spaces and all.
fn word_length(glyphs: &[Glyph], sideways: bool) -> usize {
    let mut last = 0;
    for (index, glyph) in glyphs.iter().enumerate().skip(1).filter(|(_, glyph)| !glyph.is_blank()) {
        let before = &glyphs[last];
        let em = before.size.max(glyph.size);
        let gap = (glyph.x - before.x - before.width) / em;
        let widest = match (sideways, index > last + 1) {
            (true, _) => 1.0,
            (false, true) if glyph.hidden => f32::MIN,
            (false, true) => SPACE_GAP,
            (false, false) => WORD_GAP,
        };
        let level = (glyph.baseline - before.baseline).abs() < MOST_SHIFT * em;
        if glyph.turn != before.turn || !level || !(-MOST_BACKSTEP..widest).contains(&gap) {
            break;
        }
        last = index;
    }
    last + 1
}

fn word(letters: &[Glyph], sideways: bool, view: Affine, after_bold: bool) -> Word {
    let (first, last) = (&letters[0], &letters[letters.len() - 1]);
    let main = letters.iter().fold(first, |main, g| if g.size > main.size { g } else { main });
    let top = main.baseline - ASCENT * main.size;
    let bounds = kurbo::Rect::from_points((first.x, top), (last.x + last.width, top + main.size));
    let mut bounds = (view * first.turn.upright().inverse()).transform_rect_bbox(bounds);
    if sideways {
        // Shrunk to its middle, a sideways label falls into its cell like any short word.
        bounds =
            kurbo::Rect::from_center_size(bounds.center(), (main.size.into(), main.size.into()));
    }
    let bold = letters.iter().find_map(|glyph| glyph.bold).unwrap_or(after_bold);
    Word { text: spell(letters, main, sideways), rect: to_rect(bounds), bold }
}

fn spell(letters: &[Glyph], main: &Glyph, sideways: bool) -> String {
    let is_raised = |glyph: &Glyph| {
        !glyph.hidden
            && glyph.size < SMALL * main.size
            && main.baseline - glyph.baseline > RAISE * main.size
    };
    let raised: String = letters.iter().filter(|g| is_raised(g)).map(|g| g.letter).collect();
    let ordinal = matches!(raised.as_str(), "st" | "nd" | "rd" | "th");
    let mut text = String::with_capacity(letters.len());
    for (index, glyph) in letters.iter().enumerate() {
        let overprints = |before: &Glyph| {
            before.letter == glyph.letter && (glyph.x - before.x).abs() < glyph.width / 4.0
        };
        match glyph.letter {
            _ if letters[..index].last().is_some_and(overprints) => {}
            _ if glyph.is_blank() => text.extend(sideways.then_some(' ')),
            letter if !ordinal && is_raised(glyph) => text.push(superscript(letter)),
            '\u{ad}' => text.push('-'),
            ligature @ '\u{fb00}'..='\u{fb06}' => text.extend(ligature.nfkc()),
            // Symbol fonts keep their bullets in the private use area.
            '\u{f0a7}' | '\u{f0b7}' => text.push('•'),
            letter => text.push(letter),
        }
    }
    text
}

fn superscript(letter: char) -> char {
    const PLAIN: &str = "0123456789()+abcdefghijklmnoprstuvwxyz";
    const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁺ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ";
    PLAIN.find(letter).and_then(|index| RAISED.chars().nth(index)).unwrap_or(letter)
}
