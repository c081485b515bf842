//! Changes to an ontology. Properties follow from mappings and types from statistics, so after
//! any edit [`Ontology::settle`] makes the ObjectTypes agree with their families again.

use super::family::{Families, Family};
use super::names::{normalise, type_name, view_name};
use super::ontology::{Ontology, Placement, Property, Stated, feeds};
use super::shaping::ValueSource;
use super::stats::ColumnStats;
use super::value::{TypeChoice, ValueType};

/// Why a steward's edit cannot be made.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("there is no ObjectType {0}")]
    NoType(String),
    #[error("{0} has no property {1}")]
    NoProperty(String, String),
    #[error("the family has no column {0}")]
    NoColumn(String),
    #[error("{0:?} has no letters or digits to make a name of")]
    BadName(String),
    #[error("the name {0} is taken; merge the two if they are the same")]
    Taken(String),
    #[error("two columns cannot both feed {0}")]
    SharedProperty(String),
    #[error("{0} is spread, and so cannot feed a property of its own")]
    Spread(String),
    #[error("{0} is not a text property, so its values cannot have aliases")]
    NotText(String),
    #[error("“{value}” does not fit {property}, which is {value_type}")]
    Unfit { value: String, property: String, value_type: ValueType },
    #[error("{0} cannot be merged with itself")]
    Itself(String),
    #[error("“{family}” has both {from} and {into}, so they are two things; reassign it first")]
    BothFed { family: String, from: String, into: String },
    #[error("{property} cannot be {value_type}: {reason}")]
    Misfit { property: String, value_type: ValueType, reason: String },
}

/// Free text as a property's name.
pub fn property_name(text: &str) -> Result<String, EditError> {
    Some(normalise(text))
        .filter(|name| !name.is_empty())
        .ok_or_else(|| EditError::BadName(text.to_owned()))
}

impl Ontology {
    /// The ObjectType that `text` refers to, whether or not it exists yet. Names that would give
    /// the same view are the same name.
    pub fn resolve(&self, text: &str) -> Result<String, EditError> {
        if self.object_types.contains_key(text) {
            return Ok(text.to_owned());
        }
        let name = type_name(text);
        if name.is_empty() {
            return Err(EditError::BadName(text.to_owned()));
        }
        let same = |known: &&String| known.to_lowercase() == name.to_lowercase();
        Ok(self.object_types.keys().find(same).cloned().unwrap_or(name))
    }

    /// Puts a family somewhere, adding the ObjectType and properties that it needs.
    pub fn place(&mut self, family: &Family, placement: Placement) {
        if let Some((name, mapping)) = placement.backing() {
            let described = family.described.as_ref().map(|described| &described.description);
            let object_type = self.object_types.entry(name.to_owned()).or_default();
            if object_type.properties.is_empty() {
                object_type.description =
                    described.map(|said| said.meaning.clone()).unwrap_or_default();
            }
            let shaped = placement.shaped(family);
            for (column, property) in
                shaped.names().filter_map(|column| mapping.get_key_value(column))
            {
                if object_type.property(property).is_none() {
                    let note = described.and_then(|said| said.columns.get(column));
                    let description = note.map(|note| note.meaning.clone()).unwrap_or_default();
                    object_type.properties.push(Property {
                        name: property.clone(),
                        description,
                        ..Property::default()
                    });
                }
            }
        }
        self.unreviewed.remove(&family.id);
        self.placements.insert(family.id.clone(), placement);
    }

    /// Returns the new name.
    pub fn rename_type(&mut self, from: &str, to: &str) -> Result<String, EditError> {
        let object_type =
            self.object_types.remove(from).ok_or_else(|| EditError::NoType(from.to_owned()))?;
        let to = self.resolve(to)?;
        if self.object_types.keys().any(|other| view_name(other) == view_name(&to)) {
            return Err(EditError::Taken(to));
        }
        self.object_types.insert(to.clone(), object_type);
        self.placements.values_mut().for_each(|placement| placement.rename_type(from, &to));
        let ends = self.links.iter_mut().flat_map(|link| [&mut link.from_type, &mut link.to_type]);
        ends.filter(|end| *end == from).for_each(|end| end.clone_from(&to));
        Ok(to)
    }

    /// Returns the new name.
    pub fn rename_property(
        &mut self,
        object_type: &str,
        from: &str,
        to: &str,
    ) -> Result<String, EditError> {
        let to = property_name(to)?;
        if self.property_mut(object_type, &to).is_ok() {
            return Err(EditError::Taken(to));
        }
        self.property_mut(object_type, from)?.name.clone_from(&to);
        self.follow_wordings(object_type, from, &to);
        let properties = self.object_types.get_mut(object_type).map(|found| &mut found.properties);
        for stated in properties.into_iter().flatten().filter_map(|other| other.stated.as_mut()) {
            match stated {
                Stated::Amount { property, .. } if property == from => property.clone_from(&to),
                Stated::Amount { .. } | Stated::Row(_) => {}
            }
        }
        self.placements
            .values_mut()
            .for_each(|placement| placement.rename_property(object_type, from, &to));
        for link in &mut self.links {
            for (owner, end) in
                [(&link.from_type, &mut link.from_property), (&link.to_type, &mut link.to_property)]
            {
                if owner == object_type && end == from {
                    end.clone_from(&to);
                }
            }
        }
        Ok(to)
    }

    /// Has what the wordings of the property `from` imply go by those of `to`.
    pub(super) fn follow_wordings(&mut self, object_type: &str, from: &str, to: &str) {
        let properties = self.object_types.get_mut(object_type).map(|found| &mut found.properties);
        let implied = properties.into_iter().flatten().filter_map(|other| other.implied.as_mut());
        implied
            .filter(|implied| implied.by == from)
            .for_each(|implied| to.clone_into(&mut implied.by));
    }

