//! One TOML file of words.

use std::collections::BTreeMap;

use pure_rust_locales::{Locale, locale_match};
use serde::{Deserialize, Serialize};

use super::{Gloss, Term};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pack {
    /// Where its names of months and days come from.
    pub(super) locales: Vec<LocaleName>,
    /// What tesseract calls its language.
    pub(super) ocr: Option<String>,
    /// Each line holds words that can name the same thing.
    pub(super) synonyms: Vec<String>,
    /// Each line holds words that exclude one another.
    pub(super) contrasts: Vec<String>,
    pub(super) words: BTreeMap<Term, Vec<String>>,
    /// Spellings that its locales lack.
    pub(super) months: BTreeMap<String, MonthNumber>,
    pub(super) cardinals: BTreeMap<String, u8>,
    pub(super) ordinals: BTreeMap<String, u8>,
    /// Signs, each with its ISO code, or with itself if several currencies share it.
    pub(super) currencies: BTreeMap<String, String>,
    /// Nouns that say what amounts are, each with the name that it gives their column.
    pub(super) measures: BTreeMap<String, String>,
    /// Short forms and other spellings in headers, each with what it stands for.
    pub(super) spellings: BTreeMap<String, String>,
    /// Each standard value, with the phrases that state it.
    pub(super) meanings: BTreeMap<Gloss, BTreeMap<String, Vec<String>>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct PackError {
    line: usize,
    cause: String,
}

impl Pack {
    pub fn parse(text: &str) -> Result<Self, PackError> {
        toml::from_str(text).map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            PackError { line: before.matches('\n').count() + 1, cause: error.message().to_owned() }
        })
    }
}

/// A locale that is known to exist, such as `de_DE`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct LocaleName(String);

impl TryFrom<String> for LocaleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.parse::<Locale>() {
            Ok(_) => Ok(Self(name)),
            Err(_) => Err(format!("there is no locale {name:?}; write one such as \"pl_PL\"")),
        }
    }
}

impl LocaleName {
    fn locale(&self) -> Locale {
        self.0.parse().unwrap_or_default()
    }

    /// Full and short names, each with its month's number.
    pub fn months(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let locale = self.locale();
        let lists = [
            Some(locale_match!(locale => LC_TIME::MON)),
            Some(locale_match!(locale => LC_TIME::ABMON)),
            locale_match!(locale => LC_TIME::ALT_MON),
        ];
        lists.into_iter().flatten().flat_map(|names| names.iter().copied().zip(1..))
    }

    /// The full names of its months, and those of its days.
    pub fn calendar_sets(&self) -> [&'static [&'static str]; 2] {
        let locale = self.locale();
        [locale_match!(locale => LC_TIME::MON), locale_match!(locale => LC_TIME::DAY)]
    }

    pub fn weekdays(&self) -> impl Iterator<Item = &'static str> {
        let locale = self.locale();
        let short = locale_match!(locale => LC_TIME::ABDAY);
        locale_match!(locale => LC_TIME::DAY).iter().chain(short).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(super) struct MonthNumber(pub u32);

impl TryFrom<u32> for MonthNumber {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        (1..=12).contains(&number).then_some(Self(number)).ok_or("months go from 1 to 12")
    }
}
