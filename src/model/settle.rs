//! Makes ObjectTypes agree with their families. Properties follow from mappings and from what the
//! rows' contexts state, and types from statistics.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;

use super::context::Aspect;
use super::description::ColumnRole;
use super::family::{Families, Family, FamilyColumn};
use super::long_form::{PERIOD_DATE, PERIOD_KEYS, PERIOD_MONTHS, PERIOD_YEAR};
use super::names::claim;
use super::ontology::{Mapping, ObjectType, Ontology, Placement, Property, Stated};
use super::stats::ColumnStats;
use super::value::ValueType;

/// Up to so many amounts each get a basis, currency and scale of their own. Beside more, those
/// would be most of the view, so only the amounts that differ from their row's get any.
const MOST_WITH_COMPANIONS: usize = 3;

/// What one ObjectType's families give it.
#[derive(Default)]
struct Supply {
    properties: BTreeMap<String, Feed>,
    /// The keys that some row's context has.
    stated: BTreeSet<String>,
}

#[derive(Default)]
struct Feed {
    stats: ColumnStats,
    roles: BTreeSet<ColumnRole>,
    /// The aspects that are stated of it, and not of its whole row.
    own: BTreeSet<Aspect>,
}

impl Ontology {
    /// Drops whatever no family supplies any more, adds what they have come to supply, and widens
    /// types to hold their values. `families` has the parts too.
    pub fn settle(&mut self, families: &Families) {
        self.map_newly_filled(families);
        let mut supplies: BTreeMap<&str, Supply> = BTreeMap::new();
        for (id, placement) in &self.placements {
            if let Some((name, mapping)) = placement.backing() {
                let family = families.get(id).map(|family| placement.shaped(family));
                supplies.entry(name).or_default().add(family.as_deref(), mapping);
            }
        }
        self.object_types.retain(|name, object_type| {
            supplies.get(name.as_str()).map(|supply| object_type.settle(supply)).is_some()
        });

        let exists = |object_type: &str, property: &str| {
            self.object_types
                .get(object_type)
                .is_some_and(|found| found.property(property).is_some())
        };
        self.links.retain(|link| {
            link.from_type != link.to_type
                && exists(&link.from_type, &link.from_property)
                && exists(&link.to_type, &link.to_property)
        });
        self.links.sort();
        self.links.dedup();
        self.selections.retain(|id, _| self.placements.contains_key(id));
        self.unreviewed.retain(|id, _| self.placements.contains_key(id));
    }

    /// A column that was empty got no property. It gets one with its first value.
    fn map_newly_filled(&mut self, families: &Families) {
        let completed = self.placements.iter().filter_map(|(id, placement)| {
            let ((name, mapping), family) = placement.backing().zip(families.get(id))?;
            let shaped = placement.shaped(family);
            let filled = shaped.columns.iter().filter(|column| column.stats.filled() > 0);
            let mut unmapped =
                filled.filter(|column| !mapping.contains_key(&column.name)).peekable();
            unmapped.peek()?;
            let (mut mapping, mut taken): (_, HashSet<_>) =
                (mapping.clone(), mapping.values().cloned().collect());
            for column in unmapped {
                let namesake = self.backing(name).find_map(|(_, other)| other.get(&column.name));
                let property = claim(namesake.unwrap_or(&column.name), &mut taken);
                mapping.insert(column.name.clone(), property);
            }
            let (object_type, shaping) = (name.to_owned(), placement.shaping()?.clone());
            Some((family, Placement::Backing { object_type, mapping, shaping }))
        });
        for (family, placement) in completed.collect_vec() {
            self.place(family, placement);
        }
    }
}

