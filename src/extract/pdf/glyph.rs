//! One letter as it is drawn.

use std::ops::RangeInclusive;

use hayro::kurbo::{Affine, Point, Vec2};

use super::shapes::Colour;

/// Text that slopes less than this is level.
const MOST_SLOPE: f64 = 0.1;
/// Headers are slanted by so many degrees from the level. Other slopes follow a chart's curves.
const SLANTS: RangeInclusive<i16> = 15..=80;
/// The middle of a letter lies so many ems above its baseline.
pub(super) const MIDDLE: f32 = 0.3;

/// The direction of a line of text, as seen on the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    #[default]
    Right,
    Down,
    Left,
    Up,
    /// In degrees, clockwise from `Right`.
    Aslant(i16),
}

impl Turn {
    pub fn of(along: Vec2) -> Option<Self> {
        if along.y.abs() < MOST_SLOPE * along.x.abs() {
            Some(if along.x > 0.0 { Self::Right } else { Self::Left })
        } else if along.x.abs() < MOST_SLOPE * along.y.abs() {
            Some(if along.y > 0.0 { Self::Down } else { Self::Up })
        } else {
            let degrees = along.atan2().to_degrees().round() as i16;
            SLANTS.contains(&(degrees.abs() % 90)).then_some(Self::Aslant(degrees))
        }
    }

    /// The direction of most of the glyphs that are not slanted.
    pub fn commonest(glyphs: &[Glyph]) -> Self {
        if glyphs.iter().all(|glyph| glyph.turn == Self::Right) {
            return Self::Right;
        }
        let count = |turn: &Self| glyphs.iter().filter(|glyph| glyph.turn == *turn).count();
        [Self::Left, Self::Down, Self::Up, Self::Right]
            .into_iter()
            .max_by_key(count)
            .unwrap_or_default()
    }

    /// The rotation after which such text reads from left to right.
    pub fn upright(self) -> Affine {
        let (sin, cos) = match self {
            Self::Right => (0.0, 1.0),
            Self::Down => (-1.0, 0.0),
            Self::Left => (0.0, -1.0),
            Self::Up => (1.0, 0.0),
            Self::Aslant(degrees) => f64::from(-degrees).to_radians().sin_cos(),
        };
        Affine::new([cos, sin, -sin, cos, 0.0, 0.0])
    }
}

/// What a letter is drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ink {
    /// Nothing, as in the text over a scan.
    Invisible,
    /// As it would look on white paper.
    Plain(Colour),
    /// A pattern, or a colour that is blended with what lies under it.
    Mixed,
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
    pub ink: Ink,
}

impl Glyph {
    pub fn is_blank(&self) -> bool {
        self.letter.is_whitespace() || self.letter.is_control() || self.letter == '\u{200b}'
    }

    pub fn is_invisible(&self) -> bool {
        self.ink == Ink::Invisible
    }

    pub fn right(&self) -> f32 {
        self.x + self.width
    }

    pub fn mid_x(&self) -> f32 {
        self.x + self.width / 2.0
    }

    /// Its middle, on the page as it is shown.
    pub fn middle(&self) -> Point {
        let upright = Point::new(self.mid_x().into(), (self.baseline - MIDDLE * self.size).into());
        match self.turn {
            Turn::Right => upright,
            turn => turn.upright().inverse() * upright,
        }
    }
}

/// Whether most of a page's text is invisible, and so was recognised from a scan.
pub(super) fn is_text_layer(glyphs: &[Glyph]) -> bool {
    2 * glyphs.iter().filter(|glyph| glyph.is_invisible()).count() > glyphs.len()
}

/// The share of an em that lies above the baseline.
pub const ASCENT: f32 = 0.8;
