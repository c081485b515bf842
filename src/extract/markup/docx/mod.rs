//! Reads the tables of a Word document, with its tracked changes accepted.

mod numbering;
mod styles;

use self::numbering::ListNumbers;
use self::styles::{DocxStyles, Properties};
use super::flow::{Flow, ParagraphRole};
use super::table::CellMarkup;
use crate::extract::package::Package;
use crate::extract::runs::Font;
use crate::extract::symbols::Symbols;
use crate::extract::xml::{Element, XmlNode};
use crate::extract::{ExtractError, OnProgress};
use crate::model::grid::{Extraction, SourceKind};

/// Elements whose content is not part of the running text: text boxes, the copies kept for older
/// programs, and whatever a tracked change has removed.
const SKIPPED: [&str; 8] = [
    "txbxContent",
    "Fallback",
    "del",
    "moveFrom",
    "pPrChange",
    "rPrChange",
    "trPrChange",
    "tcPrChange",
];

pub fn read(bytes: &[u8], report: OnProgress) -> Result<Extraction, ExtractError> {
    let mut package = Package::open(bytes, report)?;
    let mut body = DocxBody::default();
    package.elements("word/styles.xml", |name, element| body.styles.read(name, element))?;
    package.elements("word/numbering.xml", |name, element| body.numbering.read(name, element))?;
    for part in ["word/document.xml", "word/document2.xml"] {
        package.walk(part, &SKIPPED, |node| body.visit(node))?;
    }
    Ok(body.flow.finish(SourceKind::Docx, title(&mut package)?))
}

fn title(package: &mut Package) -> Result<Option<String>, ExtractError> {
    let (mut title, mut inside) = (String::new(), false);
    package.walk("docProps/core.xml", &[], |node| {
        match node {
            XmlNode::Start(name, _) => inside = name == "title",
            XmlNode::Text(text) if inside => title.push_str(text),
            XmlNode::Text(_) | XmlNode::End(_) => inside = false,
        }
        Ok(())
    })?;
    Ok(Some(title.trim().to_owned()).filter(|title| !title.is_empty()))
}

#[derive(Default)]
struct DocxBody {
    styles: DocxStyles,
    numbering: ListNumbers,
    flow: Flow,
    paragraph: Properties,
    run: Properties,
    inside: Inside,
    field: FormField,
    /// The current row of each open table, outermost first.
    rows: Vec<DocxRow>,
}

/// The element whose content is being read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Inside {
    #[default]
    Other,
    ParagraphProperties,
    /// Those of the pilcrow, which do not reach the paragraph's text.
    MarkProperties,
    RunProperties,
    Text,
}

/// A form's check box or drop-down list, which keeps its state out of the text.
#[derive(Default)]
struct FormField {
    choices: Vec<String>,
    chosen: usize,
}

#[derive(Default)]
struct DocxRow {
    header: bool,
    cell: CellMarkup,
}

impl DocxBody {
    fn visit(&mut self, node: XmlNode) -> Result<(), ExtractError> {
        use Inside::{MarkProperties, Other, ParagraphProperties, RunProperties, Text};
        match (node, self.inside) {
            (XmlNode::Start("pPr", _), Other) | (XmlNode::End("rPr"), MarkProperties) => {
                self.inside = ParagraphProperties;
            }
            (XmlNode::Start("rPr", _), ParagraphProperties) => self.inside = MarkProperties,
            (XmlNode::Start("rPr", _), Other) => self.inside = RunProperties,
            (XmlNode::Start("t", _), Other) => self.inside = Text,
            (XmlNode::End("rPr" | "t"), _) => self.inside = Other,
            (XmlNode::End("pPr"), _) => {
                self.inside = Other;
                self.start_paragraph();
            }
            (XmlNode::Start(name, element), ParagraphProperties) => {
                self.styles.apply(&mut self.paragraph, name, element);
            }
            (XmlNode::Start(name, element), RunProperties) => {
                self.styles.apply(&mut self.run, name, element);
            }
            (XmlNode::Start(name, element), Other) => {
                self.start_text(name, element);
                self.start_table_part(name, element);
            }
            (XmlNode::Text(text), Text) => self.flow.text(text, self.font()),
            (XmlNode::End(name), _) => self.end(name)?,
            _ => {}
        }
        Ok(())
    }

    fn font(&self) -> Font {
        self.run.or(self.paragraph).font()
    }