impl Family {
    /// Whether a round must place and settle this as it did the family that it has grown `from`.
    pub fn is_modelled_as(&self, from: &Self) -> bool {
        let outline = |of: &Self| (of.documents.min(2), of.rows > 0, of.headerless, of.is_parted());
        let bearing = |of: &ColumnStats| (of.value_type(), of.timestamps > 0, of.digits, of.scale);
        let is_as_before = |now: &FamilyColumn| {
            from.column(&now.name).is_some_and(|FamilyColumn { stats, .. }| {
                bearing(stats) == bearing(&now.stats) && stats.stated == now.stats.stated
            })
        };
        outline(self) == outline(from)
            && self.stated == from.stated
            && self.columns.iter().all(is_as_before)
            && self.topics.iter().all(|(name, topic)| {
                from.topics.get(name).is_some_and(|before| topic.is_modelled_as(before))
            })
    }
}

impl Supply {
    fn add(&mut self, family: Option<&Family>, mapping: &Mapping) {
        self.stated.extend(family.iter().flat_map(|family| family.stated.iter().cloned()));
        for (name, property) in mapping {
            let feed = self.properties.entry(property.clone()).or_default();
            let Some((family, column)) = family.and_then(|of| Some((of, of.column(name)?))) else {
                continue;
            };
            feed.stats.merge_counts(&column.stats);
            let note = family.described.as_ref().and_then(|of| of.description.columns.get(name));
            feed.roles.extend(note.map(|note| note.role));
            let aspects = column.stats.stated.iter().map(|(aspect, _)| *aspect);
            feed.own.extend(aspects.filter(|aspect| !family.stated.contains(aspect.word())));
        }
    }

    fn has(&self, stated: &Stated) -> bool {
        match stated {
            Stated::Row(key) => self.stated.contains(key),
            Stated::Amount { property, aspect } => {
                self.properties.get(property).is_some_and(|feed| feed.values(*aspect) > 0)
            }
        }
    }

    /// What deserves a property.
    fn wanted(&self) -> Vec<Stated> {
        let mut keys = PERIOD_KEYS.to_vec();
        let mut of_amounts = Vec::new();
        for aspect in Aspect::ALL {
            let amounts = self.properties.iter().filter(|(_, feed)| feed.values(aspect) > 0);
            let are_few = amounts.clone().count() <= MOST_WITH_COMPANIONS;
            let is_mixed = |feed: &Feed| feed.own.contains(&aspect) && feed.values(aspect) > 1;
            let own = amounts.filter(|(_, feed)| are_few || is_mixed(feed));
            of_amounts
                .extend(own.map(|(name, _)| Stated::Amount { property: name.clone(), aspect }));
            keys.extend((!are_few).then_some(aspect.word()));
        }
        let of_rows = keys.into_iter().map(|key| Stated::Row(key.to_owned()));
        of_amounts.into_iter().chain(of_rows.filter(|stated| self.has(stated))).collect()
    }
}

impl Feed {
    fn values(&self, aspect: Aspect) -> usize {
        self.stats.stated.iter().filter(|(of, _)| *of == aspect).count()
    }
}

impl ObjectType {
    fn settle(&mut self, supply: &Supply) {
        let is_supplied = |of: &&Property| {
            supply.properties.contains_key(&of.name) || of.stated.iter().any(|of| supply.has(of))
        };
        let names: HashSet<String> =
            self.properties.iter().filter(is_supplied).map(|of| of.name.clone()).collect();
        self.properties.retain_mut(|property| {
            property
                .implied
                .take_if(|implied| implied.values.is_empty() || !names.contains(&implied.by));
            property.stated.take_if(|stated| !supply.has(stated));
            property.stated.is_some()
                || property.source.is_some()
                || property.implied.is_some()
                || supply.properties.contains_key(&property.name)
        });
        supply.wanted().into_iter().for_each(|stated| self.state(stated));
        for property in &mut self.properties {
            if let Some(feed) = supply.properties.get(&property.name) {
                property.widen_for(feed);
            }
        }
    }

