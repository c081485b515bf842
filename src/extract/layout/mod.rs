//! Finds tables in the geometry of pages.
//!
//! `locate` says where the tables are, from `frames` and `ladders` of ruling lines and `runs` of
//! aligned text, in each of a page's `panes`. Each such `region` is divided into `columns`, `rows`
//! and `cells` in one way, whether it is ruled or not: lines decide where there are any, and the
//! text decides the rest.
//! `judge` then turns away what is no table. `running` heads are set aside before all this. After
//! it the page is put in reading `order`, `context` adds what the surrounding text says, and
//! `unread` tells whether amounts were left behind.

mod abreast;
mod cells;
mod charts;
mod columns;
mod contents;
mod context;
#[cfg(test)]
mod fixtures;
mod footing;
mod frames;
mod grid;
mod headings;
mod judge;
mod labels;
mod ladders;
mod lattice;
mod lexicon;
mod locate;
mod margin;
mod mend;
mod order;
mod overhang;
pub mod page;
mod panes;
mod pictured;
mod prepare;
mod prose;
mod region;
mod rows;
mod rules;
mod running;
mod runs;
mod stacked;
mod table;
mod text;
mod titles;
mod unread;

use hayro::kurbo::Affine;
use itertools::{Itertools, izip};

use self::context::OrderedPage;
pub(super) use self::lexicon::is_numbered;
use self::locate::PagePrint;
use self::order::{Loose, PageItem};
use self::page::{Page, Word};
use self::rules::RulingLines;
use self::running::{Leaf, PageRole};
pub(super) use self::text::median;
use self::text::{Line, Phrase};
pub use self::unread::Loss;
use crate::model::grid::{Grid, Passage};

/// What a document's pages gave.
pub struct FoundTables {
    /// In reading order.
    pub grids: Vec<Grid>,
    pub prose: Vec<Passage>,
    /// The numbers of the pages whose amounts are not all in the grids.
    pub losses: Vec<(u32, Loss)>,
}

/// On the pages whose numbers are `forced`, lines with several cells are a table whatever they look like.
pub fn read(pages: &[Page], forced: &[u32]) -> FoundTables {
    let prepared = pages.iter().map(prepare::words_and_rules).collect_vec();
    let words = prepared.iter().map(|(words, ..)| words.iter().map(AsRef::as_ref).collect_vec());
    let words: Vec<Vec<&Word>> = words.map(margin::without_line_numbers).collect();
    let rules =
        izip!(&prepared, &words).map(|((_, rules, _), words)| RulingLines::new(rules, words));
    let rules = rules.collect_vec();
    let lines =
        izip!(&words, &rules).map(|(words, rules)| text::lines(words.iter().copied(), rules));
    let lines = lines.collect_vec();
    let leaves =
        izip!(pages, &lines, &rules).map(|(page, lines, rules)| Leaf { page, lines, rules });
    let roles = running::roles(&leaves.collect_vec());

    let mut reader = PageSearch { forced, ..PageSearch::default() };
    let sheets = izip!(pages, &prepared, &rules, lines, roles).map(
        |(page, prepared, rules, lines, roles)| {
            reader.read_page(page, prepared.2, rules, lines.into_iter().zip(roles))
        },
    );
    let grids = context::grids(sheets.collect());
    FoundTables { grids, prose: reader.prose, losses: reader.losses }
}

#[cfg(test)]
pub fn find_tables(pages: &[Page]) -> Vec<Grid> {
    read(pages, &[]).grids
}

#[derive(Default)]
struct PageSearch<'f> {
    forced: &'f [u32],
    /// The last page read was a contents page or an index.
    in_listing: bool,
    prose: Vec<Passage>,
    losses: Vec<(u32, Loss)>,
}

