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

#[test]
fn marks_styles_and_controls_decide_what_a_cell_shows() {
    let sheet = "<style>/* keys */ .key, td > i { display: none } .key.on { display: inline }
        @media (max-width: 600px) { .key { display: inline } .wide { display: none } }
        @media screen and (min-width: 600px) { .narrow { display: none !important } }
        .reader { position: absolute; clip: rect(0, 0, 0, 0) } .was { text-decoration: line-through }</style>";
    for (content, shown) in [
        ("<del>40</del><s>41</s><b class=was>42</b>45", "45"),
        ("<b class=key>1</b><i>2</i><div hidden>3</div><u class=reader>4</u>45", "45"),
        (
            "<b class='key on'>4</b><b class=wide>5</b><b class=narrow style='display:inline'>6</b>",
            "45",
        ),
        ("<span style='visibility:hidden'>00</span>45", "45"),
        ("<b style='display:block'>4</b><div style='display:inline'>5</div>6", "4\n56"),
        ("45<span style='position:relative;top:-3pt'>(1)</span>", "45⁽¹⁾"),
        ("45<sup><a href=#n><span>[</span>2<span>]</span></a></sup>", "45⁽²⁾"),
        ("$19<sup>.99</sup>", "$19.99"),
        ("<img alt=Yes><img alt=dot.png>", "Yes"),
        ("<img alt='Flag of Peru'> Peru", "Peru"),
        ("<input value=4><input type=hidden value=9><input type=checkbox checked>", "4 ☒"),
        ("<select><option>No<option selected>Yes</select>", "Yes"),
    ] {
        assert_eq!(grids(&format!("{sheet}{}", PAY.replace("10", content)))[0].cell(1, 1), shown);
    }
}

#[test]
fn hidden_cells_and_rows_take_no_room_but_a_hidden_tab_is_read() {
    let table = PAY.replace("<td>10", "<td style='display: none'>9<td>10<tr hidden><td>B<td>0");
    let found = read(&format!("<div hidden>{table}</div>"), &|_| {}).unwrap();
    assert_eq!(rows(&found.grids[0]), ["Grade|Pay", "A|10"]);
    assert!(found.diagnostics[0].message.contains("1 in all"));
}

#[test]
fn a_label_in_a_row_of_its_own_joins_the_rows_that_it_spans() {
    let grid =
        &grids("<table><tr><th>Coast<th>Port<tr><th rowspan=3>West<tr><td>Ayr<tr><td>Oban</table>")
            [0];
    assert_eq!(rows(grid), ["Coast|Port", "West|Ayr", "|Oban"]);
    assert_eq!((grid.header_rows, grid.spans[0].rows), (Some(1), 2));
}

#[test]
fn rows_have_their_indent_and_weight() {
    let grid = &grids(
        "<style>td { padding: 0 1em }</style><table><tr><td> <b>A</b><td>1
         <tr><td style='padding:0 0 0 20pt'>B<td>2<tr><td><p style='margin-left:3em;text-indent:-1em'>C<td>3
         <tr><td>&emsp;&emsp;&emsp;D<td>4</table>",
    )[0];
    let styles: Vec<_> = grid.row_styles.iter().map(|style| (style.indent, style.bold)).collect();
    assert_eq!(styles, [(0.0, true), (1.0, false), (2.0, false), (3.0, false)]);
}

#[test]
fn short_lines_above_a_table_are_one_title() {
    let page =
        format!("<p>It ends here.<p><a href=#top>Top</a><p>ACME INC.<p>Wages<p>(in pounds){PAY}");
    assert_eq!(grids(&page)[0].caption.as_deref(), Some("ACME INC. Wages (in pounds)"));
}

fn divs(rows: &[&str]) -> String {
    rows.iter()
        .map(|row| format!("<div class=r><div>{}</div></div>", row.replace('|', "</div> <div>")))
        .collect()
}

#[test]
fn roles_styles_or_a_header_over_figures_make_a_table_of_plain_elements() {
    let words = ["Port|Coast", "Ayr|West", "Rye|South"];
    let aria = divs(&words).replace("class=r", "role=row").replace("<div>", "<div role=cell>");
    assert_eq!(rows(&grids(&format!("<div role=grid>{aria}</div>"))[0]), words);
    assert_eq!(
        rows(&grids(&format!("<style>.r {{ display: table-row }}</style>{}", divs(&words)))[0]),
        words
    );

    let (head, body) = (divs(&["Port|Tons"]), divs(&["Ayr|1,200", "South", "Rye|40"]));
    let found = grids(&format!("<h2>Cargo</h2><div>{head}</div><div>{body}</div><p>The end."));
    assert_eq!(rows(&found[0]), ["Port|Tons", "Ayr|1,200", "South|", "Rye|40"]);
    assert_eq!(found[0].caption.as_deref(), Some("Cargo"));
}

#[test]
fn menus_and_cards_are_not_tables() {
    for page in [
        divs(&["Home|News", "Shop|Help", "Jobs|Legal"]),
        divs(&["Basic|$5", "Team|$9", "Firm|$20"]),
        "<li><a href=/>All</a><span>new</span>".to_owned()
            + &"<li><a href=/>Hats</a><span>4</span>".repeat(3),
    ] {
        assert_eq!(grids(&page), []);
    }
}

#[test]
fn blocks_nested_past_the_limit_are_refused() {
    let deep = read(&"<div>".repeat(100_000), &|_| {});
    assert!(matches!(deep, Err(ExtractError::TooLarge { limit: limits::MAX_NESTED_BLOCKS, .. })));
}

#[test]
fn blocks_side_by_side_are_read_one_after_the_other() {
    let grids = grids(
        "<table><tr><th>Item<th>Cost<th><th>Item<th>Cost
         <tr><td>Pen<td>2<td><td>Nib<td>4<tr><td>Ink<td>3</table>",
    );
    assert_eq!(rows(&grids[0]), ["Item|Cost", "Pen|2", "Ink|3"]);
    assert_eq!(rows(&grids[1]), ["Item|Cost", "Nib|4"]);
    assert_eq!((grids[1].follows, grids[1].places.column_letters(0)), (true, "D".to_owned()));
}
