//! Sends the columns that tidying derived from another wherever a proposal sends that one.

use std::collections::{HashMap, HashSet};

use crate::model::family::ColumnRef;
use crate::model::ontology::Placement;
use crate::model::proposal::{Brief, Proposal, ProposedProperty};

/// Where `grade` feeds `rank`, an unlisted `grade_key` comes to feed `rank_key`, or whatever has
/// the keys of `rank` already.
pub fn follow_leads(mut proposal: Proposal, brief: Brief<'_>) -> Proposal {
    let in_use = names_in_use(brief);
    for proposed in &mut proposal.object_types {
        let object_type = brief.ontology.resolve(&proposed.name).unwrap_or_default();
        let columns = proposed.properties.iter().flat_map(|property| &property.columns);
        let listed: HashSet<ColumnRef> = columns.cloned().collect();
        for lead in std::mem::take(&mut proposed.properties) {
            let mut followers = Vec::new();
            for ColumnRef { family: id, column } in &lead.columns {
                let found = brief.families.get(id).and_then(|of| Some((of, of.column(column)?)));
                for (companion, ending) in found.iter().flat_map(|(of, lead)| of.companions(lead)) {
                    let column = ColumnRef { family: id.clone(), column: companion.name.clone() };
                    let name = in_use.get(&(&*object_type, &*lead.name, ending));
                    let name =
                        name.map_or_else(|| format!("{}{ending}", lead.name), |of| of.to_string());
                    followers.extend((!listed.contains(&column)).then(|| ProposedProperty {
                        name,
                        columns: vec![column],
                        ..ProposedProperty::default()
                    }));
                }
            }
            proposed.properties.extend([lead].into_iter().chain(followers));
        }
    }
    proposal
}

/// The properties that companions feed, by ObjectType, their lead's property and their ending.
fn names_in_use<'a>(brief: Brief<'a>) -> HashMap<(&'a str, &'a str, &'static str), &'a str> {
    let named = brief.ontology.placements.iter().filter_map(|(id, placement)| {
        let (family, (object_type, mapping)) =
            brief.families.get(id).zip(Placement::backing(placement))?;
        Some(family.columns.iter().filter_map(move |column| {
            let (lead, ending) = family.lead_of(column)?;
            let key = (object_type, mapping.get(&lead.name)?.as_str(), ending);
            Some((key, mapping.get(&column.name)?.as_str()))
        }))
    });
    named.flatten().collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::advisor::prompt::fixtures::{Corpus, column, family};
    use crate::model::proposal::ProposedType;

    #[test]
    fn a_key_follows_its_label() {
        let mut pay = family(&[("grade", "Clerk I"), ("grade_key", "CLERK 1"), ("pay", "9")]);
        pay.columns[1].header = "grade".to_owned();
        let property = |name: &str, of| ProposedProperty {
            name: name.to_owned(),
            columns: vec![column(&pay, of)],
            ..ProposedProperty::default()
        };
        let properties = vec![property("rank", "grade"), property("wage", "pay")];
        let object_types =
            vec![ProposedType { name: "Pay".into(), properties, ..Default::default() }];
        let corpus = Corpus::with([pay.clone()]);
        let followed =
            follow_leads(Proposal { object_types, ..Default::default() }, corpus.brief(&[]));
        let fed = followed.object_types[0]
            .properties
            .iter()
            .map(|of| (&*of.name, &*of.columns[0].column));
        assert_eq!(
            fed.collect_vec(),
            [("rank", "grade"), ("rank_key", "grade_key"), ("wage", "pay")]
        );
    }
}
