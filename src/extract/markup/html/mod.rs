//! Reads the tables of a web page, as a browser on a wide screen shows them.

mod css;
mod element;
mod repeats;
mod shown;
#[cfg(test)]
mod tests;

use html5ever::tendril::TendrilSink;
use scraper::{Html, HtmlTreeSink};

use self::element::ElementKind;
use self::shown::HtmlNode;
use super::flow::{Flow, ParagraphRole};
use super::table::CellMarkup;
use crate::extract::{ExtractError, OnProgress, PageProgress, limits};
use crate::model::diagnostic::Diagnostic;
use crate::model::grid::{Extraction, SourceKind};

/// About a tenth of a second's work.
const NODES_PER_REPORT: usize = 100_000;

/// So much is parsed between two looks at the depth.
const CHUNK_BYTES: usize = 16 << 10;

pub fn read(text: &str, report: OnProgress) -> Result<Extraction, ExtractError> {
    limits::check(text.len(), limits::MAX_HTML_BYTES, "bytes of HTML")?;
    refuse_cut_table(text)?;
    let page = parse(text)?;
    let mut shown = shown::ShownHtml::of(&page, report);
    repeats::mark_tables(&mut shown.nodes);

    let (mut flow, mut open) = (Flow::default(), Vec::<&HtmlNode>::new());
    for (index, node) in shown.nodes.iter().enumerate() {
        enter(node, &mut flow);
        open.push(node);
        while let Some(ended) = open.pop_if(|node| node.end == index + 1) {
            leave(ended, &mut flow)?;
        }
        if index % NODES_PER_REPORT == 0 {
            report(PageProgress::BUSY);
        }
    }
    let mut found = flow.finish(SourceKind::Html, title(&page));
    if shown.hidden_rows > 0 {
        let message = format!("hidden rows of tables were not read ({} in all)", shown.hidden_rows);
        found.diagnostics.push(Diagnostic::remark(message));
    }
    Ok(found)
}

/// For each block the parser looks through all that are open, so deep nesting is refused early.
fn parse(mut text: &str) -> Result<Html, ExtractError> {
    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, html5ever::ParseOpts::default());
    while !text.is_empty() {
        let chunk;
        (chunk, text) = text.split_at(text.ceil_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        let open = page.tree.nodes().next_back().into_iter().flat_map(|last| last.ancestors());
        let blocks = open.filter_map(|node| node.value().as_element());
        let depth = blocks.filter(|block| element::is_block(block.name())).count();
        limits::check(depth, limits::MAX_NESTED_BLOCKS, "blocks nested in one another")?;
    }
    Ok(parser.finish())
}

/// A browser would show the part that arrived, down to half of a number.
fn refuse_cut_table(text: &str) -> Result<(), ExtractError> {
    let last = |tag: &str| {
        text.as_bytes().windows(tag.len()).rposition(|at| at.eq_ignore_ascii_case(tag.as_bytes()))
    };
    let closed = ["</table", "</body", "</html"].into_iter().filter_map(last).max();
    if last("<td") > closed {
        return Err(ExtractError::Truncated("it ends inside a table".to_owned()));
    }
    Ok(())
}

fn enter(node: &HtmlNode, flow: &mut Flow) {
    if node.opens_table {
        flow.start_table();
    }
    match &node.kind {
        ElementKind::Text(text) => {
            // Ordinary white space collapses. No-break spaces stay, and indent.
            let words = text.trim_start_matches(|c: char| c.is_ascii_whitespace());
            if words.len() < text.len() {
                flow.space(node.font);
            }
            if !words.is_empty() {
                flow.place(node.indent, node.linked);
                flow.text(words, node.font);
            }
        }
        ElementKind::Picture(description) => flow.picture(description),
        ElementKind::Break => flow.line_break(),
        ElementKind::Rule => flow.rule(),
        ElementKind::Row | ElementKind::Band => {
            flow.table().into_iter().for_each(|table| table.start_row())
        }
        ElementKind::Block(_) => flow.end_paragraph(ParagraphRole::Body),
        ElementKind::Table
        | ElementKind::RowGroup
        | ElementKind::Cell(_)
        | ElementKind::Caption
        | ElementKind::Inline => {}
    }
}

fn leave(node: &HtmlNode, flow: &mut Flow) -> Result<(), ExtractError> {
    match node.kind {
        ElementKind::RowGroup => flow.table().into_iter().for_each(|table| table.end_group()),
        ElementKind::Cell(cell) => flow.end_cell(cell)?,
        ElementKind::Band => flow.end_cell(CellMarkup::default())?,
        ElementKind::Caption => flow.end_caption(),
        ElementKind::Block(role) => flow.end_paragraph(role),
        _ => {}
    }
    if node.closes_table { flow.end_table() } else { Ok(()) }
}

fn title(page: &Html) -> Option<String> {
    let head =
        page.root_element().child_elements().find(|element| element.value().name() == "head")?;
    let title = head.child_elements().find(|element| element.value().name() == "title")?;
    let words: Vec<_> = title.text().flat_map(str::split_whitespace).collect();
    (!words.is_empty()).then(|| words.join(" "))
}
