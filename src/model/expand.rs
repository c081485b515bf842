//! Expands a proposal, which names families, into a placement for each. Every column with a value
//! gets a property here unless it is left out by name, so nothing that an advisor omits can drop out.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::edit::{EditError, property_name};
use super::family::{ColumnRef, Family, FamilyColumn};
use super::ids::FamilyId;
use super::long_form::is_period_column;
use super::matches::Match;
use super::names::{claim, is_made, made, plain};
use super::ontology::{Mapping, Ontology, Placement, RawReason};
use super::proposal::{Brief, Proposal, ProposedType};
use super::review::{Extras, SpreadChoice};
use super::shaping::Spread;

/// The placements that a proposal asks for, where they differ from the ontology's.
pub fn expand(
    brief: Brief<'_>,
    proposal: &Proposal,
    earlier_matches: &[Match],
) -> BTreeMap<FamilyId, Placement> {
    let ontology = brief.ontology;
    let novel: HashSet<&FamilyId> = brief.novel.iter().map(|family| &family.id).collect();
    let movable = |id: &FamilyId| {
        let backing =
            ontology.placements.get(id).is_some_and(|placement| placement.backing().is_some());
        let is_open = backing || novel.contains(id) || proposal.selections.contains_key(id);
        brief.families.get(id).filter(|_| is_open && !ontology.pinned.contains(id))
    };
    let index = MatchIndex::new(brief.matches);
    let mut wanted = BTreeMap::new();

    for (name, parts) in by_name(ontology, proposal) {
        let mut mapper = Mapper::new(ontology, &name, &index);
        let listed = listed_columns(&parts);
        let ids = parts.iter().flat_map(|part| &part.backing_families);
        let mut members: Vec<&Family> =
            ids.filter(|id| !wanted.contains_key(*id)).filter_map(movable).collect();
        members.sort_by_key(|family| &family.id);
        members.dedup_by_key(|family| &family.id);
        for family in &members {
            mapper.learn(&family.id, listed.get(&family.id).unwrap_or(&Mapping::new()));
        }
        let mut placed = Vec::new();
        for family in members {
            let current = ontology.placements.get(&family.id);
            let current = current.filter(|of| of.backing().is_some_and(|(of, _)| of == name));
            let shaping =
                proposal.shapings.get(&family.id).or(current.and_then(Placement::shaping));
            let shaping = shaping.cloned().unwrap_or_default();
            let shaped = shaping.apply(family);
            let current = current.and_then(Placement::backing).map(|(_, mapping)| mapping);
            let mapping = mapper.map(&shaped, listed.get(&family.id).into_iter().chain(current));
            mapper.learn(&family.id, &mapping);
            placed.push((shaped, mapping, shaping));
        }
        // Columns that are empty in every table make no property.
        let existing = ontology.object_types.get(&name).into_iter().flat_map(|of| &of.properties);
        let filled = placed.iter().flat_map(|(family, mapping, _)| {
            let is_kept = |of: &&FamilyColumn| of.stats.filled() > 0 || is_period_column(&of.name);
            family.columns.iter().filter(is_kept).map(|column| &mapping[&column.name])
        });
        let kept: HashSet<String> = existing.map(|of| &of.name).chain(filled).cloned().collect();
        for (family, mut mapping, shaping) in placed {
            mapping.retain(|_, property| kept.contains(property));
            let placement = Placement::Backing { object_type: name.clone(), mapping, shaping };
            wanted.insert(family.id.clone(), placement);
        }
    }
    for (id, reason) in proposal.raw_only.iter().filter(|(id, _)| movable(id).is_some()) {
        wanted.entry(id.clone()).or_insert_with(|| Placement::RawOnly(reason.clone()));
    }
    for id in novel.into_iter().filter(|id| !ontology.stands(id)) {
        wanted.entry(id.clone()).or_insert(Placement::RawOnly(RawReason::Omitted));
    }
    wanted.retain(|id, placement| ontology.placements.get(id) != Some(placement));
    for (id, placement) in remapped(brief, earlier_matches) {
        wanted.entry(id).or_insert(placement);
    }
    wanted
}

