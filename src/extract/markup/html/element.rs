//! What one element means for the flow of text, by its tag, its role and its style.

use std::borrow::Cow;

use scraper::ElementRef;

use super::css::{CssStyle, Display};
use crate::extract::markup::flow::ParagraphRole;
use crate::extract::markup::table::CellMarkup;
use crate::extract::runs::Font;
use crate::extract::symbols::Symbols;

const UNSEEN: [&str; 8] =
    ["head", "script", "style", "template", "noscript", "datalist", "rt", "nav"];

const BLOCKS: [&str; 18] = [
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "dl",
    "dt",
    "dd",
    "pre",
    "blockquote",
    "section",
    "article",
    "main",
    "header",
    "footer",
    "figure",
    "summary",
    "center",
];

/// Editors give a picture its file's name as its description.
const PICTURE_ENDINGS: [&str; 6] = [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"];

#[derive(Debug)]
pub enum ElementKind<'a> {
    Table,
    RowGroup,
    Row,
    /// A row that is its own only cell.
    Band,
    Cell(CellMarkup),
    Caption,
    Block(ParagraphRole),
    Inline,
    Break,
    Rule,
    Text(Cow<'a, str>),
    /// What a picture stands for.
    Picture(&'a str),
}

/// What an element takes over from those around it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inherited {
    font: Font,
    invisible: bool,
    /// In ems, from the left of the cell.
    left: f32,
    text_indent: f32,
    pub linked: bool,
    /// The nearest table only lays out the page.
    in_layout: bool,
    in_head: bool,
}

impl Inherited {
    pub fn font(&self) -> Font {
        Font { void: self.font.void || self.invisible, ..self.font }
    }

    pub fn indent(&self) -> f32 {
        self.left + self.text_indent
    }

    /// What is inherited inside `element`.
    pub fn within(self, element: ElementRef, style: &CssStyle, kind: &ElementKind) -> Self {
        let (name, is_inline) = (element.value().name(), matches!(kind, ElementKind::Inline));
        let face = element.attr("face").map(Symbols::of);
        let font = Font {
            bold: style.bold.unwrap_or(self.font.bold || matches!(name, "b" | "strong" | "th")),
            raised: is_inline && (self.font.raised || name == "sup" || style.is_raised()),
            void: self.font.void || style.struck.unwrap_or(matches!(name, "s" | "del" | "strike")),
            symbols: style.symbols.or(face).unwrap_or(self.font.symbols),
        };
        let level = element.attr("aria-level").and_then(|level| level.parse::<u8>().ok());
        let left = match kind {
            ElementKind::Table | ElementKind::Row => level.map_or(0.0, f32::from),
            ElementKind::Cell(_) => self.left + style.padding,
            _ => self.left + style.padding + style.margin,
        };
        Self {
            font,
            invisible: style.invisible.unwrap_or(self.invisible),
            left,
            text_indent: style.text_indent.filter(|_| !is_inline).unwrap_or(self.text_indent),
            linked: self.linked || name == "a" && element.attr("href").is_some(),
            in_layout: if name == "table" {
                !matches!(kind, ElementKind::Table)
            } else {
                self.in_layout
            },
            in_head: name == "thead" || self.in_head && !matches!(kind, ElementKind::Table),
        }
    }
}

pub fn is_block(name: &str) -> bool {
    BLOCKS.contains(&name)
}

/// None for an element that is never shown.
pub fn kind<'a>(
    element: ElementRef<'a>,
    style: &CssStyle,
    around: Inherited,
) -> Option<ElementKind<'a>> {
    let name = element.value().name();
    let cell = |header| ElementKind::Cell(CellMarkup { header, ..extent(element) });
    Some(match (name, element.attr("role").unwrap_or("")) {
        _ if UNSEEN.contains(&name) => return None,
        ("table", "presentation" | "none") => ElementKind::Block(ParagraphRole::Body),
        ("table", _) | (_, "table" | "grid" | "treegrid") => ElementKind::Table,
        (_, "row") => ElementKind::Row,
        (_, "columnheader") => cell(true),
        (_, "cell" | "gridcell" | "rowheader") => cell(around.in_head),
        ("thead" | "tbody" | "tfoot" | "tr" | "td" | "th" | "caption", _) if around.in_layout => {
            ElementKind::Block(ParagraphRole::Body)
        }
        ("thead" | "tbody" | "tfoot", _) => ElementKind::RowGroup,
        ("tr", _) => ElementKind::Row,
        ("td" | "th", _) => {
            cell(around.in_head || name == "th" && element.attr("scope") != Some("row"))
        }
        ("caption", _) => ElementKind::Caption,
        ("br", _) => ElementKind::Break,
        ("hr", _) => ElementKind::Rule,
        ("input" | "select", _) => ElementKind::Text(format!(" {} ", entry(element)?).into()),
        ("img" | "svg", _) | (_, "img") => ElementKind::Picture(description(element)?),
        ("i" | "span", _) if !element.has_children() => {
            description(element).map_or(ElementKind::Inline, ElementKind::Picture)
        }
        ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) => ElementKind::Block(ParagraphRole::Heading),
        ("figcaption", _) => ElementKind::Block(ParagraphRole::Caption),
        ("li", _) => ElementKind::Block(ParagraphRole::Item),
        _ => match style.display {
            Some(Display::Block | Display::TableRow) => ElementKind::Block(ParagraphRole::Body),
            None | Some(Display::None) if is_block(name) => ElementKind::Block(ParagraphRole::Body),
            _ => ElementKind::Inline,
        },
    })
}

pub fn is_hidden(element: ElementRef, style: &CssStyle) -> bool {
    let marked = element.attr("hidden").is_some();
    style.clipped || style.display.map_or(marked, |display| display == Display::None)
}

fn extent(cell: ElementRef) -> CellMarkup {
    let count = |names: [&str; 2]| {
        names.iter().find_map(|name| cell.attr(name)?.trim().parse::<u16>().ok())
    };
    // Zero means the rest of the row group.
    let rows = count(["rowspan", "aria-rowspan"])
        .map_or(1, |rows| if rows == 0 { u16::MAX } else { rows });
    CellMarkup {
        rows: rows.into(),
        cols: count(["colspan", "aria-colspan"]).unwrap_or(1).into(),
        ..CellMarkup::default()
    }
}

/// What a form's control shows of what was entered.
fn entry(control: ElementRef<'_>) -> Option<Cow<'_, str>> {
    if control.value().name() == "select" {
        let options = || control.descendent_elements().filter(|e| e.value().name() == "option");
        let chosen = options().find(|option| option.attr("selected").is_some());
        return Some(chosen.or_else(|| options().next())?.text().collect());
    }
    match control.attr("type").unwrap_or("").to_ascii_lowercase().as_str() {
        "checkbox" | "radio" => {
            Some(if control.attr("checked").is_some() { "☒" } else { "☐" }.into())
        }
        "hidden" | "password" | "submit" | "reset" | "button" | "image" | "file" => None,
        _ => control.attr("value").map(Cow::from),
    }
}

fn description(picture: ElementRef<'_>) -> Option<&str> {
    let titled = || picture.child_elements().find(|e| e.value().name() == "title")?.text().next();
    let text = ["alt", "aria-label", "title"].iter().find_map(|name| picture.attr(name));
    let text = text.or_else(titled)?.trim();
    let is_file = PICTURE_ENDINGS.iter().any(|ending| text.to_ascii_lowercase().ends_with(ending));
    (!text.is_empty() && !is_file).then_some(text)
}
