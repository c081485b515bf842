//! Setting one document's facts, or many documents' from a file.

use itertools::Itertools;

use super::corrections;
use crate::console::context::UiContext;
use crate::console::dialogs::{PickerChoice, PickerDialog, TextDialog};
use crate::console::effect::Effect;
use crate::console::link::ConsoleCommand;
use crate::model::context::{DATED_FACTS, Fact, PARTY};
use crate::model::correction::Correction;
use crate::model::listing::DocumentRow;
use crate::model::names::normalise;

/// Asks for a fact's name, and then for its value.
pub fn edit(document: &DocumentRow, facts: &[Fact], ui: UiContext) -> Effect {
    let elsewhere = ui.state.model.facts.iter().map(|(name, _)| name.as_str());
    let names = [PARTY]
        .into_iter()
        .chain(DATED_FACTS)
        .chain(facts.iter().map(|fact| fact.name.as_str()))
        .chain(elsewhere);
    let value = |name: &str| {
        facts
            .iter()
            .find(|fact| fact.name == name)
            .map(|fact| fact.value.clone())
            .unwrap_or_default()
    };
    let choices = names
        .unique()
        .map(|name| PickerChoice { name: name.to_owned(), remark: value(name) })
        .collect_vec();
    let (id, of, known) = (document.id.clone(), document.name.clone(), choices.clone());
    Effect::open(PickerDialog::new(
        format!("Which fact of {of}?"),
        choices,
        normalise,
        move |name, _| {
            let now =
                known.iter().find(|choice| choice.name == name).map_or("", |choice| &choice.remark);
            let (title, id, of) = (format!("The {name} of {of}"), id.clone(), of.clone());
            let on_text = move |value, _: UiContext| {
                corrections::ask(
                    &id,
                    Ok(Correction::Fact { name: name.clone(), value, stated: None }),
                    &of,
                )
            };
            let guidance = "Write a date as 2024-03-31. Leave it empty to take the fact away.";
            Effect::open(TextDialog::new(title, guidance, now, on_text).optional())
        },
    ))
}

pub fn load() -> Effect {
    let guidance =
        "A CSV or spreadsheet with a column of documents' names, and a column for each fact.";
    Effect::open(TextDialog::for_path("Load facts", guidance, "", ConsoleCommand::ReadFacts))
}
