//! What calamine does not give of an XLSX file: rich text, outlines, hidden lines, the tables that
//! it defines, and formulas with no value.

use std::collections::HashMap;

use super::cells::{Markup, OutlineBand, Position};
use crate::extract::package::Package;
use crate::extract::runs::{Font, Runs};
use crate::extract::symbols::Symbols;
use crate::extract::xml::{Element, XmlNode};
use crate::extract::{ExtractError, OnProgress};
use crate::model::grid::Span;

const WORKBOOK: &str = "xl/workbook.xml";

/// Phonetic guides, and extensions, which reuse the names of a sheet's elements.
const SKIPPED: [&str; 4] = ["rPh", "extLst", "customSheetViews", "AlternateContent"];

pub struct XlsxBook<'a> {
    package: Package<'a>,
    /// The part that holds each sheet.
    sheets: Vec<String>,
    /// What shows of the shared strings that are set in several fonts, by their index.
    rich: HashMap<usize, String>,
    /// Its writer asks for every formula to be calculated on opening.
    recalculates: bool,
}

impl<'a> XlsxBook<'a> {
    pub fn open(bytes: &'a [u8], report: OnProgress<'a>) -> Result<Self, ExtractError> {
        let mut package = Package::open(bytes, report)?;
        let relations = package.relations(WORKBOOK)?;
        let (mut sheets, mut recalculates) = (Vec::new(), false);
        package.elements(WORKBOOK, |name, element| match name {
            "sheet" => sheets.push(related(&relations, element).unwrap_or_default()),
            "calcPr" => recalculates = element.flag("fullCalcOnLoad") == Some(true),
            _ => {}
        })?;
        let (mut rich, mut text, mut index) = (HashMap::new(), RichText::default(), 0);
        package.walk("xl/sharedStrings.xml", &SKIPPED, |node| {
            text.visit(node);
            if let XmlNode::End("si") = node {
                rich.extend(text.take().map(|shown| (index, shown)));
                index += 1;
            }
            Ok(())
        })?;
        Ok(Self { package, sheets, rich, recalculates })
    }

    pub fn markup(&mut self, index: usize) -> Result<Markup, ExtractError> {
        let Some(part) = self.sheets.get(index) else { return Ok(Markup::default()) };
        let relations = self.package.relations(part)?;
        let (mut sheet, mut tables) = (Worksheet::default(), Vec::new());
        self.package.walk(part, &SKIPPED, |node| {
            if let XmlNode::Start("tablePart", element) = node {
                tables.extend(related(&relations, element));
            }
            sheet.visit(node, &self.rich);
            Ok(())
        })?;
        let Worksheet { mut markup, zeros, calculated, .. } = sheet;
        // Tables, pivot tables and drawings are all parts of their own.
        markup.painted |=
            relations.values().any(|part| part.contains("table") || part.contains("/drawing"));
        // Some libraries store 0 for every formula, and leave the rest to Excel.
        if self.recalculates && !calculated {
            markup.rich.extend(zeros.iter().map(|&at| (at, String::new())));
            markup.uncalculated.extend(zeros);
        }
        for table in tables {
            self.package.elements(&table, |name, element| match name {
                "table" if element.count("headerRowCount") != Some(0) => {
                    markup.headers.extend(area(element).map(|area| (area.row, area.col)));
                }
                "filterColumn" => markup.filtered = true,
                _ => {}
            })?;
        }
        Ok(markup)
    }
}

fn related(relations: &HashMap<String, String>, element: Element) -> Option<String> {
    relations.get(&*element.get("id")?).cloned()
}

#[derive(Default)]
struct Worksheet {
    markup: Markup,
    /// Rows and cells need not state their place if they follow the last.
    next: Position,
    cell: XlsxCell,
    inline: RichText,
    /// The formulas whose stored value is 0.
    zeros: Vec<Position>,
    /// Some formula has another stored value.
    calculated: bool,
}

#[derive(Default)]
struct XlsxCell {
    at: Position,
    shared: bool,
    /// Its formula gives text, which may be empty.
    textual: bool,
    formula: bool,
    in_value: bool,
    /// Whether the stored value is 0, if there is one.
    zero: Option<bool>,
}

