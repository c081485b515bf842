//! Finds the blocks of a table that repeats all its names from side to side, as in "Step Pay Step
//! Pay". They are one long table that was folded to fit, or several under titles of their own.

use std::ops::Range;

use itertools::Itertools;

use super::glance::Glance;

/// A cell that holds text.
#[derive(Clone, Debug)]
pub struct FilledCell<'t> {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
    pub text: &'t str,
    pub kind: Glance,
}

/// The cells of one block, by their positions among those that were given.
#[derive(Debug)]
pub struct Block {
    pub title: Option<String>,
    pub titles: Vec<usize>,
    pub body: Vec<usize>,
}

/// None unless it has blocks. `cells` go row by row, and one starts in every row and column.
pub fn unfold(cells: &[FilledCell<'_>], title: Option<&str>) -> Option<Vec<Block>> {
    let width = cells.iter().map(|cell| cell.cols.end).max()?;
    let column = |col| cells.iter().filter(move |cell| cell.cols.start == col);
    let mut names = vec![None; width];
    for cell in cells.iter().filter(|cell| cell.cols.len() == 1) {
        names[cell.cols.start].get_or_insert(cell);
    }
    let names: Vec<_> = names.into_iter().collect::<Option<_>>()?;
    let depth = names.iter().map(|name| name.rows.end).all_equal_value().ok()?;
    let is_title = |cell: &FilledCell<'_>| cell.rows.end < depth;
    // Over columns of words, such a title is as likely the top of one table's header.
    let has_amounts = cells.iter().any(|cell| cell.kind == Glance::Amount);
    let is_shared =
        |cell: &FilledCell<'_>| has_amounts && is_title(cell) && 4 * cell.cols.len() > 3 * width;
    let own = || cells.iter().enumerate().filter(|(_, cell)| !is_shared(cell));
    let repeats = |&span: &usize| {
        let titles = own().map(|(_, cell)| cell).filter(|cell| is_title(cell));
        // Under headings, "Low High Low High" is one table unless each block has its own labels.
        let is_labelled = || column(span).all(|cell| cell.kind != Glance::Amount);
        // A value may run on into the empty cells of the next block. A header or a label may not.
        let joins_blocks = |cell: &FilledCell<'_>| {
            cell.cols.start / span != (cell.cols.end - 1) / span
                && (cell.rows.start < depth || cell.cols.start < span)
        };
        width.is_multiple_of(span)
            && names.iter().zip(&names[span..]).all(|(a, b)| letters(a.text).eq(letters(b.text)))
            && !names[..span].iter().map(|name| name.text).all_equal()
            && !own().any(|(_, cell)| joins_blocks(cell))
            && titles.map(|title| (title.rows.start, title.cols.start / span)).all_unique()
            && (depth == 1 || is_labelled())
    };
    let is_named = names[0].kind.is_wording() && !names.iter().any(|name| name.kind.is_number());
    let span = (2..=width / 2).filter(|_| is_named).find(repeats)?;
    let block = |index| {
        let within = own().filter(|(_, cell)| cell.cols.start / span == index).map(|(at, _)| at);
        let (titles, body): (Vec<_>, Vec<_>) = within.partition(|&at| is_title(&cells[at]));
        let shared = cells.iter().filter(|cell| is_shared(cell)).map(|cell| cell.text);
        let shared = title.into_iter().chain(shared).filter(|_| index == 0 || !titles.is_empty());
        let lines = shared.chain(titles.iter().map(|&at| cells[at].text)).flat_map(str::lines);
        let title = Some(lines.format(" ").to_string()).filter(|title| !title.is_empty());
        Block { title, titles, body }
    };
    let has_rows = |block: &Block| !block.body.iter().map(|&at| cells[at].rows.start).all_equal();
    Some((0..width / span).map(block).filter(has_rows).collect_vec()).filter(|all| !all.is_empty())
}

/// What is left of a name whatever its case, and wherever its lines were broken.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !c.is_whitespace() && *c != '-').flat_map(char::to_lowercase)
}
