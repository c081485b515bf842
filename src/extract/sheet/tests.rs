//! Small workbooks in each format, read whole.

use crate::extract::fixtures::{read, rows, zip};
use crate::model::grid::Span;

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// A workbook from each sheet's attributes and content. Style 1 is a date and 2 a percentage.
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
    let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></styleSheet>"#;
    let mut all = vec![
        ("_rels/.rels", root.as_str()),
        ("xl/workbook.xml", &book),
        ("xl/_rels/workbook.xml.rels", &related),
        ("xl/styles.xml", styles),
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
