//! A page's geometry, whether it came from a PDF's text layer or from OCR.
//!
//! Coordinates are points from the top left of the page, once it has been turned upright.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// From 1.
    pub number: u32,
    pub width: f32,
    pub height: f32,
    pub words: Vec<Word>,
    /// Ruling lines, as thin upright or level rectangles.
    pub rules: Vec<Rect>,
    /// The words were recognised from an image.
    pub scanned: bool,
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
