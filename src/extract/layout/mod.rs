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
mod frames;
mod headings;
mod judge;
mod ladders;
mod lexicon;
mod locate;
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
    let (words, rules) = prepare::words_and_rules(page);
    let words: Vec<&Word> = words.iter().map(AsRef::as_ref).collect();
    let rules = Rules::new(&rules, &words);
    let lines = text::lines(words.iter().copied(), &rules);

    *in_listing = contents::is_listing(&lines, *in_listing);
    let plots = charts::plots(&lines, &rules);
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
    Sheet { page, asides: asides.map(|line| Aside::new(&line)).collect(), tables }
}