    /// Writes the paragraph's number, if Word gives it one.
    fn start_paragraph(&mut self) {
        let continues = self.rows.last().is_some_and(|row| row.cell.continues);
        let list = self.paragraph.list.filter(|_| !continues);
        let item =
            list.and_then(|list| self.numbering.next(list, self.paragraph.level.unwrap_or(0)));
        let (label, indents) = item.unwrap_or_default();
        self.flow.place(self.paragraph.or(indents).indent(), false);
        self.paragraph.role =
            self.paragraph.role.or(list.filter(|&id| id > 0).map(|_| ParagraphRole::Item));
        if !label.is_empty() {
            self.flow.text(&format!("{label} "), self.paragraph.font());
        }
    }

    fn start_text(&mut self, name: &str, element: Element) {
        match name {
            "r" => self.run = Properties::default(),
            "br" | "cr" => self.flow.line_break(),
            "tab" => self.flow.text("\t", self.font()),
            "noBreakHyphen" => self.flow.text("-", self.font()),
            "sym" => {
                let symbols = element.get("font").and_then(|font| Symbols::of(&font));
                let code = element.get("char").and_then(|code| u32::from_str_radix(&code, 16).ok());
                let sign = code.and_then(char::from_u32).map(String::from).unwrap_or_default();
                self.flow.text(&sign, Font { symbols, ..self.font() });
            }
            "ffData" => self.field = FormField::default(),
            "checkBox" => self.field.choices = vec!["☐".to_owned(), "☒".to_owned()],
            "listEntry" => self.field.choices.extend(element.get("val").map(String::from)),
            "default" | "checked" | "result" => {
                self.field.chosen = element.count("val").unwrap_or(element.is_on().into());
            }
            "tbl" => self.flow.start_table(),
            _ => {}
        }
    }

    fn start_table_part(&mut self, name: &str, element: Element) {
        let Some(table) = self.flow.table() else { return };
        if name == "tr" {
            table.start_row();
            self.rows.push(DocxRow::default());
        }
        let Some(row) = self.rows.last_mut() else { return };
        match name {
            "tblHeader" => row.header = element.is_on(),
            "gridBefore" => table.skip(element.count("val").unwrap_or(0)),
            "tc" => row.cell = CellMarkup::default(),
            "gridSpan" => row.cell.cols = element.count("val").unwrap_or(1),
            "vMerge" => row.cell.continues = !element.has("val", "restart"),
            _ => {}
        }
    }

