//! The wordings in a view's labels and periods, and what an advisor may say that they stand for.

mod gate;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::gate::{Spoken, apply};
use super::context::PERIOD_YEAR;
use super::correction::quoted;
use super::edit::EditError;
use super::family::{Families, Family, FamilyColumn};
use super::ids::{FamilyId, digest};
use super::ontology::{Implied, Ontology, Property, Supplier, feeds};
use super::profile::Role;
use super::sample::SAMPLE_CHARS;
use super::stats::ColumnStats;
use super::table::{PERIOD, PERIOD_DATE, PERIOD_MONTHS};
use super::value::ValueType;

/// A property with more wordings lists people, suppliers or the like, and no categories.
pub const MOST_PER_PROPERTY: usize = 400;
/// The new wordings of one round. The rest wait for the next.
const MOST_PER_ROUND: usize = 2_000;

/// What the wording of a period can settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PeriodField {
    Date,
    Year,
    Months,
}

/// What reading made of a period's wording in some row, in the order of [`PeriodField::ALL`].
pub type PeriodReading = (String, [Option<String>; 3]);
/// By family or topic.
pub type PeriodReadings = BTreeMap<FamilyId, Vec<PeriodReading>>;

/// The wordings of one property.
#[derive(Clone, Debug, Default)]
pub struct Wordings {
    pub object_type: String,
    /// What a row of that records.
    pub about: String,
    pub property: String,
    /// Those that an advisor has seen, as the view shows them.
    pub known: Vec<String>,
    pub new: Vec<Wording>,
}

#[derive(Clone, Debug, Default)]
pub struct Wording {
    pub text: String,
    /// A family that may have it, and whose rows the view served before this round.
    pub served_by: Option<FamilyId>,
    /// For a period, each value that reading has made of it.
    pub readings: BTreeMap<PeriodField, BTreeSet<Option<String>>>,
}

/// An advisor's word on one wording, which has yet to be checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub object_type: String,
    pub property: String,
    pub wording: String,
    /// None for an alias.
    pub field: Option<PeriodField>,
    pub value: String,
}

/// Has a property show one value for some wordings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewording {
    pub object_type: String,
    pub property: String,
    /// The property that has the wordings, if it is another. Otherwise they become aliases.
    pub by: Option<String>,
    pub wordings: Vec<String>,
    pub value: String,
}

impl PeriodField {
    pub const ALL: [Self; 3] = [Self::Date, Self::Year, Self::Months];

    pub fn word(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::Year => "year",
            Self::Months => "months",
        }
    }

    fn property(self) -> &'static str {
        match self {
            Self::Date => PERIOD_DATE,
            Self::Year => PERIOD_YEAR,
            Self::Months => PERIOD_MONTHS,
        }
    }
}

impl Wordings {
    pub fn are_periods(&self) -> bool {
        self.property == PERIOD
    }

    /// What stands for each new wording among those that have been seen.
    pub fn marks(&self) -> impl Iterator<Item = String> {
        self.new.iter().map(|wording| self.mark(&wording.text))
    }

    fn mark(&self, text: &str) -> String {
        digest([self.object_type.as_str(), &self.property, text])
    }
}

/// The model that a round has come to, and the one that the views show.
#[derive(Clone, Copy, Debug)]
pub struct Survey<'a> {
    pub next: &'a Ontology,
    pub served: &'a Ontology,
    pub families: &'a Families,
    pub periods: &'a PeriodReadings,
}

