//! Groups a page's ink into phrases: stretches of one line with no wide gap or rule in them.

use itertools::Itertools;

use super::blobs::{self, Blob, quantile};
use crate::extract::layout::page::Rect;

/// The widest gap inside a phrase, as a share of its height. Justified prose stays within it.
const WIDEST_SPACE: f32 = 1.1;

/// How far above or below a phrase its accents and punctuation stand, as a share of its height.
const MARK_REACH: f32 = 0.35;

/// Ink of less than this share of a phrase's height is punctuation to it.
const MARK_HEIGHT: f32 = 0.6;

#[derive(Clone, Debug, Default)]
pub struct Phrase {
    /// In pixels.
    pub rect: Rect,
    pub blobs: Vec<Blob>,
}

impl Phrase {
    fn letters(&self) -> impl Iterator<Item = &Blob> {
        let tallest = self.blobs.iter().map(|blob| blob.rect.height()).fold(0.0, f32::max);
        self.blobs.iter().filter(move |blob| blob.rect.height() * 2.0 >= tallest)
    }

    pub fn baseline(&self) -> f32 {
        quantile(self.letters().map(|letter| letter.rect.bottom), 0.4)
    }

    /// The height of its capitals and digits.
    pub fn cap_height(&self) -> f32 {
        (self.baseline() - quantile(self.letters().map(|letter| letter.rect.top), 0.1)).max(1.0)
    }

    /// The usual thickness of its strokes, as a share of its height.
    pub fn weight(&self) -> f32 {
        let runs = self.letters().flat_map(|letter| &letter.runs).map(|(xs, _)| xs.len() as f32);
        quantile(runs, 0.5) / self.cap_height()
    }

    fn absorb(&mut self, other: Self) {
        self.rect = self.rect.union(other.rect);
        self.blobs.extend(other.blobs);
    }
}

/// The phrases among `blobs`. None crosses one of `rules`.
pub fn find(mut blobs: Vec<Blob>, rules: &[Rect]) -> Vec<Phrase> {
    let size = blobs::letter_height(&blobs);
    blobs.retain(|blob| !blob.is_picture() && !is_stray_line(blob, size));
    let (letters, marks): (Vec<_>, Vec<_>) = blobs.into_iter().partition(Blob::is_letter);
    let alone = |blob: Blob| Phrase { rect: blob.rect, blobs: vec![blob] };
    let walls = rules.iter().copied().filter(|rule| rule.height() > rule.width()).collect_vec();

    let mut phrases = chain(letters.into_iter().map(alone).collect(), &walls);
    phrases.extend(marks.into_iter().map(alone));
    chain(attach_marks(phrases, &walls), &walls)
}

/// An arrow, or what is left of a rule. A dash is too short for this, and a word too solid.
fn is_stray_line(blob: &Blob, size: f32) -> bool {
    let (width, height) = (blob.rect.width(), blob.rect.height());
    let thickness = blob.area() as f32 / width;
    let is_arrow = width > 1.7 * size && height > 2.0 * thickness && height < 0.8 * size;
    let is_level = (is_arrow || width > 3.0 * size) && thickness < 0.25 * size;
    let is_upright = height > 2.0 * size && width < 0.12 * height;
    is_level || is_upright
}

/// Joins pieces of like height that follow each other on a line.
fn chain(mut pieces: Vec<Phrase>, walls: &[Rect]) -> Vec<Phrase> {
    pieces.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
    let (mut open, mut done): (Vec<Phrase>, _) = (Vec::new(), Vec::new());
    for piece in pieces {
        let rect = piece.rect;
        done.extend(open.extract_if(.., |p| rect.left - p.rect.right > 2.0 * p.rect.height()));
        let shared = |phrase: &Phrase| phrase.rect.overlap_y(&rect);
        let continued = open.iter_mut().filter(|phrase| {
            let (a, b) = (phrase.rect.height(), rect.height());
            shared(phrase) >= (0.6 * a.min(b)).max(0.33 * a.max(b))
                && -phrase.rect.overlap_x(&rect) <= WIDEST_SPACE * a.max(b)
                && !is_walled(&phrase.rect, &rect, walls)
        });
        match continued.max_by(|a, b| shared(a).total_cmp(&shared(b))) {
            Some(phrase) => phrase.absorb(piece),
            None => open.push(piece),
        }
    }
    done.extend(open);
    done
}

/// Gives punctuation and accents to the nearest phrase, and drops specks that belong to none.
fn attach_marks(mut pieces: Vec<Phrase>, walls: &[Rect]) -> Vec<Phrase> {
    pieces.sort_by(|a, b| b.rect.height().total_cmp(&a.rect.height()));
    // Reach is measured from a phrase's letters, so that it cannot creep along a row of specks.
    let mut phrases: Vec<(Rect, Phrase)> = Vec::new();
    for piece in pieces {
        let rect = piece.rect;
        let distance =
            |host: &Rect| (host.mid_y() - rect.mid_y()).abs() - host.overlap_x(&rect).min(0.0);
        let hosts = phrases.iter_mut().filter(|(host, _)| {
            piece.blobs.len() <= 2
                && rect.height() < MARK_HEIGHT * host.height()
                && -host.overlap_y(&rect) < MARK_REACH * host.height()
                && -host.overlap_x(&rect) < MARK_HEIGHT * host.height()
                && !is_walled(host, &rect, walls)
        });
        match hosts.min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0))) {
            Some((_, host)) => host.absorb(piece),
            None if piece.blobs.iter().any(Blob::is_letter) => phrases.push((rect, piece)),
            None => {}
        }
    }
    phrases.into_iter().map(|(_, phrase)| phrase).collect()
}

fn is_walled(a: &Rect, b: &Rect, walls: &[Rect]) -> bool {
    let between = a.right.min(b.right)..a.left.max(b.left);
    walls.iter().any(|wall| between.contains(&wall.mid_x()) && wall.overlap_y(b) > 0.0)
}
