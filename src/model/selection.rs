//! The tables that a steward takes out of a family.

use serde::Serialize;

use super::ids::{FamilyId, TableId, digest};

/// The tables that a steward has taken out of a family. Where two overlap, the lesser has the table.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    Table(TableId),
    /// Those, now and later, whose caption or section has this text in any case.
    Titled(String),
}

/// What decides which part a table is in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locator {
    pub family: FamilyId,
    pub id: TableId,
    pub topic: Option<String>,
    pub caption: Option<String>,
    pub section: Option<String>,
}

impl Selection {
    pub fn id_in(&self, family: &FamilyId) -> FamilyId {
        family.whole().with_topic(&match self {
            Self::Table(table) => digest(["table", &table.0]),
            Self::Titled(text) => digest(["titled", &text.to_lowercase()]),
        })
    }

    pub fn takes(&self, table: &Locator) -> bool {
        match self {
            Self::Table(id) => *id == table.id,
            Self::Titled(text) => {
                let mut titles = table.caption.iter().chain(&table.section);
                titles.any(|title| title.to_lowercase().contains(&text.to_lowercase()))
            }
        }
    }
}
