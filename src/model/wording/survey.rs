//! Finds the wordings that an advisor has yet to see.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::{PeriodField, PeriodReadings, Wording, Wordings};
use crate::model::description::ColumnRole;
use crate::model::family::{Families, Family, FamilyColumn};
use crate::model::long_form::PERIOD;
use crate::model::ontology::{Ontology, Property, Supplier, feeds};
use crate::model::sample::SAMPLE_CHARS;
use crate::model::stats::ColumnStats;
use crate::model::value::ValueType;

/// A property with more wordings lists people, suppliers or the like, and no categories.
pub const MOST_PER_PROPERTY: usize = 400;
/// The new wordings of one round. The rest wait for the next.
const MOST_PER_ROUND: usize = 2_000;

/// The model that a round has come to, and the one that the views show.
#[derive(Clone, Copy, Debug)]
pub struct WordingSurvey<'a> {
    pub next: &'a Ontology,
    pub served: &'a Ontology,
    pub families: &'a Families,
    pub periods: &'a PeriodReadings,
}

impl WordingSurvey<'_> {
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
    let note = family.described.as_ref().and_then(|of| of.description.columns.get(&column.name));
    note.is_none_or(|note| note.role == ColumnRole::Label)
        && family.lead_of(column).is_none_or(|(_, ending)| ending == "_key")
        && column.stats.sample.distinct() <= MOST_PER_PROPERTY as u64
}
