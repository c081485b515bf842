//! An ObjectType in the making: some shaped families, with their columns pooled into slots.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::naming::slot_name;
use super::roles::{is_vague, role};
use super::title::Titles;
use crate::matching::{Key, Name, Signature};
use crate::model::family::{Family, FamilyColumn};
use crate::model::lane::LANE;
use crate::model::names::{is_dated, is_placeholder};
use crate::model::ontology::{Mapping, ObjectType};
use crate::model::profile::Role;
use crate::model::sample::Sample;
use crate::model::shaping::{is_made, plain};
use crate::model::stats::{ColumnStats, Unit};

/// A table with more headed columns is a record with many fields.
const WIDEST_NARROW: f64 = 6.0;
/// The share of the rarer concept's documents that must have the other too.
const SIDE_BY_SIDE: f64 = 0.5;

#[derive(Clone, Debug)]
pub struct Concept<'a> {
    /// Its name, if it is in the active ontology.
    pub settled: Option<&'a str>,
    pub families: Vec<&'a Family>,
    pub slots: Vec<Slot<'a>>,
    pub titles: Titles,
    brought_by: Sample,
}

pub type Member<'a> = (&'a Family, &'a FamilyColumn);

/// A property in the making: at most one column of each family.
#[derive(Clone, Debug)]
pub struct Slot<'a> {
    /// Its name, if it is in the active ontology.
    pub settled: Option<&'a str>,
    pub columns: Vec<Member<'a>>,
    /// The columns that tidying derived from these, by their endings. They go where these go.
    pub companions: BTreeMap<&'static str, Companion<'a>>,
    /// It is one of the columns that carry a row's period.
    pub is_period: bool,
    pub role: Role,
    pub stats: ColumnStats,
    pub signature: Signature,
    /// Its header has a period, so that the next edition will not have it.
    pub is_dated: bool,
    pub is_unheaded: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Companion<'a> {
    pub settled: Option<&'a str>,
    pub columns: Vec<Member<'a>>,
    pub stats: ColumnStats,
}

impl<'a> Concept<'a> {
    pub fn of_family(family: &'a Family) -> Self {
        let leads = family.columns.iter().filter(|column| !follows(column, family));
        let slots = leads.filter_map(|column| Slot::new(vec![(family, column)])).collect();
        Self {
            settled: None,
            families: vec![family],
            slots,
            titles: Titles::of(family),
            brought_by: family.brought_by.clone(),
        }
    }

    pub fn of_object_type(
        name: &'a str,
        object_type: &'a ObjectType,
        backing: &[(&'a Family, &'a Mapping)],
    ) -> Self {
        let mappings: BTreeMap<_, _> =
            backing.iter().map(|&(of, mapping)| (&of.id, mapping)).collect();
        let fed =
            |&(family, column): &Member<'a>| Some(mappings[&family.id].get(&column.name)?.as_str());
        let leads = backing.iter().flat_map(|&(family, _)| {
            let leads = family.columns.iter().filter(|column| !follows(column, family));
            leads.map(move |column| (family, column))
        });
        let mut columns = leads.into_group_map_by(fed);
        let slots = object_type.properties.iter().filter_map(|property| {
            let mut slot = Slot::new(columns.remove(&Some(property.name.as_str()))?)?;
            for companion in slot.companions.values_mut() {
                companion.settled = companion.columns.iter().find_map(fed);
            }
            Some(Slot { settled: Some(&property.name), ..slot })
        });
        let (slots, families) = (slots.collect(), backing.iter().map(|(of, _)| *of).collect_vec());
        let (mut titles, mut brought_by) = (Titles::default(), Sample::default());
        for family in &families {
            titles.absorb(Titles::of(family));
            brought_by.merge(&family.brought_by);
        }
        Self { settled: Some(name), families, slots, titles, brought_by }
    }

    /// Takes in `other`. `pairs` holds the positions of slots, here and there, that are one.
    pub fn absorb(&mut self, other: Self, pairs: &[(usize, usize)]) {
        self.families.extend(other.families);
        self.titles.absorb(other.titles);
        self.brought_by.merge(&other.brought_by);
        for (position, slot) in other.slots.into_iter().enumerate() {
            match pairs.iter().find(|(_, theirs)| *theirs == position) {
                Some(&(mine, _)) => self.slots[mine].absorb(slot),
                None => self.slots.push(slot),
            }
        }
    }

    /// Whether documents print the two side by side, so that neither is an edition of the other.
    pub fn stands_beside(&self, other: &Self) -> bool {
        self.brought_by.share_in(&other.brought_by) >= SIDE_BY_SIDE
    }

    /// The slots that its tables print, with their positions.
    pub fn printed(&self) -> impl Iterator<Item = (usize, &Slot<'a>)> + Clone {
        self.slots.iter().enumerate().filter(|(_, slot)| !slot.is_period)
    }

