//! Sets a page's phrases afresh as one plain block of text, and maps what OCR reads there back.
//!
//! Tesseract's own layout analysis drops lone digits and mangles cells that stand between two
//! lines. On a galley it has no layout to analyse, and no empty space to work through.

use itertools::Itertools;

use super::blobs::quantile;
use super::image::Image;
use super::phrases::Phrase;
use super::tesseract::Recognised;
use crate::extract::layout::page::{Rect, Word};

/// In pixels.
const LINE_WIDTH: f32 = 2400.0;
const MARGIN: f32 = 20.0;

/// The space between phrases, in heights of their capitals: too wide to be missed.
const SPACE: f32 = 1.5;

/// Phrases share a line while their sizes are within this ratio.
const SIZE_RATIO: f32 = 1.2;

/// How far a line of type reaches above and below its baseline, in heights of its capitals.
const ASCENT: f32 = 1.15;
const DESCENT: f32 = 0.3;

/// Bold strokes are this much thicker than the page's usual ones.
const BOLD_RATIO: f32 = 1.3;

pub struct Galley {
    pub image: Image,
    slots: Vec<Slot>,
}

/// Where one phrase stands on the galley.
struct Slot {
    rect: Rect,
    /// The phrase's place on the page, as tall as its type.
    origin: Rect,
    bold: bool,
}

impl Galley {
    pub fn set(page: &Image, phrases: &[Phrase]) -> Self {
        let places = arrange(phrases);
        let bounds = Rect::around(places.iter().copied());
        let mut image =
            Image::blank((bounds.right + MARGIN) as usize, (bounds.bottom + MARGIN) as usize);
        let usual_weight = quantile(phrases.iter().map(Phrase::weight), 0.35);
        let slots = phrases.iter().zip(places).map(|(phrase, rect)| {
            copy(phrase, page, &rect, &mut image);
            let (baseline, size) = (phrase.baseline(), phrase.cap_height());
            let (top, bottom) = (baseline - ASCENT * size, baseline + DESCENT * size);
            let bold = phrase.weight() > BOLD_RATIO * usual_weight;
            Slot { rect, origin: Rect { top, bottom, ..phrase.rect }, bold }
        });
        let slots = slots.collect();
        Self { image, slots }
    }

    /// A word read on the galley, at its place on the page.
    pub fn place(&self, word: Recognised) -> Option<Word> {
        let shared = |slot: &Slot| {
            slot.rect.overlap_x(&word.rect).max(0.0) * slot.rect.overlap_y(&word.rect).max(0.0)
        };
        let touched = self.slots.iter().filter(|slot| shared(slot) > 0.0);
        let slot = touched.max_by(|a, b| shared(a).total_cmp(&shared(b)))?;
        let on_page =
            |x: f32| x.clamp(slot.rect.left, slot.rect.right) - slot.rect.left + slot.origin.left;
        let rect =
            Rect { left: on_page(word.rect.left), right: on_page(word.rect.right), ..slot.origin };
        Some(Word { text: word.text, rect, bold: slot.bold })
    }
}

/// A place for each phrase, in lines of like size that share a baseline.
fn arrange(phrases: &[Phrase]) -> Vec<Rect> {
    let sizes = phrases.iter().map(Phrase::cap_height).collect_vec();
    let mut lines: Vec<Vec<(usize, f32)>> = Vec::new();
    let mut end = 0.0;
    for index in (0..phrases.len()).sorted_by(|&a, &b| sizes[a].total_cmp(&sizes[b])) {
        let (width, left) = (phrases[index].rect.width(), (end + SPACE * sizes[index]).round());
        match lines.last_mut() {
            Some(line)
                if left + width <= LINE_WIDTH && sizes[index] <= SIZE_RATIO * sizes[line[0].0] =>
            {
                line.push((index, left));
                end = left + width;
            }
            _ => {
                lines.push(vec![(index, MARGIN)]);
                end = MARGIN + width;
            }
        }
    }

    let (mut places, mut top) = (vec![Rect::default(); phrases.len()], MARGIN);
    for line in lines {
        let rise = |index: usize| phrases[index].baseline() - phrases[index].rect.top;
        let baseline = top + line.iter().map(|&(index, _)| rise(index)).fold(0.0, f32::max);
        for (index, left) in line {
            let (rect, head) = (phrases[index].rect, baseline - rise(index));
            places[index] =
                Rect { left, top: head, right: left + rect.width(), bottom: head + rect.height() };
            top = top.max(places[index].bottom + MARGIN);
        }
    }
    places
}

/// Copies a phrase's own ink with its grey fringe, leaving behind whatever was around it.
fn copy(phrase: &Phrase, page: &Image, to: &Rect, galley: &mut Image) {
    let moved_x = |x: usize| x + to.left as usize - phrase.rect.left as usize;
    let moved_y = |y: usize| y + to.top as usize - phrase.rect.top as usize;
    for (xs, y) in phrase.blobs.iter().flat_map(|blob| &blob.runs) {
        let xs = xs.start.saturating_sub(1)..page.width.min(xs.end + 1);
        for y in y.saturating_sub(1)..page.height.min(y + 2) {
            galley.row_mut(moved_y(y))[moved_x(xs.start)..moved_x(xs.end)]
                .copy_from_slice(&page.row(y)[xs.clone()]);
        }
    }
}
