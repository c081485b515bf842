//! The numbers that Word puts before paragraphs, which the file does not hold as text.

use std::collections::HashMap;

use super::styles::Properties;
use crate::extract::xml::Element;

const LEVELS: usize = 9;

/// Letters and Roman numerals stop here, since they grow with the number.
const LAST_LETTERED: usize = 3999;

#[derive(Default)]
pub struct ListNumbers {
    schemes: HashMap<usize, Scheme>,
    lists: HashMap<usize, List>,
    /// What is being read.
    owner: Option<Owner>,
    level: usize,
}

#[derive(Clone, Copy)]
enum Owner {
    Scheme(usize),
    List(usize),
}

/// Lists of one scheme count on from each other.
#[derive(Default)]
struct Scheme {
    levels: [ListLevel; LEVELS],
    /// The last number at each level.
    counts: [Option<usize>; LEVELS],
}

#[derive(Default)]
struct List {
    scheme: usize,
    levels: [ListLevel; LEVELS],
    /// Where it starts a level's count again.
    restarts: [Option<usize>; LEVELS],
}

#[derive(Clone, Default)]
struct ListLevel {
    start: usize,
    format: String,
    /// Such as `%1.%2`, in which `%1` is the number at the first level.
    pattern: String,
    indents: Properties,
}

impl ListNumbers {
    /// Takes the next element of the part that defines lists.
    pub fn read(&mut self, name: &str, element: Element) {
        match name {
            "abstractNum" => self.owner = element.count("abstractNumId").map(Owner::Scheme),
            "num" => self.owner = element.count("numId").map(Owner::List),
            "lvl" | "lvlOverride" => {
                self.level = element.count("ilvl").unwrap_or(0).min(LEVELS - 1)
            }
            _ => {}
        }
        let levels = match self.owner {
            Some(Owner::Scheme(id)) => &mut self.schemes.entry(id).or_default().levels,
            Some(Owner::List(id)) => {
                let list = self.lists.entry(id).or_default();
                if name == "startOverride" {
                    list.restarts[self.level] = element.count("val");
                } else if name == "abstractNumId" {
                    list.scheme = element.count("val").unwrap_or(0);
                    list.levels = self.schemes.entry(list.scheme).or_default().levels.clone();
                }
                &mut list.levels
            }
            None => return,
        };
        let (level, value) = (&mut levels[self.level], || element.get("val").unwrap_or_default());
        match name {
            "start" | "startOverride" => level.start = element.count("val").unwrap_or(0),
            "numFmt" => level.format = value().into_owned(),
            "lvlText" => level.pattern = value().into_owned(),
            "ind" => level.indents.set(name, element),
            _ => {}
        }
    }

    /// Counts one more paragraph, and gives its label and its level's indents. A bullet is no label.
    pub fn next(&mut self, list: usize, depth: usize) -> Option<(String, Properties)> {
        let list = self.lists.get_mut(&list)?;
        let (level, counts) =
            (list.levels.get(depth)?, &mut self.schemes.get_mut(&list.scheme)?.counts);
        let following = counts[depth].map_or(level.start, |count| count + 1);
        counts[depth] = Some(list.restarts[depth].take().unwrap_or(following));
        counts[depth + 1..].fill(None);

        let mut label =
            if level.format == "bullet" { String::new() } else { level.pattern.clone() };
        for (index, outer) in list.levels[..=depth].iter().enumerate() {
            let number = *counts[index].get_or_insert(outer.start);
            label = label.replace(&format!("%{}", index + 1), &numeral(number, &outer.format));
        }
        Some((label, level.indents))
    }
}

fn numeral(number: usize, format: &str) -> String {
    let lettered = (1..=LAST_LETTERED).contains(&number);
    match format {
        "none" => String::new(),
        "decimalZero" => format!("{number:02}"),
        "upperLetter" if lettered => letters(number),
        "lowerLetter" if lettered => letters(number).to_lowercase(),
        "upperRoman" if lettered => roman(number),
        "lowerRoman" if lettered => roman(number).to_lowercase(),
        _ => number.to_string(),
    }
}

/// After `Z` come `AA` and `BB`.
fn letters(number: usize) -> String {
    char::from(b'A' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26))
}

fn roman(mut number: usize) -> String {
    let signs = ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"];
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut numeral = String::new();
    for (sign, value) in signs.into_iter().zip(values) {
        numeral += &sign.repeat(number / value);
        number %= value;
    }
    numeral
}