/// A steward's choice as a placement. What it leaves open follows `suggested`, or else the family's
/// present place, if that is in the same ObjectType.
pub fn reassign(
    ontology: &Ontology,
    matches: &[Match],
    family: &Family,
    (to, chosen, extras): (&str, &Mapping, &Extras),
    suggested: Option<&Placement>,
) -> Result<Placement, EditError> {
    let name = ontology.resolve(to)?;
    let current = ontology.placements.get(&family.id);
    let earlier =
        suggested.into_iter().chain(current.or(ontology.placements.get(&family.id.whole())));
    let earlier = earlier.filter(|of| of.backing().is_some_and(|(of, _)| of == name)).collect_vec();
    let mut shaping = earlier.first().and_then(|of| of.shaping()).cloned().unwrap_or_default();
    let column = |name: &str| {
        let found = family.column(name).or_else(|| family.column(&property_name(name).ok()?));
        found.ok_or_else(|| EditError::NoColumn(name.to_owned()))
    };

    let mut explicit = Vec::new();
    if let Some(SpreadChoice { columns, label, amount }) = &extras.spread {
        let block: Vec<_> = columns.iter().map(|name| column(name)).try_collect()?;
        let (label, amount) = (property_name(label)?, property_name(amount)?);
        let spread = Spread::new(block.into_iter().unique_by(|of| &of.name), &label, &amount);
        explicit.extend([(spread.label.clone(), label), (spread.amount.clone(), amount)]);
        shaping.spread = Some(spread);
    }
    for (property, source) in &extras.sources {
        let property = property_name(property)?;
        shaping.sources.insert(made(&property), source.clone());
        explicit.push((made(&property), property));
    }
    for (name, property) in chosen {
        let is_shaped = is_made(name) && shaping.apply(family).column(name).is_some();
        let name = if is_shaped { name } else { &column(name)?.name };
        // To map a column of an earlier spread is to take the spread back.
        if shaping.spread.take_if(|spread| spread.takes(name)).is_some() && extras.spread.is_some()
        {
            return Err(EditError::Spread(name.clone()));
        }
        shaping.left_out.remove(name);
        explicit.push((name.clone(), property_name(property)?));
    }
    if let Some(shared) = explicit.iter().map(|(_, property)| property).duplicates().next() {
        return Err(EditError::SharedProperty(shared.clone()));
    }

    let (explicit, index): (Mapping, _) =
        (explicit.into_iter().collect(), MatchIndex::new(matches));
    let given = earlier.iter().filter_map(|of| of.backing()).map(|(_, mapping)| mapping);
    let mapping = Mapper::new(ontology, &name, &index)
        .map(&shaping.apply(family), std::iter::once(&explicit).chain(given));
    Ok(Placement::Backing { object_type: name, mapping, shaping })
}

/// A proposal's ObjectTypes under their final names. It may name one several times.
pub(super) fn by_name<'a>(
    ontology: &Ontology,
    proposal: &'a Proposal,
) -> Vec<(String, Vec<&'a ProposedType>)> {
    let mut named: Vec<(String, Vec<&ProposedType>)> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for proposed in &proposal.object_types {
        let Ok(name) = ontology.resolve(&proposed.name) else { continue };
        let position = *positions.entry(name.to_lowercase()).or_insert(named.len());
        if position == named.len() {
            named.push((name, Vec::new()));
        }
        named[position].1.push(proposed);
    }
    named
}

/// The mappings that a proposal spells out, per family.
fn listed_columns<'a>(parts: &[&'a ProposedType]) -> HashMap<&'a FamilyId, Mapping> {
    let mut listed: HashMap<&FamilyId, Mapping> = HashMap::new();
    for property in parts.iter().flat_map(|part| &part.properties) {
        let Ok(name) = property_name(&property.name) else { continue };
        for ColumnRef { family, column } in &property.columns {
            listed.entry(family).or_default().entry(column.clone()).or_insert_with(|| name.clone());
        }
    }
    listed
}

