//! What the text around a table says about it: its caption, its section, and whether it may
//! continue the table before.

use std::collections::HashMap;
use std::mem;

use hayro::kurbo::Affine;
use itertools::Itertools;

use super::lexicon::is_caption;
use super::order::PageItem;
use super::page::Page;
use super::running::Recurrence;
use super::table::PageTable;
use super::text::median;
use super::titles::{LooseLine, MOST_TITLE_LINES, introduction, is_heading, joined, title};
use crate::model::grid::Grid;
use crate::vocabulary::{self, Term};

/// A caption stands at most this many ems above its table.
const CAPTION_GAP: f32 = 3.5;
/// `Continued on the next page` has no more words than this.
const MOST_CONTINUATION_WORDS: usize = 6;

/// One page in the order of reading, without its running feet.
pub(super) struct OrderedPage<'p> {
    page: &'p Page,
    to_viewer: Affine,
    /// Each with the lines between it and the one before.
    tables: Vec<(Vec<LooseLine>, PageTable)>,
    /// The lines after the last table.
    rest: Vec<LooseLine>,
}

impl<'p> OrderedPage<'p> {
    pub fn new(page: &'p Page, to_viewer: Affine, items: Vec<PageItem<'_>>) -> Self {
        let (mut tables, mut rest) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                PageItem::Table(table) => tables.push((mem::take(&mut rest), table)),
                PageItem::Text(loose) if loose.role.recurrence == Recurrence::Foot => {}
                PageItem::Text(loose) => rest.extend(LooseLine::new(loose)),
            }
        }
        rest.pop_if(|last| says_continued(&last.text, MOST_CONTINUATION_WORDS));
        rest.pop_if(|last| !tables.is_empty() && is_form_number(&last.text));
        Self { page, to_viewer, tables, rest }
    }

    fn asides(&self) -> impl Iterator<Item = &LooseLine> {
        self.tables.iter().flat_map(|(above, _)| above).chain(&self.rest)
    }

    /// The fewest parts that the title of any other table has, among the titles set like this one.
    fn depth_of_siblings(&self, index: usize) -> Option<usize> {
        let (above, table) = &self.tables[index];
        let others = self.tables.iter().enumerate().filter(|&(other, _)| other != index);
        let depths = others.filter_map(|(_, (lines, other))| match (&table.title, &other.title) {
            (Some(_), Some(_)) => Some(0),
            _ => lines
                .last()?
                .is_set_like(above.last()?)
                .then(|| title(lines).len())
                .filter(|&n| n > 0),
        });
        depths.min()
    }
}

fn is_running(line: &LooseLine) -> bool {
    line.recurrence != Recurrence::Fresh
}

/// Whether it is one word of letters and digits, such as `RPT-1A`, which titles nothing.
fn is_form_number(text: &str) -> bool {
    !text.contains(' ') && text.contains(char::is_numeric) && text.contains(char::is_alphabetic)
}

/// Whether it starts or ends with the likes of `continued`.
fn says_continued(text: &str, most_words: usize) -> bool {
    let words = vocabulary::words(text).collect_vec();
    let is_sign = |word: &&&str| Term::Continued.is(word);
    let at_end = words.iter().rev().take(2).find(is_sign).or(words.first().filter(is_sign));
    words.len() <= most_words && at_end.is_some()
}

pub(super) fn grids(mut pages: Vec<OrderedPage<'_>>) -> Vec<Grid> {
    drop_heads_of_prose(&mut pages);
    let sizes = pages.iter().flat_map(OrderedPage::asides).map(|aside| aside.em);
    let mut titles =
        TitleTracker { body: median(sizes).unwrap_or_default(), ..TitleTracker::default() };
    let mut grids = Vec::new();
    for ordered in &pages {
        titles.banner = false;
        for (index, (above, table)) in ordered.tables.iter().enumerate() {
            let described = titles.describe(above, table, ordered.depth_of_siblings(index));
            grids.push(Grid {
                page: ordered.page.number,
                caption: described.caption,
                section: described.section,
                follows: described.follows,
                scanned: ordered.page.scanned,
                ..table.to_grid(ordered.to_viewer)
            });
        }
        titles.pass(&ordered.rest);
        // A page with nothing to read may be a scan of prose, with headings of its own.
        if ordered.tables.is_empty() && ordered.rest.is_empty() {
            titles = TitleTracker { body: titles.body, ..TitleTracker::default() };
        }
    }
    grids
}

