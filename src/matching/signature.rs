//! The evidence that two columns mean the same thing, and its weight.

use super::content::Content;
use super::index::Key;
use super::name::Name;
use crate::model::stats::ColumnStats;

/// What each kind of evidence adds to a score. Equal names, or equal values, reach about 0.7 with
/// the form that goes with them; form alone never comes close.
const NAME_WEIGHT: f64 = 0.6;
const OVERLAP_WEIGHT: f64 = 0.45;
const FORM_WEIGHT: f64 = 0.25;
/// A pooled column answers to this many of its names, which bounds the cost of comparing it.
const MOST_NAMES: usize = 8;

/// A column, or several pooled as one, ready to compare.
#[derive(Clone, Debug)]
pub struct Signature {
    pub names: Vec<Name>,
    pub content: Content,
}

/// Each part runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct MatchEvidence {
    pub name: f64,
    pub overlap: f64,
    pub form: f64,
}

impl Signature {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>, stats: &ColumnStats) -> Self {
        let names = names.into_iter().take(MOST_NAMES).map(Name::new).collect();
        Self { names, content: Content::new(stats) }
    }

    /// Becomes the signature of itself and `other` together, whose statistics are `pooled`.
    pub fn absorb(&mut self, other: Self, pooled: &ColumnStats) {
        for name in other.names {
            if self.names.len() < MOST_NAMES && !self.names.contains(&name) {
                self.names.push(name);
            }
        }
        self.content = Content::new(pooled);
    }

    pub fn compare(&self, other: &Self) -> MatchEvidence {
        let (mine, theirs) = (&self.content, &other.content);
        let names = self.names.iter().flat_map(|a| other.names.iter().map(|b| a.likeness(b)));
        MatchEvidence {
            name: names.fold(0.0, f64::max),
            overlap: if mine.is_twin(theirs) { 1.0 } else { mine.overlap(theirs) },
            form: mine.form(theirs),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.names.iter().flat_map(Name::keys).chain(self.content.keys())
    }
}

impl MatchEvidence {
    /// From 0 to a little over 1.
    pub fn score(self) -> f64 {
        NAME_WEIGHT * self.name + OVERLAP_WEIGHT * self.overlap + FORM_WEIGHT * self.form
    }
}
