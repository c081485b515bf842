//! The change to a model that has some wordings show as one value, and its undoing.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::PeriodField;
use crate::model::correction::quoted;
use crate::model::edit::EditError;
use crate::model::long_form::PERIOD;
use crate::model::ontology::{Implied, Ontology, Property};
use crate::model::stats::ColumnStats;

/// Has a property show one value for some wordings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rewording {
    pub object_type: String,
    pub property: String,
    /// The property that has the wordings, if it is another. Otherwise they become aliases.
    pub by: Option<String>,
    pub wordings: Vec<String>,
    pub value: String,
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
    pub(in crate::model) fn imply(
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