/// Where a new match joins columns that feed different properties of one ObjectType, the smaller
/// families follow the largest, unless that one feeds both and so shows them to be two things.
fn remapped(brief: Brief<'_>, earlier_matches: &[Match]) -> BTreeMap<FamilyId, Placement> {
    let earlier = MatchIndex::new(earlier_matches);
    let mut changed: BTreeMap<FamilyId, Placement> = BTreeMap::new();
    for found in brief.matches {
        let mut placed: Vec<(&ColumnRef, &str, &String)> = (found.members.iter())
            .filter_map(|member| {
                let (object_type, mapping) =
                    brief.ontology.placements.get(&member.family)?.backing()?;
                Some((member, object_type, mapping.get(&member.column)?))
            })
            .collect();
        placed.sort_by_key(|(member, ..)| {
            std::cmp::Reverse(brief.families.get(&member.family).map(|f| f.rows))
        });
        let mut leaders: HashMap<&str, (&ColumnRef, &String)> = HashMap::new();
        for (member, object_type, property) in placed {
            let (leader, target) = *leaders.entry(object_type).or_insert((member, property));
            let known = earlier.of(&member.family, &member.column);
            let already_matched =
                known.is_some() && known == earlier.of(&leader.family, &leader.column);
            let feeds_both = (brief.ontology.placements[&leader.family].backing())
                .is_some_and(|(_, mapping)| mapping.values().contains(property));
            if !feeds_both && !already_matched && !brief.ontology.pinned.contains(&member.family) {
                let current = || brief.ontology.placements[&member.family].clone();
                changed.entry(member.family.clone()).or_insert_with(current).rename_property(
                    object_type,
                    property,
                    target,
                );
            }
        }
    }
    changed.retain(|id, placement| brief.ontology.placements[id] != *placement);
    changed
}

/// The position of each column's match.
pub(super) struct MatchIndex<'a>(HashMap<(&'a FamilyId, &'a str), usize>);

impl<'a> MatchIndex<'a> {
    pub fn new(matches: &'a [Match]) -> Self {
        let members = matches.iter().enumerate().flat_map(|(position, found)| {
            found
                .members
                .iter()
                .map(move |member| ((&member.family, member.column.as_str()), position))
        });
        Self(members.collect())
    }

    fn of(&self, family: &FamilyId, column: &str) -> Option<usize> {
        self.0.get(&(family, column)).copied()
    }
}

/// What one ObjectType's columns have been mapped to so far.
pub(super) struct Mapper<'a> {
    index: &'a MatchIndex<'a>,
    by_name: HashMap<String, String>,
    by_match: HashMap<usize, String>,
    properties: HashSet<String>,
}

impl<'a> Mapper<'a> {
    pub fn new(ontology: &Ontology, object_type: &str, index: &'a MatchIndex<'a>) -> Self {
        let mut mapper = Self {
            index,
            by_name: HashMap::new(),
            by_match: HashMap::new(),
            properties: HashSet::new(),
        };
        ontology.backing(object_type).for_each(|(family, mapping)| mapper.learn(family, mapping));
        mapper
    }

    fn learn(&mut self, family: &FamilyId, mapping: &Mapping) {
        for (column, property) in mapping {
            self.properties.insert(property.clone());
            self.by_name.entry(column.clone()).or_insert_with(|| property.clone());
            if let Some(found) = self.index.of(family, column) {
                self.by_match.entry(found).or_insert_with(|| property.clone());
            }
        }
    }

    /// Each column takes the first free property among: those `given`, its namesakes', one of its
    /// own name, its matches', and a new one.
    pub fn map<'m>(
        &self,
        family: &Family,
        given: impl IntoIterator<Item = &'m Mapping>,
    ) -> Mapping {
        let (mut mapping, mut taken) = (Mapping::new(), HashSet::new());
        let mut offer = |choose: &dyn Fn(&str) -> Option<String>| {
            for column in family.names() {
                if !mapping.contains_key(column)
                    && let Some(property) = choose(column)
                    && taken.insert(property.clone())
                {
                    mapping.insert(column.to_owned(), property);
                }
            }
        };
        given.into_iter().for_each(|given| offer(&|column| given.get(column).cloned()));
        offer(&|column| self.by_name.get(column).cloned());
        offer(&|column| self.properties.get(plain(column)).cloned());
        offer(&|column| self.by_match.get(&self.index.of(&family.id, column)?).cloned());
        offer(&|column| Some(plain(column).to_owned()));
        for column in family.names() {
            mapping.entry(column.to_owned()).or_insert_with(|| claim(plain(column), &mut taken));
        }
        mapping
    }
}