    /// How many of the slots that `count` its usual table has.
    pub fn usual(&self, count: impl Fn(&Slot<'a>) -> bool) -> f64 {
        let columns: usize =
            self.slots.iter().filter(|of| count(of)).map(|of| of.columns.len()).sum();
        columns as f64 / self.families.len().max(1) as f64
    }

    /// Whether its tables report a measure or two by some labels, rather than whole records.
    pub fn is_narrow(&self) -> bool {
        self.usual(Slot::is_telling) <= WIDEST_NARROW
            || (self.is_long_form() && self.has_one_measure())
    }

    /// Whether its usual table has no second measure, but for those of one edition's periods.
    pub fn has_one_measure(&self) -> bool {
        self.usual(|slot| slot.role == Role::Measure && !slot.is_dated) < 2.0
    }

    pub fn is_long_form(&self) -> bool {
        self.slots.iter().any(|slot| slot.is_period)
    }

    /// The position of the amount that its tables are about.
    pub fn main_measure(&self) -> Option<usize> {
        let measures = self.printed().filter(|(_, slot)| slot.role == Role::Measure);
        let rank = |slot: &Slot| {
            let is_money = slot.stats.unit == Some(Unit::Money);
            // Small numbers beside large ones tend to be steps and increases.
            (slot.columns.len(), slot.is_gathered(), !slot.is_dated, is_money, slot.stats.digits)
        };
        measures.min_by_key(|(_, slot)| Reverse(rank(slot))).map(|(position, _)| position)
    }

    /// The position of the label that best tells its rows apart.
    pub fn main_label(&self) -> Option<usize> {
        let labels = self.printed().filter(|(_, slot)| slot.role == Role::Label);
        let rank = |slot: &Slot| {
            (
                slot.keys().is_some(),
                slot.columns.len(),
                slot.stats.texts > 0,
                slot.stats.sample.distinct(),
            )
        };
        labels.min_by_key(|(_, slot)| Reverse(rank(slot))).map(|(position, _)| position)
    }

    /// Its first slot, if that identifies its rows as `order_id` does.
    pub fn identifier(&self) -> Option<&Slot<'a>> {
        self.slots.first().filter(|slot| slot.role == Role::Identifier)
    }

    /// Index keys, of which concepts that might be one share several.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let names = self.printed().flat_map(|(_, slot)| &slot.signature.names).flat_map(Name::keys);
        let labels = self.printed().filter(|(_, slot)| slot.role == Role::Label);
        let words = labels.flat_map(|(_, slot)| slot.signature.content.word_keys());
        names.chain(words).chain(self.titles.keys())
    }
}

/// Whether it is a companion of a column that is none itself.
fn follows(column: &FamilyColumn, family: &Family) -> bool {
    family.lead_of(column).is_some_and(|(lead, _)| family.lead_of(lead).is_none())
}

impl<'a> Slot<'a> {
    fn new(columns: Vec<Member<'a>>) -> Option<Self> {
        let &(family, fullest) = columns.iter().max_by_key(|(_, column)| column.stats.filled())?;
        let stats = ColumnStats::together(columns.iter().map(|(_, lead)| &lead.stats));
        let mut companions = BTreeMap::<_, Companion<'a>>::new();
        for &(family, lead) in &columns {
            let longer = family.columns.iter().filter(|column| column.name.starts_with(&lead.name));
            for column in longer.filter(|column| follows(column, family)) {
                if let Some((_, ending)) =
                    family.lead_of(column).filter(|(of, _)| of.name == lead.name)
                {
                    let companion = companions.entry(ending).or_default();
                    companion.columns.push((family, column));
                    companion.stats.merge(&column.stats);
                }
            }
        }
        let names: BTreeSet<String> =
            columns.iter().map(|&(of, column)| of.wording(column)).collect();
        Some(Self {
            settled: None,
            is_dated: columns.iter().all(|(_, column)| is_dated(&column.name)),
            is_unheaded: columns.iter().all(|(_, column)| is_placeholder(&column.name)),
            is_period: family.is_period(fullest),
            role: role(fullest, family),
            signature: Signature::new(names.iter().map(String::as_str), &stats),
            columns,
            companions,
            stats,
        })
    }

    fn absorb(&mut self, other: Self) {
        if other.stats.filled() > self.stats.filled() {
            self.role = other.role;
        }
        self.is_dated &= other.is_dated;
        self.is_unheaded &= other.is_unheaded;
        self.columns.extend(other.columns);
        self.stats.merge(&other.stats);
        self.signature.absorb(other.signature, &self.stats);
        for (ending, theirs) in other.companions {
            let mine = self.companions.entry(ending).or_default();
            mine.columns.extend(theirs.columns);
            mine.stats.merge(&theirs.stats);
        }
    }

    pub fn name(&self) -> String {
        self.settled.map_or_else(|| slot_name(self), str::to_owned)
    }

    /// The standard spellings of its labels, if they have any.
    pub fn keys(&self) -> Option<&ColumnStats> {
        self.companions.get("_key").map(|keys| &keys.stats)
    }

    /// Whether none of its names says what is measured.
    pub fn is_vague(&self) -> bool {
        self.is_unheaded || self.signature.names.iter().all(is_vague)
    }

    /// Whether a spread makes any of its columns.
    pub fn is_made(&self) -> bool {
        self.columns.iter().any(|(_, column)| is_made(&column.name))
    }

    pub fn is_spread_label(&self) -> bool {
        self.role == Role::Label && self.is_made()
    }

    pub fn is_lane(&self) -> bool {
        self.columns.iter().any(|(_, column)| plain(&column.name) == LANE)
    }

    /// Whether having it says anything of what a table is about.
    pub fn is_telling(&self) -> bool {
        let is_side = self.is_unheaded && self.role != Role::Measure;
        !(self.is_period || self.is_dated || is_side) && self.stats.filled() > 0
    }

    /// Whether unpivoting made it of several printed columns.
    fn is_gathered(&self) -> bool {
        self.columns.iter().any(|(_, column)| column.is_gathered())
    }
}
