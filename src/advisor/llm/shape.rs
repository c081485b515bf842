//! What a reply says of one ObjectType, and what that makes of each of its families' columns.

use std::collections::HashSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::json::{COLUMN_CHARS, ID_CHARS, NAME_CHARS, SENTENCE_CHARS};
use super::{short_line, snake_name};
use crate::advisor::rules::{is_amount, lanes};
use crate::model::family::{Family, FamilyColumn};
use crate::model::ids::{DocumentId, FamilyId};
use crate::model::lane::LANE;
use crate::model::names::{claim, made, normalise};
use crate::model::ontology::{Mapping, ObjectType, Placement};
use crate::model::proposal::ProposedProperty;
use crate::model::selection::Selection;
use crate::model::shaping::{Shaping, Spread, ValueSource};
use crate::model::stats::Unit;
use crate::model::value::ValueType;

/// Among a spread's columns, all the amounts that have no other place.
const THE_REST: &str = "*";
/// The endings of the derived columns without which an amount is still true.
const NEEDLESS_IN_SPREAD: [&str; 3] = ["_pct", "_key", "_step"];

#[derive(Deserialize, JsonSchema)]
pub struct TypeReply {
    #[schemars(length(max = NAME_CHARS))]
    pub name: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    pub description: String,
    #[schemars(inner(length(max = ID_CHARS)))]
    pub backing_families: Vec<String>,
    #[serde(default)]
    properties: Vec<PropertyReply>,
    #[serde(default)]
    spreads: Vec<SpreadReply>,
    #[serde(default)]
    sources: Vec<SourceReply>,
    #[serde(default)]
    #[schemars(inner(length(max = COLUMN_CHARS)))]
    left_out: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct PropertyReply {
    #[schemars(length(max = NAME_CHARS))]
    name: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    description: String,
    #[serde(default, rename = "type")]
    #[schemars(extend("enum" = ["auto", "text", "integer", "decimal", "date"]))]
    value_type: String,
    #[serde(default)]
    #[schemars(inner(length(max = COLUMN_CHARS)))]
    columns: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct SpreadReply {
    #[serde(default)]
    #[schemars(inner(length(max = ID_CHARS)))]
    families: Vec<String>,
    #[schemars(inner(length(max = COLUMN_CHARS)))]
    columns: Vec<String>,
    #[schemars(length(max = NAME_CHARS))]
    label: String,
    #[schemars(length(max = NAME_CHARS))]
    amount: String,
}

#[derive(Deserialize, JsonSchema)]
struct SourceReply {
    #[serde(default)]
    #[schemars(inner(length(max = ID_CHARS)))]
    families: Vec<String>,
    #[schemars(length(max = NAME_CHARS))]
    property: String,
    #[schemars(extend("enum" = ["constant", "caption", "section", "fact"]))]
    from: String,
    #[serde(default)]
    #[schemars(length(max = SENTENCE_CHARS))]
    value: String,
}

/// A family, or a part of one, as a reply names it.
#[derive(Clone)]
pub struct NamedFamily<'a> {
    /// Such as `f3`.
    pub short_id: String,
    pub family: &'a Family,
    pub part: Option<Selection>,
}

impl<'a> NamedFamily<'a> {
    pub fn id(&self) -> FamilyId {
        self.part
            .as_ref()
            .map_or_else(|| self.family.id.clone(), |part| part.id_in(&self.family.id))
    }

    /// An empty list has every member.
    fn is_among(&self, ids: &[String]) -> bool {
        ids.is_empty() || ids.iter().any(|id| id.trim().eq_ignore_ascii_case(&self.short_id))
    }

    /// Its column that `rate` or `f2.rate` refers to.
    fn column(&self, reference: &str) -> Option<&'a FamilyColumn> {
        match reference.split_once('.') {
            Some((id, name)) if id.eq_ignore_ascii_case(&self.short_id) => self.family.column(name),
            Some(_) => None,
            None => self.family.column(reference),
        }
    }
}

/// What has been settled of one member's columns. A column has one place, and a property one column.
#[derive(Default)]
struct SettledColumns {
    shaping: Shaping,
    mapping: Mapping,
}

