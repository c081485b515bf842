//! As much of CSS as decides what a reader sees of a table's text.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use scraper::{ElementRef, Html, Selector};

use crate::extract::symbols::Symbols;
use crate::extract::units::{ems, is_bold};

/// Each rule for a name is tried on each element of that name. Real pages have far fewer.
const MAX_RULES_PER_NAME: usize = 100;

/// Selectors that look along all of an element's siblings or descendants.
const COSTLY: [&str; 4] = ["~", ":nth-", "-of-type", ":has("];

/// Text that is lifted by so many ems is raised. Less only evens out a line.
const RAISE: f32 = 0.15;

/// Text that is moved so many ems to the left is off the screen.
const OFF_SCREEN: f32 = -50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Display {
    None,
    Inline,
    Block,
    TableRow,
}

#[derive(Clone, Copy, Debug)]
enum Declaration {
    Display(Display),
    Invisible(bool),
    Clipped(bool),
    Bold(bool),
    Struck(bool),
    Raised(bool),
    Relative(bool),
    Lifted(bool),
    Symbols(Option<Symbols>),
    Padding(f32),
    Margin(f32),
    TextIndent(f32),
}

/// What is declared for one element. Lengths are in ems, on the left.
#[derive(Clone, Copy, Debug, Default)]
pub struct CssStyle {
    pub display: Option<Display>,
    pub invisible: Option<bool>,
    /// It is kept for screen readers only.
    pub clipped: bool,
    pub bold: Option<bool>,
    pub struck: Option<bool>,
    raised: bool,
    relative: bool,
    lifted: bool,
    pub symbols: Option<Option<Symbols>>,
    pub padding: f32,
    pub margin: f32,
    pub text_indent: Option<f32>,
}

impl CssStyle {
    /// Filings raise a note's mark with `position: relative; top: -3pt`.
    pub fn is_raised(&self) -> bool {
        self.raised || self.relative && self.lifted
    }

    fn set(&mut self, declaration: Declaration) {
        match declaration {
            Declaration::Display(display) => self.display = Some(display),
            Declaration::Invisible(invisible) => self.invisible = Some(invisible),
            Declaration::Clipped(clipped) => self.clipped = clipped,
            Declaration::Bold(bold) => self.bold = Some(bold),
            Declaration::Struck(struck) => self.struck = Some(struck),
            Declaration::Raised(raised) => self.raised = raised,
            Declaration::Relative(relative) => self.relative = relative,
            Declaration::Lifted(lifted) => self.lifted = lifted,
            Declaration::Symbols(symbols) => self.symbols = Some(symbols),
            Declaration::Padding(ems) => self.padding = ems,
            Declaration::Margin(ems) => self.margin = ems,
            Declaration::TextIndent(ems) => self.text_indent = Some(ems),
        }
    }
}

/// The declarations of a block that matter here, and whether each is `!important`.
fn declarations(block: &str) -> Vec<(Declaration, bool)> {
    let block = block.to_ascii_lowercase();
    let parsed = block.split(';').filter_map(|text| {
        let (property, value) = text.split_once(':')?;
        let (value, important) =
            value.split_once('!').map_or((value, false), |(value, _)| (value, true));
        Some((declaration(property.trim(), value.trim())?, important))
    });
    parsed.collect()
}

fn declaration(property: &str, value: &str) -> Option<Declaration> {
    let left = || match value.split_whitespace().collect_vec()[..] {
        [left] | [_, left] | [_, left, _] | [_, _, _, left] => ems(left).unwrap_or(0.0),
        _ => 0.0,
    };
    Some(match property {
        "display" => Declaration::Display(match value {
            "none" => Display::None,
            "table-row" => Display::TableRow,
            "block" | "flex" | "grid" | "list-item" | "table" | "table-cell" => Display::Block,
            _ => Display::Inline,
        }),
        "visibility" => Declaration::Invisible(matches!(value, "hidden" | "collapse")),
        "clip" => Declaration::Clipped(value.starts_with("rect(")),
        "clip-path" if value == "inset(50%)" => Declaration::Clipped(true),
        "left" if ems(value)? < OFF_SCREEN => Declaration::Clipped(true),
        "font-weight" | "font" => Declaration::Bold(value.split_whitespace().any(is_bold)),
        "font-family" => {
            Declaration::Symbols(Symbols::of(value.split(',').next()?.trim_matches(['"', '\''])))
        }
        "text-decoration" | "text-decoration-line" => {
            Declaration::Struck(value.contains("line-through"))
        }
        "vertical-align" => Declaration::Raised(value == "super"),
        "position" => Declaration::Relative(value == "relative"),
        "top" => Declaration::Lifted(ems(value)? < -RAISE),
        "bottom" => Declaration::Lifted(ems(value)? > RAISE),
        "padding" | "padding-left" | "padding-inline-start" => Declaration::Padding(left()),
        "margin" | "margin-left" | "margin-inline-start" => Declaration::Margin(left()),
        "text-indent" => Declaration::TextIndent(left()),
        _ => return None,
    })
}

