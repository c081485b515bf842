//! Makes every background white: grey paper, shaded rows, and dark bands with light text.

use itertools::Itertools;

use super::image::{Image, WHITE, runs};

/// Backgrounds are judged in blocks of this many pixels a side, which evens out their grain.
const BLOCK: usize = 4;

/// In blocks. A patch twice this wide is thicker than any stroke of a table's text.
const REACH: usize = 3;

/// Text on a background darker than this is light.
const DARK_BELOW: u8 = 90;

/// In blocks. A narrower dark patch is a bullet or part of a large letter.
const NARROWEST_BAND: usize = 25;

pub fn whiten(page: &mut Image) {
    let blocks = shrink(page);
    let mut paper = background(&blocks);
    if invert_dark_bands(page, &blocks, &paper) {
        paper = background(&shrink(page));
    }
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

/// Returns whether there were any.
fn invert_dark_bands(page: &mut Image, blocks: &Image, paper: &Image) -> bool {
    let mut found = false;
    for y in 0..paper.height {
        // Light letters break a band into pieces, but leave much of it dark between them.
        let pieces = runs(paper.row(y), |shade| shade < DARK_BELOW);
        let bands = pieces.coalesce(|left, right| {
            let between = &blocks.row(y)[left.end..right.start];
            let dark = between.iter().filter(|&&shade| shade < WHITE / 2).count();
            if dark * 4 >= between.len() { Ok(left.start..right.end) } else { Err((left, right)) }
        });
        for band in bands.filter(|band| band.len() >= NARROWEST_BAND) {
            found = true;
            let xs = band.start * BLOCK..page.width.min(band.end * BLOCK);
            for y in y * BLOCK..page.height.min((y + 1) * BLOCK) {
                page.row_mut(y)[xs.clone()].iter_mut().for_each(|shade| *shade = WHITE - *shade);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::ocr::image::is_ink;

    #[test]
    fn a_stroke_is_ink_on_white_whatever_it_was_printed_on() {
        for (paper, stroke) in [(255, 0), (130, 40), (20, 255)] {
            let mut page = Image::from_fn(300, 80, |x, y| {
                if (150..155).contains(&x) && (25..55).contains(&y) { stroke } else { paper }
            });
            whiten(&mut page);
            assert!(is_ink(page.at(152, 40)), "{stroke} on {paper}");
            assert_eq!(page.at(100, 40), WHITE, "{stroke} on {paper}");
        }
    }
}
