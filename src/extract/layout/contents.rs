//! Recognises contents pages and indexes, which line up like tables and hold no data.

use itertools::Itertools;

use super::lexicon::{is_marker, is_reference};
use super::table::{PageTable, TextCell};
use super::text::Line;
use crate::extract::glance::Glance;
use crate::vocabulary::{Term, is_dash};

/// Fewer titles or numbers than this may be in order by chance.
const ORDERED_LINES: usize = 6;
/// A contents page or an index has its title within so many lines of the top.
const TITLE_LINES: usize = 6;
/// At least one entry in so many of an index points at several places.
const SEVERAL_SHARE: usize = 10;

/// Whether a whole page is a contents page or an index. Its title says so, perhaps in its `margins`,
/// unless it `continues` one, which a page that starts with a table's header does not.
pub(super) fn is_listing<'l>(
    margins: impl Iterator<Item = &'l Line<'l>>,
    lines: &'l [Line<'l>],
    continues: bool,
) -> bool {
    let refers = |line: &&Line<'_>| {
        let is_page = |text: &str| is_reference(text) && !text.contains('.');
        line.phrases[1..].iter().any(|phrase| is_page(&phrase.text))
    };
    let has_figure = |line: &&Line<'_>| {
        let cells = &line.phrases[usize::from(is_marker(&line.phrases[0].text))..];
        cells.iter().any(|p| p.kind.is_number() && !is_reference(&p.text))
    };
    let is_headed = || {
        let (before, entries) = lines.split_at(lines.iter().take_while(|l| !refers(l)).count());
        let fits = |header: &&Line<'_>| header.phrases.len() == entries[0].phrases.len();
        !entries.is_empty() && before.last().filter(fits).is_some_and(names_columns)
    };
    (margins.chain(lines.iter().take(TITLE_LINES)).any(is_title) || (continues && !is_headed()))
        && 5 * lines.iter().filter(refers).count() >= 2 * lines.len()
        && 10 * lines.iter().filter(has_figure).count() < lines.len()
}

/// Whether it says `Contents` or `Index (continued)`. Beside other headers, `Index` names a column.
fn is_title(line: &Line<'_>) -> bool {
    let says_so = |text: &str| {
        Term::Contents.is(text) || (Term::Contents.opens(text) && Term::Continued.is_in(text))
    };
    line.phrases.iter().any(|phrase| says_so(&phrase.text)) && !names_columns(line)
}

/// Whether it has several names, and none that heads references.
fn names_columns(line: &Line<'_>) -> bool {
    let texts = || line.phrases.iter().map(|phrase| phrase.text.as_str());
    let is_name = |text: &&str| text.matches(char::is_alphabetic).count() > 1 && !is_marker(text);
    texts().filter(is_name).count() > 1 && !texts().any(|text| Term::Reference.opens(text))
}

/// Whether a table is titles in order, with references to where they are.
pub(super) fn is_contents(table: &PageTable) -> bool {
    let is_figure = |entry: &&TextCell| {
        entry.cols.start > 0 && entry.kind.is_number() && !is_reference(&entry.text)
    };
    if 10 * table.entries.iter().filter(is_figure).count() >= table.height {
        return false;
    }
    let texts = |col| table.column(col).map(|entry| entry.text.as_str()).collect_vec();
    let length = |&col: &usize| table.column(col).map(|entry| entry.text.len()).sum::<usize>();
    let titles = (0..table.width).max_by_key(length).unwrap_or_default();
    let references =
        (titles + 1..table.width).filter(|&col| mostly(&texts(col), is_reference)).collect_vec();
    let ([pages] | [_, pages]) = references[..] else { return false };

    if let Some(name) =
        table.column(pages).next().filter(|e| e.rows.start < 2 && !is_reference(&e.text))
    {
        return Term::Reference.opens(&name.text);
    }
    // A scale rises too, but its labels count something: "After 5 years".
    let is_heading = |text: &str| {
        Glance::of(text).is_wording()
            && !text.split(' ').skip(1).take(2).any(|word| word.parse::<u8>().is_ok())
    };
    let is_numbered = mostly(&texts(0), |text| text.split(' ').next().is_some_and(is_marker));
    let is_last = pages + 1 == table.width;
    let (titles, pages) = (texts(titles), texts(pages));
    is_last
        && (mostly(&titles, is_heading) || table.height > 3 * ORDERED_LINES)
        && (rise(&pages, if is_numbered { 2 } else { ORDERED_LINES })
            || (are_alphabetical(&titles) && point_widely(&pages)))
}

fn mostly(texts: &[&str], test: impl Fn(&str) -> bool) -> bool {
    4 * texts.iter().filter(|text| test(text)).count() >= 3 * texts.len()
}

/// Whether at least `fewest` references go from the front of a document to its back.
fn rise(references: &[&str], fewest: usize) -> bool {
    let first_number =
        |text: &&str| text.split(|c| is_dash(c) || " ,\n".contains(c)).next()?.parse().ok();
    let numbers: Vec<u16> = references.iter().filter_map(first_number).collect();
    ascends(&numbers, fewest)
}

fn are_alphabetical(titles: &[&str]) -> bool {
    let initial = |title: &&str| title.chars().next().filter(|letter| letter.is_uppercase());
    let initials = titles.iter().filter_map(initial).collect_vec();
    ascends(&initials, ORDERED_LINES) && !initials.iter().all_equal()
}

/// Whether some are like `20, 41` or `12-14`, which tells an index from a sorted list of counts.
fn point_widely(references: &[&str]) -> bool {
    let several =
        references.iter().filter(|text| text.contains(|c| c == ',' || is_dash(c))).count();
    SEVERAL_SHARE * several >= references.len()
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

    #[test]
    fn a_sorted_list_of_counts_is_no_index() {
        let drawing = "
            Ashby        20
            Barton       7
            Crewe        12
            Dover        33
            Epsom        9
            Frome        18";
        assert_eq!(table(drawing).len(), 6);
    }

    #[test]
    fn a_few_names_whose_counts_happen_to_rise_are_a_table() {
        let drawing = "
            Tyres        4
            Lamps        12
            Bolts        150";
        assert_eq!(table(drawing), ["Tyres|4", "Lamps|12", "Bolts|150"]);
    }

    #[test]
    fn a_contents_title_counts_in_any_language_but_not_as_a_header() {
        let rows = "
            Löhne        4
            Urlaub       2
            Zulagen      9";
        assert_eq!(grids(&format!("\n            Inhalt\n{rows}")), []);
        assert_eq!(table(&format!("\n            Posten       Index{rows}")).len(), 4);
    }
}
