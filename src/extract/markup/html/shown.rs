//! Lists what a browser shows of a page, with the style of each piece worked out.

use scraper::{ElementRef, Html};

use super::NODES_PER_REPORT;
use super::css::{Display, Stylesheet};
use super::element::{self, ElementKind, Inherited};
use crate::extract::runs::Font;
use crate::extract::{OnProgress, PageProgress};

/// A selector may look at each of an element's ancestors, so rules stop where browsers stop nesting.
const MAX_STYLED_DEPTH: usize = 512;

/// An element or a piece of text. Those inside it follow it in the list.
#[derive(Debug)]
pub struct HtmlNode<'a> {
    pub kind: ElementKind<'a>,
    /// Empty for text.
    pub tag: &'a str,
    /// The index after its last descendant.
    pub end: usize,
    pub font: Font,
    pub indent: f32,
    pub linked: bool,
    /// A style sheet makes it a table's row.
    pub styled_as_row: bool,
    pub opens_table: bool,
    pub closes_table: bool,
}

#[derive(Default)]
pub struct ShownHtml<'a> {
    pub nodes: Vec<HtmlNode<'a>>,
    /// Those with text in them.
    pub hidden_rows: usize,
    /// Where the last table and the last words are in `nodes`.
    last_table: Option<usize>,
    last_words: Option<usize>,
}

enum HtmlEvent<'a> {
    Text(&'a str),
    Enter(ElementRef<'a>),
    Leave,
}

struct OpenElement {
    index: usize,
    inherited: Inherited,
    hidden: bool,
    /// The page's `last_table` before it.
    last_table: Option<usize>,
}

impl<'a> ShownHtml<'a> {
    pub fn of(html: &'a Html, report: OnProgress) -> Self {
        let (sheet, no_rules) = (Stylesheet::of(html), Stylesheet::default());
        let (mut page, mut open) = (Self::default(), Vec::<OpenElement>::new());
        // Unclosed tags nest thousands deep, too deep for recursion.
        let mut steps = vec![HtmlEvent::Enter(html.root_element())];
        for count in 1.. {
            let around = open.last().map(|open| open.inherited).unwrap_or_default();
            match steps.pop() {
                Some(HtmlEvent::Text(text)) => {
                    page.push(ElementKind::Text(text.into()), "", around)
                }
                Some(HtmlEvent::Enter(element)) => {
                    let sheet = if open.len() < MAX_STYLED_DEPTH { &sheet } else { &no_rules };
                    open.extend(page.enter(element, sheet, around, &mut steps));
                }
                Some(HtmlEvent::Leave) => open.pop().into_iter().for_each(|open| page.leave(&open)),
                None => break,
            }
            if count % NODES_PER_REPORT == 0 {
                report(PageProgress::BUSY);
            }
        }
        page
    }

    fn push(&mut self, kind: ElementKind<'a>, tag: &'a str, inherited: Inherited) {
        let (index, is_table) = (self.nodes.len(), matches!(kind, ElementKind::Table));
        match &kind {
            ElementKind::Table => self.last_table = Some(index),
            ElementKind::Text(text) if !text.trim().is_empty() => self.last_words = Some(index),
            _ => {}
        }
        self.nodes.push(HtmlNode {
            kind,
            tag,
            end: index + 1,
            font: inherited.font(),
            indent: inherited.indent(),
            linked: inherited.linked,
            styled_as_row: false,
            opens_table: is_table,
            closes_table: is_table,
        });
    }

    fn enter(
        &mut self,
        element: ElementRef<'a>,
        sheet: &Stylesheet,
        around: Inherited,
        steps: &mut Vec<HtmlEvent<'a>>,
    ) -> Option<OpenElement> {
        let style = sheet.style(element);
        let kind = element::kind(element, &style, around)?;
        steps.push(HtmlEvent::Leave);
        if !matches!(kind, ElementKind::Text(_) | ElementKind::Picture(_)) {
            steps.extend(children_last_first(element));
        }
        let open = OpenElement {
            index: self.nodes.len(),
            inherited: around.within(element, &style, &kind),
            hidden: element::is_hidden(element, &style),
            last_table: self.last_table,
        };
        self.push(kind, element.value().name(), open.inherited);
        self.nodes[open.index].styled_as_row = style.display == Some(Display::TableRow);
        Some(open)
    }

    /// Takes out a hidden element, unless it is a table or holds one: that is usually a tab that a
    /// click reveals.
    fn leave(&mut self, open: &OpenElement) {
        self.nodes[open.index].end = self.nodes.len();
        let HtmlNode { kind, tag, .. } = &self.nodes[open.index];
        let is_inner =
            matches!(kind, ElementKind::RowGroup | ElementKind::Row | ElementKind::Cell(_));
        let is_tab = !is_inner && self.last_table != open.last_table;
        // Some pages stay hidden whole until their script has run.
        if !open.hidden || is_tab || matches!(*tag, "html" | "body") {
            return;
        }
        if matches!(kind, ElementKind::RowGroup | ElementKind::Row)
            && self.last_words > Some(open.index)
        {
            let rows = self.nodes[open.index..]
                .iter()
                .filter(|node| matches!(node.kind, ElementKind::Row));
            self.hidden_rows += rows.count();
        }
        self.nodes.truncate(open.index);
        self.last_table = open.last_table;
        self.last_words = self.last_words.min(open.index.checked_sub(1));
    }
}

/// A table's foot is shown last, wherever it is written.
fn children_last_first(element: ElementRef<'_>) -> impl Iterator<Item = HtmlEvent<'_>> {
    let children = element.children().rev().filter_map(|child| match child.value() {
        scraper::Node::Text(text) => Some(HtmlEvent::Text(text)),
        _ => ElementRef::wrap(child).map(HtmlEvent::Enter),
    });
    let is_foot =
        |step: &HtmlEvent| matches!(step, HtmlEvent::Enter(e) if e.value().name() == "tfoot");
    let (feet, others): (Vec<_>, Vec<_>) = children.partition(is_foot);
    feet.into_iter().chain(others)
}
