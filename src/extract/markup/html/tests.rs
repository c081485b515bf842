//! Small pages, read whole.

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
