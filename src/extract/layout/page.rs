//! A page's geometry, whether it came from a PDF's text layer or from OCR.
//!
//! Coordinates are points from the top left of the page, once it has been turned upright.

use hayro::kurbo::{self, Affine};

use crate::model::address::Bounds;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// From 1.
    pub number: u32,
    pub width: f32,
    pub height: f32,
    pub words: Vec<Word>,
    /// Ruling lines, as thin upright or level rectangles.
    pub rules: Vec<Rect>,
    /// The bounds of curves and slanted lines, which charts have and tables do not.
    pub drawings: Vec<Rect>,
    /// The words were recognised from an image.
    pub scanned: bool,
    /// Takes these coordinates to those of the page as a viewer shows it.
    pub to_viewer: Affine,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub text: String,
    /// As tall as the line's type, not just as this word's ink.
    pub rect: Rect,
    pub bold: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    pub fn height(&self) -> f32 {
        self.bottom - self.top
    }

    pub fn mid_x(&self) -> f32 {
        self.left.midpoint(self.right)
    }

    pub fn mid_y(&self) -> f32 {
        self.top.midpoint(self.bottom)
    }

    /// Its bounds in a viewer's coordinates, to a tenth of a point.
    pub fn seen_through(&self, to_viewer: Affine) -> Bounds {
        let [left, top, right, bottom] =
            [self.left, self.top, self.right, self.bottom].map(f64::from);
        let seen = to_viewer.transform_rect_bbox(kurbo::Rect::new(left, top, right, bottom));
        [seen.x0, seen.y0, seen.x1, seen.y1].map(|edge| ((edge * 10.0).round() / 10.0) as f32)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The smallest rectangle around all of `rects`; empty if there are none.
    pub fn around(rects: impl IntoIterator<Item = Self>) -> Self {
        rects.into_iter().reduce(Self::union).unwrap_or_default()
    }

    /// The width that the two share. It is negative by the gap between them, if there is one.
    pub fn overlap_x(&self, other: &Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    /// The height that the two share. It is negative by the gap between them, if there is one.
    pub fn overlap_y(&self, other: &Self) -> f32 {
        self.bottom.min(other.bottom) - self.top.max(other.top)
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.overlap_x(other) > 0.0 && self.overlap_y(other) > 0.0
    }

    /// Whether the middle of `other` lies inside.
    pub fn holds(&self, other: &Self) -> bool {
        (self.left..=self.right).contains(&other.mid_x())
            && (self.top..=self.bottom).contains(&other.mid_y())
    }
}
