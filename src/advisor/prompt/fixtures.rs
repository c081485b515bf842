//! Invented families and ontologies for the tests of prompts and of the LLM advisor.

use std::collections::BTreeMap;

use crate::model::family::{ColumnRef, Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::matches::Match;
use crate::model::ontology::{ObjectType, Ontology, Placement, Property};
use crate::model::proposal::{Brief, Specimens};
use crate::model::stats::ColumnStats;

/// A family of one row, from each column's name and value.
pub fn family(columns: &[(&str, &str)]) -> Family {
    let column = |&(name, value): &(&str, &str)| FamilyColumn {
        name: name.to_owned(),
        header: name.to_owned(),
        stats: ColumnStats::of([value]),
    };
    Family {
        id: FamilyId::of(columns.iter().map(|(name, _)| *name)),
        columns: columns.iter().map(column).collect(),
        tables: 1,
        documents: 1,
        rows: 1,
        brought_by: vec!["d".to_owned()].into(),
        ..Family::default()
    }
}

pub fn column(family: &Family, name: &str) -> ColumnRef {
    ColumnRef { family: family.id.clone(), column: name.to_owned() }
}

#[derive(Debug, Default)]
pub struct Corpus {
    pub families: BTreeMap<FamilyId, Family>,
    pub matches: Vec<Match>,
    pub ontology: Ontology,
    pub specimens: Specimens,
}

impl Corpus {
    pub fn with(families: impl IntoIterator<Item = Family>) -> Self {
        let families = families.into_iter().map(|family| (family.id.clone(), family)).collect();
        Self { families, ..Self::default() }
    }

    /// Families that differ in the name of their second column.
    pub fn of(count: usize) -> Self {
        Self::with((0..count).map(|n| {
            let amount = format!("amount_{n:03}");
            family(&[("grade", "Senior Clerk"), (&amount, "51200.5"), ("starts", "2031-07-01")])
        }))
    }

    /// Gives each of the first `count` families an ObjectType of its own.
    pub fn place(&mut self, count: usize) {
        for (index, family) in self.families.values().take(count).enumerate() {
            let object_type = format!("Type{index}");
            let property = |name: &str| Property { name: name.to_owned(), ..Property::default() };
            let properties = family.names().map(property).collect();
            let mapping = family.names().map(|name| (name.to_owned(), name.to_owned())).collect();
            let placed = ObjectType { properties, ..ObjectType::default() };
            self.ontology.object_types.insert(object_type.clone(), placed);
            let placement = Placement::unshaped(&object_type, mapping);
            self.ontology.placements.insert(family.id.clone(), placement);
        }
    }

    /// Matches the second columns of all families.
    pub fn match_amounts(&mut self) {
        let members = self.families.values().map(|f| column(f, &f.columns[1].name)).collect();
        self.matches.push(Match { members, name: "amount".to_owned(), score: 1.0 });
    }

    pub fn novel(&self) -> Vec<&Family> {
        let unplaced = |family: &&Family| !self.ontology.placements.contains_key(&family.id);
        self.families.values().filter(unplaced).collect()
    }

    pub fn brief<'a>(&'a self, novel: &'a [&'a Family]) -> Brief<'a> {
        let Self { families, matches, ontology, specimens } = self;
        Brief { novel, families, matches, ontology, specimens }
    }
}