    /// Gives a part of the context its property. Beside an amount that is new as well, that goes
    /// next to it; otherwise it goes last, so that no query's columns shift.
    fn state(&mut self, stated: Stated) {
        if self.properties.iter().any(|property| property.stated.as_ref() == Some(&stated)) {
            return;
        }
        let (name, value_type) = (stated.name(), stated.value_type());
        if let Some(namesake) = self.properties.iter_mut().find(|property| property.name == name) {
            namesake.value_type =
                namesake.value_type.widen(value_type).unwrap_or(namesake.value_type);
            namesake.stated.get_or_insert(stated);
            return;
        }
        let beside = self.properties.iter().rposition(|other| match (&stated, &other.stated) {
            (Stated::Amount { property, .. }, Some(Stated::Amount { property: theirs, .. })) => {
                property == theirs
            }
            (Stated::Amount { property, .. }, _) => other.name == *property,
            (Stated::Row(_), _) => false,
        });
        let is_new = matches!(&stated, Stated::Amount { property, .. }
            if self.property(property).is_some_and(|amount| amount.value_type == ValueType::Empty));
        let at = beside.filter(|_| is_new).map_or(self.properties.len(), |at| at + 1);
        let description = stated.description();
        let property =
            Property { name, value_type, description, stated: Some(stated), ..Property::default() };
        self.properties.insert(at, property);
    }
}

impl Stated {
    fn name(&self) -> String {
        match self {
            Self::Amount { property, aspect } => aspect.of(property),
            Self::Row(key) if PERIOD_KEYS.contains(&key.as_str()) => key.clone(),
            Self::Row(key) => format!("amounts_{key}"),
        }
    }

    fn aspect(&self) -> Option<Aspect> {
        match self {
            Self::Amount { aspect, .. } => Some(*aspect),
            Self::Row(key) => Aspect::ALL.into_iter().find(|aspect| aspect.word() == key),
        }
    }

    fn value_type(&self) -> ValueType {
        match self {
            _ if self.aspect() == Some(Aspect::Scale) => ValueType::Integer,
            Self::Row(key) if key == PERIOD_YEAR => ValueType::Integer,
            Self::Row(key) if key == PERIOD_DATE => ValueType::Date,
            Self::Row(_) | Self::Amount { .. } => ValueType::Text,
        }
    }

    fn description(&self) -> String {
        let said = match (self.aspect(), self) {
            (Some(Aspect::Per), _) => {
                "The span of time that the amount is for, where it is stated."
            }
            (Some(Aspect::Currency), _) => "The amount's currency, where it is stated.",
            (Some(Aspect::Scale), _) => {
                "What the printed amount is to be multiplied by, where it is stated."
            }
            (None, Self::Row(key)) if key == PERIOD_YEAR => {
                "The year by which the period is named."
            }
            (None, Self::Row(key)) if key == PERIOD_DATE => "The date that the period states.",
            (None, _) => "When the amount applies, as printed.",
        };
        said.to_owned()
    }
}

impl Property {
    /// A type never changes kind, since queries rely on it: later values of another kind are misfits.
    fn widen_for(&mut self, Feed { stats, roles, .. }: &Feed) {
        let usual = stats.value_type();
        // A step called `Min` among steps 1 to 9 is as good a label as they are.
        let is_label = !roles.is_empty() && !roles.contains(&ColumnRole::Measure);
        let needed = match self.value_type {
            current if current.is_numeric() => stats.number_type(),
            ValueType::Date if stats.timestamps > 0 => ValueType::Timestamp,
            // Queries compare these two even where no table has filled them yet.
            ValueType::Empty if stats.filled() == 0 && self.name == PERIOD_MONTHS => {
                ValueType::Integer
            }
            ValueType::Empty if stats.filled() == 0 && self.name == PERIOD_DATE => ValueType::Date,
            ValueType::Empty if is_label && usual.is_numeric() && stats.misfits(usual) > 0 => {
                ValueType::Text
            }
            ValueType::Empty => usual,
            current => current,
        };
        self.value_type = self.value_type.widen(needed).unwrap_or(self.value_type);
    }
}
