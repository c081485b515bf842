//! Reads the tables of a web page.

use scraper::{ElementRef, Html, Node};

use super::flow::{Flow, Role};
use super::table::Cell;
use crate::extract::{ExtractError, Progress, Report, limits, unpaged};
use crate::model::grid::{Extraction, SourceKind};

/// About a tenth of a second's work.
const STEPS_PER_REPORT: usize = 200_000;

const UNSEEN: [&str; 8] =
    ["head", "script", "style", "template", "noscript", "svg", "select", "nav"];

const BLOCKS: [&str; 17] = [
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "dt",
    "dd",
    "pre",
    "hr",
    "blockquote",
    "section",
    "article",
    "header",
    "footer",
    "figure",
    "summary",
    "center",
];

pub fn read(text: &str, report: Report) -> Result<Extraction, ExtractError> {
    limits::check(text.len(), limits::MAX_HTML_BYTES, "bytes of HTML")?;
    refuse_cut_table(text)?;
    let page = Html::parse_document(text);
    let mut flow = Flow::default();
    // Unclosed tags nest thousands deep, too deep for recursion.
    let mut steps = vec![Step::Enter(page.root_element())];
    for count in 1.. {
        match steps.pop() {
            Some(Step::Text(text)) => flow.text(text),
            Some(Step::Enter(element)) => enter(element, &mut flow, &mut steps),
            Some(Step::Leave(element)) => leave(element, &mut flow)?,
            None => break,
        }
        if count % STEPS_PER_REPORT == 0 {
            report(Progress::BUSY);
        }
    }
    Ok(unpaged(SourceKind::Html, title(&page), flow.into_grids()))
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

enum Step<'a> {
    Text(&'a str),
    Enter(ElementRef<'a>),
    Leave(ElementRef<'a>),
}

/// What an element means for the flow of text.
enum Part {
    Table,
    RowGroup,
    Row,
    Cell,
    Caption,
    Block(Role),
    Inline,
}

fn part(element: ElementRef) -> Part {
    let in_layout = || {
        let table = element.ancestors().filter_map(ElementRef::wrap).find(|e| name(*e) == "table");
        table.is_some_and(is_layout)
    };
    match name(element) {
        "table" if is_layout(element) => Part::Block(Role::Body),
        "table" => Part::Table,
        "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" | "caption" if in_layout() => {
            Part::Block(Role::Body)
        }
        "thead" | "tbody" | "tfoot" => Part::RowGroup,
        "tr" => Part::Row,
        "td" | "th" => Part::Cell,
        "caption" => Part::Caption,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Part::Block(Role::Heading),
        "figcaption" => Part::Block(Role::Caption),
        other if BLOCKS.contains(&other) => Part::Block(Role::Body),
        _ => Part::Inline,
    }
}

fn enter<'a>(element: ElementRef<'a>, flow: &mut Flow, steps: &mut Vec<Step<'a>>) {
    match name(element) {
        _ if is_unseen(element) => return,
        "br" => return flow.line_break(),
        "sup" => return flow.superscript(&element.text().collect::<String>()),
        _ => {}
    }
    match part(element) {
        Part::Table => flow.start_table(),
        Part::Row => flow.table().into_iter().for_each(|table| table.start_row()),
        Part::Block(_) => flow.end_paragraph(Role::Body),
        _ => {}
    }
    steps.push(Step::Leave(element));
    let children = element.children().rev().filter_map(|child| match child.value() {
        Node::Text(text) => Some(Step::Text(text)),
        _ => ElementRef::wrap(child).map(Step::Enter),
    });
    // A table's foot is shown last, wherever it is written.
    let is_foot = |step: &Step| matches!(step, Step::Enter(child) if name(*child) == "tfoot");
    let (feet, others): (Vec<_>, Vec<_>) = children.partition(is_foot);
    steps.extend(feet.into_iter().chain(others));
}

fn leave(element: ElementRef, flow: &mut Flow) -> Result<(), ExtractError> {
    match part(element) {
        Part::Table => flow.end_table()?,
        Part::RowGroup => flow.table().into_iter().for_each(|table| table.end_group()),
        Part::Cell => flow.end_cell(cell(element))?,
        Part::Caption => flow.end_caption(),
        Part::Block(role) => flow.end_paragraph(role),
        Part::Row | Part::Inline => {}
    }
    Ok(())
}

fn cell(element: ElementRef) -> Cell {
    let count = |name| element.attr(name).and_then(|count| count.trim().parse::<u16>().ok());
    let group = element.ancestors().filter_map(ElementRef::wrap).nth(1).map(name);
    Cell {
        // Zero means the rest of the row group.
        rows: count("rowspan").map_or(1, |rows| if rows == 0 { u16::MAX } else { rows }).into(),
        cols: count("colspan").unwrap_or(1).into(),
        header: group == Some("thead")
            || name(element) == "th" && element.attr("scope") != Some("row"),
        continues: false,
    }
}

fn name(element: ElementRef<'_>) -> &str {
    element.value().name()
}

fn is_layout(table: ElementRef) -> bool {
    matches!(table.attr("role"), Some("presentation" | "none"))
}

/// Hidden spans hold sort keys, which would run into the value beside them. Hidden blocks are
/// usually tabs that a click reveals, and are read.
fn is_unseen(element: ElementRef) -> bool {
    let is_hidden = || {
        element.attr("hidden").is_some()
            || element
                .attr("style")
                .is_some_and(|style| style.replace(' ', "").contains("display:none"))
    };
    UNSEEN.contains(&name(element)) || name(element) == "span" && is_hidden()
}

fn title(page: &Html) -> Option<String> {
    let head = page.root_element().child_elements().find(|element| name(*element) == "head")?;
    let title = head.child_elements().find(|element| name(*element) == "title")?;
    let words: Vec<_> = title.text().flat_map(str::split_whitespace).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::fixtures::rows;
    use crate::model::grid::{Grid, Span};

    const PAY: &str = "<table><tr><td>Grade<td>Pay<tr><td>A<td>10</table>";

    fn grids(html: &str) -> Vec<Grid> {
        read(html, &|_| {}).unwrap().grids
    }

    #[test]
    fn spans_and_header_rows_are_kept() {
        let grid = &grids(
            "<table><thead><tr><td rowspan=9>Grade<td colspan=2>Pay<tr><td>Min<td>Max</thead>
             <tfoot><tr><th>Total<td>4<td>6</tfoot>
             <tr><th rowspan=0>A<td>1<td>2<tr><td>3<td>4</table>",
        )[0];
        assert_eq!(rows(grid), ["Grade|Pay|", "|Min|Max", "A|1|2", "|3|4", "Total|4|6"]);
        assert_eq!(grid.header_rows, Some(2));
        let span = |row, col, rows, cols| Span { row, col, rows, cols };
        assert_eq!(grid.spans, [span(0, 0, 2, 1), span(0, 1, 1, 2), span(2, 0, 2, 1)]);
    }

    #[test]
    fn a_cell_reads_as_a_browser_shows_it() {
        let grid = &grids(
            "<table><tr><td> Base\n <b>pay</b> <br>a year<td><p>x</p><p>y&nbsp;z</p>
             <tr><td><span hidden>0100</span>1,200<sup>3</sup><td>1<sup>st</sup><script>x</script></table>",
        )[0];
        assert_eq!(rows(grid), ["Base pay\na year|x\ny z", "1,200³|1st"]);
    }

    #[test]
    fn tables_take_their_heading_and_title() {
        let captioned = PAY.replace("<table>", "<table><caption>Casual rates</caption>");
        let found = grids(&format!(
            "<h2>Pay</h2><p>Table 1: Rates</p>{PAY}{PAY}{captioned}<p>This is prose.</p>{PAY}"
        ));
        let context: Vec<_> = found.iter().map(|g| (g.caption.as_deref(), g.follows)).collect();
        assert_eq!(
            context,
            [
                (Some("Table 1: Rates"), false),
                (None, true),
                (Some("Casual rates"), false),
                (None, false)
            ]
        );
        assert!(found.iter().all(|grid| grid.section.as_deref() == Some("Pay")));
    }

    #[test]
    fn layout_tables_give_only_the_tables_inside_them() {
        let found = grids(&format!(
            "<table><tr><td>Menu<td><h1>Pay</h1>{PAY}</table>
             <table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>"
        ));
        let [grid] = &found[..] else { panic!("{found:?}") };
        assert_eq!(rows(grid), ["Grade|Pay", "A|10"]);
        assert_eq!(grid.section.as_deref(), Some("Pay"));
    }

    #[test]
    fn a_small_table_inside_a_cell_is_its_text() {
        let found = grids(&PAY.replace("10", "<table><tr><td>$<td>10</table>"));
        assert_eq!(found.iter().map(rows).collect::<Vec<_>>(), [["Grade|Pay", "A|$ 10"]]);
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        assert_eq!(grids(&format!("{}{PAY}", "<span>".repeat(20_000))).len(), 1);
    }

    #[test]
    fn a_page_cut_inside_a_table_is_refused() {
        let cut = read(PAY.trim_end_matches("0</table>"), &|_| {});
        assert!(matches!(cut, Err(ExtractError::Truncated(_))));
    }
}