impl Survey<'_> {
    /// The lists that have wordings whose marks are not among the `seen`, the shortest first.
    pub fn unseen(&self, seen: &HashSet<String>) -> Vec<Wordings> {
        let mut lists = Vec::new();
        for (name, object_type) in &self.next.object_types {
            let suppliers = self.next.suppliers(name, self.families);
            let documents = suppliers.iter().flat_map(|(family, _)| family.brought_by.values());
            // The labels of one document have no others to agree with.
            let has_several = documents.unique().nth(1).is_some();
            for property in
                object_type.properties.iter().filter(|of| of.value_type == ValueType::Text)
            {
                let mut list = Wordings {
                    object_type: name.clone(),
                    about: object_type.description.clone(),
                    property: property.name.clone(),
                    ..Wordings::default()
                };
                let mut columns = feeds(&suppliers, &property.name);
                if list.are_periods()
                    || has_several && columns.all(|(of, column)| is_label(of, column))
                {
                    let all = self.wordings(&list, property, &suppliers);
                    list.fill(all, property, seen);
                    lists.extend((!list.new.is_empty()).then_some(list));
                }
            }
        }
        lists.sort_by_key(|list| list.new.len());
        let mut left = MOST_PER_ROUND;
        lists.retain(|list| left.checked_sub(list.new.len()).map(|rest| left = rest).is_some());
        lists
    }

    fn wordings(
        &self,
        list: &Wordings,
        property: &Property,
        suppliers: &[Supplier],
    ) -> BTreeMap<String, Wording> {
        let is_served = |family: &Family| {
            let placement = self.served.placements.get(&family.id);
            placement.is_some_and(|placement| placement.backing().is_some())
        };
        let mut all = BTreeMap::<String, Wording>::new();
        let mut add = |text: &str, family: &Family, read: &[Option<String>]| {
            let wording = all.entry(text.to_owned()).or_default();
            text.clone_into(&mut wording.text);
            wording.served_by =
                wording.served_by.take().or(is_served(family).then(|| family.id.clone()));
            for (field, value) in PeriodField::ALL.into_iter().zip(read) {
                wording.readings.entry(field).or_default().insert(value.clone());
            }
        };
        let columns = feeds(suppliers, &list.property);
        for (family, column) in columns.clone() {
            let uncut =
                column.stats.sample.values().filter(|text| text.chars().count() < SAMPLE_CHARS);
            uncut.for_each(|text| add(text, family, &[]));
        }
        let keeps_period =
            |(_, mapping): &&Supplier| mapping.get(PERIOD).is_none_or(|fed| fed == PERIOD);
        for (family, _) in suppliers.iter().filter(keeps_period).filter(|_| list.are_periods()) {
            let is_chosen = self.next.selections.contains_key(&family.id);
            let holder = if is_chosen { family.id.whole() } else { family.id.clone() };
            let readings = self.periods.get(&holder).into_iter().flatten();
            readings.for_each(|(text, read)| add(text, family, read));
        }
        // Any wording may be in a steward's fill, in a fact, or among those that a sample lacks.
        let is_filled = property.source.is_some();
        let is_unsampled = |(_, column): &(&Family, &FamilyColumn)| {
            let ColumnStats { sample, .. } = &column.stats;
            !sample.is_complete() || sample.distinct() == 0 && column.stats.filled() > 0
        };
        let filled = suppliers.iter().map(|(family, _)| &**family).filter(|_| is_filled);
        let unsampled = columns.filter(is_unsampled).map(|(family, _)| family);
        if let Some(family) = unsampled.chain(filled).find(|family| is_served(family)) {
            all.values_mut()
                .for_each(|wording| _ = wording.served_by.get_or_insert(family.id.clone()));
        }
        all
    }
}

impl Wordings {
    fn fill(
        &mut self,
        all: BTreeMap<String, Wording>,
        property: &Property,
        seen: &HashSet<String>,
    ) {
        if all.len() > MOST_PER_PROPERTY || all.len() < 2 && !self.are_periods() {
            return;
        }
        for (text, wording) in all {
            match property.aliases.get(&text) {
                Some(alias) => self.known.push(alias.clone()),
                None if seen.contains(&self.mark(&text)) => self.known.push(text),
                None => self.new.push(wording),
            }
        }
        self.known = self.known.drain(..).unique().collect();
    }
}

/// Whether it names categories, going by its description if it has one.
fn is_label(family: &Family, column: &FamilyColumn) -> bool {
    let note = family.profile.as_ref().and_then(|of| of.description.columns.get(&column.name));
    note.is_none_or(|note| note.role == Role::Label)
        && family.lead_of(column).is_none_or(|(_, ending)| ending == "_key")
        && column.stats.sample.distinct() <= MOST_PER_PROPERTY as u64
}