impl Worksheet {
    fn visit(&mut self, node: XmlNode, rich: &HashMap<usize, String>) {
        self.inline.visit(node);
        match node {
            XmlNode::Start(name, element) => self.start(name, element),
            XmlNode::Text(value) if self.cell.in_value => {
                self.cell.zero = Some(value == "0");
                let index = self.cell.shared.then(|| value.trim().parse().ok()).flatten();
                let shown = index.and_then(|index| rich.get(&index));
                self.markup.rich.extend(shown.map(|shown| (self.cell.at, shown.clone())));
            }
            XmlNode::End("v") => self.cell.in_value = false,
            XmlNode::End("is") => {
                self.markup.rich.extend(self.inline.take().map(|t| (self.cell.at, t)))
            }
            XmlNode::End("c") if self.cell.formula => match self.cell.zero {
                None if !self.cell.textual => self.markup.uncalculated.push(self.cell.at),
                Some(true) => self.zeros.push(self.cell.at),
                _ => self.calculated = true,
            },
            XmlNode::End("row") => self.next = (self.next.0 + 1, 0),
            _ => {}
        }
    }

    fn start(&mut self, name: &str, element: Element) {
        let number = |name| element.count(name).map(|number| number.saturating_sub(1));
        let band = |lines| {
            let level = element.count("outlineLevel").unwrap_or(0);
            OutlineBand::of(lines, element.flag("hidden") == Some(true), level)
        };
        match name {
            "c" => {
                let at = element.get("r").and_then(|at| position(&at)).unwrap_or(self.next);
                let kind = element.get("t").unwrap_or_default();
                self.cell = XlsxCell {
                    at,
                    shared: kind == "s",
                    textual: kind == "str",
                    ..XlsxCell::default()
                };
                self.next.1 = at.1 + 1;
            }
            "f" => self.cell.formula = true,
            "v" => self.cell.in_value = true,
            "row" => {
                let row = number("r").unwrap_or(self.next.0);
                self.next = (row, 0);
                self.markup.rows.extend(band(row..row + 1));
            }
            "col" => {
                let cols = number("min").zip(element.count("max"));
                self.markup.cols.extend(cols.and_then(|(first, end)| band(first..end)));
            }
            "conditionalFormatting" => self.markup.painted = true,
            "mergeCell" => self.markup.spans.extend(area(element)),
            "filterColumn" => self.markup.filtered = true,
            "sheetPr" => self.markup.filtered = element.flag("filterMode") == Some(true),
            _ => {}
        }
    }
}

/// Follows the runs of one string at a time.
#[derive(Default)]
struct RichText {
    runs: Runs,
    /// That of the current run. Text outside runs is plain, and is left to calamine.
    font: Option<Font>,
    in_text: bool,
    /// Some run is not read as it is stored.
    differs: bool,
}

impl RichText {
    fn visit(&mut self, node: XmlNode) {
        let Some(font) = &mut self.font else {
            self.font = matches!(node, XmlNode::Start("r", _)).then(Font::default);
            return;
        };
        match node {
            XmlNode::Start("vertAlign", element) => font.raised = element.has("val", "superscript"),
            XmlNode::Start("strike", element) => font.void = element.is_on(),
            XmlNode::Start("rFont", element) => {
                font.symbols = element.get("val").and_then(|name| Symbols::of(&name));
            }
            XmlNode::Start("t", _) => self.in_text = true,
            XmlNode::Text(text) if self.in_text => {
                self.differs |= *font != Font::default();
                self.runs.push(&text.replace("_x000D_", ""), *font);
            }
            XmlNode::End("t") => self.in_text = false,
            XmlNode::End("r") => self.font = None,
            _ => {}
        }
    }

    /// What shows of the string that has ended, unless that is what is stored.
    fn take(&mut self) -> Option<String> {
        let mut ended = std::mem::take(self);
        ended.differs.then(|| ended.runs.take())
    }
}

/// The cells from one corner to the other.
pub fn span((row, col): Position, (bottom, right): Position) -> Span {
    Span { row, col, rows: bottom.saturating_sub(row) + 1, cols: right.saturating_sub(col) + 1 }
}

/// From a reference such as `B2:D5`.
fn area(element: Element) -> Option<Span> {
    let reference = element.get("ref")?;
    let (first, last) = reference.split_once(':')?;
    Some(span(position(first)?, position(last)?))
}

/// From a reference such as `B5`.
fn position(reference: &str) -> Option<Position> {
    let (letters, digits) = reference.split_at(reference.find(|c: char| c.is_ascii_digit())?);
    let mut letters = letters.chars().filter_map(|letter| letter.to_digit(36));
    let col = letters.try_fold(0_u32, |col, digit| col.checked_mul(26)?.checked_add(digit - 9))?;
    Some((digits.parse::<u32>().ok()?.checked_sub(1)? as usize, col.checked_sub(1)? as usize))
}
