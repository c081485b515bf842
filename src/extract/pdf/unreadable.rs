//! Finds the pages whose content is in a picture, in outlines, or in fonts that hide their letters.

use std::collections::HashSet;

use itertools::Itertools;

use super::canvas::Picture;
use super::to_rect;
use crate::extract::layout::is_numbered;
use crate::extract::layout::page::{Page, Rect, Word};
use crate::vocabulary::Term;

/// A scan may carry this many real letters: a stamp, a page number or a running head.
const MOST_LETTERS_ON_SCAN: usize = 150;
/// A pasted picture of a table may have a heading and a paragraph beside it.
const MOST_LETTERS_BY_PASTED_TABLE: usize = 600;
/// With more digits than this, the page's own text may be the table, which OCR would only spoil.
const MOST_DIGITS_BY_PASTED_TABLE: usize = 40;
/// The share of a page that images cover when they might be a scan or a pasted table.
const SCAN_COVER: f32 = 0.2;
/// A page with no text and this many curved shapes has had its letters turned into outlines.
const OUTLINED_LETTERS: usize = 200;
/// A pasted table covers at least this share of its page, and stands within so many ems of its title.
const TABLE_COVER: f32 = 0.04;
const TITLE_GAP: f32 = 5.0;

#[derive(Default)]
pub(super) struct Unreadable {
    /// The indices of the pages for OCR.
    pub scans: Vec<usize>,
    /// The numbers of the pages that have a picture of a table among text that OCR would spoil.
    pub pictured_tables: Vec<u32>,
}

/// `pictures` has those of each page.
pub(super) fn find(pages: &[Page], pictures: &[Vec<Picture>]) -> Unreadable {
    // What is also drawn on other pages, with text over it or beside it, is a logo or a letterhead.
    let drawn = || pages.iter().zip(pictures).filter(|(_, pictures)| !pictures.is_empty());
    let ids = |pictures: &[Picture]| pictures.iter().filter_map(|p| p.id).unique().collect_vec();
    let uses = drawn().flat_map(|(_, pictures)| ids(pictures)).counts();
    let by_text = drawn()
        .filter(|(page, _)| count(page, char::is_alphanumeric) > MOST_LETTERS_BY_PASTED_TABLE);
    let logos: HashSet<_> =
        by_text.flat_map(|(_, pictures)| ids(pictures)).filter(|id| uses[id] > 1).collect();

    let mut found = Unreadable::default();
    for (index, (page, pictures)) in pages.iter().zip(pictures).enumerate() {
        let own =
            pictures.iter().filter(|picture| picture.id.is_none_or(|id| !logos.contains(&id)));
        let place = |picture: &Picture| {
            to_rect(page.to_viewer.inverse().transform_rect_bbox(picture.bounds))
        };
        let own = own.map(place).collect_vec();
        if needs_ocr(page, &own) {
            found.scans.push(index);
        } else if own.iter().any(|picture| is_titled_table(picture, page)) {
            found.pictured_tables.push(page.number);
        }
    }
    found
}

fn count(page: &Page, test: impl Fn(char) -> bool) -> usize {
    page.words.iter().flat_map(|word| word.text.chars()).filter(|&letter| test(letter)).count()
}

fn share(picture: &Rect, page: &Page) -> f32 {
    picture.width() * picture.height() / (page.width * page.height)
}

fn needs_ocr(page: &Page, pictures: &[Rect]) -> bool {
    let is_unmapped =
        |word: &Word| !word.text.is_ascii() && word.text.contains(char::REPLACEMENT_CHARACTER);
    if pictures.is_empty()
        && page.drawings.len() < OUTLINED_LETTERS
        && !page.words.iter().any(is_unmapped)
    {
        return false;
    }
    let legible = count(page, char::is_alphanumeric);
    if count(page, |letter| letter == char::REPLACEMENT_CHARACTER)
        > legible.max(MOST_LETTERS_ON_SCAN)
    {
        return true;
    }
    let pictured = pictures.iter().map(|picture| share(picture, page)).sum::<f32>() >= SCAN_COVER;
    let is_drawn = if legible <= MOST_LETTERS_ON_SCAN {
        pictured || page.drawings.len() >= OUTLINED_LETTERS
    } else {
        pictured
            && legible <= MOST_LETTERS_BY_PASTED_TABLE
            && count(page, |letter| letter.is_ascii_digit()) <= MOST_DIGITS_BY_PASTED_TABLE
            && !page.scanned
    };
    // What its own title calls `Figure 3` is no table.
    let has_title = |term| titles(page, term).next().is_some();
    is_drawn && (!has_title(Term::Figure) || has_title(Term::Caption))
}

/// The words that open a line like `Table 3`.
fn titles(page: &Page, term: Term) -> impl Iterator<Item = &Word> {
    let lines = page.words.chunk_by(|a, b| a.rect.overlap_y(&b.rect) > a.rect.height() / 2.0);
    let is_title = move |line: &&[Word]| {
        is_numbered(term, &line.iter().take(3).map(|word| &word.text).join(" "))
    };
    lines.filter(is_title).map(|line| &line[0])
}

/// Whether the picture stands right under a table's title, and has no text of its own.
fn is_titled_table(picture: &Rect, page: &Page) -> bool {
    let is_over = |title: &Word| {
        (0.0..TITLE_GAP * title.rect.height()).contains(&(picture.top - title.rect.mid_y()))
    };
    share(picture, page) >= TABLE_COVER
        && !page.words.iter().any(|word| picture.holds(&word.rect))
        && titles(page, Term::Caption).any(is_over)
}

#[cfg(test)]
mod tests {
    use hayro::hayro_syntax::object::ObjectIdentifier;
    use hayro::kurbo;

    use super::*;

    /// A page with `text` in one line at its top.
    fn page(text: &str) -> Page {
        let word = |(text, place): (&str, u8)| {
            let left = 2.0 * f32::from(place);
            let rect = Rect { left, top: 80.0, right: left + 1.0, bottom: 90.0 };
            Word { text: text.to_owned(), rect, bold: false }
        };
        let words = text.split(' ').zip(0..).map(word).collect();
        Page { number: 1, width: 600.0, height: 800.0, words, ..Page::default() }
    }

    fn picture(id: u32) -> Vec<Picture> {
        let bounds = kurbo::Rect::new(0.0, 100.0, 600.0, 700.0);
        vec![Picture { bounds, id: Some(ObjectIdentifier::new(id, 0)) }]
    }

    fn prose() -> String {
        "Leave is earned daily. ".repeat(40)
    }

    #[test]
    fn only_a_numbered_figure_is_kept_from_ocr() {
        let pages = ["All figures in thousands", "Figure 3: Staff", "Abbildung 2"].map(page);
        assert_eq!(find(&pages, &[1, 2, 3].map(picture)).scans, [0]);
    }

    #[test]
    fn a_letterhead_is_no_scan() {
        let pages = [page(&prose()), page("Signed"), page("Signed")];
        assert_eq!(find(&pages, &[1, 1, 2].map(picture)).scans, [2]);
    }

    #[test]
    fn a_picture_under_a_tables_title_among_prose_is_pointed_out() {
        let found =
            |title| find(&[page(&format!("{title} {}", prose()))], &[picture(1)]).pictured_tables;
        assert_eq!((found("Table 3:"), found("Figure 3:")), (vec![1], vec![]));
    }
}