    /// Values of another kind become misfits, but none is rounded or cut, and some must fit.
    pub fn retype(
        &mut self,
        object_type: &str,
        name: &str,
        to: TypeChoice,
        families: &Families,
    ) -> Result<(), EditError> {
        let suppliers = self.suppliers(object_type, families);
        let stats = ColumnStats::together(feeds(&suppliers, name).map(|(_, column)| &column.stats));
        let (property, value_type) = (self.property_mut(object_type, name)?, ValueType::from(to));
        let reason = match to {
            _ if property.value_type.to_string() == value_type.to_string() => "it is that already",
            TypeChoice::Integer if stats.number_type() != value_type => {
                "some of its numbers have fractions"
            }
            TypeChoice::Date if stats.timestamps > 0 => "some of its dates have a time",
            _ if stats.filled() > 0 && stats.misfits(value_type) == stats.filled() => {
                "none of its values is one"
            }
            _ if to != TypeChoice::Text && !property.aliases.is_empty() => {
                "its values have aliases"
            }
            _ => {
                property.value_type = value_type;
                return Ok(());
            }
        };
        Err(EditError::Misfit { property: name.to_owned(), value_type, reason: reason.to_owned() })
    }

    /// Gives a property, which may be new, its `source`, or takes that away. Returns its name.
    pub fn fill(
        &mut self,
        object_type: &str,
        name: &str,
        source: Option<ValueSource>,
    ) -> Result<String, EditError> {
        let name = property_name(name)?;
        let stats = source.as_ref().map(|source| source.stats(&Family::default()));
        if let (Some(found), Some(stats)) = (self.object_types.get_mut(object_type), &stats)
            && found.property(&name).is_none()
        {
            let value_type = stats.value_type();
            found.properties.push(Property {
                name: name.clone(),
                value_type,
                ..Property::default()
            });
        }
        let property = self.property_mut(object_type, &name)?;
        if let (Some(ValueSource::Constant(value)), Some(stats)) = (&source, stats)
            && property.value_type != ValueType::Text
        {
            property.value_type =
                property.value_type.widen(stats.value_type()).ok_or_else(|| EditError::Unfit {
                    value: value.clone(),
                    property: name.clone(),
                    value_type: property.value_type,
                })?;
        }
        property.source = source;
        Ok(name)
    }

    /// An empty `to` removes the alias. For a period's date, year or months, `from` is its wording.
    pub fn alias(
        &mut self,
        object_type: &str,
        name: &str,
        from: &str,
        to: &str,
    ) -> Result<(), EditError> {
        let property = self.property_mut(object_type, name)?;
        if property.value_type != ValueType::Text {
            return self.imply(object_type, name, from, to);
        }
        if to.is_empty() {
            property.aliases.remove(from);
        } else {
            property.aliases.insert(from.to_owned(), to.to_owned());
        }
        Ok(())
    }

    pub(super) fn property_mut(
        &mut self,
        object_type: &str,
        name: &str,
    ) -> Result<&mut Property, EditError> {
        let found = self
            .object_types
            .get_mut(object_type)
            .ok_or_else(|| EditError::NoType(object_type.to_owned()))?;
        let property = found.properties.iter_mut().find(|property| property.name == name);
        property.ok_or_else(|| EditError::NoProperty(object_type.to_owned(), name.to_owned()))
    }
}

impl Placement {
    pub fn rename_type(&mut self, from: &str, to: &str) {
        if let Self::Backing { object_type, .. } = self
            && object_type == from
        {
            to.clone_into(object_type);
        }
    }

    /// Leaves a mapping that already uses `to` as it is, since two columns cannot share it.
    pub fn rename_property(&mut self, owner: &str, from: &str, to: &str) {
        if let Self::Backing { object_type, mapping, .. } = self
            && object_type == owner
            && !mapping.values().any(|property| property == to)
        {
            mapping
                .values_mut()
                .filter(|property| *property == from)
                .for_each(|property| to.clone_into(property));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{families, family, modelled};

    #[test]
    fn a_type_widens_with_its_values_but_never_changes_kind() {
        let mut ontology = modelled(&[("Pay", &family(&[("rate", "10")]))]);
        ontology.settle(&families([family(&[("rate", "10.25 tbc tba")])]));
        let rate = ontology.object_types["Pay"].property("rate").unwrap();
        assert_eq!(rate.value_type, ValueType::Decimal { precision: 18, scale: 2 });
    }

    #[test]
    fn an_object_type_goes_with_its_last_family() {
        let pay = family(&[("rate", "10")]);
        let mut ontology = modelled(&[("Pay", &pay)]);
        ontology.place(&pay, Placement::Parked);
        ontology.settle(&families([pay]));
        assert!(ontology.object_types.is_empty());
    }

    #[test]
    fn a_rename_carries_the_mappings_and_refuses_a_taken_name() {
        let (pay, leave) = (family(&[("rate", "1"), ("grade", "A")]), family(&[("days", "2")]));
        let mut ontology = modelled(&[("Pay", &pay), ("Leave", &leave)]);
        assert_eq!(
            ontology.clone().rename_type("Pay", "leave"),
            Err(EditError::Taken("Leave".into()))
        );
        assert_eq!(
            ontology.rename_property("Pay", "rate", "Grade"),
            Err(EditError::Taken("grade".into()))
        );
        ontology.rename_type("Pay", "pay rate").unwrap();
        ontology.rename_property("PayRate", "rate", "Hourly rate").unwrap();
        let (name, mapping) = ontology.placements[&pay.id].backing().unwrap();
        assert_eq!((name, mapping["rate"].as_str()), ("PayRate", "hourly_rate"));
    }
}
