//! Recognises contents pages and indexes, which line up like tables and hold no data.

use itertools::Itertools;

use super::lexicon::{Kind, is_reference};
use super::table::{Entry, Table};
use super::text::Line;

/// Fewer titles than this may be in alphabetical order by chance.
const INDEX_LINES: usize = 6;
/// A contents page or an index has its title within so many lines of the top.
const TITLE_LINES: usize = 6;
const TITLES: [&str; 3] = ["contents", "table of contents", "index"];
/// What a column of references is called.
const TARGETS: [&str; 3] = ["page", "para", "clause"];

/// Whether a whole page is a contents page or an index. Its title says so, unless it `continues` one.
pub(super) fn is_listing(lines: &[Line<'_>], continues: bool) -> bool {
    let mut first = lines.iter().take(TITLE_LINES).flat_map(|line| &line.phrases);
    let titled =
        first.any(|phrase| TITLES.iter().any(|title| phrase.text.eq_ignore_ascii_case(title)));
    if !(titled || continues) {
        return false;
    }
    let refers = |line: &&Line<'_>| {
        let is_page = |text: &str| is_reference(text) && !text.contains('.');
        line.phrases[1..].iter().any(|phrase| is_page(&phrase.text))
    };
    let has_figure = |line: &&Line<'_>| {
        line.phrases.iter().any(|p| p.kind.is_number() && !is_reference(&p.text))
    };
    5 * lines.iter().filter(refers).count() >= 2 * lines.len()
        && 10 * lines.iter().filter(has_figure).count() < lines.len()
}

/// Whether a table is titles in order, with references to where they are.
pub(super) fn is_contents(table: &Table) -> bool {
    let is_figure = |entry: &&Entry| {
        entry.cols.start > 0 && entry.kind.is_number() && !is_reference(&entry.text)
    };
    if 10 * table.entries.iter().filter(is_figure).count() >= table.height {
        return false;
    }
    let length = |&col: &usize| table.column(col).map(|entry| entry.text.len()).sum::<usize>();
    let titles = (0..table.width).max_by_key(length).unwrap_or_default();
    let mostly = |col, test: fn(&Entry) -> bool| {
        4 * table.column(col).filter(|e| test(e)).count() >= 3 * table.column(col).count()
    };
    let references = (titles + 1..table.width)
        .filter(|&col| mostly(col, |entry| is_reference(&entry.text)))
        .collect_vec();
    let ([pages] | [_, pages]) = references[..] else { return false };

    if let Some(name) =
        table.column(pages).next().filter(|e| e.rows.start < 2 && !is_reference(&e.text))
    {
        return TARGETS.iter().any(|target| name.text.to_lowercase().starts_with(target));
    }
    let first_number =
        |entry: &Entry| entry.text.split([' ', ',', '-', '–', '\n']).next()?.parse::<u16>().ok();
    let numbers = table.column(pages).filter_map(first_number).collect_vec();
    let initial = |entry: &Entry| entry.text.chars().next().filter(char::is_ascii_uppercase);
    let initials = table.column(titles).filter_map(initial).collect_vec();
    // A scale rises too, but its labels count something: "After 5 years".
    let is_title = |entry: &Entry| {
        entry.kind == Kind::Text
            && !entry.text.split(' ').skip(1).take(2).any(|word| word.parse::<u8>().is_ok())
    };
    let is_index = ascends(&initials, INDEX_LINES) && !initials.iter().all_equal();
    (mostly(titles, is_title) || table.height > 3 * INDEX_LINES)
        && (ascends(&numbers, 2) || is_index)
}

/// Whether there are at least `fewest` items, nearly all in order.
fn ascends<T: Ord>(items: &[T], fewest: usize) -> bool {
    let falls = items.iter().tuple_windows().filter(|(a, b)| a > b).count();
    items.len() >= fewest && 8 * falls < items.len()
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, table};

    #[test]
    fn a_contents_list_is_no_table() {
        let drawing = "
            1    Scope ..................... 3
            2    Hours of work ............. 5
            3    Leave ..................... 11
            4    Disputes .................. 20";
        assert_eq!(grids(drawing), []);
    }

    #[test]
    fn an_index_is_no_table() {
        let drawing = "
            Absence         20, 41
            Bonus           7
            Casual work     12-14
            Dismissal       33
            Fares           9
            Holidays        18";
        assert_eq!(grids(drawing), []);
    }

    #[test]
    fn a_rising_scale_is_still_a_table() {
        let drawing = "
            After 1 year       10
            After 5 years      15
            After 10 years     20";
        assert_eq!(table(drawing), ["After 1 year|10", "After 5 years|15", "After 10 years|20"]);
    }
}
