//! Moving families and tables to another ObjectType.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::chosen::ChosenTables;
use super::mapping::MappingEditor;
use crate::console::context::UiContext;
use crate::console::dialogs::{PickerChoice, PickerDialog, QuestionDialog};
use crate::console::effect::{Effect, KeyPlan};
use crate::console::phrases::count;
use crate::model::names::type_name;
use crate::model::ontology::Mapping;
use crate::model::review::Extras;
use crate::monitor::state::TypeRow;

/// Asks for the ObjectType, with `likely` first and then the best fits. Targets of one family then
/// get the mapping editor.
pub fn ask(targets: Vec<ChosenTables>, likely: Option<&str>, note: String) -> KeyPlan {
    let title = match &targets[..] {
        [] => return Err("Nothing is selected."),
        [only] => format!("ObjectType for {}", only.label),
        several => format!("ObjectType for these {}", several.len()),
    };
    let likely = likely.map(str::to_owned);
    // Ranking reads the whole model, so it waits until the key is pressed.
    Ok(Effect::Later(Box::new(move |ui| {
        let columns = targets
            .iter()
            .filter_map(|target| ui.family(&target.family))
            .flat_map(|row| &row.columns);
        let mut choices = best_fits(&columns.map(String::as_str).collect(), ui);
        choices.sort_by_key(|choice| Some(&choice.name) != likely.as_ref());
        Effect::open(PickerDialog::new(title, choices, type_name, move |to, ui| {
            if targets.iter().map(|target| target.family.whole()).all_equal() {
                return Effect::open(MappingEditor::new(targets.clone(), to, note.clone(), ui));
            }
            let actions = targets
                .iter()
                .map(|target| target.reassign(&to, Mapping::new(), Extras::default()));
            let question = QuestionDialog::decision(
                format!("Reassign to {to}?"),
                actions.collect(),
                &note,
            )
            .about(targets.iter().map(|target| target.label.clone()))
            .means(
                "Each column goes where it fits best. To choose, reassign one family at a time.",
            );
            Effect::open(question)
        }))
    })))
}

/// Every ObjectType, by how many of these names it has for a property or for a column that feeds one.
pub fn best_fits(names: &BTreeSet<&str>, ui: UiContext) -> Vec<PickerChoice> {
    let model = &ui.state.model;
    let mut known: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for (name, placement) in
        model.ontology.placements.values().filter_map(|of| Some((of.backing()?.0, of)))
    {
        let properties = placement.backing().into_iter().flat_map(|(_, mapping)| mapping.values());
        let fitting =
            names.iter().copied().filter(|column| placement.property_of(column).is_some());
        known.entry(name).or_default().extend(
            fitting.chain(properties.map(String::as_str).filter(|fed| names.contains(fed))),
        );
    }
    let fit = |row: &TypeRow| known.get(row.name.as_str()).map_or(0, BTreeSet::len);
    let ranked = model.types.iter().sorted_by_key(|row| Reverse((fit(row), row.rows)));
    let choice = |row: &TypeRow| PickerChoice {
        name: row.name.clone(),
        remark: format!(
            "knows {} of {}; {}",
            fit(row),
            count(names.len(), "name"),
            count(row.rows, "row")
        ),
    };
    ranked.map(choice).collect()
}
