//! Lifts ruling lines off a page. OCR reads them as letters, or gives up on the text they touch.

use std::ops::Range;

use itertools::Itertools;

use super::blobs::{self, Blob};
use super::image::{Image, is_ink, is_trace, runs};
use crate::extract::layout::page::Rect;

/// What counts as a line in one direction, in pixels.
#[derive(Clone, Copy)]
struct LineSize {
    shortest: usize,
    /// The shortest stretch that counts even when it is lighter than ink.
    shortest_faint: usize,
    /// Scanning breaks thin lines.
    longest_break: usize,
}

/// No stroke of a letter in a table runs level for a third of an inch.
const LEVEL: LineSize = LineSize { shortest: 100, shortest_faint: 33, longest_break: 3 };

/// The side of a row is little taller than a letter, whose stem may run on into the grain of a
/// shaded background.
const UPRIGHT: LineSize = LineSize { shortest: 40, shortest_faint: 150, longest_break: 0 };

/// In pixels. Anything thicker is a picture.
const THICKEST: f32 = 16.0;

/// In pixels: how far short of a level line an upright one may stop and still meet it.
const SLACK: f32 = 6.0;

/// In pixels. This far to either side of a faint line there is no ink, as there is beside the
/// blurred feet of a line of text.
const CLEARANCE: usize = 6;

/// Erases the ruling lines and returns them, in pixels.
pub fn lift(page: &mut Image) -> Vec<Rect> {
    let level = lines(page, LEVEL);
    let mut sideways = page.transposed();
    let mut upright = Vec::new();
    // An upright line may be as short as the stem of a large letter, but then it joins two others.
    for line in lines(&sideways, UPRIGHT) {
        let Rect { left: top, top: left, right: bottom, bottom: right } = line.rect;
        let rect = Rect { left, top, right, bottom };
        let meets =
            |other: &&Blob| other.rect.overlap_x(&rect).min(other.rect.overlap_y(&rect)) > -SLACK;
        if rect.height() >= LEVEL.shortest as f32 || level.iter().filter(meets).count() > 1 {
            line.erase_from(&mut sideways);
            upright.push(rect);
        }
    }
    if !upright.is_empty() {
        *page = sideways.transposed();
    }
    level.iter().for_each(|line| line.erase_from(page));
    level.iter().map(|line| line.rect).chain(upright).map(centre_line).collect()
}

/// The thin level lines of `page`.
fn lines(page: &Image, gauge: LineSize) -> Vec<Blob> {
    let LineSize { shortest, shortest_faint, longest_break } = gauge;
    let rows = (0..page.height).map(|y| {
        let faint = runs(page.row(y), is_trace)
            .filter(move |xs| xs.len() >= shortest_faint && is_clear(page, xs, y));
        let pieces = runs(page.row(y), is_ink).merge_by(faint, |a, b| a.start < b.start);
        let pieces = pieces.map(|xs| (xs.len(), xs));
        // Only long pieces join across a break, or the feet of serif letters would.
        let joined = pieces.coalesce(move |(a, left), (b, right)| {
            let is_break = right.start <= left.end + longest_break && a.min(b) >= shortest / 3;
            if right.start < left.end || is_break {
                Ok((a.max(b), left.start..left.end.max(right.end)))
            } else {
                Err(((a, left), (b, right)))
            }
        });
        joined.map(|(_, xs)| xs).filter(move |xs| xs.len() >= shortest * 2 / 3)
    });
    let mut lines = blobs::connect(rows);
    lines.retain(|line| {
        line.rect.width() >= shortest as f32 && line.area() as f32 <= THICKEST * line.rect.width()
    });
    lines
}

fn is_clear(page: &Image, xs: &Range<usize>, y: usize) -> bool {
    [y.saturating_sub(CLEARANCE), (y + CLEARANCE).min(page.height - 1)].into_iter().all(|y| {
        page.row(y)[xs.clone()].iter().filter(|&&shade| is_ink(shade)).count() * 8 < xs.len()
    })
}

/// A line that wanders a little has bounds much thicker than itself.
fn centre_line(rect: Rect) -> Rect {
    if rect.width() > rect.height() {
        Rect { top: rect.mid_y() - 1.0, bottom: rect.mid_y() + 1.0, ..rect }
    } else {
        Rect { left: rect.mid_x() - 1.0, right: rect.mid_x() + 1.0, ..rect }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::ocr::image::WHITE;

    #[test]
    fn rules_are_lifted_however_faint_and_a_tall_letter_stays() {
        let mut page = Image::from_fn(400, 120, |x, y| match (x, y) {
            (20..380, 20..23) | (200..203, 20..93) | (100..106, 32..80) => 0,
            (20..380, 90..93) => 190,
            _ => WHITE,
        });
        let middles = lift(&mut page).iter().map(|rule| (rule.mid_x(), rule.mid_y())).collect_vec();
        assert_eq!(middles, [(200.0, 21.5), (200.0, 91.5), (201.5, 56.5)]);
        assert_eq!(page.pixels.iter().filter(|&&shade| shade < WHITE).count(), 6 * 48);
    }
}
