//! How Word sets a paragraph or a run, by its styles and its own properties.

use std::collections::HashMap;

use crate::extract::markup::flow::ParagraphRole;
use crate::extract::runs::Font;
use crate::extract::symbols::Symbols;
use crate::extract::units::POINTS_PER_EM;
use crate::extract::xml::Element;

/// Word gives body text this outline level.
const BODY_LEVEL: usize = 9;

/// Text that is lifted by so many half points is raised. Less only evens out a line.
const RAISED_HALF_POINTS: f32 = 4.0;

const TWIPS_PER_EM: f32 = 20.0 * POINTS_PER_EM;

/// No real style has more ancestors, and a damaged one may be its own.
const MAX_BASES: usize = 20;

/// What one style, paragraph or run states. The rest is inherited.
#[derive(Clone, Copy, Debug, Default)]
pub struct Properties {
    pub role: Option<ParagraphRole>,
    /// The list that numbers the paragraph, and its level there.
    pub list: Option<usize>,
    pub level: Option<usize>,
    /// In twips: of the paragraph, and of its first line from there.
    left: Option<f32>,
    first_line: Option<f32>,
    bold: Option<bool>,
    superscript: Option<bool>,
    lifted: Option<bool>,
    struck: Option<bool>,
    struck_twice: Option<bool>,
    hidden: Option<bool>,
    symbols: Option<Option<Symbols>>,
}

impl Properties {
    pub fn set(&mut self, name: &str, element: Element) {
        let number = |name| element.get(name)?.parse::<i32>().ok().map(|number| number as f32);
        match name {
            "outlineLvl" => {
                let is_heading = element.count("val").is_some_and(|level| level < BODY_LEVEL);
                self.role =
                    Some(if is_heading { ParagraphRole::Heading } else { ParagraphRole::Body });
            }
            "numId" => self.list = element.count("val"),
            "ilvl" => self.level = element.count("val"),
            "ind" => {
                self.left = number("left").or(number("start")).or(self.left);
                let hanging = number("hanging").map(|twips| -twips);
                self.first_line = hanging.or(number("firstLine")).or(self.first_line);
            }
            "b" => self.bold = Some(element.is_on()),
            "vertAlign" => self.superscript = Some(element.has("val", "superscript")),
            "position" => self.lifted = number("val").map(|lift| lift >= RAISED_HALF_POINTS),
            "strike" => self.struck = Some(element.is_on()),
            "dstrike" => self.struck_twice = Some(element.is_on()),
            "vanish" => self.hidden = Some(element.is_on()),
            "rFonts" => {
                self.symbols = element.get("ascii").map(|font| Symbols::of(&font)).or(self.symbols)
            }
            _ => {}
        }
    }

    pub fn or(self, base: Self) -> Self {
        Self {
            role: self.role.or(base.role),
            list: self.list.or(base.list),
            level: self.level.or(base.level),
            left: self.left.or(base.left),
            first_line: self.first_line.or(base.first_line),
            bold: self.bold.or(base.bold),
            superscript: self.superscript.or(base.superscript),
            lifted: self.lifted.or(base.lifted),
            struck: self.struck.or(base.struck),
            struck_twice: self.struck_twice.or(base.struck_twice),
            hidden: self.hidden.or(base.hidden),
            symbols: self.symbols.or(base.symbols),
        }
    }

    pub fn font(self) -> Font {
        Font {
            bold: self.bold == Some(true),
            raised: [self.superscript, self.lifted].contains(&Some(true)),
            void: [self.struck, self.struck_twice, self.hidden].contains(&Some(true)),
            symbols: self.symbols.flatten(),
        }
    }

    /// Of the first line, in ems.
    pub fn indent(self) -> f32 {
        (self.left.unwrap_or(0.0) + self.first_line.unwrap_or(0.0)) / TWIPS_PER_EM
    }
}

#[derive(Default)]
pub struct DocxStyles {
    by_id: HashMap<String, DocxStyle>,
    /// The id of the one being read.
    current: String,
}

#[derive(Default)]
struct DocxStyle {
    base: Option<String>,
    properties: Properties,
}

impl DocxStyles {
    /// Takes the next element of the part that defines styles.
    pub fn read(&mut self, name: &str, element: Element) {
        if name == "style" {
            self.current = element.get("styleId").unwrap_or_default().into_owned();
            self.by_id.insert(self.current.clone(), DocxStyle::default());
        }
        let Some(style) = self.by_id.get_mut(&self.current) else { return };
        match name {
            "name" => style.properties.role = element.get("val").and_then(|name| named_role(&name)),
            "basedOn" => style.base = element.get("val").map(String::from),
            "outlineLvl" if style.properties.role.is_some() => {}
            _ => style.properties.set(name, element),
        }
    }

    /// Adds one of a paragraph's or a run's properties, which may name a style.
    pub fn apply(&self, properties: &mut Properties, name: &str, element: Element) {
        if !matches!(name, "pStyle" | "rStyle") {
            return properties.set(name, element);
        }
        let id = element.get("val").unwrap_or_default();
        let base = |style: &&DocxStyle| self.by_id.get(style.base.as_ref()?);
        let styles = std::iter::successors(self.by_id.get(&*id), base).take(MAX_BASES);
        *properties = styles.fold(*properties, |own, style| own.or(style.properties));
        properties.role = properties.role.or_else(|| named_role(&id));
    }
}

/// The ids of styles are translated, but the names of built-in ones are not.
fn named_role(style: &str) -> Option<ParagraphRole> {
    let style = style.to_lowercase();
    let heading = style.starts_with("heading").then_some(ParagraphRole::Heading);
    heading.or(style.contains("caption").then_some(ParagraphRole::Caption))
}