/// The rules of a page's own `style` elements.
#[derive(Default)]
pub struct Stylesheet {
    /// By a name that the elements they select must have: `td`, `.note` or `#rates`, or else none.
    rules: HashMap<String, Vec<CssRule>>,
    count: usize,
}

struct CssRule {
    selector: Selector,
    /// Its ids, classes and tags, and its place in the page. The greatest wins.
    rank: [usize; 4],
    declarations: Vec<(Declaration, bool)>,
}

impl Stylesheet {
    pub fn of(page: &Html) -> Self {
        let mut sheet = Self::default();
        let elements = page.root_element().descendent_elements();
        for style in elements.filter(|element| element.value().name() == "style") {
            if style.attr("media").is_none_or(suits_wide_screen) {
                sheet.read(&style.text().collect::<String>());
            }
        }
        sheet
    }

    fn read(&mut self, css: &str) {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?s)/\*.*?(\*/|$)|<!--|-->").expect("the pattern is valid")
        });
        // What opens each enclosing block, and whether it and all around it are in force.
        let mut open: Vec<(&str, bool)> = Vec::new();
        let css = COMMENT.replace_all(css, " ");
        for piece in css.split_inclusive(['{', '}']) {
            if let Some(before) = piece.strip_suffix('{') {
                let prelude = before.rsplit(';').next().unwrap_or(before).trim();
                let suits = prelude.strip_prefix("@media").map_or_else(
                    || !prelude.starts_with('@') || prelude.starts_with("@layer"),
                    suits_wide_screen,
                );
                let inside = open.last().is_none_or(|(outer, on)| *on && outer.starts_with('@'));
                open.push((prelude, suits && inside));
            } else if let Some((selectors, true)) = open.pop() {
                let declarations = declarations(piece.trim_end_matches('}'));
                if !declarations.is_empty() {
                    selectors.split(',').for_each(|text| self.add(text.trim(), &declarations));
                }
            }
        }
    }

    fn add(&mut self, text: &str, declarations: &[(Declaration, bool)]) {
        let is_cheap = !COSTLY.iter().any(|costly| text.contains(costly));
        let Some(selector) = Selector::parse(text).ok().filter(|_| is_cheap) else { return };
        let mut compounds = text.split([' ', '>', '+']).filter(|compound| !compound.is_empty());
        let tags = compounds.clone().filter(|c| c.starts_with(char::is_alphabetic)).count();
        self.count += 1;
        let rank =
            [text.matches('#').count(), text.matches(['.', '[', ':']).count(), tags, self.count];
        let subject =
            compounds.next_back().and_then(|last| last.split([':', '[']).next()).unwrap_or("");
        let name = &subject[subject.rfind(['.', '#']).unwrap_or(0)..];
        let rules = self.rules.entry(name.trim_matches('*').to_ascii_lowercase()).or_default();
        if rules.len() < MAX_RULES_PER_NAME {
            rules.push(CssRule { selector, rank, declarations: declarations.to_vec() });
        }
    }

    /// The style of an element, from these rules and its own attribute.
    pub fn style(&self, element: ElementRef) -> CssStyle {
        let tag = element.value();
        let classes = tag.classes().map(|class| format!(".{class}"));
        let names = [String::new(), tag.name().to_owned()].into_iter().chain(classes);
        let names = names.chain(tag.id().map(|id| format!("#{id}")));
        let rules = names.filter_map(|name| self.rules.get(&name.to_ascii_lowercase())).flatten();
        let rules =
            rules.filter(|rule| rule.selector.matches(&element)).sorted_by_key(|rule| rule.rank);
        let own = element.attr("style").map(declarations).unwrap_or_default();
        let all = rules.flat_map(|rule| &rule.declarations).chain(&own);
        let mut style = CssStyle::default();
        all.sorted_by_key(|(_, important)| important)
            .for_each(|&(declared, _)| style.set(declared));
        style
    }
}

/// `(min-width: 768px)` does, while `(max-width: 600px)` and `print` do not.
fn suits_wide_screen(queries: &str) -> bool {
    queries.to_ascii_lowercase().split(',').any(|query| {
        query.split(" and ").map(|term| term.trim().trim_start_matches("only ")).all(|term| {
            matches!(term, "" | "all" | "screen")
                || term.replace(' ', "").starts_with("(min-width:")
        })
    })
}