impl SettledColumns {
    fn has(&self, column: &str) -> bool {
        let Shaping { spread, left_out, .. } = &self.shaping;
        self.mapping.contains_key(column)
            || left_out.contains(column)
            || spread.iter().any(|spread| spread.takes(column))
    }

    /// Returns whether both were free.
    fn feed(&mut self, column: &str, property: &str) -> bool {
        let are_free = !property.is_empty()
            && !self.has(column)
            && !self.mapping.values().any(|fed| fed == property);
        self.mapping.extend(are_free.then(|| (column.to_owned(), property.to_owned())));
        are_free
    }

    /// Adds what the `present` shaping does with the columns that have no place yet.
    fn keep(&mut self, present: &Shaping) {
        let is_untouched = |spread: &Spread| spread.slices.iter().all(|of| !self.has(&of.column));
        if self.shaping.spread.is_none() {
            self.shaping.spread = present.spread.clone().filter(is_untouched);
        }
        let left_out = present.left_out.iter().filter(|column| !self.has(column)).collect_vec();
        self.shaping.left_out.extend(left_out.into_iter().cloned());
        for (name, source) in &present.sources {
            self.shaping.sources.entry(name.clone()).or_insert_with(|| source.clone());
        }
    }
}

impl TypeReply {
    /// In order, and as yet without columns.
    pub fn properties(&self) -> Vec<ProposedProperty> {
        let properties = self.properties.iter().map(|reply| ProposedProperty {
            name: snake_name(&reply.name),
            description: short_line(&reply.description),
            value_type: clap::ValueEnum::from_str(&reply.value_type, true).ok(),
            columns: Vec::new(),
        });
        properties.collect()
    }

    /// A member's shaping, and the properties of those of its columns that the reply speaks of.
    /// `present` is its place if that is in this ObjectType, which is `current` if it exists.
    pub fn shape(
        &self,
        member: &NamedFamily,
        present: Option<&Placement>,
        current: Option<&ObjectType>,
    ) -> (Shaping, Mapping) {
        let (family, mut places) = (member.family, SettledColumns::default());
        let mut spreads = self.spreads.iter().filter(|spread| member.is_among(&spread.families));
        if let Some((spread, label, amount)) = spreads.find_map(|reply| self.spread(reply, member))
        {
            places.feed(&spread.label, &label);
            places.feed(&spread.amount, &amount);
            spread.key().inspect(|key| _ = places.feed(key, &format!("{label}_key")));
            // Each would be a property of its own, repeated on the rows of all the others.
            let block = family.printed().filter(|column| spread.takes(&column.name));
            let extras = block.flat_map(|column| family.companions(column));
            let extras = extras.filter(|(_, ending)| NEEDLESS_IN_SPREAD.contains(ending));
            places.shaping.left_out.extend(extras.map(|(extra, _)| extra.name.clone()));
            places.shaping.spread = Some(spread);
        }
        for (column, property) in self.mentions(member) {
            match property {
                Some(property) => _ = places.feed(&column.name, &property),
                None if places.has(&column.name) => {}
                None => {
                    let all = family.companions(column).map(|(of, _)| of).chain([column]);
                    places.shaping.left_out.extend(all.map(|of| of.name.clone()));
                }
            }
        }
        // What is said of a few families comes before what is said of all.
        let sources = self.sources.iter().filter(|source| member.is_among(&source.families));
        for reply in sources.sorted_by_key(|source| source.families.is_empty()) {
            let property = snake_name(&reply.property);
            if let Some(source) = reply.read(family)
                && places.feed(&made(&property), &property)
            {
                places.shaping.sources.insert(made(&property), source);
            }
        }
        match present.and_then(Placement::shaping) {
            Some(present) => places.keep(present),
            None => self.set_namesakes_apart(family, current, &mut places),
        }
        // A view needs something to show.
        if places.shaping.apply(family).columns.iter().all(|column| column.stats.filled() == 0) {
            places.shaping.left_out.clear();
        }
        (places.shaping, places.mapping)
    }

