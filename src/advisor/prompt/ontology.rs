//! The current-ontology section of a `propose` prompt, held to a size.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use super::sketch::{self, PHRASE_CHARS};
use super::{PromptText, position};
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::ontology::{Mapping, ObjectType};
use crate::model::proposal::Brief;

/// Backing families named for each ObjectType, and other column names for each property.
const EXAMPLES: usize = 4;

#[derive(Debug)]
pub struct OntologySection<'a> {
    heading: PromptText,
    types: Vec<TypeSummary>,
    /// The ObjectTypes, by position, that have a property or a backing column of each name.
    by_column: HashMap<&'a str, BTreeSet<usize>>,
    /// The families that the summaries call `p1`, `p2` and so on.
    placed: Vec<&'a FamilyId>,
}

#[derive(Debug)]
struct TypeSummary {
    full: PromptText,
    short: PromptText,
}

impl<'a> OntologySection<'a> {
    pub fn new(brief: Brief<'a>) -> Self {
        let backing = brief.ontology.placements.iter().filter_map(|(id, placement)| {
            let (name, mapping) = placement.backing()?;
            Some((name, (brief.families.get(id)?, mapping)))
        });
        let backing = backing.into_group_map();
        let mut outline = Self {
            heading: PromptText::one("# Current ObjectTypes".to_owned()),
            types: Vec::new(),
            by_column: HashMap::new(),
            placed: Vec::new(),
        };
        for (name, object_type) in &brief.ontology.object_types {
            outline.add(name, object_type, backing.get(name.as_str()).map_or(&[], Vec::as_slice));
        }
        outline
    }

    fn add(
        &mut self,
        name: &str,
        object_type: &'a ObjectType,
        backing: &[(&'a Family, &'a Mapping)],
    ) {
        let mut sources: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (column, property) in backing.iter().flat_map(|(_, mapping)| *mapping) {
            for known in [column, property] {
                self.by_column.entry(known).or_default().insert(self.types.len());
            }
            if column != property {
                sources.entry(property).or_default().insert(column);
            }
        }
        let mut properties = object_type.properties.iter().map(|property| {
            let others = sources.get(property.name.as_str()).into_iter().flatten().take(EXAMPLES);
            let others = others.map(|column| format!(", from {}", sketch::name(column))).join("");
            format!("{} ({}{others})", sketch::name(&property.name), property.value_type)
        });
        let mut families = backing.iter().take(EXAMPLES).map(|(family, _)| {
            self.placed.push(&family.id);
            format!("p{} {}", self.placed.len(), sketch::subject(family).unwrap_or_default())
        });
        let name = sketch::name(name);
        let description = sketch::quote(&object_type.description, PHRASE_CHARS);
        let (properties, families) = (properties.join(", "), families.join(", "));
        let names = object_type.properties.iter().map(|p| sketch::name(&p.name)).join(", ");
        self.types.push(TypeSummary {
            full: PromptText::one(format!(
                "{name} {description} | {properties} | backed by {families}"
            )),
            short: PromptText::one(format!("{name} | {names}")),
        });
    }

    pub fn placed(&self, id: &str) -> Option<&'a FamilyId> {
        self.placed.get(position(id, 'p')?).copied()
    }

    /// The tokens of the section with nothing left out.
    pub fn full_tokens(&self) -> u64 {
        let types: u64 = self.types.iter().map(|summary| summary.full.tokens).sum();
        if types == 0 { 0 } else { self.heading.tokens + types }
    }

    /// The section within `limit`. If it must be cut, the ObjectTypes that share most column names
    /// with `batch` come first and get half of it in full; then names alone, while they fit.
    pub fn section(&self, batch: &[&Family], limit: u64) -> PromptText {
        let whole = self.full_tokens() <= limit;
        let mut order = self.types.iter().enumerate().collect_vec();
        if !whole {
            let names = batch.iter().flat_map(|family| family.names()).unique();
            let shared = names.filter_map(|name| self.by_column.get(name)).flatten().counts();
            order.sort_by_cached_key(|(index, _)| Reverse(shared.get(index).copied()));
        }
        let mut section = self.heading.clone();
        for (_, summary) in order {
            if !section.push_within(&summary.full, if whole { limit } else { limit / 2 }) {
                section.push_within(&summary.short, limit);
            }
        }
        if section.tokens == self.heading.tokens { PromptText::default() } else { section }
    }
}
