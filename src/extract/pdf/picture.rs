//! Draws a page with one box marked.

use hayro::kurbo::{Point, Rect};
use hayro::vello_cpu::color::PremulRgba8;

use super::{ExtractError, open};
use crate::extract::raster;
use crate::model::address::Bounds;

/// 144 dots an inch, at which small print can be read.
const PIXELS_PER_POINT: f32 = 2.0;
/// In pixels. A poster is drawn smaller.
const LONGEST_SIDE: f32 = 4000.0;
/// In pixels: the frame stands clear of the letters.
const CLEARANCE: f64 = 3.0;
const THICKNESS: f64 = 3.0;
const RED: PremulRgba8 = PremulRgba8 { r: 220, g: 30, b: 30, a: 255 };

/// The page, from 1, as a PNG file.
pub fn picture(bytes: Vec<u8>, page: u32, marked: Option<Bounds>) -> Result<Vec<u8>, ExtractError> {
    let pdf = open(bytes)?;
    let source = (page as usize).checked_sub(1).and_then(|index| pdf.pages().get(index));
    let source =
        source.ok_or_else(|| ExtractError::corrupt("PDF", format!("it has no page {page}")))?;
    let (mut pixmap, scale) = raster::draw(source, PIXELS_PER_POINT, LONGEST_SIDE);
    if let Some(bounds) = marked {
        let [left, top, right, bottom] = bounds.map(|edge| f64::from(edge * scale));
        let inner = Rect::new(left, top, right, bottom).inflate(CLEARANCE, CLEARANCE);
        let (outer, width) = (inner.inflate(THICKNESS, THICKNESS), usize::from(pixmap.width()));
        for (index, pixel) in pixmap.data_mut().iter_mut().enumerate() {
            let point = Point::new((index % width) as f64, (index / width) as f64);
            if inner.contains(point) {
                // As a yellow marker would, which leaves dark ink dark.
                pixel.b /= 2;
            } else if outer.contains(point) {
                *pixel = RED;
            }
        }
    }
    pixmap.into_png().map_err(|cause| ExtractError::corrupt("PDF", cause))
}
