//! Identifiers. Those derived from content are hashes, so every process arrives at the same ones.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($inner:ty) $(: $derive:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize $(, $derive)?)]
        #[serde(transparent)]
        pub struct $name(pub $inner);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id! {
    /// The hash of a file's content.
    DocumentId(String)
}
id! {
    /// A document's id and the table's position in it.
    TableId(String)
}
id! {
    /// The fingerprint of a set of column names.
    FamilyId(String)
}
id! {
    /// The hash of a group's sorted members.
    MatchId(String)
}
id! {
    /// The hash of a finding's document and cause.
    FindingId(String)
}
id! {
    /// A review item's number.
    ItemId(i64): Copy
}
id! {
    /// An entry's number in the decision log.
    DecisionId(i64): Copy
}
id! {
    /// An ontology version. Versions count from 1; 0 stands for "none yet".
    Version(i64): Copy
}
id! {
    /// The sequence number of a load. A version shows the loads up to its watermark.
    LoadSeq(i64): Copy
}
id! {
    /// An intent's number. The warehouse commits it with the rows that the intent changes.
    IntentId(i64): Copy
}
id! {
    /// A round's number.
    RoundId(i64): Copy
}

impl DocumentId {
    pub fn of(content: &blake3::Hash) -> Self {
        Self(content.to_hex()[..32].to_owned())
    }
}

impl TableId {
    /// `position` counts from 0.
    pub fn of(document: &DocumentId, position: usize) -> Self {
        Self(format!("{}-{}", Self::stem(document), position + 1))
    }

    /// What the ids of a document's tables have before their first hyphen.
    pub fn stem(document: &DocumentId) -> String {
        format!("{:.12}", document.0)
    }

    pub fn is_of(&self, document: &DocumentId) -> bool {
        self.0.split('-').next().is_some_and(|start| document.0.starts_with(start))
    }

    /// Tells a table's id from a family's, which has no hyphen.
    pub fn parse(text: &str) -> Option<Self> {
        text.contains('-').then(|| Self(text.to_owned()))
    }
}

impl FamilyId {
    /// Depends on the names alone, in any order.
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<&str> = names.into_iter().collect();
        names.sort_unstable();
        Self(digest(names))
    }
}

/// A short hash of a sequence of strings, in which the boundaries between them count.
pub fn digest<S: AsRef<str>>(parts: impl IntoIterator<Item = S>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        let part = part.as_ref().as_bytes();
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize().to_hex()[..12].to_owned()
}

/// Parts a family's id from that of its part.
const SEPARATOR: char = '.';

impl FamilyId {
    pub fn with_topic(&self, topic: &str) -> Self {
        Self(format!("{self}{SEPARATOR}{topic}"))
    }

    /// The topic or selection that it stands for, if it is a part's.
    pub fn part(&self) -> Option<&str> {
        self.0.split_once(SEPARATOR).map(|(_, part)| part)
    }

    /// The family that it is, or is a part of.
    pub fn whole(&self) -> Self {
        Self(self.0.split(SEPARATOR).next().unwrap_or_default().to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stewards' decisions hang on these. If one changes, every stored decision is orphaned.
    #[test]
    fn ids_are_those_that_released_knowledgebases_hold() {
        let family = |headers: &str| {
            let names: Vec<String> =
                headers.split(',').map(crate::model::names::normalise).collect();
            FamilyId::of(names.iter().map(String::as_str)).0
        };
        assert_eq!(family("Warehouse,Product,Quantity,Unit price"), "48db59177f34");
        assert_eq!(family("Année,Rate %,Driver’s pay $,급여"), "7ed62e2201a7");
        let document = DocumentId::of(&blake3::hash(b""));
        assert_eq!(document.0, "af1349b9f5f9a1a6a0404dea36dcc949");
        assert_eq!(TableId::of(&document, 0).0, "af1349b9f5f9-1");
    }

    #[test]
    fn a_fingerprint_ignores_order_but_not_boundaries() {
        assert_eq!(FamilyId::of(["a", "bc"]), FamilyId::of(["bc", "a"]));
        assert_ne!(FamilyId::of(["a", "bc"]), FamilyId::of(["ab", "c"]));
    }
}
