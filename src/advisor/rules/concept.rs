//! An ObjectType in the making: some shaped families, with their columns pooled into slots.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::slot::{Slot, SlotColumn, follows};
use super::title::Titles;
use crate::matching::{Key, Name};
use crate::model::description::ColumnRole;
use crate::model::family::Family;
use crate::model::ontology::{Mapping, ObjectType};
use crate::model::sample::Sample;
use crate::model::stats::Unit;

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
        let fed = |&(family, column): &SlotColumn<'a>| {
            Some(mappings[&family.id].get(&column.name)?.as_str())
        };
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
        self.usual(|slot| slot.role == ColumnRole::Measure && !slot.is_dated) < 2.0
    }

    pub fn is_long_form(&self) -> bool {
        self.slots.iter().any(|slot| slot.is_period)
    }

    /// The position of the amount that its tables are about.
    pub fn main_measure(&self) -> Option<usize> {
        let measures = self.printed().filter(|(_, slot)| slot.role == ColumnRole::Measure);
        let rank = |slot: &Slot| {
            let is_money = slot.stats.unit == Some(Unit::Money);
            // Small numbers beside large ones tend to be steps and increases.
            (slot.columns.len(), slot.is_gathered(), !slot.is_dated, is_money, slot.stats.digits)
        };
        measures.min_by_key(|(_, slot)| Reverse(rank(slot))).map(|(position, _)| position)
    }

    /// The position of the label that best tells its rows apart.
    pub fn main_label(&self) -> Option<usize> {
        let labels = self.printed().filter(|(_, slot)| slot.role == ColumnRole::Label);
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
        self.slots.first().filter(|slot| slot.role == ColumnRole::Identifier)
    }

    /// Index keys, of which concepts that might be one share several.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let names = self.printed().flat_map(|(_, slot)| &slot.signature.names).flat_map(Name::keys);
        let labels = self.printed().filter(|(_, slot)| slot.role == ColumnRole::Label);
        let words = labels.flat_map(|(_, slot)| slot.signature.content.word_keys());
        names.chain(words).chain(self.titles.keys())
    }
}
