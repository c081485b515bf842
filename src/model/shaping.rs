//! What a placement does to a family's columns before they are mapped: it may spread some, add
//! others and leave some out. Raw tables stay as they are, so each of these can be undone.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::family::{Family, FamilyColumn};
use super::ids::DocumentId;
use super::lane;
use super::names::{is_made, made, normalise, plain};
use super::stats::ColumnStats;
use super::words::count;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Shaping {
    pub spread: Option<Spread>,
    /// By the name of the column that each makes.
    pub sources: BTreeMap<String, ValueSource>,
    /// Columns that are only in the raw relation.
    pub left_out: BTreeSet<String>,
}

/// Like amounts under headers that are data. Each row gives a row for each of them that it fills.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Spread {
    /// The names of the columns that it makes.
    pub label: String,
    pub amount: String,
    pub slices: Vec<SpreadColumn>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SpreadColumn {
    pub column: String,
    /// As printed.
    pub header: String,
    /// Its standard spelling, if the vocabulary knows one.
    pub key: Option<String>,
}

/// Where a property's values come from, if not from a column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueSource {
    Constant(String),
    Caption,
    Section,
    /// The document's fact of this name.
    Fact(String),
    /// What an LLM took to be true of these documents. Later ones are not covered, and whatever a
    /// row's context states comes first.
    Inferred {
        value: String,
        documents: Vec<DocumentId>,
    },
}

impl Spread {
    pub fn new<'c>(
        block: impl IntoIterator<Item = &'c FamilyColumn>,
        label: &str,
        amount: &str,
    ) -> Self {
        let slices = block.into_iter().map(|FamilyColumn { name, header, .. }| SpreadColumn {
            column: name.clone(),
            header: if header.is_empty() { name.clone() } else { header.clone() },
            key: lane::key(header).filter(|_| label == lane::LANE),
        });
        Self { label: made(label), amount: made(amount), slices: slices.collect() }
    }

    /// The name of the column of keys, if it makes one.
    pub fn key(&self) -> Option<String> {
        self.slices.iter().any(|slice| slice.key.is_some()).then(|| format!("{}_key", self.label))
    }

    pub fn takes(&self, column: &str) -> bool {
        self.slices.iter().any(|slice| slice.column == column)
    }

    fn columns(&self, family: &Family) -> Vec<FamilyColumn> {
        let block = self.slices.iter().filter_map(|slice| family.column(&slice.column));
        let amounts = ColumnStats::together(block.map(|column| &column.stats));
        let column = |name: &str, stats| FamilyColumn {
            name: name.to_owned(),
            header: String::new(),
            stats,
        };
        let headers = self.slices.iter().map(|slice| slice.header.as_str());
        let keys = self
            .key()
            .map(|name| column(&name, ColumnStats::of(self.slices.iter().map(SpreadColumn::key))));
        let labels = column(&self.label, ColumnStats::of(headers));
        [Some(labels), keys, Some(column(&self.amount, amounts))].into_iter().flatten().collect()
    }
}

impl SpreadColumn {
    /// A header that the vocabulary does not know is its own key.
    pub fn key(&self) -> &str {
        self.key.as_deref().unwrap_or(&self.header)
    }
}

impl ValueSource {
    /// From `caption`, `section` or `fact:NAME`.
    pub fn named(text: &str) -> Option<Self> {
        match text.trim() {
            "caption" => Some(Self::Caption),
            "section" => Some(Self::Section),
            other => other
                .strip_prefix("fact:")
                .map(normalise)
                .filter(|name| !name.is_empty())
                .map(Self::Fact),
        }
    }

    /// Facts are not among a family's statistics, and are taken for text.
    pub fn stats(&self, family: &Family) -> ColumnStats {
        match self {
            Self::Constant(value) | Self::Inferred { value, .. } => {
                ColumnStats::of([value.as_str()])
            }
            Self::Caption => {
                ColumnStats { texts: 1, sample: family.captions.clone(), ..Default::default() }
            }
            Self::Section => {
                ColumnStats { texts: 1, sample: family.sections.clone(), ..Default::default() }
            }
            Self::Fact(name) if super::context::DATED_FACTS.contains(&name.as_str()) => {
                ColumnStats { dates: 1, ..Default::default() }
            }
            Self::Fact(_) => ColumnStats { texts: 1, ..Default::default() },
        }
    }
}

impl fmt::Display for ValueSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "“{value}”"),
            Self::Inferred { value, documents } => {
                write!(f, "“{value}” in {}", count(documents.len(), "document", "documents"))
            }
            Self::Caption => f.write_str("the caption"),
            Self::Section => f.write_str("the section"),
            Self::Fact(name) => write!(f, "the fact {name}"),
        }
    }
}

impl Shaping {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// The family with the columns that a mapping sees.
    pub fn apply<'f>(&self, family: &'f Family) -> Cow<'f, Family> {
        if self.is_none() {
            return Cow::Borrowed(family);
        }
        let mut shaped = family.without_topics();
        shaped.columns.retain(|column| !self.left_out.contains(&column.name));
        if let Some(spread) = &self.spread {
            shaped.columns.retain(|column| !spread.takes(&column.name));
            shaped.columns.extend(spread.columns(family));
        }
        shaped.columns.extend(self.sources.iter().map(|(name, source)| FamilyColumn {
            name: name.clone(),
            header: String::new(),
            stats: source.stats(family),
        }));
        Cow::Owned(shaped)
    }

    /// About how many rows the family gives its view.
    pub fn rows(&self, family: &Family) -> u64 {
        let block = self.spread.iter().flat_map(|spread| &spread.slices);
        let cells = block.filter_map(|slice| Some(family.column(&slice.column)?.stats.filled()));
        family.rows.max(cells.sum())
    }

    /// The share of [`Self::rows`] that comes of `held` of the family's rows.
    pub fn rows_of(&self, family: &Family, held: u64) -> u64 {
        self.rows(family) * held / family.rows.max(1)
    }

    /// What a column of the shaped family is made of, for people.
    pub fn origin(&self, column: &str) -> String {
        let of_spread = self.spread.as_ref().filter(|_| is_made(column)).map(|spread| {
            let block = spread.slices.iter().map(|slice| &slice.column).join(", ");
            if spread.amount == column {
                format!("spread {block}")
            } else {
                "spread headers".to_owned()
            }
        });
        let source = self.sources.get(column).map(ValueSource::to_string);
        source.or(of_spread).unwrap_or_else(|| column.to_owned())
    }

    /// Its parts, each as a few words.
    pub fn clauses(&self) -> Vec<String> {
        let spread = self.spread.iter().map(|spread| {
            format!("spreads {}", spread.slices.iter().map(|slice| &slice.column).join(", "))
        });
        let sources = self
            .sources
            .iter()
            .map(|(name, source)| format!("takes {} from {source}", plain(name)));
        let left_out = (!self.left_out.is_empty())
            .then(|| format!("leaves {} raw", self.left_out.iter().join(", ")));
        spread.chain(sources).chain(left_out).collect()
    }
}
