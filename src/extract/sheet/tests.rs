//! Small workbooks in each format, read whole.

use crate::extract::fixtures::{read, rows, zip};
use crate::model::grid::{Extraction, RowStyle, Span};

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// A workbook from each sheet's attributes and content. Style 1 is a date, 2 a percentage, and 3
/// bold and indented. The first sheet may refer to a table at A2 as `t`.
fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let (mut listed, mut related, mut parts) = (String::new(), String::new(), Vec::new());
    for (n, (attributes, content)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet {attributes} r:id="r{n}"/>"#);
        related += &format!(
            r#"<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/{n}.xml"/>"#
        );
        parts.push((format!("xl/worksheets/{n}.xml"), format!("<worksheet>{content}</worksheet>")));
    }
    let root = format!(
        r#"<Relationships><Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
    );
    let book = format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#);
    let related = format!("<Relationships>{related}</Relationships>");
    let styles = r#"<styleSheet><fonts><font><b/></font></fonts><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/><xf fontId="0"><alignment indent="2"/></xf></cellXfs></styleSheet>"#;
    let mut all = vec![
        ("_rels/.rels", root.as_str()),
        ("xl/workbook.xml", &book),
        ("xl/_rels/workbook.xml.rels", &related),
        ("xl/styles.xml", styles),
        (
            "xl\\sharedStrings.xml",
            r#"<sst><si><t>a</t></si><si><r><t>750</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r></si></sst>"#,
        ),
        ("xl/worksheets/_rels/0.xml.rels", r#"<Relationship Id="t" Target="../tables/1.xml"/>"#),
        ("xl/tables/1.xml", r#"<table ref="A2:B3"/>"#),
    ];
    all.extend(parts.iter().map(|(name, content)| (name.as_str(), content.as_str())));
    zip(&all)
}

const PAY: &str = r#"<sheetData>
    <row r="2"><c r="B2" t="inlineStr"><is><t> Rise </t></is></c></row>
    <row r="3"><c r="B3" s="1"><v>43924</v></c><c r="C3" s="2"><v>0.035</v></c></row>
    </sheetData><mergeCells><mergeCell ref="B2:C2"/></mergeCells>"#;

#[test]
fn a_sheet_gives_typed_values_and_merged_cells() {
    let found = read("a", xlsx(&[(r#"name="Sheet1""#, PAY)])).unwrap();
    assert_eq!(rows(&found.grids[0]), ["Rise|", "2020-04-03|3.5%"]);
    assert_eq!(found.grids[0].spans, [Span { row: 0, col: 0, rows: 1, cols: 2 }]);
    assert_eq!(found.grids[0].section, None);
}

#[test]
fn sheets_are_pages_and_a_hidden_one_is_only_mentioned() {
    let book = xlsx(&[
        (r#"name="Blank""#, "<sheetData/>"),
        (r#"name="Lookups" state="hidden""#, PAY),
        (r#"name="Rates""#, PAY),
    ]);
    let found = read("a", book).unwrap();
    let [grid] = &found.grids[..] else { panic!("{found:?}") };
    assert_eq!((found.pages, grid.page, grid.section.as_deref()), (3, 3, Some("Rates")));
    assert!(found.diagnostics[0].message.contains("Lookups"));
}

#[test]
fn an_opendocument_sheet_keeps_its_merged_cells() {
    let content = r#"<office:document-content><table:table table:name="Pay">
        <table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>
        <table:table-row><table:table-cell office:value-type="string" table:number-columns-spanned="2"><text:p>Rate</text:p></table:table-cell><table:covered-table-cell/></table:table-row>
        <table:table-row><table:table-cell office:value-type="float" office:value="1.5" table:number-columns-repeated="2"/></table:table-row>
        </table:table></office:document-content>"#;
    let book = zip(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", content),
    ]);
    let found = read("a", book).unwrap();
    assert_eq!(rows(&found.grids[0]), ["Rate|", "1.5|1.5"]);
    assert_eq!(found.grids[0].spans, [Span { row: 0, col: 0, rows: 1, cols: 2 }]);
}

fn sheet(content: &str) -> Extraction {
    read("a", xlsx(&[(r#"name="Ports""#, content)])).unwrap()
}

fn text(text: &str) -> String {
    format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
}

#[test]
fn only_stored_numbers_and_dates_are_typed() {
    let row = text("1.759") + r#"<c><v>1.759</v></c><c s="1"><v>43924</v></c>"#;
    let found = sheet(&format!("<sheetData><row>{row}</row></sheetData>"));
    assert_eq!(found.grids[0].typed, [false, true, true]);
}

#[test]
fn alignment_outline_and_spaces_all_indent() {
    let found = sheet(&format!(
        r#"<sheetData><row><c s="3"><v>1</v></c></row><row outlineLevel="1">{}</row></sheetData>"#,
        text("\u{2003}b")
    ));
    assert_eq!(found.grids[0].row_styles, [true, false].map(|bold| RowStyle { indent: 2.0, bold }));
}

#[test]
fn raised_runs_stay_raised_and_struck_ones_go() {
    let struck =
        r#"<c t="inlineStr"><is><r><rPr><strike/></rPr><t>40</t></r><r><t>45</t></r></is></c>"#;
    let found =
        sheet(&format!(r#"<sheetData><row><c t="s"><v>1</v></c>{struck}</row></sheetData>"#));
    assert_eq!(rows(&found.grids[0]), ["750¹|45"]);
}

#[test]
fn hidden_lines_go_folded_ones_stay_and_both_are_mentioned() {
    let cells = ["a", "b", "c"].map(text).concat();
    let found = sheet(&format!(
        r#"<cols><col min="2" max="2" hidden="1"/></cols><sheetData><row>{cells}</row>
        <row hidden="1">{cells}</row><row hidden="1" outlineLevel="1">{cells}</row></sheetData>"#
    ));
    assert_eq!(rows(&found.grids[0]), ["a|c", "a|c"]);
    assert_eq!(found.grids[0].places.row_number(1), 3);
    assert!(found.diagnostics[0].message.contains("not read (5 in all, from B1)"));
    assert!(found.diagnostics[1].message.contains("were read (2 in all, from A3)"));
}

#[test]
fn a_formula_with_no_stored_value_is_a_finding() {
    let found = sheet(
        r#"<sheetData><row><c><f>1</f><v>1</v></c><c><f>A1</f><v/></c><c t="str"><f>""</f><v/></c></row></sheetData>"#,
    );
    let [finding] = &found.diagnostics[..] else { panic!("{found:?}") };
    assert!(finding.kind.is_some() && finding.message.contains("(1 in all, from B1)"));
}

#[test]
fn a_defined_table_marks_its_header() {
    let (title, row) = (text("Title"), text("a") + &text("b"));
    let found = sheet(&format!(
        r#"<sheetData><row>{title}</row><row>{row}</row><row>{row}</row></sheetData><tableParts><tablePart r:id="t"/></tableParts>"#
    ));
    assert_eq!(found.grids[0].header_rows, Some(2));
}

#[test]
fn an_opendocument_sheet_shows_the_same_formats() {
    let content = r#"<document-content>
        <style name="b"><paragraph-properties margin-left="10pt"/><text-properties font-weight="bold"/></style>
        <style name="up"><text-properties text-position="super 58%"/></style>
        <body><spreadsheet><table name="Ports"><table-row>
        <table-cell style-name="b" value-type="string"><annotation><p>why</p></annotation><p>750<span style-name="up">1</span></p></table-cell>
        <table-cell value-type="percentage" value="0.125"><p>13%</p></table-cell>
        <table-cell value-type="float" value="42"><p>0042</p></table-cell>
        <table-cell value-type="currency" value="1200.5"><p>1.200,50 €</p></table-cell>
        <table-cell value-type="time" time-value="PT08H30M00S"><p>8:30</p></table-cell>
        <table-cell value-type="date" date-value="2024-03-01"><p>1.3.24</p></table-cell>
        </table-row><table-row number-rows-repeated="1000000"><table-cell number-columns-repeated="16000"/></table-row>
        </table></spreadsheet></body></document-content>"#;
    let found = read("a", zip(&[("content.xml", content)])).unwrap();
    assert_eq!(rows(&found.grids[0]), ["750¹|12.5%|0042|€1200.5|08:30:00|2024-03-01"]);
    assert_eq!(found.grids[0].row_styles, [RowStyle { indent: 1.0, bold: true }]);
}
