//! Holds every advisor to one rule: amounts whose headers contradict each other are never one.

use std::collections::HashMap;

use itertools::Itertools;

use super::rules::is_amount;
use crate::matching::{Contrasts, Name, Relation};
use crate::model::edit::property_name;
use crate::model::family::{ColumnRef, Families};
use crate::model::matches::Match;
use crate::model::proposal::{Brief, Proposal, ProposedProperty};

/// The headers that stand for one meaning so far.
#[derive(Default)]
struct LikeHeaders(Vec<Name>);

struct Referee<'a> {
    families: &'a Families,
    contrasts: Contrasts,
}

impl<'a> Referee<'a> {
    fn new(families: &'a Families) -> Self {
        Self { families, contrasts: Contrasts::of(families.values()) }
    }

    /// None for a column that holds no amounts.
    fn header(&self, ColumnRef { family, column }: &ColumnRef) -> Option<Name> {
        let family = self.families.get(family)?;
        let column = family.column(column).filter(|column| is_amount(column, family))?;
        Some(Name::new(&column.unmarked_name()))
    }

    /// Whether a column may join those with these headers. If so, its own is added.
    fn admits(&self, headers: &mut LikeHeaders, column: &ColumnRef) -> bool {
        let Some(name) = self.header(column).filter(|name| !headers.0.contains(name)) else {
            return true;
        };
        let contradicts = |other| self.contrasts.relation(&name, other) == Relation::Contradicts;
        let is_admitted = !headers.0.iter().any(contradicts);
        headers.0.extend(is_admitted.then_some(name));
        is_admitted
    }
}

/// Takes out of each match the columns that contradict an earlier one.
pub(super) fn sift<'m>(matches: impl IntoIterator<Item = &'m mut Vec<Match>>, families: &Families) {
    let referee = Referee::new(families);
    for matches in matches {
        matches.retain_mut(|found| {
            let mut headers = LikeHeaders::default();
            found.members.retain(|member| referee.admits(&mut headers, member));
            found.members.len() > 1
        });
    }
}

/// Gives a property of its own to each column that contradicts another of the property that was
/// proposed for it, or that property's name.
pub fn keep_apart(mut proposal: Proposal, brief: Brief<'_>) -> Proposal {
    let referee = Referee::new(brief.families);
    let mut known: HashMap<(String, String), LikeHeaders> = HashMap::new();
    for (family, placement) in &brief.ontology.placements {
        let Some((object_type, mapping)) = placement.backing() else { continue };
        for (column, property) in mapping {
            let headers = known.entry((object_type.to_owned(), property.clone())).or_default();
            let header =
                referee.header(&ColumnRef { family: family.clone(), column: column.clone() });
            headers.0.extend(header.filter(|header| !headers.0.contains(header)));
        }
    }
    for proposed in &mut proposal.object_types {
        let object_type = brief.ontology.resolve(&proposed.name).unwrap_or_default();
        let mut refused = Vec::new();
        for property in &mut proposed.properties {
            let name = property_name(&property.name).unwrap_or_default();
            let headers = known.entry((object_type.clone(), name.clone()));
            let headers = headers.or_insert_with(|| LikeHeaders(vec![Name::new(&name)]));
            refused
                .extend(property.columns.extract_if(.., |column| !referee.admits(headers, column)));
        }
        let own = refused.into_iter().into_group_map_by(|column| column.column.clone());
        proposed.properties.extend(own.into_iter().sorted().map(|(name, columns)| {
            ProposedProperty { name, columns, ..ProposedProperty::default() }
        }));
    }
    proposal
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::{by_id, column_of, family};
    use crate::model::ontology::Ontology;
    use crate::model::proposal::ProposedType;

    #[test]
    fn no_advisor_can_serve_sunday_as_saturday() {
        let [saturday, sunday, short] = ["saturday_rate", "sunday_rate", "sat_rate"]
            .map(|name| (family(&[("deck", "Upper"), (name, "31.5")]), name));
        let columns = [&sunday, &saturday, &short].map(|(family, name)| column_of(family, name));
        let families = by_id([saturday.0, sunday.0, short.0]);

        let property = ProposedProperty {
            name: "Saturday rate".into(),
            columns: columns.to_vec(),
            ..Default::default()
        };
        let proposed =
            ProposedType { name: "Rate".into(), properties: vec![property], ..Default::default() };
        let brief = Brief {
            novel: &[],
            families: &families,
            matches: &[],
            ontology: &Ontology::default(),
            specimens: &Default::default(),
        };
        let proposal =
            keep_apart(Proposal { object_types: vec![proposed], ..Default::default() }, brief);
        let properties = proposal.object_types[0].properties.iter();
        let properties = properties.map(|of| (of.name.as_str(), &of.columns[..])).collect_vec();
        assert_eq!(properties, [("Saturday rate", &columns[1..]), ("sunday_rate", &columns[..1])]);

        let members = columns[..2].iter().cloned().collect();
        let mut matches = vec![Match { members, name: "rate".into(), score: 1.0 }];
        sift([&mut matches], &families);
        assert_eq!(matches, []);
    }
}
