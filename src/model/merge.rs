//! Making one of two ObjectTypes, or of two properties.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::edit::EditError;
use super::expand::{Mapper, MatchIndex};
use super::family::Families;
use super::ids::FamilyId;
use super::matches::Match;
use super::ontology::{Ontology, Placement, Property};

impl Ontology {
    /// Moves every family of `from`. Each of its properties joins its namesake, or else the property
    /// whose columns its own are named like or were matched with, or else comes along as it is.
    pub fn merge_types(
        &mut self,
        from: &str,
        into: &str,
        families: &Families,
        matches: &[Match],
    ) -> Result<Vec<FamilyId>, EditError> {
        let find = |name: &str| {
            self.object_types.get(name).ok_or_else(|| EditError::NoType(name.to_owned()))
        };
        let (source, target) = (find(from)?.clone(), find(into)?);
        if from == into {
            return Err(EditError::Itself(from.to_owned()));
        }
        let index = MatchIndex::new(matches);
        let mapper = Mapper::new(self, into, &index);
        let mut partners: BTreeMap<String, String> = BTreeMap::new();
        for (family, mapping) in self.suppliers(from, families) {
            for (column, theirs) in mapper.map(&family, []) {
                let own = mapping.get(&column).filter(|own| target.property(own).is_none());
                let is_free = target.property(&theirs).is_some()
                    && source.property(&theirs).is_none()
                    && !partners.values().contains(&theirs);
                if let Some(own) = own.filter(|_| is_free) {
                    partners.entry(own.clone()).or_insert(theirs);
                }
            }
        }

        let moved = self.backing(from).map(|(id, _)| id.clone()).collect_vec();
        for placement in self.placements.values_mut() {
            partners.iter().for_each(|(own, theirs)| placement.rename_property(from, own, theirs));
            placement.rename_type(from, into);
        }
        for own in source.properties {
            match self.property_mut(into, partners.get(&own.name).unwrap_or(&own.name)) {
                Ok(theirs) => theirs.absorb(own),
                Err(_) => {
                    self.object_types.entry(into.to_owned()).or_default().properties.push(own)
                }
            }
        }
        Ok(moved)
    }

    /// Has the columns that feed `from` feed `into`. Returns their families.
    pub fn merge_properties(
        &mut self,
        object_type: &str,
        from: &str,
        into: &str,
        families: &Families,
    ) -> Result<Vec<FamilyId>, EditError> {
        let own = self.property_mut(object_type, from)?.clone();
        self.property_mut(object_type, into)?;
        if from == into {
            return Err(EditError::Itself(from.to_owned()));
        }
        let feeding =
            self.backing(object_type).filter(|(_, mapping)| mapping.values().contains(&own.name));
        if let Some((id, _)) =
            feeding.clone().find(|(_, mapping)| mapping.values().any(|fed| fed == into))
        {
            let family = families.get(id).map_or_else(|| id.to_string(), |family| family.label());
            return Err(EditError::BothFed {
                family,
                from: from.to_owned(),
                into: into.to_owned(),
            });
        }
        let moved = feeding.map(|(id, _)| id.clone()).collect_vec();
        let rename = |placement: &mut Placement| placement.rename_property(object_type, from, into);
        self.placements.values_mut().for_each(rename);
        self.property_mut(object_type, into)?.absorb(own);
        self.follow_wordings(object_type, from, into);
        self.object_types
            .entry(object_type.to_owned())
            .or_default()
            .properties
            .retain(|of| of.name != from);
        Ok(moved)
    }
}

impl Property {
    /// Takes what stewards and contexts gave the other, where it has nothing of its own.
    fn absorb(&mut self, other: Self) {
        for (value, alias) in other.aliases {
            self.aliases.entry(value).or_insert(alias);
        }
        self.stated = self.stated.take().or(other.stated);
        self.source = self.source.take().or(other.source);
        self.implied = self.implied.take().or(other.implied);
    }
}
