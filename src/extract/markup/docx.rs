//! Reads the tables of a Word document, with its tracked changes accepted.

use std::collections::HashMap;
use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::flow::{Flow, Role};
use super::table::Cell;
use crate::extract::package::{self, Source, attribute, count_attribute};
use crate::extract::{ExtractError, Report, unpaged};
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

/// Word gives body text this outline level.
const BODY_LEVEL: usize = 9;

pub fn read(bytes: &[u8], report: Report) -> Result<Extraction, ExtractError> {
    let source = Source::new(bytes, report);
    let roles = package::parse_part(source.clone(), "word/styles.xml", style_roles)?;
    let mut body = Body { roles: roles.unwrap_or_default(), ..Body::default() };
    for part in ["word/document.xml", "word/document2.xml"] {
        package::parse_part(source.clone(), part, |xml| walk(xml, |node| body.visit(node)))?;
    }
    let title = package::parse_part(source, "docProps/core.xml", title)?.flatten();
    Ok(unpaged(SourceKind::Docx, title, body.flow.into_grids()))
}

enum Node<'a> {
    Start(&'a str, &'a BytesStart<'a>),
    End(&'a str),
    Text(&'a str),
}

/// Visits a part's elements by their local names. A skipped element has a start but no end.
fn walk(
    mut xml: Reader<&mut dyn BufRead>,
    mut visit: impl FnMut(Node) -> Result<(), ExtractError>,
) -> Result<(), ExtractError> {
    let (mut buffer, mut skipped, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(corrupt)? {
            Event::Start(element) => {
                let name = element.local_name();
                visit(Node::Start(name.as_ref(), &element))?;
                if SKIPPED.contains(&name.as_ref()) {
                    xml.read_to_end_into(element.name(), &mut skipped).map_err(corrupt)?;
                } else {
                    depth += 1;
                }
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                visit(Node::End(element.local_name().as_ref()))?;
            }
            Event::Text(text) => visit(Node::Text(&text))?,
            Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(corrupt)? {
                Some(c) => visit(Node::Text(c.encode_utf8(&mut [0; 4])))?,
                None => visit(Node::Text(resolve_predefined_entity(&entity).unwrap_or_default()))?,
            },
            Event::Eof if depth > 0 => return Err(corrupt("its text stops short")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// The role of each style, by id. Ids are translated, but the names of built-in styles are not.
fn style_roles(xml: Reader<&mut dyn BufRead>) -> Result<HashMap<String, Role>, ExtractError> {
    let (mut roles, mut id) = (HashMap::new(), String::new());
    walk(xml, |node| {
        let Node::Start(name, element) = node else { return Ok(()) };
        let role = match name {
            "style" => {
                id = attribute(element, "styleId").unwrap_or_default();
                None
            }
            "name" => attribute(element, "val").and_then(|name| named_role(&name)),
            "basedOn" => attribute(element, "val").and_then(|base| roles.get(&base).copied()),
            "outlineLvl" => Some(outline_role(element)),
            _ => None,
        };
        if let Some(role) = role {
            roles.entry(id.clone()).or_insert(role);
        }
        Ok(())
    })?;
    Ok(roles)
}

fn named_role(style: &str) -> Option<Role> {
    let style = style.to_lowercase();
    let heading = style.starts_with("heading").then_some(Role::Heading);
    heading.or(style.contains("caption").then_some(Role::Caption))
}

fn outline_role(level: &BytesStart) -> Role {
    let is_heading = count_attribute(level, "val").is_some_and(|level| level < BODY_LEVEL);
    if is_heading { Role::Heading } else { Role::Body }
}

fn title(xml: Reader<&mut dyn BufRead>) -> Result<Option<String>, ExtractError> {
    let (mut title, mut inside) = (String::new(), false);
    walk(xml, |node| {
        match node {
            Node::Start(name, _) => inside = name == "title",
            Node::Text(text) if inside => title.push_str(text),
            Node::Text(_) | Node::End(_) => inside = false,
        }
        Ok(())
    })?;
    Ok(Some(title.trim().to_owned()).filter(|title| !title.is_empty()))
}

#[derive(Default)]
struct Body {
    roles: HashMap<String, Role>,
    flow: Flow,
    role: Role,
    run: Run,
    /// The current row of each open table, outermost first.
    rows: Vec<Row>,
}

#[derive(Default)]
struct Run {
    in_text: bool,
    raised: bool,
    hidden: bool,
}

#[derive(Default)]
struct Row {
    header: bool,
    cell: Cell,
}

impl Body {
    fn visit(&mut self, node: Node) -> Result<(), ExtractError> {
        match node {
            Node::Start(name, element) => {
                self.start_text(name, element);
                self.start_table_part(name, element);
            }
            Node::Text(_) if !self.run.in_text || self.run.hidden => {}
            Node::Text(text) if self.run.raised => self.flow.superscript(text),
            Node::Text(text) => self.flow.text(text),
            Node::End("t") => self.run.in_text = false,
            Node::End("p") => self.flow.end_paragraph(std::mem::take(&mut self.role)),
            Node::End("tc") => {
                if let Some(row) = self.rows.last() {
                    self.flow.end_cell(Cell { header: row.header, ..row.cell })?;
                }
            }
            Node::End("tr") => drop(self.rows.pop()),
            Node::End("tbl") => self.flow.end_table()?,
            Node::End(_) => {}
        }
        Ok(())
    }

    fn start_text(&mut self, name: &str, element: &BytesStart) {
        match name {
            "pStyle" => {
                let style = attribute(element, "val").unwrap_or_default();
                self.role =
                    self.roles.get(&style).copied().or(named_role(&style)).unwrap_or_default();
            }
            "outlineLvl" => self.role = outline_role(element),
            "r" => self.run = Run::default(),
            "t" => self.run.in_text = true,
            "vertAlign" => {
                self.run.raised = attribute(element, "val").is_some_and(|v| v == "superscript")
            }
            "vanish" => self.run.hidden = is_on(element),
            "br" | "cr" => self.flow.line_break(),
            "tab" => self.flow.text(" "),
            "noBreakHyphen" => self.flow.text("-"),
            "tbl" => self.flow.start_table(),
            _ => {}
        }
    }

    fn start_table_part(&mut self, name: &str, element: &BytesStart) {
        let Some(table) = self.flow.table() else { return };
        if name == "tr" {
            table.start_row();
            self.rows.push(Row::default());
        }
        let Some(row) = self.rows.last_mut() else { return };
        match name {
            "tblHeader" => row.header = is_on(element),
            "gridBefore" => table.skip(count_attribute(element, "val").unwrap_or(0)),
            "tc" => row.cell = Cell::default(),
            "gridSpan" => row.cell.cols = count_attribute(element, "val").unwrap_or(1),
            "vMerge" => {
                row.cell.continues = attribute(element, "val").is_none_or(|v| v != "restart")
            }
            _ => {}
        }
    }
}

fn is_on(switch: &BytesStart) -> bool {
    !matches!(attribute(switch, "val").as_deref(), Some("0" | "false" | "off"))
}

fn corrupt(cause: impl ToString) -> ExtractError {
    ExtractError::corrupt("Word document", cause)
}

#[cfg(test)]
mod tests {
    use crate::extract::fixtures::{read, rows, zip};
    use crate::model::grid::{Extraction, Span};

    fn document(body: &str) -> Extraction {
        let styles = r#"<w:styles><w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style></w:styles>"#;
        let file = zip(&[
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
}
