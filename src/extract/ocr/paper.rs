//! Makes every background white: grey paper, shaded rows, and dark bands with light text.

use super::blobs::{self, Blob};
use super::image::{Image, WHITE, runs};

/// Backgrounds are judged in blocks of this many pixels a side, which evens out their grain.
const BLOCK: usize = 4;

/// In blocks. A patch twice this wide is thicker than any stroke of a table's text.
const REACH: usize = 3;

/// Text on a background darker than the first is light, and on one darker than the second may be.
const DARK_BELOW: u8 = 90;
const DUSKY_BELOW: u8 = 150;

/// How far a block of text differs in shade from its background.
const CONTRAST: f32 = 45.0;

/// In blocks. A shorter dark patch is a bullet or part of a large letter.
const SHORTEST_BAND: f32 = 25.0;

/// In blocks: the mean length of the strokes across a letter, at most. An empty cell is wider.
const WIDEST_STROKE: usize = 8;

pub fn whiten(page: &mut Image) {
    let mut blocks = shrink(page);
    let bands = dark_bands(&blocks);
    if !bands.is_empty() {
        bands.iter().for_each(|band| invert(page, band));
        blocks = shrink(page);
    }
    let paper = background(&blocks);
    for y in 0..page.height {
        for (pixels, &paper) in page.row_mut(y).chunks_mut(BLOCK).zip(paper.row(y / BLOCK)) {
            if paper < WHITE {
                let gain = f32::from(WHITE) / f32::from(paper.max(DARK_BELOW));
                pixels.iter_mut().for_each(|shade| *shade = (f32::from(*shade) * gain) as u8);
            }
        }
    }
}

/// The mean shade of each block.
fn shrink(page: &Image) -> Image {
    Image::from_fn(page.width.div_ceil(BLOCK), page.height.div_ceil(BLOCK), |x, y| {
        let xs = x * BLOCK..page.width.min((x + 1) * BLOCK);
        let ys = y * BLOCK..page.height.min((y + 1) * BLOCK);
        let area = xs.len() * ys.len();
        let sum: usize = ys.flat_map(|y| &page.row(y)[xs.clone()]).map(|&s| usize::from(s)).sum();
        (sum / area) as u8
    })
}

/// The shades with every thin dark thing closed over, while broad areas keep their edges.
fn background(blocks: &Image) -> Image {
    spread(&spread(blocks, u8::max), u8::min)
}

/// Each block becomes the `pick` of those within reach.
fn spread(blocks: &Image, pick: impl Fn(u8, u8) -> u8) -> Image {
    let across = |image: &Image| {
        Image::from_fn(image.height, image.width, |y, x| {
            let near = &image.row(y)[x.saturating_sub(REACH)..image.width.min(x + REACH + 1)];
            near.iter().copied().fold(image.at(x, y), &pick)
        })
    };
    across(&across(blocks))
}

/// The dark areas that hold light text, or none, in blocks.
fn dark_bands(blocks: &Image) -> Vec<Blob> {
    let patches = |image: &Image, dusky: bool| {
        let test = move |shade| (shade < DUSKY_BELOW) == dusky;
        blobs::connect((0..image.height).map(|y| runs(image.row(y), test)))
    };
    let mut filled = blocks.clone();
    for letter in patches(blocks, false).iter().filter(|p| p.area() <= WIDEST_STROKE * p.runs.len())
    {
        letter.runs.iter().for_each(|(xs, y)| filled.row_mut(*y)[xs.clone()].fill(0));
    }
    let mut bands = patches(&background(&filled), true);
    bands.retain(|band| {
        let shades = band.runs.iter().flat_map(|(xs, y)| &blocks.row(*y)[xs.clone()]);
        let shades = shades.map(|&shade| f32::from(shade));
        let usual = blobs::quantile(shades.clone(), 0.5);
        let lighter = shades.clone().filter(|&shade| shade > usual + CONTRAST).count();
        let darker = shades.filter(|&shade| shade < usual - CONTRAST).count();
        band.rect.width().max(band.rect.height()) >= SHORTEST_BAND
            && (usual < DARK_BELOW.into() || lighter > 2 * darker)
    });
    bands
}

fn invert(page: &mut Image, band: &Blob) {
    for (xs, y) in &band.runs {
        let xs = xs.start * BLOCK..page.width.min(xs.end * BLOCK);
        for y in y * BLOCK..page.height.min((y + 1) * BLOCK) {
            page.row_mut(y)[xs.clone()].iter_mut().for_each(|shade| *shade = WHITE - *shade);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::ocr::image::is_ink;

    #[test]
    fn a_stroke_is_ink_on_white_whatever_it_was_printed_on() {
        for (paper, stroke) in [(255, 0), (130, 40), (120, 255), (20, 255)] {
            let mut page = Image::from_fn(300, 80, |x, y| {
                if (150..155).contains(&x) && (25..55).contains(&y) { stroke } else { paper }
            });
            whiten(&mut page);
            assert!(is_ink(page.at(152, 40)), "{stroke} on {paper}");
            assert_eq!(page.at(100, 40), WHITE, "{stroke} on {paper}");
        }
    }
}
