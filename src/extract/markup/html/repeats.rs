//! Finds the tables that are made of plain elements, by their repeated structure.
//!
//! Menus and cards repeat too. What they lack is a header: a first row, built like the others, that
//! has words where they have figures.

use itertools::Itertools;

use super::element::ElementKind;
use super::shown::HtmlNode;
use crate::extract::glance::Glance;
use crate::extract::markup::table::CellMarkup;
use crate::vocabulary::{is_currency_sign, is_year};

/// A header and two rows. Fewer show no pattern.
const MIN_ROWS: usize = 3;

/// A longer text is a card's or a column's, not a cell's.
const MAX_CELL_BYTES: usize = 200;

/// Page builders wrap a cell's text in a handful of elements.
const MAX_CELL_NODES: usize = 40;

/// So many elements may close and open between two rows, as between a head and a body.
const MAX_NODES_BETWEEN: usize = 20;

/// An element whose children could be cells.
struct RowElement {
    index: usize,
    /// Each with its text. None in a heading among the rows.
    cells: Vec<(usize, String)>,
}

/// Gives such elements the parts of a table.
pub fn mark_tables(nodes: &mut [HtmlNode]) {
    let mut index = 0;
    while index < nodes.len() {
        match table_at(nodes, index) {
            Some(rows) => index = mark(nodes, &rows),
            None => index += 1,
        }
    }
}

/// Gives the index after the last row.
fn mark(nodes: &mut [HtmlNode], rows: &[RowElement]) -> usize {
    let mut end = 0;
    for (position, row) in rows.iter().enumerate() {
        row.cells
            .iter()
            .for_each(|cell| nodes[cell.0].kind = ElementKind::Cell(CellMarkup::default()));
        let node = &mut nodes[row.index];
        node.kind = if row.cells.is_empty() { ElementKind::Band } else { ElementKind::Row };
        (node.opens_table, node.closes_table) = (position == 0, position + 1 == rows.len());
        end = node.end;
    }
    end
}

fn table_at(nodes: &[HtmlNode], index: usize) -> Option<Vec<RowElement>> {
    let mut rows = vec![row_at(nodes, index)?];
    let width = rows[0].cells.len();
    let mut full = 1;
    while let Some(next) = next_rows(nodes, rows.last()?.index, width) {
        rows.extend(next);
        full += 1;
        if full == MIN_ROWS && !is_table(nodes, &rows) {
            return None;
        }
    }
    (full >= MIN_ROWS).then_some(rows)
}

/// Whether the first rows are declared to be a table's, or are a header over figures.
fn is_table(nodes: &[HtmlNode], rows: &[RowElement]) -> bool {
    let rows = rows.iter().filter(|row| !row.cells.is_empty()).collect_vec();
    let is_figure = |row: &RowElement, col: usize| Glance::of(&row.cells[col].1).is_figures();
    let (header, body) = (rows[0], &rows[1..]);
    let is_header =
        header.cells.iter().all(|(_, text)| !Glance::of(text).is_figures() || is_year(text));
    let has_figures = (0..header.cells.len()).any(|col| {
        let name = &header.cells[col].1;
        !name.is_empty()
            && body
                .iter()
                .all(|row| is_figure(row, col) && !(is_year(name) && is_year(&row.cells[col].1)))
    });
    is_header && has_figures || rows.iter().all(|row| nodes[row.index].styled_as_row)
}

/// The row of `width` cells that follows the one at `last`, and any heading between the two.
fn next_rows(nodes: &[HtmlNode], last: usize, width: usize) -> Option<Vec<RowElement>> {
    if let Some(row) = next_row(nodes, nodes[last].end, width) {
        return Some(vec![row]);
    }
    let index =
        (nodes[last].end..nodes.len()).take(MAX_NODES_BETWEEN).find(|&at| !is_space(&nodes[at]))?;
    cell_text(nodes, index).filter(|_| nodes[index].tag == nodes[last].tag)?;
    let row = next_row(nodes, nodes[index].end, width)?;
    // A row without figures is the next table's header.
    let has_figures = row.cells.iter().any(|(_, text)| Glance::of(text).is_figures());
    has_figures.then(|| vec![RowElement { index, cells: Vec::new() }, row])
}

/// The first row of `width` cells from `start` on, unless text comes before it.
fn next_row(nodes: &[HtmlNode], start: usize, width: usize) -> Option<RowElement> {
    let wordless = |&index: &usize| is_plain(&nodes[index]) || is_space(&nodes[index]);
    let candidates = (start..nodes.len()).take(MAX_NODES_BETWEEN).take_while(wordless);
    let fitting = |index| row_at(nodes, index).filter(|row| row.cells.len() == width);
    // A body with as many rows as each has cells is no row.
    let is_body = |row: &RowElement| row.cells.iter().all(|cell| fitting(cell.0).is_some());
    candidates.filter_map(fitting).find(|row| !is_body(row))
}

/// A row's children are all of one tag, while a card has a heading, a paragraph and a link.
fn row_at(nodes: &[HtmlNode], index: usize) -> Option<RowElement> {
    let row = Some(&nodes[index]).filter(|row| is_plain(row))?;
    let inside = |child: usize| Some(child).filter(|&child| child < row.end);
    let children = std::iter::successors(inside(index + 1), |&child| inside(nodes[child].end));
    let children = children.filter(|&child| !is_space(&nodes[child])).collect_vec();
    if children.len() < 2 || !children.iter().map(|&child| nodes[child].tag).all_equal() {
        return None;
    }
    let cells = children.into_iter().map(|child| Some((child, cell_text(nodes, child)?)));
    let cells: Vec<_> = cells.collect::<Option<_>>()?;
    // `<span>$</span><span>19</span>` is one cell, not a row.
    let is_sign = |text: &str| !text.is_empty() && text.chars().all(is_currency_sign);
    let is_row = cells.iter().any(|cell| !cell.1.is_empty()) && !is_sign(&cells[0].1);
    is_row.then_some(RowElement { index, cells })
}

/// The text of an element that is small enough to be a cell.
fn cell_text(nodes: &[HtmlNode], index: usize) -> Option<String> {
    let inside = &nodes[index..nodes[index].end];
    if !is_plain(&nodes[index]) || inside.len() > MAX_CELL_NODES {
        return None;
    }
    let mut text = String::new();
    for node in inside {
        match &node.kind {
            ElementKind::Text(words) if !node.font.void => text.push_str(words.trim()),
            ElementKind::Table | ElementKind::Row | ElementKind::Cell(_) => return None,
            _ => {}
        }
    }
    Some(text).filter(|text| text.len() <= MAX_CELL_BYTES)
}

fn is_plain(node: &HtmlNode) -> bool {
    matches!(node.kind, ElementKind::Block(_) | ElementKind::Inline)
}

fn is_space(node: &HtmlNode) -> bool {
    matches!(&node.kind, ElementKind::Text(text) if text.trim().is_empty())
        || matches!(node.kind, ElementKind::Rule)
}
