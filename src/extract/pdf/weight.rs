//! Tells bold type from regular by the thickness of its stems.
//!
//! Font names and weights are often missing or meaningless, and the shapes never are.

use std::collections::HashMap;

use hayro::hayro_interpret::font::{Glyph, GlyphIdentifier, GlyphRun, OutlineGlyph};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::kurbo::Line;

/// Letters that have only stems and bowls at `PROBE`'s height.
const STEMMED: &str = "bdhilmnopqrtuDFHILOPTU013568";

/// A level line through the lower half of a letter, in thousandths of an em.
const PROBE: ((f64, f64), (f64, f64)) = ((-500.0, 231.0), (2000.0, 231.0));

/// Regular stems measure 70 to 105 thousandths of an em, and bold ones 120 to 170.
const BOLD_STEM: f64 = 116.0;

/// The verdict on each glyph of a document that has been measured.
#[derive(Default)]
pub(super) struct Weights(HashMap<GlyphIdentifier, Option<bool>>);

impl Weights {
    /// `None` if the run has no letter to judge by.
    pub fn is_bold(&mut self, run: &GlyphRun<'_, '_>) -> Option<bool> {
        let glyph = run.glyphs().iter().find_map(|glyph| match &**glyph {
            Glyph::Outline(glyph) if is_stemmed(glyph) => Some(glyph),
            _ => None,
        })?;
        *self.0.entry(glyph.identifier()).or_insert_with(|| Some(stem(glyph)? > BOLD_STEM))
    }
}

fn is_stemmed(glyph: &OutlineGlyph) -> bool {
    matches!(glyph.as_unicode(), Some(BfString::Char(letter)) if STEMMED.contains(letter))
}

fn stem(glyph: &OutlineGlyph) -> Option<f64> {
    let probe = Line::new(PROBE.0, PROBE.1);
    let mut crossings: Vec<f64> = (glyph.outline().segments())
        .flat_map(|segment| segment.intersect_line(probe))
        .map(|hit| hit.line_t * probe.length())
        .collect();
    crossings.sort_by(f64::total_cmp);
    crossings.chunks_exact(2).map(|ink| ink[1] - ink[0]).reduce(f64::max)
}
