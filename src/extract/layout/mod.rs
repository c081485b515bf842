//! Finds tables in the geometry of pages.
//!
//! `locate` says where the tables are, from `frames` and `ladders` of ruling lines and `runs` of
//! aligned text. Each such `region` is divided into `columns`, `rows` and `cells` in one way,
//! whether it is ruled or not: lines decide where there are any, and the text decides the rest.
//! `judge` then turns away what is no table, and `context` adds what the surrounding text says.

mod cells;
mod charts;
mod columns;
mod contents;
mod context;
#[cfg(test)]
mod fixtures;
mod frames;
mod grid;
mod headings;
mod judge;
mod labels;
mod ladders;
mod lattice;
mod lexicon;
mod locate;
mod overhang;
pub mod page;
mod prepare;
mod prose;
mod region;
mod rows;
mod rules;
mod runs;
mod table;
mod text;

use self::context::{Aside, Sheet};
use self::locate::Print;
use self::page::{Page, Word};
use self::rules::Rules;
use self::text::Phrase;
use crate::model::grid::Grid;

/// The tables of a document's pages, in reading order.
pub fn find_tables(pages: &[Page]) -> Vec<Grid> {
    let mut in_listing = false;
    context::grids(pages.iter().map(|page| read_page(page, &mut in_listing)).collect())
}

/// `in_listing` says whether the last page read was a contents page or an index.
fn read_page<'p>(page: &'p Page, in_listing: &mut bool) -> Sheet<'p> {
    let (words, rules, to_viewer) = prepare::words_and_rules(page);
    let words: Vec<&Word> = words.iter().map(AsRef::as_ref).collect();
    let rules = Rules::new(&rules, &words);
    let lines = text::lines(words.iter().copied(), &rules);

    *in_listing = contents::is_listing(&lines, *in_listing);
    let plots = charts::plots(&lines, &rules, &page.drawings);
    let print = Print {
        words: &words,
        lines: &lines,
        rules: &rules,
        drawings: &page.drawings,
        plots: &plots,
    };
    let tables = if *in_listing { Vec::new() } else { print.tables() };

    let is_outside =
        |phrase: &Phrase<'_>| !tables.iter().any(|table| table.area.holds(&phrase.rect));
    let asides = lines.into_iter().filter_map(|line| line.retained(is_outside));
    Sheet { page, to_viewer, asides: asides.map(|line| Aside::new(&line)).collect(), tables }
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
