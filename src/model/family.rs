//! A family: all tables with the same column names, and what is known about them together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::grid::SourceKind;
use super::ids::FamilyId;
use super::profile::Profile;
use super::stats::{ColumnStats, Sample};
use super::table::Table;

pub type Families = BTreeMap<FamilyId, Family>;

/// Every field but `profile` is the same whatever order the tables arrived in.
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
    pub sections: Sample,
    pub profile: Option<Profile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FamilyColumn {
    pub name: String,
    /// One of the ways in which the header is printed.
    pub header: String,
    pub stats: ColumnStats,
}

/// One column of one family.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnRef {
    pub family: FamilyId,
    pub column: String,
}

impl Family {
    /// One document's families, in order of first appearance.
    pub fn of_document(tables: &[Table], kind: SourceKind) -> Vec<Self> {
        let mut families: Vec<Self> = Vec::new();
        for table in tables {
            let one = Self { from_data: !kind.is_prose(), ..Self::of_table(table) };
            match families.iter_mut().find(|family| family.id == one.id) {
                Some(family) => family.merge(&Self { documents: 0, ..one }),
                None => families.push(one),
            }
        }
        families
    }

    /// As if the table were all that is known of its family.
    pub fn of_table(table: &Table) -> Self {
        let sample = |text: &Option<String>| {
            let mut sample = Sample::default();
            text.iter().for_each(|text| sample.add(text));
            sample
        };
        let columns = table.columns.iter().map(|column| FamilyColumn {
            name: column.name.clone(),
            header: column.header.clone(),
            stats: column.stats.clone(),
        });
        Self {
            id: table.family(),
            columns: columns.collect(),
            headerless: table.headerless,
            from_data: false,
            tables: 1,
            documents: 1,
            rows: table.rows() as u64,
            captions: sample(&table.caption),
            sections: sample(&table.section),
            profile: None,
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
        self.captions.merge(&other.captions);
        self.sections.merge(&other.sections);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn column(&self, name: &str) -> Option<&FamilyColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// What to call it on screen: the advisor's label, or else its columns.
    pub fn label(&self) -> String {
        match &self.profile {
            Some(profile) if !profile.description.label.is_empty() => {
                profile.description.label.clone()
            }
            _ => self.names().collect::<Vec<_>>().join(", "),
        }
    }
}