    fn end(&mut self, name: &str) -> Result<(), ExtractError> {
        match name {
            "ffData" => {
                let choice = self.field.choices.get(self.field.chosen);
                self.flow.text(choice.map_or("", String::as_str), self.font());
            }
            "p" => self
                .flow
                .end_paragraph(std::mem::take(&mut self.paragraph).role.unwrap_or_default()),
            "tc" => {
                if let Some(row) = self.rows.last() {
                    self.flow.end_cell(CellMarkup { header: row.header, ..row.cell })?;
                }
            }
            "tr" => drop(self.rows.pop()),
            "tbl" => self.flow.end_table()?,
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::fixtures::{read, rows, zip};
    use crate::model::grid::{Extraction, Grid, Span};

    fn document(body: &str) -> Extraction {
        let styles = r#"<w:styles><w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>
            <w:style w:styleId="Mark"><w:basedOn w:val="Up"/></w:style>
            <w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>
            <w:style w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>"#;
        let numbering = r#"<w:numbering><w:abstractNum w:abstractNumId="3">
            <w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Part %1"/></w:lvl>
            <w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1.%2"/><w:pPr><w:ind w:left="600" w:hanging="200"/></w:pPr></w:lvl>
            </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="3"/></w:num></w:numbering>"#;
        let file = zip(&[
            ("word/numbering.xml", numbering),
            ("word/document.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
            ("word/styles.xml", styles),
            ("docProps/core.xml", "<cp:core><dc:title>Pay &amp; leave</dc:title></cp:core>"),
        ]);
        read("a", file).unwrap()
    }

    fn paragraph(properties: &str, text: &str) -> String {
        format!("<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>")
    }

    fn cell(properties: &str, text: &str) -> String {
        format!("<w:tc><w:tcPr>{properties}</w:tcPr>{}</w:tc>", paragraph("", text))
    }

    #[test]
    fn a_table_has_its_merges_headers_and_context() {
        let body = [
            &paragraph(r#"<w:pStyle w:val="Titre1"/>"#, "Salaries"),
            &paragraph("", "Table 2. Rates."),
            "<w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr>",
            &cell("", "Grade"),
            &cell(r#"<w:gridSpan w:val="2"/>"#, "Pay"),
            "</w:tr><w:tr>",
            &(cell(r#"<w:vMerge w:val="restart"/>"#, "A") + &cell("", "1") + &cell("", "2")),
            "</w:tr><w:tr>",
            &(cell("<w:vMerge/>", "") + &cell("", "3") + &cell("", "4")),
            r#"</w:tr><w:tr><w:trPr><w:gridBefore w:val="2"/></w:trPr>"#,
            &cell("", "5"),
            "</w:tr></w:tbl>",
        ];
        let found = document(&body.concat());
        let grid = &found.grids[0];
        assert_eq!(rows(grid), ["Grade|Pay|", "A|1|2", "|3|4", "||5"]);
        let span = |row, col, rows, cols| Span { row, col, rows, cols };
        assert_eq!(grid.spans, [span(0, 1, 1, 2), span(1, 0, 2, 1)]);
        assert_eq!(grid.header_rows, Some(1));
        assert_eq!(grid.caption.as_deref(), Some("Table 2. Rates."));
        assert_eq!(grid.section.as_deref(), Some("Salaries"));
        assert_eq!(found.title.as_deref(), Some("Pay & leave"));
    }

    #[test]
    fn a_cell_reads_as_word_shows_it_with_changes_accepted() {
        let amount = r#"<w:tc><w:p>
            <w:del><w:r><w:delText>900</w:delText></w:r></w:del>
            <w:ins><w:r><w:t>1,2</w:t></w:r></w:ins><w:r><w:t>00</w:t></w:r>
            <w:r><w:rPr><w:vanish/></w:rPr><w:t>9</w:t></w:r>
            <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>1</w:t></w:r>
            </w:p><w:p><w:r><w:t>a year</w:t></w:r></w:p></w:tc>"#;
        let found =
            document(&format!("<w:tbl><w:tr>{}{amount}</w:tr></w:tbl>", cell("", "R&amp;D")));
        assert_eq!(rows(&found.grids[0]), ["R&D|1,200¹\na year"]);
    }

    /// A table with these paragraphs down its first column.
    fn column(paragraphs: &[String]) -> Grid {
        let row = |first| format!("<w:tr><w:tc>{first}</w:tc>{}</w:tr>", cell("", "x"));
        let body = paragraphs.iter().map(row).collect::<String>();
        document(&format!("<w:tbl>{body}</w:tbl>")).grids.remove(0)
    }

    #[test]
    fn fonts_styles_and_fields_decide_what_a_run_shows() {
        let run =
            |properties, text| format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>");
        for (content, shown) in [
            (run("<w:strike/>", "40") + &run(r#"<w:strike w:val="0"/>"#, "45"), "45"),
            (run("", "45") + &run(r#"<w:rStyle w:val="Mark"/>"#, "1"), "45¹"),
            (run("", "45") + &run(r#"<w:position w:val="6"/>"#, "2"), "45²"),
            (r#"<w:pPr><w:pStyle w:val="Aside"/></w:pPr>"#.to_owned() + &run("", "9") + &run(r#"<w:vanish w:val="0"/>"#, "5"), "5"),
            ("<w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>".to_owned() + &run("", "5"), "5"),
            (r#"<w:r><w:sym w:font="Symbol" w:char="F02D"/><w:t>3</w:t></w:r>"#.to_owned(), "−3"),
            (run(r#"<w:rFonts w:ascii="Wingdings"/>"#, "ü"), "✓"),
            (r#"<w:r><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData></w:r>"#.to_owned(), "☒"),
        ] {
            assert_eq!(column(&[format!("<w:p>{content}</w:p>")]).cell(0, 0), shown);
        }
    }

    #[test]
    fn numbered_paragraphs_have_their_numbers_and_indents() {
        let item = |level| {
            paragraph(
                &format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>"#),
                "",
            )
        };
        let grid = column(&[0, 1, 1, 0, 1].map(item));
        assert_eq!(rows(&grid), ["Part I|x", "I.a|x", "I.b|x", "Part II|x", "II.a|x"]);
        assert_eq!([0, 1].map(|row| grid.row_styles[row].indent), [0.0, 2.0]);
    }
}
