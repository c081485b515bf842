//! What the text around a table says about it: its caption, its section, and whether it may
//! continue the table before.

use std::collections::HashMap;

use hayro::kurbo::Affine;
use itertools::Itertools;

use super::lexicon::{is_caption, is_marker, is_note};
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
/// Bold type smaller than this share of the body's is a note.
const SMALL_PRINT: f32 = 0.88;
/// Text in the margins of one page in so many runs through the document.
const RUNNING_SHARE: usize = 4;

/// A line outside every table.
pub(super) struct Aside {
    text: String,
    rect: Rect,
    em: f32,
    bold: bool,
    /// It opens a clause or an item.
    numbered: bool,
}

impl Aside {
    pub fn new(line: &Line<'_>) -> Self {
        let numbered = line
            .words()
            .next()
            .is_some_and(|word| is_marker(&word.text) && word.text.parse::<u16>().is_err());
        Self { text: line.text(), rect: line.rect, em: line.em(), bold: line.is_bold(), numbered }
    }

    fn in_margin(&self, page: &Page) -> bool {
        self.rect.top < MARGIN * page.height || self.rect.bottom > (1.0 - MARGIN) * page.height
    }

    /// What stays the same in a running head from page to page: all but the page's number.
    fn wording(&self) -> String {
        let is_number = |word: &str| {
            word.len() < 4 && word.bytes().all(|b| b.is_ascii_digit())
                || word.chars().all(|c| "ivx".contains(c))
        };
        self.text.split(|c: char| !c.is_alphanumeric()).filter(|word| !is_number(word)).collect()
    }

    fn is_short(&self) -> bool {
        self.text.split(' ').count() <= MOST_HEADING_WORDS && !self.text.ends_with(['.', ',', ';'])
    }

    fn is_heading(&self, body: f32) -> bool {
        let letters = self.text.chars().filter(|letter| letter.is_alphabetic()).count();
        let capitals = !self.text.contains(char::is_lowercase);
        (self.em >= HEADING_SIZE * body
            || ((self.bold || capitals) && self.em >= SMALL_PRINT * body))
            && self.is_short()
            && 3 * letters > self.text.len()
            && !is_note(&self.text)
    }

    /// Whether `next` is the following line of the same heading or paragraph.
    fn wraps_to(&self, next: &Self) -> bool {
        self.bold == next.bold
            && !next.numbered
            && !is_caption(&next.text)
            && (self.em - next.em).abs() < 0.12 * self.em
            && (-self.em / 2.0..0.65 * self.em).contains(&(next.rect.top - self.rect.bottom))
    }
}

/// One page's tables, and its other lines from top to bottom.
pub(super) struct Sheet<'p> {
    pub page: &'p Page,
    pub to_viewer: Affine,
    pub tables: Vec<Table>,
    pub asides: Vec<Aside>,
}

impl Sheet<'_> {
    /// The page in newspaper columns, if its tables stand side by side, each from top to bottom.
    fn lanes(mut self) -> Vec<(Vec<Table>, Vec<Aside>)> {
        self.tables.sort_by(|a, b| a.area.left.total_cmp(&b.area.left));
        let mut lanes: Vec<(Vec<Table>, Vec<Aside>)> = vec![Default::default()];
        let (mut gutters, mut right) = (Vec::new(), None);
        for table in self.tables {
            if let Some(right) = right.filter(|&right| right < table.area.left) {
                gutters.push(right);
                lanes.push(Default::default());
            }
            right = Some(table.area.right.max(right.unwrap_or(f32::MIN)));
            lanes[gutters.len()].0.push(table);
        }
        for (tables, _) in &mut lanes {
            tables.sort_by(|a, b| a.area.top.total_cmp(&b.area.top));
        }
        let bottom = lanes
            .iter()
            .flat_map(|(tables, _)| tables)
            .map(|t| t.area.bottom)
            .fold(f32::MIN, f32::max);
        for aside in self.asides {
            let lane = if aside.rect.top > bottom {
                gutters.len()
            } else {
                gutters.partition_point(|&x| x < aside.rect.left)
            };
            lanes[lane].1.push(aside);
        }
        lanes
    }
}

pub(super) fn grids(mut sheets: Vec<Sheet<'_>>) -> Vec<Grid> {
    drop_running_text(&mut sheets);
    let sizes = sheets.iter().flat_map(|sheet| &sheet.asides).map(|aside| aside.em);
    let mut reading = Reading {
        body: median(sizes).unwrap_or_default(),
        section: None,
        follows: false,
        caption: None,
    };
    let mut grids = Vec::new();
    for sheet in sheets {
        let (page, blank) = (sheet.page, sheet.tables.is_empty() && sheet.asides.is_empty());
        let to_viewer = sheet.to_viewer;
        for (tables, asides) in sheet.lanes() {
            let mut rest = asides.as_slice();
            for table in tables {
                let above;
                (above, rest) = rest
                    .split_at(rest.partition_point(|aside| aside.rect.mid_y() < table.area.top));
                reading.pass(above);
                let near = above.last().is_none_or(|line| {
                    table.area.top - line.rect.bottom <= CAPTION_GAP * line.em.max(reading.body)
                });
                grids.push(Grid {
                    page: page.number,
                    caption: table.title.clone().or(reading.caption.take().filter(|_| near)),
                    section: reading.section.clone(),
                    follows: reading.follows,
                    scanned: page.scanned,
                    ..table.to_grid(to_viewer)
                });
                reading.follows = true;
            }
            reading.pass(rest);
        }
        // A page with nothing to read may be a scan of prose, with headings of its own.
        if blank {
            (reading.follows, reading.caption, reading.section) = (false, None, None);
        }
    }
    grids
}

