//! An ObjectType in the making: some families, with their columns pooled into slots.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::naming::{elect, shortened};
use super::roles::{Part, is_placeholder, is_vague, role};
use crate::matching::{Key, Name, Signature};
use crate::model::family::{ColumnRef, Family, FamilyColumn};
use crate::model::ontology::{Mapping, ObjectType};
use crate::model::profile::Role;
use crate::model::stats::{ColumnStats, Unit};

/// A table with more printed columns is a record with many fields.
const WIDEST_NARROW: f64 = 6.0;
/// A document that calls a measure `fare` outvotes this many that call it `amount`.
const TELLING_VOTES: u64 = 4;
/// The name of a slot that pools unrelated labels.
const POOL: &str = "other_label";

#[derive(Clone, Debug)]
pub struct Concept<'a> {
    /// Its name, if it is in the active ontology.
    pub settled: Option<&'a str>,
    pub families: Vec<&'a Family>,
    pub slots: Vec<Slot<'a>>,
}

/// A property in the making: at most one column of each family.
#[derive(Clone, Debug)]
pub struct Slot<'a> {
    /// Its name, if it is in the active ontology.
    pub settled: Option<&'a str>,
    pub columns: Vec<(&'a Family, &'a FamilyColumn)>,
    /// Its columns are labels that have nothing in common but being rare.
    pub pooled: bool,
    pub part: Part,
    pub role: Role,
    pub stats: ColumnStats,
    pub signature: Signature,
}

impl<'a> Concept<'a> {
    pub fn of_family(family: &'a Family) -> Self {
        let slots = family.columns.iter().filter_map(|column| Slot::new(vec![(family, column)]));
        Self { settled: None, families: vec![family], slots: slots.collect() }
    }

    pub fn of_object_type(
        name: &'a str,
        object_type: &'a ObjectType,
        backing: &[(&'a Family, &'a Mapping)],
    ) -> Self {
        let mut columns = BTreeMap::<&str, Vec<_>>::new();
        for &(family, mapping) in backing {
            for column in &family.columns {
                if let Some(property) = mapping.get(&column.name) {
                    columns.entry(property).or_default().push((family, column));
                }
            }
        }
        let slots = object_type.properties.iter().filter_map(|property| {
            let slot = Slot::new(columns.remove(property.name.as_str())?)?;
            Some(Slot {
                settled: Some(&property.name),
                pooled: property.name.starts_with(POOL),
                ..slot
            })
        });
        let mut slots = slots.collect_vec();
        // A part belongs to the slot that the most families fill. In any other it is a stray.
        let mut played = BTreeSet::new();
        for slot in
            slots.iter_mut().sorted_by_key(|slot| (slot.pooled, Reverse(slot.columns.len())))
        {
            if !played.insert(slot.part) {
                slot.part = Part::Plain;
            }
        }
        let families = backing.iter().map(|(family, _)| *family).collect();
        Self { settled: Some(name), families, slots }
    }

    /// Takes in `other`. `pairs` holds the positions of slots, here and there, that are one.
    pub fn absorb(&mut self, other: Self, pairs: &[(usize, usize)]) {
        self.families.extend(other.families);
        for (position, mut slot) in other.slots.into_iter().enumerate() {
            // Each part is played once: a second keyed label is just a label.
            let partner = pairs.iter().find(|(_, theirs)| *theirs == position).map(|pair| pair.0);
            if self.position_of(slot.part).is_some_and(|mine| Some(mine) != partner) {
                slot.part = Part::Plain;
            }
            match partner {
                Some(mine) => self.slots[mine].absorb(slot),
                None => self.slots.push(slot),
            }
        }
    }

    /// The slots that its tables print, with their positions.
    pub fn printed(&self) -> impl Iterator<Item = (usize, &Slot<'a>)> + Clone {
        self.slots.iter().enumerate().filter(|(_, slot)| !slot.part.is_derived())
    }

    /// How many columns its usual table prints.
    pub fn width(&self) -> f64 {
        let columns: usize = self.printed().map(|(_, slot)| slot.columns.len()).sum();
        columns as f64 / self.families.len().max(1) as f64
    }

    /// Whether its tables report a measure or two by some labels, rather than whole records.
    pub fn is_narrow(&self) -> bool {
        self.width() <= WIDEST_NARROW || (self.is_long_form() && self.has_one_measure())
    }

