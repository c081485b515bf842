//! Makes one model of several replies: ObjectTypes of one name join, and one merge pass joins
//! those that are one concept under different names.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::chat::{Chat, ChatFailure};
use super::json::{ID_CHARS, NAME_CHARS, SENTENCE_CHARS};
use super::{short_line, snake_name};
use crate::advisor::AdvisorError;
use crate::advisor::prompt::Room;
use crate::advisor::prompt::merge::Summaries;
use crate::model::budget::PromptSize;
use crate::model::names;
use crate::model::ontology::{Link, Ontology};
use crate::model::proposal::{Proposal, ProposedProperty, ProposedType};

#[derive(Deserialize, JsonSchema)]
struct MergeReply {
    merges: Vec<Merge>,
    #[serde(default)]
    links: Vec<LinkReply>,
}

#[derive(Deserialize, JsonSchema)]
struct Merge {
    #[schemars(inner(length(max = ID_CHARS)))]
    members: Vec<String>,
    #[schemars(length(max = NAME_CHARS))]
    name: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    description: String,
    #[serde(default)]
    properties: Vec<Synonyms>,
}

#[derive(Deserialize, JsonSchema)]
struct Synonyms {
    #[schemars(length(max = NAME_CHARS))]
    name: String,
    #[schemars(inner(length(max = NAME_CHARS)))]
    replaces: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct LinkReply {
    #[schemars(length(max = NAME_CHARS))]
    from_type: String,
    #[schemars(length(max = NAME_CHARS))]
    from_property: String,
    #[schemars(length(max = NAME_CHARS))]
    to_type: String,
    #[schemars(length(max = NAME_CHARS))]
    to_property: String,
}

impl LinkReply {
    pub fn read(&self, current: &Ontology) -> Link {
        Link {
            from_type: type_name(&self.from_type, current),
            from_property: names::normalise(&self.from_property),
            to_type: type_name(&self.to_type, current),
            to_property: names::normalise(&self.to_property),
        }
    }
}

/// A current ObjectType's name as it is, and any other in its usual form.
pub fn type_name(text: &str, current: &Ontology) -> String {
    if current.object_types.contains_key(text) {
        return text.to_owned();
    }
    names::type_name(&short_line(text))
}

/// Adds `new` to the ObjectType of its name, or else to the list. A column goes to the first
/// property that lists it, and a property takes one column of a family.
pub fn add(types: &mut Vec<ProposedType>, new: ProposedType) {
    let index = types.iter().position(|known| known.name == new.name).unwrap_or_else(|| {
        let (name, description) = (new.name, new.description);
        types.push(ProposedType { name, description, ..ProposedType::default() });
        types.len() - 1
    });
    let ProposedType { backing_families, properties, .. } = &mut types[index];
    backing_families.extend(new.backing_families);
    for property in new.properties.into_iter().filter(|property| !property.name.is_empty()) {
        for column in &property.columns {
            if properties.iter().any(|known| known.columns.contains(column)) {
                continue;
            }
            match properties.iter_mut().find(|known| known.name == property.name) {
                Some(known) if known.columns.iter().any(|c| c.family == column.family) => {}
                Some(known) => known.columns.push(column.clone()),
                None => properties
                    .push(ProposedProperty { columns: vec![column.clone()], ..property.clone() }),
            }
        }
    }
}

/// Runs the merge pass, and returns its prompt's size unless there was nothing to ask.
pub async fn merge(
    chat: &Chat,
    proposal: &mut Proposal,
    current: &Ontology,
) -> Result<Option<PromptSize>, AdvisorError> {
    // If some must be left out of the prompt, let them be the smallest.
    proposal.object_types.sort_by_key(|proposed| Reverse(proposed.backing_families.len()));
    let mut summaries =
        Summaries::new(&proposal.object_types, current, Room::within(chat.limits()));
    if summaries.size.items < 2 {
        return Ok(None);
    }
    loop {
        match chat.ask::<MergeReply>(&summaries.prompt, summaries.size.items - 1).await {
            Ok(answer) => {
                apply(&answer.reply, &summaries, proposal, current);
                return Ok(Some(PromptSize { reported: answer.reported, ..summaries.size }));
            }
            Err(ChatFailure::TooLarge(error)) => {
                let room = Room::half_of(&summaries.prompt);
                summaries = Summaries::new(&proposal.object_types, current, room);
                if summaries.size.items < 2 {
                    return Err(error);
                }
            }
            // The ObjectTypes then stay as they were proposed.
            Err(ChatFailure::Declined(_)) => return Ok(None),
            Err(fault) => return Err(fault.into()),
        }
    }
}

fn apply(reply: &MergeReply, summaries: &Summaries, proposal: &mut Proposal, current: &Ontology) {
    let mut types = std::mem::take(&mut proposal.object_types);
    let mut merged = vec![false; types.len()];
    for merge in &reply.merges {
        let members = merge.members.iter().filter_map(|id| summaries.position(id)).unique();
        let members = members.filter(|index| !merged[*index]).collect_vec();
        let is_current = |index: &usize| current.object_types.contains_key(&types[*index].name);
        let (in_use, new): (Vec<usize>, Vec<usize>) = members.iter().copied().partition(is_current);
        let name = match in_use[..] {
            [] => type_name(&merge.name, current),
            [only] => types[only].name.clone(),
            _ => continue,
        };
        if members.is_empty() || name.is_empty() {
            continue;
        }
        members.iter().for_each(|index| merged[*index] = true);
        for index in new {
            rename(&mut types[index], &name, merge, &mut proposal.links, current);
        }
    }
    types.into_iter().for_each(|proposed| add(&mut proposal.object_types, proposed));
    proposal.links.extend(reply.links.iter().map(|link| link.read(current)));
}

/// Gives a member of `merge` its new names, in links too. A property in use keeps its name.
fn rename(
    member: &mut ProposedType,
    name: &str,
    merge: &Merge,
    links: &mut [Link],
    current: &Ontology,
) {
    let in_use =
        |old: &str| current.object_types.get(name).is_some_and(|t| t.property(old).is_some());
    let synonyms = merge.properties.iter().flat_map(|synonyms| {
        let kept = snake_name(&synonyms.name);
        synonyms.replaces.iter().map(move |old| (names::normalise(old), kept.clone()))
    });
    let synonyms: HashMap<_, _> =
        synonyms.filter(|(old, kept)| !kept.is_empty() && !in_use(old)).collect();
    let replace = |property: &mut String| {
        if let Some(kept) = synonyms.get(property) {
            property.clone_from(kept);
        }
    };
    member.properties.iter_mut().for_each(|property| replace(&mut property.name));
    let ends = links.iter_mut().flat_map(|link| {
        [(&mut link.from_type, &mut link.from_property), (&mut link.to_type, &mut link.to_property)]
    });
    for (object_type, property) in ends.filter(|(object_type, _)| **object_type == member.name) {
        name.clone_into(object_type);
        replace(property);
    }
    name.clone_into(&mut member.name);
    if !merge.description.trim().is_empty() {
        member.description = short_line(&merge.description);
    }
}

/// Drops repeated links, and those that do not join two ObjectTypes on properties that they have.
pub fn keep_sound_links(proposal: &mut Proposal, current: &Ontology) {
    let Proposal { object_types, links, .. } = proposal;
    let has = |name: &str, property: &str| {
        let proposed = object_types.iter().filter(|proposed| proposed.name == name);
        proposed.flat_map(|proposed| &proposed.properties).any(|known| known.name == property)
            || current
                .object_types
                .get(name)
                .is_some_and(|known| known.property(property).is_some())
    };
    links.retain(|link| {
        link.from_type != link.to_type
            && has(&link.from_type, &link.from_property)
            && has(&link.to_type, &link.to_property)
    });
    links.sort();
    links.dedup();
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::mock::{Server, cut_short, data, replies};
    use super::*;
    use crate::advisor::prompt::fixtures::{Corpus, column, family};

    fn proposed(name: &str, property: &str) -> ProposedType {
        let family = family(&[(name, "A"), (property, "1")]);
        let columns = vec![column(&family, property)];
        ProposedType {
            name: name.to_owned(),
            description: "What one row of this kind of table records".to_owned(),
            backing_families: vec![family.id],
            properties: vec![ProposedProperty {
                name: property.to_owned(),
                columns,
                ..Default::default()
            }],
        }
    }

    fn proposal(types: [(&str, &str); 3]) -> Proposal {
        Proposal { object_types: types.map(|(t, p)| proposed(t, p)).into(), ..Proposal::default() }
    }

    async fn merged(mut proposal: Proposal, current: &Ontology, merges: Value) -> Proposal {
        let server = Server::script([replies(json!({"merges": merges}))]).await;
        merge(&server.chat(), &mut proposal, current).await.unwrap();
        proposal
    }

    fn outline(proposal: &Proposal) -> Vec<String> {
        let outline = |t: &ProposedType| {
            let properties = t.properties.iter().map(|p| format!("{}*{}", p.name, p.columns.len()));
            format!("{} {}", t.name, properties.format(" "))
        };
        proposal.object_types.iter().map(outline).collect()
    }

    #[tokio::test]
    async fn a_merge_joins_families_properties_and_links() {
        let mut before = proposal([("Wage", "wage"), ("Pay", "pay"), ("Leave", "days")]);
        let link = |from_type: &str, from_property: &str| Link {
            from_type: from_type.into(),
            from_property: from_property.into(),
            to_type: "Leave".into(),
            to_property: "days".into(),
        };
        before.links.push(link("Wage", "wage"));
        let merges = json!([
            {"members": ["t1", "t2", "t7"], "name": "salary", "properties": [{"name": "pay", "replaces": ["wage"]}]},
            {"members": ["t2"], "name": "Everything"},
            {"members": ["t3"], "name": "Holiday"},
        ]);
        let after = merged(before, &Ontology::default(), merges).await;
        assert_eq!(outline(&after), ["Salary pay*2", "Holiday days*1"]);
        assert_eq!(after.links, [Link { to_type: "Holiday".into(), ..link("Salary", "pay") }]);
    }

    #[tokio::test]
    async fn a_merge_renames_nothing_that_is_in_use() {
        let mut corpus = Corpus::of(2);
        corpus.place(2);
        let before = proposal([("Type0", "grade"), ("Type1", "grade"), ("Rank", "grade")]);
        let merges = json!([
            {"members": ["t1", "t2"], "name": "Both"},
            {"members": ["t3", "t1"], "name": "Rank", "properties": [{"name": "rank", "replaces": ["grade"]}]},
        ]);
        let after = merged(before, &corpus.ontology, merges).await;
        assert_eq!(outline(&after), ["Type0 grade*2", "Type1 grade*1"]);
    }

    #[tokio::test]
    async fn a_merge_that_is_too_large_is_asked_in_fewer_words() {
        let server =
            Server::script([cut_short(), cut_short(), replies(json!({"merges": []}))]).await;
        let mut proposal = proposal([("Wage", "wage"), ("Pay", "pay"), ("Leave", "days")]);
        let size =
            merge(&server.chat(), &mut proposal, &Ontology::default()).await.unwrap().unwrap();
        let requests = server.requests().await;
        assert!(size.items == 3 && data(&requests[2]).len() < data(&requests[0]).len());
    }
}