impl Rewording {
    /// Such as `“Grade Four” as “Grade 4” in Pay.grade`, to follow a form of "show".
    pub fn describe(&self) -> String {
        let Self { object_type, property, by, wordings, value } = self;
        let wordings = wordings.iter().map(|wording| quoted(wording)).join(", ");
        match by {
            Some(by) => format!("{value} in {object_type}.{property} where {by} is {wordings}"),
            None => format!("{wordings} as {} in {object_type}.{property}", quoted(value)),
        }
    }

    /// Why it is parked.
    pub fn reason(&self) -> String {
        format!("would show {}", self.describe())
    }

    pub fn rename_type(&mut self, from: &str, to: &str) {
        if self.object_type == from {
            to.clone_into(&mut self.object_type);
        }
    }

    pub fn rename_property(&mut self, owner: &str, from: &str, to: &str) {
        let names = self.by.iter_mut().chain([&mut self.property]);
        names
            .filter(|name| self.object_type == owner && *name == from)
            .for_each(|name| to.clone_into(name));
    }
}

impl Ontology {
    /// A period's date, year or months gets its property here, if it has none yet.
    pub fn reword(&mut self, rewording: &Rewording) -> Result<(), EditError> {
        let Rewording { object_type, property: name, by, wordings, value } = rewording;
        let Some(by) = by else {
            return wordings.iter().try_for_each(|from| self.alias(object_type, name, from, value));
        };
        self.property_mut(object_type, by)?;
        let value_type = ColumnStats::of([value.as_str()]).value_type();
        if let Some(owner) =
            self.object_types.get_mut(object_type).filter(|of| of.property(name).is_none())
        {
            owner.properties.push(Property {
                name: name.clone(),
                value_type,
                ..Property::default()
            });
        }
        let property = self.property_mut(object_type, name)?;
        property.value_type =
            property.value_type.widen(value_type).ok_or_else(|| EditError::Unfit {
                value: value.clone(),
                property: name.clone(),
                value_type: property.value_type,
            })?;
        let implied =
            property.implied.get_or_insert(Implied { by: by.clone(), values: BTreeMap::new() });
        implied.values.extend(wordings.iter().map(|wording| (wording.clone(), value.clone())));
        Ok(())
    }

    /// A steward's word on what one wording of a period implies for a property. An empty `value`
    /// leaves that to what was read.
    pub(super) fn imply(
        &mut self,
        object_type: &str,
        name: &str,
        wording: &str,
        value: &str,
    ) -> Result<(), EditError> {
        let property = self.property_mut(object_type, name)?;
        let is_of_period = PeriodField::ALL.iter().any(|field| field.property() == name);
        let by = property.implied.as_ref().map(|implied| implied.by.clone());
        let by = by.or(is_of_period.then(|| PERIOD.to_owned()));
        let by = by.ok_or_else(|| EditError::NotText(name.to_owned()))?;
        if value.is_empty() {
            property.implied.iter_mut().for_each(|implied| _ = implied.values.remove(wording));
            return Ok(());
        }
        self.reword(&Rewording {
            object_type: object_type.to_owned(),
            property: name.to_owned(),
            by: Some(by),
            wordings: vec![wording.to_owned()],
            value: value.to_owned(),
        })
    }

    /// Takes a rewording back, so that its wordings stand for what they did `before`.
    pub fn unword(&mut self, rewording: &Rewording, before: &Self) {
        let Rewording { object_type, property: name, wordings, .. } = rewording;
        let mut was =
            before.object_types.get(object_type).and_then(|of| of.property(name)).cloned();
        let was = was.as_mut().and_then(|was| was.values_of(rewording));
        let now =
            self.property_mut(object_type, name).ok().and_then(|now| now.values_of(rewording));
        if let Some(now) = now {
            now.retain(|wording, _| !wordings.contains(wording));
            now.extend(
                was.into_iter()
                    .flat_map(|was| wordings.iter().filter_map(|of| was.remove_entry(of))),
            );
        }
    }
}

impl Property {
    /// Where it keeps what such a rewording says.
    fn values_of(&mut self, rewording: &Rewording) -> Option<&mut BTreeMap<String, String>> {
        match rewording.by {
            Some(_) => self.implied.as_mut().map(|implied| &mut implied.values),
            None => Some(&mut self.aliases),
        }
    }
}
