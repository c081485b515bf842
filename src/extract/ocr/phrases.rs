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

/// A dollar sign is at least this much taller than a digit.
const DOLLAR_HEIGHT: f32 = 1.1;

/// A 1 is narrower than this share of its height, and a 4 wider.
const ONE_WIDTH: f32 = 0.52;

/// This many dots or dashes in a row lead the eye across a gap, and are not punctuation.
const LEADER_MARKS: usize = 6;

/// Lines of text stand farther apart than this share of a narrow phrase's width.
const STACKED_GAP: f32 = 0.2;

#[derive(Clone, Debug, Default)]
pub struct InkPhrase {
    /// In pixels.
    pub rect: Rect,
    pub blobs: Vec<Blob>,
}

impl InkPhrase {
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

    /// The number of its letters, if the first stands out above and below the next as a dollar
    /// sign does.
    pub fn dollar_amount_length(&self) -> Option<usize> {
        let letters = self.letters().map(|letter| letter.rect);
        let letters = letters.sorted_by(|a, b| a.left.total_cmp(&b.left)).collect_vec();
        let [sign, digit, ..] = letters[..] else { return None };
        let overhang = (digit.top - sign.top).min(sign.bottom - digit.bottom);
        let is_sign = overhang >= 1.0 && sign.height() > DOLLAR_HEIGHT * digit.height();
        is_sign.then_some(letters.len())
    }

    /// Whether it is one letter, too narrow to be any digit but a 1.
    pub fn is_one_narrow_letter(&self) -> bool {
        let only = self.letters().exactly_one();
        only.is_ok_and(|letter| letter.rect.width() < ONE_WIDTH * letter.rect.height())
    }

    fn absorb(&mut self, other: Self) {
        self.rect = self.rect.union(other.rect);
        self.blobs.extend(other.blobs);
    }
}

/// Takes the rows of leader dots out of `blobs`, and returns their bounds.
pub fn take_leaders(blobs: &mut Vec<Blob>) -> Vec<Rect> {
    let size = blobs::letter_height(blobs);
    let marks = blobs.iter().map(|blob| blob.rect).filter(|rect| rect.height() < size / 2.0);
    let (mut open, mut rows): (Vec<(Rect, usize)>, _) = (Vec::new(), Vec::new());
    for mark in marks.sorted_by(|a, b| a.left.total_cmp(&b.left)) {
        rows.extend(open.extract_if(.., |(row, _)| mark.left - row.right > 0.8 * size));
        match open.iter_mut().find(|(row, _)| row.overlap_y(&mark) > 0.0) {
            Some((row, count)) => (*row, *count) = (row.union(mark), *count + 1),
            None => open.push((mark, 1)),
        }
    }
    let is_leader =
        |(row, count): &(Rect, usize)| *count >= LEADER_MARKS && row.height() < size / 2.0;
    let leaders = rows.into_iter().chain(open).filter(is_leader).map(|(row, _)| row).collect_vec();
    blobs.retain(|blob| blob.is_letter() || !leaders.iter().any(|row| row.holds(&blob.rect)));
    leaders.into_iter().map(|row| Rect { top: row.bottom - size, ..row }).collect()
}

/// The phrases among `blobs`. None crosses one of `rules`.
pub fn find(mut blobs: Vec<Blob>, rules: &[Rect]) -> Vec<InkPhrase> {
    let size = blobs::letter_height(&blobs);
    blobs.retain(|blob| !blob.is_picture() && !is_stray_line(blob, size));
    let (letters, marks): (Vec<_>, Vec<_>) = blobs.into_iter().partition(Blob::is_letter);
    let alone = |blob: Blob| InkPhrase { rect: blob.rect, blobs: vec![blob] };
    let walls = rules.iter().copied().filter(|rule| rule.height() > rule.width()).collect_vec();

    let mut phrases = chain(letters.into_iter().map(alone).collect(), &walls);
    phrases.extend(marks.into_iter().map(alone));
    let mut phrases = chain(attach_marks(phrases, &walls), &walls);
    drop_sideways(&mut phrases, size);
    phrases
}

/// Drops the running head of a turned page, whose letters all but touch the next ones down.
fn drop_sideways(phrases: &mut Vec<InkPhrase>, size: f32) {
    let is_narrow = |rect: &Rect| rect.width() < 2.0 * size;
    let is_within = |gap: f32, a: &Rect, b: &Rect| a.overlap_x(b) > 0.0 && -a.overlap_y(b) < gap;
    let narrow = phrases.iter().map(|phrase| phrase.rect).filter(is_narrow).collect_vec();
    let is_stacked = |a: &&Rect| {
        narrow.iter().any(|b| *a != b && is_within(STACKED_GAP * a.width().min(b.width()), a, b))
    };
    let stacked = narrow.iter().filter(is_stacked).collect_vec();
    // A word's space away from such letters stand others of the same line.
    phrases.retain(|InkPhrase { rect, .. }| {
        !is_narrow(rect) || !stacked.iter().any(|letter| is_within(size / 2.0, letter, rect))
    });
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
fn chain(mut pieces: Vec<InkPhrase>, walls: &[Rect]) -> Vec<InkPhrase> {
    pieces.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
    let (mut open, mut done): (Vec<InkPhrase>, _) = (Vec::new(), Vec::new());
    for piece in pieces {
        let rect = piece.rect;
        done.extend(open.extract_if(.., |p| rect.left - p.rect.right > 2.0 * p.rect.height()));
        let shared = |phrase: &InkPhrase| phrase.rect.overlap_y(&rect);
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
fn attach_marks(mut pieces: Vec<InkPhrase>, walls: &[Rect]) -> Vec<InkPhrase> {
    pieces.sort_by(|a, b| b.rect.height().total_cmp(&a.rect.height()));
    // Reach is measured from a phrase's letters, so that it cannot creep along a row of specks.
    let mut phrases: Vec<(Rect, InkPhrase)> = Vec::new();
    for piece in pieces {
        let rect = piece.rect;
        let distance =
            |host: &Rect| (host.mid_y() - rect.mid_y()).abs() - host.overlap_x(&rect).min(0.0);
        let hosts = phrases.iter_mut().filter(|(host, _)| {
            // Anything flat above or below the letters is a scrap of a rule.
            let is_scrap = rect.width() > 2.0 * rect.height() && host.overlap_y(&rect) <= 0.0;
            piece.blobs.len() <= 2
                && !is_scrap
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
