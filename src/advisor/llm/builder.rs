//! Builds one proposal from the replies to its prompts. The first word on a family stands, and whatever a
//! reply names that was not shown is ignored.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::json::{ID_CHARS, SENTENCE_CHARS};
use super::merge::{self, LinkReply};
use super::shape::{NamedFamily, TypeReply};
use super::short_line;
use crate::model::family::{ColumnRef, Family};
use crate::model::ids::FamilyId;
use crate::model::ontology::{Placement, RawReason};
use crate::model::proposal::{Brief, Proposal, ProposedProperty, ProposedType};
use crate::model::selection::Selection;

#[derive(Deserialize, JsonSchema)]
pub struct ProposeReply {
    #[serde(default)]
    parts: Vec<PartReply>,
    object_types: Vec<TypeReply>,
    #[serde(default)]
    raw_only: Vec<RawReply>,
    #[serde(default)]
    links: Vec<LinkReply>,
}

#[derive(Deserialize, JsonSchema)]
struct PartReply {
    #[schemars(length(max = ID_CHARS))]
    id: String,
    #[schemars(length(max = ID_CHARS))]
    family: String,
    #[schemars(length(max = SENTENCE_CHARS))]
    titled: String,
}

#[derive(Deserialize, JsonSchema)]
struct RawReply {
    #[schemars(length(max = ID_CHARS))]
    family: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    reason: String,
}

pub struct ProposalBuilder<'a> {
    brief: Brief<'a>,
    novel: HashSet<&'a FamilyId>,
    named: HashSet<FamilyId>,
    pub proposal: Proposal,
    /// How many replies proposed an ObjectType.
    pub sources: usize,
}

impl<'a> ProposalBuilder<'a> {
    pub fn new(brief: Brief<'a>) -> Self {
        let novel = brief.novel.iter().map(|family| &family.id).collect();
        Self { brief, novel, named: HashSet::new(), proposal: Proposal::default(), sources: 0 }
    }

    pub fn has(&self, family: &Family) -> bool {
        self.named.contains(&family.id)
    }

    /// Leaves families raw, unless they are in a view or parked, where they stay.
    pub fn pass_over(&mut self, families: &[&Family], reason: &RawReason) {
        for Family { id, .. } in families {
            self.named.insert(id.clone());
            if !self.brief.ontology.stands(id) {
                self.proposal.raw_only.push((id.clone(), reason.clone()));
            }
        }
    }

    /// `family` finds the one that the reply's prompt gave an id.
    pub fn add(&mut self, reply: &ProposeReply, family: impl Fn(&str) -> Option<&'a Family>) {
        let parts = reply.parts.iter().filter(|part| family(&part.id).is_none());
        let parts = parts.filter_map(|part| self.part(part, family(&part.family)?));
        let parts: HashMap<_, _> = parts.map(|part| (part.short_id.clone(), part)).collect();
        let member = |id: &String| {
            let short_id = id.trim().to_lowercase();
            let whole =
                |family: &'a Family| NamedFamily { short_id: short_id.clone(), family, part: None };
            parts.get(&short_id).cloned().or_else(|| family(id).map(whole))
        };

        let before = self.named.len();
        for proposed in &reply.object_types {
            self.add_type(proposed, proposed.backing_families.iter().filter_map(member).collect());
        }
        self.sources += usize::from(self.named.len() > before);
        for raw in &reply.raw_only {
            if let Some(member) = member(&raw.family).filter(|member| self.name(member)) {
                let reason = Some(short_line(&raw.reason)).filter(|reason| !reason.is_empty());
                let reason = reason.unwrap_or_else(|| "the advisor left it raw".to_owned());
                self.proposal.raw_only.push((member.id(), RawReason::Advised(reason)));
            }
        }
        self.proposal.links.extend(reply.links.iter().map(|link| link.read(self.brief.ontology)));
    }

    /// None unless some title of the family has the text.
    fn part(&self, reply: &PartReply, family: &'a Family) -> Option<NamedFamily<'a>> {
        let text = short_line(&reply.titled);
        let mut titles = family.captions.values().chain(family.sections.values());
        let is_sound = !text.is_empty()
            && self.novel.contains(&family.id)
            && self.brief.ontology.can_part(family)
            && titles.any(|title| title.to_lowercase().contains(&text.to_lowercase()));
        let short_id = reply.id.trim().to_lowercase();
        is_sound.then_some(NamedFamily { short_id, family, part: Some(Selection::Titled(text)) })
    }

    /// Returns false if it has been named before.
    fn name(&mut self, member: &NamedFamily) -> bool {
        self.proposal.selections.extend(member.part.clone().map(|part| (member.id(), part)));
        self.named.insert(member.id())
    }

    fn add_type(&mut self, reply: &TypeReply, mut members: Vec<NamedFamily<'a>>) {
        let current = self.brief.ontology;
        let name = merge::type_name(&reply.name, current);
        let present = |member: &NamedFamily| {
            let is_here = |of: &&Placement| of.backing().is_some_and(|(of, _)| of == name);
            current.placements.get(&member.family.id).filter(is_here)
        };
        // Naming a placed family where it already stands is no request to map it afresh.
        members.retain(|member| {
            let is_open = self.novel.contains(&member.family.id) || present(member).is_none();
            !name.is_empty() && is_open && self.name(member)
        });
        if members.is_empty() {
            return;
        }
        let mut properties = reply.properties();
        for member in &members {
            let (shaping, mapping) =
                reply.shape(member, present(member), current.object_types.get(&name));
            self.proposal.shapings.insert(member.id(), shaping);
            for (column, fed) in mapping {
                let column = ColumnRef { family: member.id(), column };
                match properties.iter_mut().find(|property| property.name == fed) {
                    Some(property) => property.columns.push(column),
                    None => properties.push(ProposedProperty {
                        name: fed,
                        columns: vec![column],
                        ..ProposedProperty::default()
                    }),
                }
            }
        }
        let (description, backing_families) =
            (short_line(&reply.description), members.iter().map(NamedFamily::id).collect_vec());
        let proposed = ProposedType { name, description, backing_families, properties };
        merge::add(&mut self.proposal.object_types, proposed);
    }
}

#[cfg(test)]
mod tests;