impl PageSearch<'_> {
    fn read_page<'p, 'l>(
        &mut self,
        page: &'p Page,
        to_viewer: Affine,
        rules: &RulingLines,
        lines: impl Iterator<Item = (Line<'l>, PageRole)>,
    ) -> OrderedPage<'p> {
        let lines = lines.filter(|(line, _)| !line.is_ornament());
        let (margins, body): (Vec<_>, Vec<_>) = lines.partition(|(_, role)| role.apart);
        let (lines, roles): (Vec<_>, Vec<_>) = body.into_iter().unzip();
        let words = lines.iter().flat_map(Line::words).collect_vec();
        let titles = margins.iter().map(|(line, _)| line);
        let is_forced = self.forced.contains(&page.number);
        self.in_listing = !is_forced && contents::is_listing(titles, &lines, self.in_listing);
        let mut plots = charts::plots(&lines, rules, &page.drawings);
        let print = PagePrint {
            words: &words,
            lines: &lines,
            rules,
            drawings: &page.drawings,
            plots: &plots,
        };
        let mut tables = if self.in_listing { Vec::new() } else { print.tables() };
        let charts = tables.extract_if(.., |table| page.scanned && pictured::is_chart(table));
        let charts = charts.map(|chart| chart.area).collect_vec();
        if is_forced {
            print.add_the_rest(&mut tables);
        }
        plots.extend(charts);

        let is_outside =
            |phrase: &Phrase<'_>| !tables.iter().any(|table| table.area.holds(&phrase.rect));
        let outside =
            izip!(lines, roles).filter_map(|(line, role)| Some((line.retained(is_outside)?, role)));
        let loose = outside.chain(margins).map(|(line, role)| Loose { line, role, shared: false });
        let loose = loose
            .sorted_by(|a, b| a.line.rect.mid_y().total_cmp(&b.line.rect.mid_y()))
            .collect_vec();
        if !self.in_listing {
            let loss = unread::loss(&loose, &tables, &plots, &page.drawings);
            self.losses.extend(loss.map(|loss| (page.number, loss)));
        }
        let mut items = Vec::new();
        order::arrange(tables, loose, &mut items);
        if !self.in_listing {
            self.prose.push(Passage { page: page.number, text: prose_of(&items) });
        }
        OrderedPage::new(page, to_viewer, items)
    }
}

fn prose_of(items: &[PageItem<'_>]) -> String {
    let mut text = String::new();
    for item in items {
        let PageItem::Text(loose) = item else { continue };
        for phrase in &loose.line.phrases {
            text.extend([&phrase.text, "\t"]);
        }
        text.pop();
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::page::Rect;
    use super::*;

    /// Words and rules on a coarse grid, so that many line up, and a few with broken coordinates.
    fn random_page(random: &mut fastrand::Rng) -> Page {
        const TEXTS: [&str; 12] =
            ["$", "7", "1,200", "Total", "and", "Table 1", "-", "•", "....", "(a)", "Index", ""];
        let place = |random: &mut fastrand::Rng, width: f32, height: f32| {
            let left = f32::from(random.u8(..8)) * 30.0 + f32::from(random.u8(..3)) * 4.0;
            let top = f32::from(random.u8(..12)) * 12.0 + f32::from(random.u8(..8) / 7) * 6.0;
            let odd = [f32::NAN, f32::INFINITY, -500.0].get(random.usize(..300)).copied();
            Rect { left, top, right: odd.unwrap_or(left + width), bottom: top + height }
        };
        let mut page = Page { number: 1, height: 200.0, scanned: random.bool(), ..Page::default() };
        for _ in 0..random.usize(..90) {
            let (text, width) = (TEXTS[random.usize(..TEXTS.len())], random.f32().powi(3) * 70.0);
            page.words.push(Word {
                text: text.to_owned(),
                rect: place(random, width, 10.0),
                bold: random.bool(),
            });
        }
        for _ in 0..random.usize(..3) * 12 {
            let length = random.f32() * 250.0;
            let (width, height) = if random.bool() { (length, 0.5) } else { (0.5, length) };
            page.rules.push(place(random, width, height));
        }
        page
    }

    #[test]
    fn any_geometry_gives_grids_whose_merged_cells_never_overlap() {
        let mut random = fastrand::Rng::with_seed(1);
        let pages: Vec<Page> = (0..400).map(|_| random_page(&mut random)).collect();
        let grids = find_tables(&pages);
        assert!(grids.len() > 50);
        for grid in grids {
            let mut taken: Vec<bool> = grid.cells.iter().map(|text| !text.is_empty()).collect();
            for span in &grid.spans {
                assert!(
                    span.row + span.rows <= grid.height() && span.col + span.cols <= grid.width
                );
                let rows = span.row..span.row + span.rows;
                let cells = rows.flat_map(|row| {
                    (0..span.cols).map(move |col| row * grid.width + span.col + col)
                });
                for cell in cells.skip(1) {
                    assert!(!std::mem::replace(&mut taken[cell], true), "{grid:?}");
                }
            }
        }
    }
}