/// The state of a reader who goes through the document in order.
struct Reading {
    /// The size of the body's type.
    body: f32,
    section: Option<String>,
    /// What the last lines read would say of a table right after them, on this page or the next.
    caption: Option<String>,
    follows: bool,
}

impl Reading {
    fn pass(&mut self, asides: &[Aside]) {
        if asides.is_empty() {
            return;
        }
        (self.follows, self.caption) = (false, caption(asides));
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

/// Removes page numbers, and the lines in the margins that recur on many pages or repeat the
/// page before.
fn drop_running_text(sheets: &mut [Sheet<'_>]) {
    let key = |aside: &Aside| (aside.wording(), aside.em.round() as u32);
    let margins = |sheet: &Sheet<'_>| {
        let lines = sheet.asides.iter().filter(|aside| aside.in_margin(sheet.page));
        lines.map(|aside| (key(aside), aside.text.clone())).collect::<HashMap<_, _>>()
    };
    let margins = sheets.iter().map(margins).collect_vec();
    let counts = margins.iter().flat_map(HashMap::keys).counts();
    let enough = (sheets.len() / RUNNING_SHARE).max(sheets.len().clamp(2, 3));
    for (index, Sheet { page, asides, .. }) in sheets.iter_mut().enumerate() {
        let is_running = |aside: &Aside| {
            let key = key(aside);
            let at_foot = aside.rect.top > page.height / 2.0;
            let nearby = margins[index.saturating_sub(2)..margins.len().min(if at_foot {
                index + 3
            } else {
                index
            })]
                .iter();
            let repeats = nearby
                .filter_map(|margin| margin.get(&key))
                .filter(|text| at_foot || **text == aside.text);
            key.0.is_empty()
                || counts.get(&key).is_some_and(|&count| count >= enough)
                || repeats.count() > usize::from(at_foot)
        };
        asides.pop_if(|last| last.wording().is_empty());
        asides.retain(|aside| {
            !aside.in_margin(page) || is_caption(&aside.text) || !is_running(aside)
        });
    }
}

/// The title, or the sentence that introduces a table, at the end of some lines.
fn caption(lines: &[Aside]) -> Option<String> {
    let mut blocks = lines.chunk_by(Aside::wraps_to).rev();
    let nearest = blocks.next().filter(|block| block.len() <= MOST_CAPTION_LINES)?;
    let text = joined(nearest);
    if is_note(&text) {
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
    let text = match text.split_once(' ') {
        Some((_, sentence)) if introduces && nearest[0].numbered => sentence.to_owned(),
        _ => text,
    };
    let is_title = nearest.iter().all(Aside::is_short);
    ((introduces || is_title) && !text.starts_with(char::is_lowercase)).then_some(text)
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::find_tables;
    use crate::extract::layout::fixtures::{grids, page};

    const PAY: &str = "
            Grade      Now       Later
            Clerk      40,000    41,000
            Manager    60,000    61,000";

    #[test]
    fn only_running_text_lets_a_table_follow_another() {
        let footed = |number, top: &str| {
            let gap = "\n".repeat(46);
            page(number, &format!("{top}{PAY}{gap}            Mill agreement, page {number}"))
        };
        let grids = find_tables(&[
            footed(1, "\n            Salaries!\n"),
            footed(2, ""),
            footed(3, "\n            Casuals earn more than this.\n"),
        ]);
        assert_eq!(grids.iter().map(|grid| grid.follows).collect::<Vec<_>>(), [false, true, false]);
        assert!(grids.iter().all(|grid| grid.section.as_deref() == Some("Salaries")));
    }

    #[test]
    fn a_caption_is_a_title_or_an_introduction_and_not_any_sentence() {
        let caption =
            |above: &str| grids(&format!("\n            {above}\n{PAY}")).remove(0).caption;
        assert_eq!(caption("Table 3: Pay from July").as_deref(), Some("Table 3: Pay from July"));
        assert_eq!(
            caption("4.2   From July the rates are:").as_deref(),
            Some("From July the rates are:")
        );
        assert_eq!(caption("Pay is reviewed every year."), None);
    }

    #[test]
    fn nothing_carries_across_a_page_that_could_not_be_read() {
        let grids =
            find_tables(&[page(1, &format!("\n   Salaries!\n{PAY}")), page(2, ""), page(3, PAY)]);
        assert_eq!((grids[1].section.as_deref(), grids[1].follows), (None, false));
    }

    #[test]
    fn a_caption_at_the_foot_of_a_page_belongs_to_the_next_pages_table() {
        let grids = find_tables(&[page(1, "\n   Table 3: Pay from July"), page(2, PAY)]);
        assert_eq!(grids[0].caption.as_deref(), Some("Table 3: Pay from July"));
    }
}
