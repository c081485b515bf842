//! A family: all tables with the same column names, and what is known about them together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::context::Aspect;
use super::description::Described;
use super::grid::SourceKind;
use super::ids::{DocumentId, FamilyId};
use super::long_form::{AMOUNT, PERIOD_KEYS, PERIOD_MONTHS, is_period_column};
use super::names::{is_made, normalise, plain};
use super::sample::Sample;
use super::stats::ColumnStats;
use super::table::Table;
use super::words::gist;

const LABEL_CHARS: usize = 48;
/// The endings of the columns that tidying derives from another, which keep its header.
const COMPANIONS: [&str; 6] = ["_key", "_step", "_per", "_currency", "_pct", "_high"];

pub type Families = BTreeMap<FamilyId, Family>;

/// Every field but `described` is the same whatever order the tables arrived in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Family {
    pub id: FamilyId,
    pub columns: Vec<FamilyColumn>,
    pub headerless: bool,
    /// Some table came from a data file or web page, not from a PDF or DOCX.
    pub from_data: bool,
    pub tables: u64,
    pub documents: u64,
    pub rows: u64,
    pub captions: Sample,
    /// How many of its tables have no caption.
    pub untitled: u64,
    pub sections: Sample,
    /// The ids of the documents that have brought it. Tables that one document has side by side
    /// are not editions of each other.
    pub brought_by: Sample,
    /// The keys under which its rows' contexts say something of a whole row.
    pub stated: BTreeSet<String>,
    /// Its tables of each topic, as a family of their own. Those out of sight count too.
    pub topics: BTreeMap<String, Family>,
    pub described: Option<Described>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FamilyColumn {
    pub name: String,
    /// One of the ways in which the header is printed.
    pub header: String,
    pub stats: ColumnStats,
}

/// One column of one family.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnRef {
    pub family: FamilyId,
    pub column: String,
}

impl FamilyColumn {
    /// Whether unpivoting made it of several printed columns.
    pub fn is_gathered(&self) -> bool {
        self.header.contains("; ") && normalise(&self.header) != self.name
    }

    /// Whether it was gathered, and neither its headers nor its title said what of.
    pub fn is_unnamed_amount(&self) -> bool {
        self.name == AMOUNT && self.is_gathered()
    }

    /// Its name without its header's marks of footnotes: `trade` for `Trade 2/`.
    pub fn unmarked_name(&self) -> String {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\(\d\)|\[\d\]|\b\d/(?:\s|$)|[※*]\s?\d\b|\pL{3}[¹²³⁴-⁹]")
                .expect("the pattern is valid")
        });
        let unmarked = MARK.replace_all(&self.header, |found: &Captures<'_>| {
            found[0].chars().filter(|c| c.is_alphabetic()).chain([' ']).collect::<String>()
        });
        let is_plain = unmarked == self.header || normalise(&self.header) != self.name;
        let name = Some(unmarked).filter(|_| !is_plain).map(|unmarked| normalise(&unmarked));
        name.filter(|name| !name.is_empty()).unwrap_or_else(|| plain(&self.name).to_owned())
    }
}

impl Family {
    /// One document's families, in order of first appearance.
    pub fn of_document(document: &DocumentId, tables: &[Table], kind: SourceKind) -> Vec<Self> {
        let mut families: Vec<Self> = Vec::new();
        for table in tables {
            let mut one = Self { from_data: !kind.is_prose(), ..Self::of_table(table) };
            one.brought_by.add(&document.0);
            if let Some(topic) = &table.topic {
                one.topics.insert(topic.clone(), one.clone());
            }
            match families.iter_mut().find(|family| family.id == one.id) {
                Some(family) => family.merge(&one),
                None => families.push(one),
            }
        }
        for family in &mut families {
            family.documents = 1;
            family.topics.values_mut().for_each(|topic| topic.documents = 1);
        }
        families
    }

    /// As if the table were all that is known of its family.
    pub fn of_table(table: &Table) -> Self {
        let sample = |text: &Option<String>| {
            let mut sample = Sample::default();
            text.iter().for_each(|text| sample.add_title(text));
            sample
        };
        let columns = table.columns.iter().map(|column| FamilyColumn {
            name: column.name.clone(),
            header: column.header.clone(),
            stats: column.stats.clone(),
        });
        let is_of_row = |key: &String| {
            PERIOD_KEYS.into_iter().chain(Aspect::ALL.map(Aspect::word)).any(|known| known == key)
        };
        let keys = table.contexts.distinct().flat_map(|context| context.into_keys());
        Self {
            id: table.family(),
            columns: columns.collect(),
            headerless: table.headerless,
            from_data: false,
            tables: 1,
            documents: 1,
            rows: table.rows() as u64,
            captions: sample(&table.caption),
            untitled: u64::from(table.caption.is_none()),
            sections: sample(&table.section),
            brought_by: Sample::default(),
            stated: keys.filter(is_of_row).collect(),
            topics: BTreeMap::new(),
            described: None,
        }
    }

