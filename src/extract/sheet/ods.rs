//! Reads an OpenDocument spreadsheet. Calamine gives only its bare values, in which 7.5% is 0.075.

use std::collections::HashMap;

use calamine::DataRef;

use super::cells::{CellStyle, OutlineBand, SheetCells};
use super::notation::NumberFormat;
use super::{SheetKind, Visit};
use crate::extract::package::Package;
use crate::extract::runs::{Font, Runs};
use crate::extract::symbols::Symbols;
use crate::extract::xml::{Element, XmlNode};
use crate::extract::{ExtractError, OnProgress, limits, units};
use crate::model::grid::Span;

/// Comments, drawings, and the copies that tracked changes and links keep.
const SKIPPED: [&str; 7] =
    ["annotation", "shapes", "frame", "custom-shape", "g", "tracked-changes", "dde-links"];

/// A run of spaces is only an indent, and none is deeper than this.
const MAX_SPACES: usize = 100;

pub fn read(bytes: &[u8], report: OnProgress, visit: Visit) -> Result<(), ExtractError> {
    let mut package = Package::open(bytes, report)?;
    let mut locked = false;
    package.elements("META-INF/manifest.xml", |name, _| locked |= name == "encryption-data")?;
    if locked {
        return Err(ExtractError::Encrypted);
    }
    let (mut styles, mut table) = (OdsStyles::default(), None);
    package.elements("styles.xml", |name, element| styles.read(name, element))?;
    let mut in_body = false;
    package.walk("content.xml", &SKIPPED, |node| {
        match (node, &mut table) {
            (XmlNode::Start("body", _), _) => in_body = true,
            (XmlNode::Start("text" | "presentation" | "drawing", _), None) if in_body => {
                return Err(ExtractError::Unsupported {
                    found: "an OpenDocument file other than a spreadsheet",
                    remedy: "save it as DOCX or PDF",
                });
            }
            (XmlNode::Start("table", element), None) => {
                table = Some(OdsSheet::new(element, &styles))
            }
            (XmlNode::Start(name, element), None) => styles.read(name, element),
            (XmlNode::End("table"), _) => {
                if let Some(OdsSheet { name, hidden, cells, .. }) = table.take() {
                    visit(
                        &name,
                        if hidden { SheetKind::Hidden } else { SheetKind::Shown(Box::new(cells)) },
                    )?;
                }
            }
            (node, Some(table)) => table.visit(node, &styles)?,
            (_, None) => {}
        }
        Ok(())
    })
}

#[derive(Clone, Copy, Default)]
struct OdsStyle {
    font: Font,
    indent: f32,
    hides_sheet: bool,
}

#[derive(Default)]
struct OdsStyles {
    named: HashMap<String, OdsStyle>,
    /// The name of the one being read.
    current: Option<String>,
}

impl OdsStyles {
    fn get(&self, element: Element, attribute: &str) -> Option<OdsStyle> {
        self.named.get(&*element.get(attribute)?).copied()
    }

    fn read(&mut self, name: &str, element: Element) {
        if name.ends_with("style") || name == "page-layout" {
            let parent = self.get(element, "parent-style-name").unwrap_or_default();
            self.current = element.get("name").filter(|_| name == "style").map(String::from);
            self.named.extend(self.current.clone().map(|name| (name, parent)));
        }
        let Some(style) = self.current.as_ref().and_then(|name| self.named.get_mut(name)) else {
            return;
        };
        let OdsStyle { font, indent, hides_sheet } = style;
        match name {
            "text-properties" => {
                let struck = element.get("text-line-through-style").map(|line| line != "none");
                let raised = element
                    .get("text-position")
                    .map(|at| !at.starts_with(['0', '-']) && !at.starts_with("sub"));
                *font = Font {
                    bold: element
                        .get("font-weight")
                        .map_or(font.bold, |weight| units::is_bold(&weight)),
                    raised: raised.unwrap_or(font.raised),
                    void: struck.unwrap_or(font.void),
                    symbols: element
                        .get("font-name")
                        .map_or(font.symbols, |name| Symbols::of(&name)),
                };
            }
            "paragraph-properties" => {
                *indent = element
                    .get("margin-left")
                    .and_then(|left| units::ems(&left))
                    .unwrap_or(*indent);
            }
            "table-properties" => *hides_sheet = element.flag("display") == Some(false),
            _ => {}
        }
    }
}

#[derive(Default)]
struct OdsSheet {
    name: String,
    hidden: bool,
    cells: SheetCells,
    /// Where each run of columns ends, and the style of its cells.
    columns: Vec<(usize, OdsStyle)>,
    /// How many groups of rows or columns are open.
    level: usize,
    /// The current row and its repeats.
    rows: std::ops::Range<usize>,
    col: usize,
    cell: OdsCell,
}

#[derive(Default)]
struct OdsCell {
    repeats: usize,
    style: OdsStyle,
    /// None if its text is its value.
    value: Option<DataRef<'static>>,
    notation: Option<NumberFormat>,
    formula: bool,
    text: Runs,
    paragraphs: usize,
    /// Of the open paragraph and spans.
    fonts: Vec<Font>,
}

impl OdsSheet {
    fn new(element: Element, styles: &OdsStyles) -> Self {
        Self {
            name: element.get("name").unwrap_or_default().into_owned(),
            hidden: styles.get(element, "style-name").is_some_and(|style| style.hides_sheet),
            ..Self::default()
        }
    }

