//! Parts of a family that are placed apart from the rest: the tables of one topic, or those that a
//! steward chose. A part has an id of its own, and stands wherever a family can.

use std::collections::HashSet;

use super::family::{Families, Family, FamilyColumn};
use super::ids::FamilyId;
use super::ontology::{Ontology, Placement};
use super::selection::Locator;

impl Family {
    /// A selection has no statistics of its own, and so has the whole family's.
    pub fn part(&self, id: &FamilyId) -> Self {
        let known = id.part().and_then(|topic| self.topics.get(topic));
        let part = known.cloned().unwrap_or_else(|| self.without_topics());
        Self { id: id.clone(), described: self.described.clone(), ..part }
    }

    pub fn topic_ids(&self) -> impl Iterator<Item = FamilyId> {
        let in_use = self.topics.iter().filter(|(_, topic)| topic.rows > 0);
        in_use.map(|(topic, _)| self.id.with_topic(topic))
    }

    /// Takes its topics' titles and sizes out of its own, which then describe the tables that are left.
    fn leave_topics_out(&mut self) {
        if self.topics.is_empty() || self.is_parted() {
            return;
        }
        let theirs: HashSet<&str> =
            self.topics.values().flat_map(|of| of.captions.values()).collect();
        let own = self.captions.values().filter(|caption| !theirs.contains(caption));
        self.captions = own.map(str::to_owned).collect::<Vec<_>>().into();
        for FamilyColumn { name, stats, .. } in &mut self.columns {
            let theirs = self.topics.values().filter_map(|topic| topic.column(name));
            for (size, count) in theirs.flat_map(|column| &column.stats.magnitudes) {
                stats.magnitudes.entry(*size).and_modify(|own| *own = own.saturating_sub(*count));
            }
        }
    }

    /// Whether every table of it has a topic, so that nothing is left to place as the family.
    pub fn is_parted(&self) -> bool {
        let in_topics: u64 = self.topics.values().map(|topic| topic.rows).sum();
        in_topics > 0 && in_topics >= self.rows
    }
}

/// Adds each family's topics, and the parts that are `named`.
pub fn add_parts<'a>(families: &mut Families, named: impl IntoIterator<Item = &'a FamilyId>) {
    let topics = families.values().flat_map(Family::topic_ids);
    let ids = topics.chain(named.into_iter().filter(|id| id.part().is_some()).cloned());
    let parts = ids.filter_map(|id| Some((id.clone(), families.get(&id.whole())?.part(&id))));
    let parts: Vec<_> = parts.collect();
    families.values_mut().for_each(Family::leave_topics_out);
    families.extend(parts);
}

impl Ontology {
    /// The parts of a family that have places of their own.
    pub fn parts_of(&self, family: &FamilyId) -> impl Iterator<Item = (&FamilyId, &Placement)> {
        let first = family.with_topic("");
        let after = self.placements.range(first.clone()..);
        after.take_while(move |(id, _)| id.0.starts_with(&first.0))
    }

    /// Whether an advisor may make a part of it. One would take tables from any that it has already.
    pub fn can_part(&self, family: &Family) -> bool {
        family.id.part().is_none()
            && family.topics.is_empty()
            && self.parts_of(&family.id).next().is_none()
    }

    /// The family, or the part of it, whose placement holds for a table.
    pub fn holder(&self, table: &Locator) -> FamilyId {
        let selections = self.selections.iter().filter(|(id, _)| id.whole() == table.family);
        let chosen = selections.filter(|(_, selection)| selection.takes(table));
        let chosen = chosen.min_by_key(|(_, selection)| *selection).map(|(id, _)| id.clone());
        let topic = || table.topic.as_ref().map(|topic| table.family.with_topic(topic));
        chosen
            .or_else(|| topic().filter(|id| self.placements.contains_key(id)))
            .unwrap_or_else(|| table.family.clone())
    }

    pub fn placement_of(&self, table: &Locator) -> Option<&Placement> {
        self.placements.get(&self.holder(table))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ids::TableId;
    use crate::model::selection::Selection;

    #[test]
    fn a_table_is_held_by_its_selection_then_its_topic_then_its_family() {
        let family = FamilyId("f".into());
        let table = Locator {
            family: family.clone(),
            id: TableId("d-1".into()),
            topic: Some("t".into()),
            section: Some("Harbour Dues".into()),
            ..Locator::default()
        };
        let mut ontology = Ontology::default();
        assert_eq!(ontology.holder(&table), family);
        ontology.placements.insert(family.with_topic("t"), Placement::Parked);
        assert_eq!(ontology.holder(&table), family.with_topic("t"));
        for selection in [Selection::Titled("dues".into()), Selection::Table(table.id.clone())] {
            ontology.selections.insert(selection.id_in(&family), selection.clone());
            assert_eq!(ontology.holder(&table), selection.id_in(&family));
        }
    }
}