    /// Adds other tables of the same family.
    pub fn merge(&mut self, other: &Self) {
        if other.names().lt(self.names()) {
            self.columns.sort_by_key(|mine| other.names().position(|name| name == mine.name));
        }
        for mine in &mut self.columns {
            if let Some(theirs) = other.column(&mine.name) {
                mine.stats.merge(&theirs.stats);
                if theirs.header < mine.header {
                    mine.header.clone_from(&theirs.header);
                }
            }
        }
        self.headerless &= other.headerless;
        self.from_data |= other.from_data;
        self.tables += other.tables;
        self.documents += other.documents;
        self.rows += other.rows;
        self.untitled += other.untitled;
        self.captions.merge(&other.captions);
        self.sections.merge(&other.sections);
        self.brought_by.merge(&other.brought_by);
        self.stated.extend(other.stated.iter().cloned());
        for (topic, theirs) in &other.topics {
            match self.topics.get_mut(topic) {
                Some(mine) => mine.merge(theirs),
                None => drop(self.topics.insert(topic.clone(), theirs.clone())),
            }
        }
    }

    pub fn without_topics(&self) -> Self {
        Self {
            id: self.id.clone(),
            columns: self.columns.clone(),
            captions: self.captions.clone(),
            sections: self.sections.clone(),
            brought_by: self.brought_by.clone(),
            stated: self.stated.clone(),
            topics: BTreeMap::new(),
            described: self.described.clone(),
            ..*self
        }
    }

    /// A column's name, without its footnotes and the words that a shaping has made a constant of.
    pub fn wording(&self, column: &FamilyColumn) -> String {
        let name = column.unmarked_name();
        let made = self.columns.iter().rev().take_while(|other| is_made(&other.name));
        let constants = made.filter_map(|other| other.stats.sample.values().exactly_one().ok());
        let rest = constants.fold(format!("_{name}_"), |rest, constant| {
            rest.replacen(&format!("_{}_", normalise(constant)), "_", 1)
        });
        Some(rest.trim_matches('_').to_owned()).filter(|rest| !rest.is_empty()).unwrap_or(name)
    }

    /// The column that tidying derived this one from, and the ending that it added: `grade` and
    /// `_key`. A file's own `customer_key` has a header of its own, and so has no lead.
    pub fn lead_of(&self, column: &FamilyColumn) -> Option<(&FamilyColumn, &'static str)> {
        COMPANIONS.into_iter().find_map(|ending| {
            let lead = self.column(column.name.strip_suffix(ending)?)?;
            (lead.header == column.header).then_some((lead, ending))
        })
    }

    /// Whether it is one of the columns that tidying gives a row's period. A file's own `period` is not.
    pub fn is_period(&self, column: &FamilyColumn) -> bool {
        is_period_column(&column.name) && self.column(PERIOD_MONTHS).is_some()
    }

    /// Whether tidying added the column.
    pub fn is_derived(&self, column: &FamilyColumn) -> bool {
        self.lead_of(column).is_some() || self.is_period(column)
    }

    /// The columns that the document itself gave it.
    pub fn printed(&self) -> impl Iterator<Item = &FamilyColumn> {
        self.columns.iter().filter(|column| !self.is_derived(column))
    }

    /// The columns that tidying derived from `lead`, each with its ending.
    pub fn companions<'a>(
        &'a self,
        lead: &'a FamilyColumn,
    ) -> impl Iterator<Item = (&'a FamilyColumn, &'static str)> {
        COMPANIONS.into_iter().filter_map(|ending| {
            let companion = self.column(&format!("{}{ending}", lead.name))?;
            (companion.header == lead.header).then_some((companion, ending))
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn column(&self, name: &str) -> Option<&FamilyColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// What to call it on screen: a part's title, or the advisor's label, or else its columns.
    pub fn label(&self) -> String {
        let title = self.captions.values().min().filter(|_| self.id.part().is_some());
        match &self.described {
            _ if let Some(title) = title => gist(title, LABEL_CHARS),
            Some(described) if !described.description.label.is_empty() => {
                described.description.label.clone()
            }
            _ => self.names().collect::<Vec<_>>().join(", "),
        }
    }
}