/// A running head is a report's title if it mostly stands over a table. Any other goes.
fn drop_heads_of_prose(pages: &mut [OrderedPage<'_>]) {
    let mut votes: HashMap<String, isize> = HashMap::new();
    for ordered in pages.iter() {
        let opens_table =
            ordered.tables.first().is_some_and(|(above, _)| above.len() <= 2 * MOST_TITLE_LINES);
        for line in ordered.asides().filter(|line| is_running(line)) {
            *votes.entry(line.text.clone()).or_default() += if opens_table { 1 } else { -2 };
        }
    }
    let stays =
        |line: &LooseLine| !is_running(line) || votes.get(&line.text).is_some_and(|&n| n > 0);
    for ordered in pages {
        ordered.rest.retain(|line| !is_running(line));
        ordered.tables.iter_mut().for_each(|(above, _)| above.retain(stays));
    }
}

struct TableTitles {
    caption: Option<String>,
    section: Option<String>,
    follows: bool,
}

/// The state of a reader who goes through the document in order.
#[derive(Default)]
struct TitleTracker {
    /// The size of the body's type.
    body: f32,
    section: Option<String>,
    /// The section is a title over several tables of this page, whose own titles leave it in force.
    banner: bool,
    /// What the last lines of the page before would say of a table at the top of this one.
    pending: Option<String>,
    follows: bool,
    /// The latest caption among the tables that have followed each other up to here.
    caption: Option<String>,
}

impl TitleTracker {
    /// Reads lines that no table follows on their page.
    fn pass(&mut self, lines: &[LooseLine]) {
        if !lines.is_empty() {
            self.note_section(lines);
            (self.follows, self.pending) = (false, caption(lines, title(lines)));
        }
    }

    fn note_section(&mut self, lines: &[LooseLine]) {
        let is_section =
            |block: &&[LooseLine]| is_heading(block, self.body) && !block.iter().all(is_running);
        if let Some(block) = lines.chunk_by(LooseLine::wraps_to).rfind(is_section) {
            (self.section, self.banner) = (Some(joined(block)), false);
        }
    }

    /// Reads the lines `above` a table. Where other tables of the page have titles of `depth`
    /// parts, any more parts of this one's stand over them all.
    fn describe(
        &mut self,
        above: &[LooseLine],
        table: &PageTable,
        depth: Option<usize>,
    ) -> TableTitles {
        let pending = self.pending.take();
        let fresh = above.iter().filter(|line| !is_running(line)).collect_vec();
        let heads = &above[..above.iter().take_while(|line| is_running(line)).count()];
        let heads = Some(joined(heads)).filter(|heads| !heads.is_empty());
        let printed = if fresh.is_empty() { None } else { self.read_title(above, table, depth) };
        let goes_on = printed.as_ref().is_some_and(|text| {
            says_continued(text, usize::MAX) && fresh.iter().all(|line| text.contains(&line.text))
        });
        let follows = mem::replace(&mut self.follows, true) && (fresh.is_empty() || goes_on);

        let is_whole = |own: &String| depth.is_some() || is_caption(own);
        let over = if fresh.is_empty() { pending.or(heads.clone()) } else { printed };
        let caption = match (over, table.title.clone()) {
            (Some(over), Some(own)) if !is_whole(&own) => Some(format!("{over} {own}")),
            (over, own) => own.or(over),
        };
        let caption = self.chained(caption, table, follows && fresh.is_empty());
        let heads = heads.filter(|heads| !caption.as_ref().is_some_and(|own| own.contains(heads)));
        TableTitles { caption, section: self.section.clone().or(heads), follows }
    }

    /// The caption of a table, unless it is `unannounced` and its page repeats only a part of the
    /// last caption, which would make it look like a new table.
    fn chained(
        &mut self,
        caption: Option<String>,
        table: &PageTable,
        unannounced: bool,
    ) -> Option<String> {
        let is_known = |own: &String| self.caption.as_ref().is_some_and(|last| last.contains(own));
        if unannounced && table.title.as_ref().is_none_or(is_known) {
            return caption.filter(|caption| self.caption.as_ref() == Some(caption));
        }
        self.caption.clone_from(&caption);
        caption
    }

    fn read_title(
        &mut self,
        above: &[LooseLine],
        table: &PageTable,
        depth: Option<usize>,
    ) -> Option<String> {
        let last = above.last()?;
        if table.area.top - last.rect.bottom > CAPTION_GAP * last.em.max(self.body) {
            self.note_section(above);
            return None;
        }
        let mut parts = title(above);
        let over_all = parts.split_off(depth.unwrap_or(usize::MAX).min(parts.len()));
        let own_lines: usize = parts.iter().map(|part| part.len()).sum();
        let is_numbered = |part: &&[LooseLine]| is_caption(&part[0].text);
        if over_all.last().is_some_and(is_numbered) {
            parts.extend(over_all);
        } else if !over_all.is_empty() {
            (self.section, self.banner) = (Some(spelled(&over_all)), true);
            return caption(above, parts);
        }
        self.note_section(&above[..above.len() - own_lines]);
        if !(self.banner && depth.is_some()) {
            self.note_section(above);
        }
        caption(above, parts)
    }
}

/// The `parts` of a title, or else the sentence at the end of `lines` that introduces a table.
fn caption(lines: &[LooseLine], parts: Vec<&[LooseLine]>) -> Option<String> {
    if parts.is_empty() { introduction(lines) } else { Some(spelled(&parts)) }
}

fn spelled(parts: &[&[LooseLine]]) -> String {
    parts.iter().rev().map(|part| joined(part)).join(" ")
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

    #[test]
    fn a_forms_number_at_the_foot_of_a_page_parts_no_table() {
        let grids = find_tables(&[page(1, &format!("{PAY}\n\n\n   RPT-1A")), page(2, PAY)]);
        assert_eq!((grids[1].caption.as_deref(), grids[1].follows), (None, true));
    }

    #[test]
    fn a_title_of_several_lines_reaches_the_caption_whole() {
        let title = "
            Mill & Co.!

            Pay by grade!
            2024-25
            in thousands";
        let caption = grids(&format!("{title}\n{PAY}")).remove(0).caption.unwrap();
        assert_eq!(caption, "Mill & Co. Pay by grade 2024-25 in thousands");
    }

    #[test]
    fn tables_side_by_side_have_their_own_titles_under_the_one_they_share() {
        let drawing = "
                     Salaries of all the teachers!

            Bachelors                  Masters!
            +------+--------+          +------+--------+
            | Step | Pay    |          | Step | Pay    |
            +------+--------+          +------+--------+
            | 1    | 40,000 |          | 1    | 44,000 |
            +------+--------+          +------+--------+";
        let found =
            grids(drawing).into_iter().map(|g| g.caption.unwrap() + ", " + &g.section.unwrap());
        assert!(found.eq(
            ["Bachelors", "Masters"].map(|own| format!("{own}, Salaries of all the teachers"))
        ));
    }

    #[test]
    fn a_title_that_says_the_table_goes_on_lets_it_follow() {
        let titled = |number, title| page(number, &format!("\n            {title}\n{PAY}"));
        let grids =
            find_tables(&[titled(1, "Tabla 3: Sueldos"), titled(2, "Tabla 3 (continuación)")]);
        assert!(grids[1].follows);
    }

    #[test]
    fn the_running_head_of_a_book_is_no_caption() {
        let headed =
            |number, body| page(number, &format!("\n            Mill agreement\n\n{body}"));
        let prose = ["\n   Leave is earned daily.", "\n   It is paid out on leaving."];
        let grids = find_tables(&[headed(1, prose[0]), headed(2, PAY), headed(3, prose[1])]);
        assert_eq!((&grids[0].caption, &grids[0].section), (&None, &None));
    }
}
