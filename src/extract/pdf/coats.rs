//! What is painted under and over each point of a page.

use hayro::kurbo::{Point, Rect};

use super::shapes::Colour;

/// The page is searched in so many level bands, each about a line of text high.
const BANDS: usize = 64;
/// Only a picture has more coats across one band than this.
const MOST_IN_BAND: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coat {
    /// Opaque, of one colour, and filling its bounds.
    Solid(Colour),
    /// Curved, shaded or translucent, so that its bounds say little of any one point.
    Patchy,
    Picture,
}

/// What stands behind a letter or in front of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layering {
    Covered,
    On(Colour),
    Unknown,
}

#[derive(Clone, Copy)]
struct Painted {
    coat: Coat,
    bounds: Rect,
    /// How many glyphs were drawn before it.
    order: usize,
}

pub(super) struct Coats {
    band_height: f64,
    /// Each in the order of painting.
    bands: Vec<Vec<Painted>>,
}

impl Coats {
    pub fn new(page: Rect) -> Self {
        Self { band_height: page.height() / BANDS as f64, bands: vec![Vec::new(); BANDS] }
    }

    fn band(&self, y: f64) -> usize {
        ((y / self.band_height) as usize).min(BANDS - 1)
    }

    /// Adds a coat that is painted after `order` glyphs.
    pub fn add(&mut self, coat: Coat, bounds: Rect, order: usize) {
        let (first, last) = (self.band(bounds.y0), self.band(bounds.y1));
        for band in self.bands.iter_mut().take(last + 1).skip(first) {
            if band.len() < MOST_IN_BAND {
                band.push(Painted { coat, bounds, order });
            }
        }
    }

    pub fn has_solid(&self) -> bool {
        self.bands.iter().flatten().any(|painted| matches!(painted.coat, Coat::Solid(_)))
    }

    /// The layering of the glyph with that `index`, whose middle is `point`. A picture covers
    /// nothing, because some scanners put the text that they recognise under the scan.
    pub fn layering(&self, index: usize, point: Point) -> Layering {
        let band = &self.bands[self.band(point.y)];
        if band.len() == MOST_IN_BAND {
            return Layering::Unknown;
        }
        let mut from_top = band.iter().rev().filter(|painted| painted.bounds.contains(point));
        let found = from_top.find_map(|painted| match (painted.coat, painted.order > index) {
            (Coat::Solid(_), true) => Some(Layering::Covered),
            (Coat::Solid(colour), false) => Some(Layering::On(colour)),
            (Coat::Patchy, true) => None,
            (Coat::Patchy, false) | (Coat::Picture, _) => Some(Layering::Unknown),
        });
        found.unwrap_or(Layering::On(Colour::PAPER))
    }
}