    fn visit(&mut self, node: XmlNode, styles: &OdsStyles) -> Result<(), ExtractError> {
        match node {
            XmlNode::Start("table-row-group" | "table-column-group", _) => self.level += 1,
            XmlNode::End("table-row-group" | "table-column-group") => {
                self.level = self.level.saturating_sub(1);
            }
            XmlNode::Start("table-column", element) => {
                let first = self.columns.last().map_or(0, |column| column.0);
                let end = first + element.count("number-columns-repeated").unwrap_or(1);
                let style = styles.get(element, "default-cell-style-name").unwrap_or_default();
                self.columns.push((end, style));
                self.cells.markup.cols.extend(OutlineBand::of(
                    first..end,
                    is_hidden(element),
                    self.level,
                ));
            }
            XmlNode::Start("table-row", element) => {
                let end = self.rows.end + element.count("number-rows-repeated").unwrap_or(1);
                (self.rows, self.col) = (self.rows.end..end, 0);
                let markup = &mut self.cells.markup;
                markup.filtered |= element.has("visibility", "filter");
                markup.rows.extend(OutlineBand::of(
                    self.rows.clone(),
                    is_hidden(element),
                    self.level,
                ));
            }
            XmlNode::Start("table-cell" | "covered-table-cell", element) => {
                self.start_cell(element, styles)
            }
            XmlNode::End("table-cell") => self.end_cell()?,
            XmlNode::End("covered-table-cell") => self.col += self.cell.repeats,
            _ => self.cell.visit(node, styles),
        }
        Ok(())
    }

    fn start_cell(&mut self, element: Element, styles: &OdsStyles) {
        let count = |name| element.count(name).unwrap_or(1);
        let (rows, cols) = (count("number-rows-spanned"), count("number-columns-spanned"));
        if rows > 1 || cols > 1 {
            self.cells.markup.spans.push(Span { row: self.rows.start, col: self.col, rows, cols });
        }
        let column = self.columns.get(self.columns.partition_point(|run| run.0 <= self.col));
        let style = styles.get(element, "style-name").or(column.map(|column| column.1));
        self.cell = OdsCell {
            repeats: count("number-columns-repeated"),
            style: style.unwrap_or_default(),
            value: value(element),
            notation: element.has("value-type", "percentage").then_some(NumberFormat::Percent),
            formula: element.get("formula").is_some() && element.get("value-type").is_none(),
            ..OdsCell::default()
        };
    }

    fn end_cell(&mut self) -> Result<(), ExtractError> {
        let OdsCell { repeats, style, value, notation, formula, mut text, paragraphs, .. } =
            std::mem::take(&mut self.cell);
        let (cols, text) = (self.col..self.col + repeats, text.take());
        self.col = cols.end;
        if value.is_none() && paragraphs == 0 {
            self.cells.markup.uncalculated.extend(formula.then_some((self.rows.start, cols.start)));
            return Ok(());
        }
        let is_number = matches!(value, Some(DataRef::Float(_)));
        let notation = notation.or_else(|| is_number.then(|| NumberFormat::showing(&text)));
        let style = CellStyle {
            blank: false,
            notation: notation.unwrap_or_default(),
            font: style.font,
            indent: style.indent,
        };
        if value.is_none() && text.trim().is_empty() {
            return Ok(());
        }
        let value = value.unwrap_or(DataRef::String(text));
        limits::check(self.rows.len().saturating_mul(repeats), limits::MAX_CELLS, "cells")?;
        let mut positions = itertools::iproduct!(self.rows.clone(), cols);
        positions.try_for_each(|at| self.cells.put(at, &value, &style))
    }
}

impl OdsCell {
    fn visit(&mut self, node: XmlNode, styles: &OdsStyles) {
        let font = self.fonts.last().copied();
        match (node, font) {
            (XmlNode::Start("p", _), _) => {
                self.text.push(if self.paragraphs > 0 { "\n" } else { "" }, Font::default());
                self.paragraphs += 1;
                self.fonts.push(Font::default());
            }
            (XmlNode::Start("span", element), Some(font)) => {
                self.fonts.push(styles.get(element, "style-name").map_or(font, |style| style.font));
            }
            (XmlNode::End("p" | "span"), _) => drop(self.fonts.pop()),
            (XmlNode::Start("s", element), Some(font)) => {
                self.text.push(&" ".repeat(element.count("c").unwrap_or(1).min(MAX_SPACES)), font);
            }
            (XmlNode::Start("tab", _), Some(font)) => self.text.push("\t", font),
            (XmlNode::Start("line-break", _), Some(font)) => self.text.push("\n", font),
            (XmlNode::Text(text), Some(font)) => self.text.push(text, font),
            _ => {}
        }
    }
}

fn value(cell: Element) -> Option<DataRef<'static>> {
    let text = |name| cell.get(name).map(String::from);
    match &*cell.get("value-type")? {
        "date" => text("date-value").map(DataRef::DateTimeIso),
        "time" => text("time-value").map(DataRef::DurationIso),
        "boolean" => {
            cell.get("boolean-value").map(|it| DataRef::Bool(it.eq_ignore_ascii_case("true")))
        }
        "float" | "percentage" | "currency" => cell.get("value")?.parse().ok().map(DataRef::Float),
        _ => text("string-value").filter(|text| !text.is_empty()).map(DataRef::String),
    }
}

fn is_hidden(line: Element) -> bool {
    line.get("visibility").is_some_and(|visibility| visibility != "visible")
}
