//! Decisions that correct a document: what is checked before one is logged, and settling one that has lapsed.

use color_eyre::eyre::{OptionExt, Result, bail, eyre};

use super::edit::Edit;
use crate::model::context::DATED_FACTS;
use crate::model::correction::{Correction, Lapse};
use crate::model::edit::property_name;
use crate::model::ids::{DocumentId, LoadSeq};
use crate::model::ontology::Property;
use crate::model::review::{Action, Item, Settlement};
use crate::model::shaping::ValueSource;
use crate::model::tally::ValueKind;
use crate::model::value::Literal;
use crate::tidy;

impl Edit<'_> {
    /// A fact takes its name as a column does, and remembers what the document itself states.
    pub(super) fn correct(
        &self,
        document: DocumentId,
        mut correction: Correction,
    ) -> Result<(Action, String)> {
        let reading =
            self.tx.readings_of(&document)?.pop().ok_or_eyre("the document has yet to be read")?;
        let of = &reading.showing.name;
        if !self.tx.is_wanted(&document)? {
            bail!("a later edition of {of} waits to replace this one; settle that first");
        }
        if let Correction::Fact { name, value, stated } = &mut correction {
            *name = property_name(name)?;
            *value = tidy::day(value).unwrap_or_else(|| value.clone());
            if DATED_FACTS.contains(&name.as_str())
                && !value.is_empty()
                && Literal::of(value) != Literal::Date
            {
                bail!("{of}: “{value}” is no date, or could be two; write {name} as 2024-03-31");
            }
            self.check_fact(of, name, value)?;
            let applied = self
                .tx
                .corrections_for(&document)?
                .into_iter()
                .filter(|one| reading.recipe.corrections.contains(&one.id));
            let mut earlier = applied.filter_map(|one| match one.correction {
                Correction::Fact { name: theirs, stated, .. } if theirs == *name => Some(stated),
                _ => None,
            });
            let shown = || {
                reading.facts.iter().find(|fact| fact.name == *name).map(|fact| fact.value.clone())
            };
            *stated = earlier.next_back().unwrap_or_else(shown);
        }
        let summary = format!("{} {of}", correction.describe());
        Ok((Action::Correct { document, correction }, summary))
    }

    /// Refuses a value of the document `of` that a property which is filled from the fact cannot hold.
    pub(super) fn check_fact(&self, of: &str, name: &str, value: &str) -> Result<()> {
        let source = Some(ValueSource::Fact(name.to_owned()));
        let properties = self.ontology.object_types.values().flat_map(|owner| &owner.properties);
        let is_unfit = |property: &&Property| ValueKind::is_misfit(value, property.value_type);
        match properties.filter(|property| property.source == source).find(is_unfit) {
            Some(Property { name: filled, value_type, .. }) => bail!(
                "{of}: its {name}, “{value}”, does not fit {filled}, which is {value_type}; write a date as 2024-03-31 and a number as 1234.5"
            ),
            None => Ok(()),
        }
    }

    /// To accept is to make the correction again, of what is printed now.
    pub(super) fn settle_lapse(
        &mut self,
        item: &Item,
        lapse: &Lapse,
        reading: LoadSeq,
        verdict: Settlement,
    ) -> Result<(Action, String)> {
        self.item = Some(item.id);
        self.tx.close_item(item.id)?;
        if verdict != Settlement::Accept {
            let summary = format!("let a correction of {} lapse", item.document);
            return Ok((Action::Settle { item: item.id, verdict }, summary));
        }
        let gone = || eyre!("item {} has no place left to apply to; keep closes it", item.id);
        let (correction, reading) =
            lapse.renewed.clone().zip(self.tx.reading(reading)?).ok_or_else(gone)?;
        self.correct(reading.document, correction)
    }
}