    /// Whether its usual table has no second measure.
    pub fn has_one_measure(&self) -> bool {
        let measures = self.printed().filter(|(_, slot)| slot.role == Role::Measure);
        measures.map(|(_, slot)| slot.columns.len()).sum::<usize>() < 2 * self.families.len()
    }

    pub fn is_long_form(&self) -> bool {
        self.position_of(Part::PeriodMonths).is_some()
    }

    /// The position of the amount that its tables are about.
    pub fn main_measure(&self) -> Option<usize> {
        let measures = self.printed().filter(|(_, slot)| slot.role == Role::Measure);
        let rank = |slot: &Slot| {
            let says_amount = slot.signature.names.iter().any(|name| name.mentions("amount"));
            let is_money = slot.stats.unit == Some(Unit::Money);
            // Small numbers beside large ones tend to be steps and increases.
            (slot.columns.len(), is_money, says_amount, slot.stats.digits)
        };
        measures.min_by_key(|(_, slot)| Reverse(rank(slot))).map(|(position, _)| position)
    }

    /// The position of the label that best tells its rows apart.
    pub fn main_label(&self) -> Option<usize> {
        let labels = self.printed().filter(|(_, slot)| slot.role == Role::Label);
        let rank = |slot: &Slot| (slot.part, slot.columns.len(), slot.stats.sample.distinct());
        labels.min_by_key(|(_, slot)| Reverse(rank(slot))).map(|(position, _)| position)
    }

    /// Its first slot, if that identifies its rows as `order_id` does.
    pub fn identifier(&self) -> Option<&Slot<'a>> {
        self.slots.first().filter(|slot| slot.role == Role::Identifier)
    }

    pub fn position_of(&self, part: Part) -> Option<usize> {
        self.slots.iter().position(|slot| slot.part == part)
    }

    /// Index keys, of which concepts that might be one share several.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let names = self.printed().flat_map(|(_, slot)| &slot.signature.names).flat_map(Name::keys);
        let labels = self.printed().filter(|(_, slot)| slot.role == Role::Label);
        names.chain(labels.flat_map(|(_, slot)| slot.signature.content.word_keys()))
    }
}

impl<'a> Slot<'a> {
    fn new(columns: Vec<(&'a Family, &'a FamilyColumn)>) -> Option<Self> {
        let part = columns.iter().map(|(family, of)| Part::of(&of.name, family)).max()?;
        let (family, fullest) = columns.iter().max_by_key(|(_, column)| column.stats.filled())?;
        let role = role(fullest, family);
        let mut stats = ColumnStats::default();
        columns.iter().for_each(|(_, column)| stats.merge(&column.stats));
        let signature =
            Signature::new(columns.iter().map(|(_, of)| of.name.as_str()).unique(), &stats);
        Some(Self { settled: None, columns, pooled: false, part, role, stats, signature })
    }

    /// Whether no family has a column in both.
    pub fn has_room_for(&self, other: &Self) -> bool {
        self.columns.iter().chain(&other.columns).map(|(family, _)| &family.id).all_unique()
    }

    pub fn absorb(&mut self, other: Self) {
        if other.stats.filled() > self.stats.filled() {
            self.role = other.role;
        }
        self.part = self.part.max(other.part);
        self.columns.extend(other.columns);
        self.stats.merge(&other.stats);
        self.signature.absorb(other.signature, &self.stats);
    }

    /// Its settled name, or else the one that the most documents use, favouring those that say
    /// something.
    pub fn name(&self) -> String {
        if let Some(name) = self.settled.or(self.pooled.then_some(POOL)) {
            return name.to_owned();
        }
        let weight = |name: &str| match self.role {
            _ if is_placeholder(name) => 0,
            Role::Measure if !is_vague(&Name::new(name)) => TELLING_VOTES,
            _ => 1,
        };
        elect(self.columns.iter().map(|(family, column)| {
            let name = if family.from_data {
                &column.name
            } else {
                shortened(&column.name, &column.header)
            };
            (name, weight(name) * family.documents)
        }))
    }

    /// Whether none of its names says what is measured.
    pub fn is_vague(&self) -> bool {
        self.signature.names.iter().all(is_vague)
    }

    pub fn references(&self) -> impl Iterator<Item = ColumnRef> {
        let columns = self.columns.iter();
        columns.map(|(family, of)| ColumnRef { family: family.id.clone(), column: of.name.clone() })
    }
}
