//! Finds tables in the geometry of pages.
//!
//! `locate` says where the tables are, from `frames` of ruling lines and `runs` of aligned text.
//! Each such `region` is divided into `columns`, `rows` and `cells` in one way, whether it is ruled
//! or not: lines decide where there are any, and the text decides the rest. `judge` then turns away
//! what is no table, and `context` adds what the surrounding text says.

mod cells;
mod columns;
mod context;
mod frames;
mod judge;
mod lexicon;
mod locate;
pub mod page;
mod prose;
mod region;
mod rows;
mod rules;
mod runs;
mod table;
mod text;
mod typed;

use self::context::{Aside, Sheet};
use self::locate::Print;
use self::page::{Page, Word};
use self::rules::Rules;
use crate::model::grid::Grid;

/// The tables of a document's pages, in reading order.
pub fn find_tables(pages: &[Page]) -> Vec<Grid> {
    context::grids(pages.iter().map(read_page).collect())
}

fn read_page(page: &Page) -> Sheet<'_> {
    let (words, rules) = typed::separate(page);
    let words: Vec<&Word> = words.iter().map(AsRef::as_ref).collect();
    let rules = Rules::new(&rules, &words);
    let lines = text::lines(words.iter().copied(), &rules);
    let tables =
        Print { words: &words, lines: &lines, rules: &rules, drawings: &page.drawings }.tables();
    let outside = lines.iter().filter_map(|line| {
        line.filtered(|phrase| !tables.iter().any(|table| table.area.holds(&phrase.rect)))
    });
    let asides = outside.map(|line| Aside::new(&line)).collect();
    Sheet { page, tables, asides }
}
