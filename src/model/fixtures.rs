//! Small families and ontologies for tests.

use super::family::{Families, Family, FamilyColumn};
use super::ids::FamilyId;
use super::ontology::{Ontology, Placement};
use super::stats::ColumnStats;

/// Each column is a name and its space-separated values.
pub fn family(columns: &[(&str, &str)]) -> Family {
    let column = |(name, values): &(&str, &str)| FamilyColumn {
        name: (*name).to_owned(),
        // As tidying does, it gives a key the header of its label.
        header: name.trim_end_matches("_key").to_owned(),
        stats: ColumnStats::of(values.split(' ')),
    };
    let id = FamilyId::of(columns.iter().map(|(name, _)| *name));
    Family {
        id,
        columns: columns.iter().map(column).collect(),
        tables: 1,
        documents: 1,
        rows: 1,
        ..Family::default()
    }
}

pub fn families(all: impl IntoIterator<Item = Family>) -> Families {
    all.into_iter().map(|family| (family.id.clone(), family)).collect()
}

/// Each family backs the named ObjectType under its own column names.
pub fn modelled(backing: &[(&str, &Family)]) -> Ontology {
    let mut ontology = Ontology::default();
    for (name, family) in backing {
        let mapping = family.names().map(|column| (column.to_owned(), column.to_owned())).collect();
        ontology.place(family, Placement::unshaped(name, mapping));
    }
    ontology.settle(&families(backing.iter().map(|(_, family)| (*family).clone())));
    ontology
}
