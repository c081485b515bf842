//! Finds the connected patches of ink on a page: letters, mostly.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::image::{Image, is_ink, runs};
use crate::extract::layout::page::Rect;

/// In pixels: from the small letters of 6-point type to the capitals of 36-point.
const LETTER_HEIGHTS: Range<f32> = 11.0..110.0;

/// In pixels. A full stop in small type is larger.
const DUST_AREA: usize = 5;

/// In pixels. The dots of a halftone shade are no larger, but neither is a full stop.
const DOT_SIZE: f32 = 7.0;

/// More dots than this in a square of `TILE` pixels are shading, not punctuation.
const MOST_DOTS_IN_TILE: usize = 9;
const TILE: f32 = 48.0;

#[derive(Clone, Debug, Default)]
pub struct Blob {
    /// In pixels.
    pub rect: Rect,
    /// Each stretch of ink, with its row.
    pub runs: Vec<(Range<usize>, usize)>,
}

impl Blob {
    pub fn area(&self) -> usize {
        self.runs.iter().map(|(xs, _)| xs.len()).sum()
    }

    pub fn is_letter(&self) -> bool {
        LETTER_HEIGHTS.contains(&self.rect.height())
    }

    /// It is too tall to be any part of a line of text.
    pub fn is_picture(&self) -> bool {
        self.rect.height() >= LETTER_HEIGHTS.end
    }

    pub fn erase_from(&self, page: &mut Image) {
        self.runs.iter().for_each(|(xs, y)| page.erase(xs.clone(), *y));
    }
}

/// The page's ink, without dust and halftone shading.
pub fn find(page: &Image) -> Vec<Blob> {
    let mut blobs = connect((0..page.height).map(|y| runs(page.row(y), is_ink)));
    let tile = |blob: &Blob| {
        let is_dot = blob.rect.width().max(blob.rect.height()) <= DOT_SIZE;
        is_dot.then(|| ((blob.rect.left / TILE) as u32, (blob.rect.top / TILE) as u32))
    };
    let dots = blobs.iter().filter_map(tile).counts();
    blobs.retain(|blob| {
        blob.area() > DUST_AREA && tile(blob).is_none_or(|tile| dots[&tile] <= MOST_DOTS_IN_TILE)
    });
    blobs
}

/// Joins the runs of successive rows that touch, even at a corner.
pub fn connect(rows: impl Iterator<Item = impl Iterator<Item = Range<usize>>>) -> Vec<Blob> {
    let mut all: Vec<(Range<usize>, usize)> = Vec::new();
    let mut parents = Vec::new();
    let mut above = 0..0;
    for (y, row) in rows.enumerate() {
        let first = all.len();
        for xs in row {
            let this = all.len();
            parents.push(this);
            above.start += all[above.clone()].iter().take_while(|run| run.0.end < xs.start).count();
            for other in above.clone().take_while(|&other| all[other].0.start <= xs.end) {
                let (a, b) = (root(&mut parents, other), root(&mut parents, this));
                parents[a.max(b)] = a.min(b);
            }
            all.push((xs, y));
        }
        above = first..all.len();
    }

    let (mut blobs, mut by_root) = (Vec::new(), HashMap::new());
    for (index, (xs, y)) in all.into_iter().enumerate() {
        let (left, right, top) = (xs.start as f32, xs.end as f32, y as f32);
        let rect = Rect { left, top, right, bottom: top + 1.0 };
        let slot = *by_root.entry(root(&mut parents, index)).or_insert(blobs.len());
        if slot == blobs.len() {
            blobs.push(Blob { rect, runs: Vec::new() });
        }
        blobs[slot].rect = blobs[slot].rect.union(rect);
        blobs[slot].runs.push((xs, y));
    }
    blobs
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

/// The value that `share` of `values` lie below; 0 if there are none.
pub fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values = values.collect_vec();
    let rank = (values.len() as f32 * share) as usize;
    if rank < values.len() { *values.select_nth_unstable_by(rank, f32::total_cmp).1 } else { 0.0 }
}

/// The usual height of a letter, in pixels.
pub fn letter_height(blobs: &[Blob]) -> f32 {
    quantile(blobs.iter().filter(|blob| blob.is_letter()).map(|blob| blob.rect.height()), 0.5)
}
