//! Small families and matches for tests.

use std::collections::BTreeMap;

use crate::model::family::{ColumnRef, Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Members};
use crate::model::stats::ColumnStats;

/// One table of a data file, from each column's name and its values joined by `|`.
pub fn family(columns: &[(&str, &str)]) -> Family {
    let column = |&(name, values): &(&str, &str)| FamilyColumn {
        name: name.to_owned(),
        header: name.replace('_', " "),
        stats: ColumnStats::of(values.split('|')),
    };
    Family {
        id: FamilyId::of(columns.iter().map(|(name, _)| *name)),
        columns: columns.iter().map(column).collect(),
        from_data: true,
        tables: 1,
        documents: 1,
        rows: columns[0].1.split('|').count() as u64,
        ..Family::default()
    }
}

pub fn by_id(families: impl IntoIterator<Item = Family>) -> BTreeMap<FamilyId, Family> {
    families.into_iter().map(|family| (family.id.clone(), family)).collect()
}

pub fn column_of(family: &Family, name: &str) -> ColumnRef {
    ColumnRef { family: family.id.clone(), column: name.to_owned() }
}

/// From `family.column` words.
pub fn members(list: &str) -> Members {
    let member = |word: &str| {
        let (family, column) = word.split_once('.').unwrap();
        ColumnRef { family: FamilyId(family.to_owned()), column: column.to_owned() }
    };
    list.split(' ').map(member).collect()
}

pub fn matched(list: &str) -> Match {
    Match { members: members(list), name: "place".to_owned(), score: 0.9 }
}
