//! What the text around a table says about it: its caption, its section, and whether it may
//! continue the table before.

use std::collections::HashMap;

use itertools::Itertools;

use super::lexicon::{Kind, is_caption, is_marker, is_note};
use super::page::{Page, Rect};
use super::table::Table;
use super::text::{Line, median};
use crate::model::grid::Grid;

/// Running heads and feet lie within this share of the page's height from its edge.
const MARGIN: f32 = 0.13;
/// A caption stands at most this many ems above its table.
const CAPTION_GAP: f32 = 3.5;
const MOST_CAPTION_LINES: usize = 3;
const MOST_HEADING_WORDS: usize = 16;
/// Type this much larger than the body's marks a heading.
const HEADING_SIZE: f32 = 1.14;

/// A line outside every table.
pub(super) struct Aside {
    text: String,
    rect: Rect,
    em: f32,
    bold: bool,
}

impl Aside {
    pub fn new(line: &Line<'_>) -> Self {
        Self { text: line.text(), rect: line.rect, em: line.em(), bold: line.is_bold() }
    }

    fn in_margin(&self, page: &Page) -> bool {
        self.rect.top < MARGIN * page.height || self.rect.bottom > (1.0 - MARGIN) * page.height
    }

    /// What stays the same in a running head from page to page.
    fn wording(&self) -> String {
        self.text.chars().filter(|letter| letter.is_alphabetic()).collect()
    }

    fn is_short(&self) -> bool {
        self.text.split(' ').count() <= MOST_HEADING_WORDS && !self.text.ends_with(['.', ',', ';'])
    }

    fn is_heading(&self, body: f32) -> bool {
        (self.bold || self.em >= HEADING_SIZE * body)
            && self.is_short()
            && Kind::of(&self.text) == Kind::Text
            && !is_note(&self.text)
    }

    /// Whether `next` is the following line of the same heading or paragraph.
    fn wraps_to(&self, next: &Self) -> bool {
        self.bold == next.bold
            && (self.em - next.em).abs() < 0.12 * self.em
            && (-self.em / 2.0..0.65 * self.em).contains(&(next.rect.top - self.rect.bottom))
    }
}

/// One page's tables and other lines, each from top to bottom.
pub(super) struct Sheet<'p> {
    pub page: &'p Page,
    pub tables: Vec<Table>,
    pub asides: Vec<Aside>,
}

pub(super) fn grids(mut sheets: Vec<Sheet<'_>>) -> Vec<Grid> {
    drop_running_text(&mut sheets);
    let sizes = sheets.iter().flat_map(|sheet| &sheet.asides).map(|aside| aside.em);
    let mut reading =
        Reading { body: median(sizes).unwrap_or_default(), section: None, follows: false };
    let mut grids = Vec::new();
    for Sheet { page, tables, asides } in &sheets {
        let mut rest = asides.as_slice();
        for table in tables {
            let above;
            (above, rest) =
                rest.split_at(rest.partition_point(|aside| aside.rect.mid_y() < table.area.top));
            reading.pass(above);
            grids.push(Grid {
                page: page.number,
                caption: table.title.clone().or_else(|| caption(above, table.area, reading.body)),
                section: reading.section.clone(),
                follows: reading.follows,
                scanned: page.scanned,
                ..table.to_grid()
            });
            reading.follows = true;
        }
        reading.pass(rest);
    }
    grids
}

/// The state of a reader who goes through the document in order.
struct Reading {
    /// The size of the body's type.
    body: f32,
    section: Option<String>,
    follows: bool,
}

impl Reading {
    fn pass(&mut self, asides: &[Aside]) {
        self.follows &= asides.is_empty();
        let is_section = |block: &&[Aside]| {
            block.len() <= MOST_CAPTION_LINES
                && block.iter().all(|line| line.is_heading(self.body))
                && !is_caption(&block[0].text)
        };
        if let Some(block) = asides.chunk_by(Aside::wraps_to).rfind(is_section) {
            self.section = Some(joined(block));
        }
    }
}

fn joined(block: &[Aside]) -> String {
    block.iter().map(|line| &line.text).join(" ")
}

/// Removes page numbers, and the lines that recur in the margins of several pages.
fn drop_running_text(sheets: &mut [Sheet<'_>]) {
    let key = |aside: &Aside| (aside.wording(), aside.em.round() as u32);
    let mut pages: HashMap<_, usize> = HashMap::new();
    for Sheet { page, asides, .. } in sheets.iter() {
        for key in asides.iter().filter(|aside| aside.in_margin(page)).map(key).unique() {
            *pages.entry(key).or_default() += 1;
        }
    }
    let enough = sheets.len().clamp(2, 3);
    for Sheet { page, asides, .. } in sheets {
        let recurs = |aside: &Aside| pages.get(&key(aside)).is_some_and(|&count| count >= enough);
        asides.pop_if(|last| last.text.parse::<u16>().is_ok());
        asides.retain(|aside| {
            !aside.in_margin(page)
                || is_caption(&aside.text)
                || !(aside.wording().is_empty() || recurs(aside))
        });
    }
}

/// The title, or the sentence that introduces the table, at the end of the lines `above` it.
fn caption(above: &[Aside], area: Rect, body: f32) -> Option<String> {
    let mut blocks = above.chunk_by(Aside::wraps_to).rev();
    let nearest = blocks.next().filter(|block| block.len() <= MOST_CAPTION_LINES)?;
    let (last, text) = (nearest.last()?, joined(nearest));
    if area.top - last.rect.bottom > CAPTION_GAP * last.em.max(body) || is_note(&text) {
        return None;
    }
    if is_caption(&text) {
        return Some(text);
    }
    // A subtitle or a unit may stand between the numbered title and the table.
    let close = |block: &&[Aside]| {
        block.last().is_some_and(|line| nearest[0].rect.top - line.rect.bottom < 1.5 * line.em)
    };
    if let Some(title) = blocks.next().filter(close).filter(|block| is_caption(&block[0].text)) {
        return Some(format!("{} {text}", joined(title)));
    }
    let introduces = text.ends_with(':') || text.ends_with("below.");
    let is_title = nearest.iter().all(Aside::is_short) && !text.starts_with(char::is_lowercase);
    match text.split_once(' ') {
        Some((number, sentence)) if introduces && is_marker(number) => Some(sentence.to_owned()),
        _ => (introduces || is_title).then_some(text),
    }
}
