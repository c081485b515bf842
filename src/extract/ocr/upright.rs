//! Turns a page so that its lines of text run level.

use hayro::kurbo::Affine;
use itertools::Itertools;

use super::blobs::{self, Blob};
use super::image::Image;
use crate::extract::layout::page::Rect;

/// Slopes are tried in steps of a pixel in a thousand, up to about six degrees either way.
const SLOPE_STEP: f32 = 0.001;
const SLOPE_STEPS: i32 = 100;

/// The gap between the letters of a word, at most, as a share of their height.
const LETTER_GAP: f32 = 0.4;

/// Levels the text, and puts it the right way up as far as the shapes of letters show.
/// Returns what takes a point back to where it was.
pub fn straighten(page: &mut Image) -> Affine {
    let (mut letters, mut back) = (letters(page), Affine::IDENTITY);
    let transposed = |r: &Rect| Rect { left: r.top, top: r.left, right: r.bottom, bottom: r.right };
    if neighbours(letters.iter().map(transposed)) > neighbours(letters.iter().copied()) {
        back *= page.turn_clockwise();
        letters = self::letters(page);
    }
    // Letters share a baseline more than they share a top.
    let (slope, feet) = best_slope(&letters, |letter| letter.bottom);
    let (slope_of_heads, heads) = best_slope(&letters, |letter| letter.top);
    let slope = if heads > feet { slope_of_heads } else { slope };
    if heads > feet {
        back *= page.turn_over();
    }
    if slope.abs() > SLOPE_STEP {
        *page = page.levelled(slope);
        let centre = (page.width as f64 / 2.0, page.height as f64 / 2.0);
        back *= Affine::rotate_about(slope.atan().into(), centre);
    }
    back
}

fn letters(page: &Image) -> Vec<Rect> {
    blobs::find(page).into_iter().filter(Blob::is_letter).map(|blob| blob.rect).collect()
}

/// How many letters have another close on their right.
fn neighbours(letters: impl Iterator<Item = Rect>) -> usize {
    let letters = letters.sorted_by(|a, b| a.left.total_cmp(&b.left)).collect_vec();
    let has_neighbour = |(index, letter): &(usize, &Rect)| {
        let reach = letter.right + LETTER_GAP * letter.height();
        let mut near = letters[index + 1..].iter().take_while(|next| next.left <= reach);
        near.any(|next| next.overlap_y(letter) > letter.height() / 2.0)
    };
    letters.iter().enumerate().filter(has_neighbour).count()
}

/// The slope along which most letters have their `edge` in line, and a measure of how many do.
fn best_slope(letters: &[Rect], edge: impl Fn(&Rect) -> f32) -> (f32, usize) {
    let bounds = Rect::around(letters.iter().copied());
    let margin = bounds.right * SLOPE_STEP * SLOPE_STEPS as f32 + 1.0;
    let alignment = |slope: f32| {
        let mut rows = vec![0_usize; (bounds.bottom + 2.0 * margin) as usize + 1];
        for letter in letters {
            rows[(edge(letter) - slope * letter.mid_x() + margin) as usize] += 1;
        }
        rows.windows(3).map(|near| near.iter().sum::<usize>().pow(2)).sum()
    };
    // The last of equals wins, so the level comes last.
    let steps = (-SLOPE_STEPS..=SLOPE_STEPS).sorted_by_key(|step| -step.abs());
    let slopes = steps.map(|step| step as f32 * SLOPE_STEP);
    slopes.map(|slope| (slope, alignment(slope))).max_by_key(|found| found.1).unwrap_or_default()
}