    /// The member's columns that the reply names, each with its property or none if it is left
    /// out. `f2.rate` comes before `rate`.
    fn mentions<'a>(&self, member: &NamedFamily<'a>) -> Vec<(&'a FamilyColumn, Option<String>)> {
        let listed = self.properties.iter().flat_map(|property| {
            property.columns.iter().map(|reference| (reference, Some(&property.name)))
        });
        let all = listed.chain(self.left_out.iter().map(|reference| (reference, None)));
        let all = all.sorted_by_key(|(reference, _)| !reference.contains('.'));
        let found = all.filter_map(|(reference, property)| {
            Some((member.column(reference)?, property.map(|name| snake_name(name))))
        });
        found.collect()
    }

    /// With the properties for its headers and its cells. Only numbers are spread, and percentages
    /// never together with other amounts.
    fn spread(
        &self,
        reply: &SpreadReply,
        member: &NamedFamily,
    ) -> Option<(Spread, String, String)> {
        let (family, label, amount) =
            (member.family, snake_name(&reply.label), snake_name(&reply.amount));
        let named = reply.columns.iter().filter_map(|reference| member.column(reference));
        let named: HashSet<&String> = named.map(|column| &column.name).collect();
        let mentions = self.mentions(member);
        let takes_the_rest = reply.columns.iter().any(|reference| reference == THE_REST);
        let is_taken = |column: &&FamilyColumn| {
            let value_type = column.stats.value_type();
            let is_elsewhere = |(other, fed): &(&FamilyColumn, Option<String>)| {
                other.name == column.name && fed.as_ref() != Some(&amount)
            };
            match named.contains(&column.name) {
                true => value_type.is_numeric() || value_type == ValueType::Empty,
                false => {
                    takes_the_rest
                        && (is_amount(column, family) || value_type == ValueType::Empty)
                        && !mentions.iter().any(is_elsewhere)
                }
            }
        };
        let (shares, others): (Vec<_>, Vec<_>) =
            family.printed().filter(is_taken).partition(|of| of.stats.unit == Some(Unit::Percent));
        let block = if shares.len() > others.len() { shares } else { others };
        let is_sound =
            !(block.is_empty() || label.is_empty() || amount.is_empty() || label == amount);
        let headers = if lanes(family).is_some() { LANE } else { &label };
        is_sound.then(|| Spread::new(block, headers, &amount)).map(|spread| (spread, label, amount))
    }

    /// Where the reply places `f1.rate` and says nothing of `f2.rate`, that one must not follow it.
    fn set_namesakes_apart(
        &self,
        family: &Family,
        current: Option<&ObjectType>,
        places: &mut SettledColumns,
    ) {
        let references = self.properties.iter().flat_map(|property| &property.columns);
        let singled_out: HashSet<&str> =
            references.filter_map(|reference| Some(reference.split_once('.')?.1)).collect();
        let existing = current.into_iter().flat_map(|of| &of.properties).map(|of| of.name.clone());
        let mut taken =
            existing.chain(self.properties.iter().map(|of| snake_name(&of.name))).collect();
        for column in family.printed().filter(|column| singled_out.contains(&*column.name)) {
            if !places.has(&column.name) {
                places.feed(&column.name, &claim(&column.name, &mut taken));
            }
        }
    }
}

impl SourceReply {
    /// None for one that would give no row a value.
    fn read(&self, family: &Family) -> Option<ValueSource> {
        match self.from.as_str() {
            "constant" => constant(short_line(&self.value), family),
            "caption" if family.captions.distinct() > 0 => Some(ValueSource::Caption),
            "section" if family.sections.distinct() > 0 => Some(ValueSource::Section),
            "fact" => ValueSource::named(&format!("fact:{}", self.value)),
            _ => None,
        }
    }
}

/// A family's headers are the same in every document, so what they say holds for later ones too.
/// What its titles say does not: the next table of this shape may be another county's.
fn constant(value: String, family: &Family) -> Option<ValueSource> {
    let words = format!("_{}_", normalise(&value));
    let documents =
        family.brought_by.values().map(|id| DocumentId(id.to_owned())).sorted().collect_vec();
    match family.printed().any(|column| format!("_{}_", column.name).contains(&words)) {
        _ if value.is_empty() => None,
        true => Some(ValueSource::Constant(value)),
        false if documents.is_empty() || !family.brought_by.is_complete() => None,
        false => Some(ValueSource::Inferred { value, documents }),
    }
}
