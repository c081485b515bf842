//! The dialogs by which a steward renames, merges, retypes, fills and retires things, and aliases values.

use std::cmp::Reverse;

use clap::ValueEnum;
use itertools::Itertools;

use crate::console::context::UiContext;
use crate::console::dialogs::{PickerChoice, PickerDialog, QuestionDialog, TextDialog};
use crate::console::effect::{Effect, KeyPlan};
use crate::console::operations::retire::STAYS_RAW;
use crate::console::operations::{fill, reassign};
use crate::console::phrases::count;
use crate::model::names::{normalise, type_name, view_name};
use crate::model::review::Action;
use crate::model::value::{TypeChoice, ValueType};
use crate::model::words::word;
use crate::monitor::detail::{PropertyDetail, TypeDetail};

/// Of a property's values, beside its name.
const SAMPLES: usize = 4;

fn ask(title: &str, subject: String, consequence: String, action: Action) -> Effect {
    let question = QuestionDialog::decision(title, vec![action], "");
    Effect::open(question.about([subject].into_iter()).means(consequence))
}

pub fn rename_type(name: &str) -> Effect {
    let from = name.to_owned();
    let on_text = move |typed: String, ui: UiContext| {
        let (to, ontology) = (type_name(&typed), &ui.state.model.ontology);
        if let Some(taken) = ontology
            .resolve(&to)
            .ok()
            .filter(|name| *name != from && ontology.object_types.contains_key(name))
        {
            let action = Action::MergeTypes { from: from.clone(), into: taken.clone() };
            return ask(
                &format!("{taken} exists. Merge the two?"),
                format!("{from} → {taken}"),
                String::new(),
                action,
            );
        }
        let (old, new) = (view_name(&from), view_name(&to));
        let consequence = format!("Its view becomes {new}. Queries that name {old} will fail.");
        let subject = format!("{from} → {to}");
        ask(
            "Rename this ObjectType?",
            subject,
            consequence,
            Action::RenameType { from: from.clone(), to },
        )
    };
    Effect::open(TextDialog::new(
        format!("Rename {name}"),
        "The ObjectType's new name.",
        name,
        on_text,
    ))
}

pub fn rename_property(object_type: &str, name: &str) -> Effect {
    let title = format!("Rename {object_type}.{name}");
    let (object_type, from) = (object_type.to_owned(), name.to_owned());
    let on_text = move |typed: String, ui: UiContext| {
        let (to, found) =
            (normalise(&typed), ui.state.model.ontology.object_types.get(&object_type));
        if to != from && found.is_some_and(|found| found.property(&to).is_some()) {
            let (title, subject) =
                (format!("{to} exists. Merge the two?"), format!("{from} → {to}"));
            let action = Action::MergeProperties {
                object_type: object_type.clone(),
                from: from.clone(),
                into: to,
            };
            return ask(&title, subject, String::new(), action);
        }
        let consequence =
            format!("Queries that name {from} in {} will fail.", view_name(&object_type));
        let subject = format!("{from} → {to}");
        let action =
            Action::RenameProperty { object_type: object_type.clone(), from: from.clone(), to };
        ask("Rename this property?", subject, consequence, action)
    };
    Effect::open(TextDialog::new(title, "The property's new name.", name, on_text))
}

/// Asks what into, with the best fit first. Of several, one may be that.
pub fn merge_types(names: Vec<String>) -> Effect {
    Effect::Later(Box::new(move |ui| {
        let types = names.iter().filter_map(|name| ui.state.model.ontology.object_types.get(name));
        let properties = types.flat_map(|of| &of.properties).map(|property| property.name.as_str());
        let mut choices = reassign::best_fits(&properties.collect(), ui);
        choices.retain(|choice| names != [choice.name.clone()]);
        Effect::open(PickerDialog::menu(
            format!("Merge {} into", names.join(", ")),
            choices,
            move |into, _| {
                let others = names.iter().filter(|name| **name != into).collect_vec();
                let actions = others
                    .iter()
                    .map(|from| Action::MergeTypes { from: (*from).clone(), into: into.clone() });
                let question =
                    QuestionDialog::decision(format!("Merge into {into}?"), actions.collect(), "");
                Effect::open(question.about(others.iter().map(|from| format!("{from} → {into}"))))
            },
        ))
    }))
}

/// The properties of its own type come first, and of those the ones that share its values.
pub fn merge_property(
    object_type: &str,
    own: &PropertyDetail,
    all: &TypeDetail,
    ui: UiContext,
) -> Effect {
    let found = ui.state.model.ontology.object_types.get(object_type);
    let kind = |name: &str| {
        found.and_then(|of| of.property(name)).map(|of| of.value_type).unwrap_or_default()
    };
    let others = all.properties.iter().filter(|other| other.name != own.name).sorted_by_cached_key(
        |other| {
            let shared = other
                .samples
                .iter()
                .filter(|value| own.samples.binary_search(value).is_ok())
                .count();
            (kind(&other.name).widen(kind(&own.name)).is_none(), Reverse(shared))
        },
    );
    let choice = |other: &PropertyDetail| PickerChoice {
        name: other.name.clone(),
        remark: format!("{}: {}", kind(&other.name), other.samples.iter().take(SAMPLES).join("; ")),
    };
    let (object_type, from) = (object_type.to_owned(), own.name.clone());
    Effect::open(PickerDialog::menu(
        format!("Merge {from} into"),
        others.map(choice).collect(),
        move |into, _| {
            let subject = format!("{from} → {into}");
            let action = Action::MergeProperties {
                object_type: object_type.clone(),
                from: from.clone(),
                into,
            };
            ask("Merge these properties?", subject, String::new(), action)
        },
    ))
}

pub fn retire(names: Vec<String>) -> Effect {
    let actions = names.iter().map(|name| Action::RetireType { name: name.clone() });
    let title = format!("Retire {}?", count(names.len(), "ObjectType"));
    Effect::open(
        QuestionDialog::decision(title, actions.collect(), "")
            .about(names.into_iter())
            .means(STAYS_RAW),
    )
}

pub fn retype(object_type: &str, property: &str) -> Effect {
    let choices = TypeChoice::value_variants()
        .iter()
        .map(|choice| PickerChoice { name: word(choice), remark: String::new() });
    let (object_type, property) = (object_type.to_owned(), property.to_owned());
    Effect::open(PickerDialog::menu(
        format!("The type of {property}"),
        choices.collect(),
        move |name, _| {
            let to = TypeChoice::from_str(&name, false).unwrap_or(TypeChoice::Text);
            let action =
                Action::Retype { object_type: object_type.clone(), property: property.clone(), to };
            ask(
                "Change this type?",
                format!("{object_type}.{property} → {name}"),
                String::new(),
                action,
            )
        },
    ))
}

/// Asks for the property, with `likely` first, and then for its source.
pub fn fill_property(object_type: &str, likely: Option<&str>, ui: UiContext) -> Effect {
    let properties = ui
        .state
        .model
        .ontology
        .object_types
        .get(object_type)
        .into_iter()
        .flat_map(|of| &of.properties);
    let choices = properties.sorted_by_key(|property| Some(property.name.as_str()) != likely);
    let choices = choices.map(|property| PickerChoice {
        name: property.name.clone(),
        remark: property.value_type.to_string(),
    });
    let object_type = object_type.to_owned();
    Effect::open(PickerDialog::new(
        format!("Fill which property of {object_type}?"),
        choices.collect(),
        normalise,
        move |property, ui| {
            let (title, object_type) =
                (format!("Pick a source for {property}, or type its value"), object_type.clone());
            Effect::open(PickerDialog::new(
                title,
                fill::sources(ui),
                str::to_owned,
                move |text, _| {
                    let source = fill::source(text);
                    let subject = format!("{source} → {object_type}.{property}");
                    let action = Action::Fill {
                        object_type: object_type.clone(),
                        property: property.clone(),
                        source: Some(source),
                    };
                    ask(
                        "Fill this property?",
                        subject,
                        "It holds wherever a row has no value of its own, in later documents too."
                            .to_owned(),
                        action,
                    )
                },
            ))
        },
    ))
}

/// Asks for a value, and then for what to show in its place.
pub fn alias(object_type: &str, detail: &PropertyDetail, ui: UiContext) -> KeyPlan {
    let found = ui.state.model.ontology.object_types.get(object_type);
    let property = found.and_then(|found| found.property(&detail.name));
    let property = property.filter(|property| property.value_type == ValueType::Text);
    let aliases =
        property.ok_or("Only the values of a text property can be aliased.")?.aliases.clone();
    let values = aliases.keys().chain(&detail.samples).unique().map(|value| PickerChoice {
        name: value.clone(),
        remark: aliases.get(value).map(|shown| format!("shown as {shown}")).unwrap_or_default(),
    });
    let (title, values) = (format!("Which value of {}?", detail.name), values.collect());
    let (object_type, property) = (object_type.to_owned(), detail.name.clone());
    Ok(Effect::open(PickerDialog::new(title, values, str::to_owned, move |from, _| {
        let current = aliases.get(&from).map_or("", String::as_str);
        ask_for_alias(object_type.clone(), property.clone(), from, current)
    })))
}

fn ask_for_alias(object_type: String, property: String, from: String, current: &str) -> Effect {
    let title = format!("Show {from} as");
    let on_text = move |to: String, _: UiContext| {
        let (title, subject) = match to.as_str() {
            "" => ("Remove this alias?", from.clone()),
            to => ("Alias this value?", format!("{from} → {to}")),
        };
        let consequence = format!(
            "This changes what {object_type}.{property} shows. The raw rows stay as they are."
        );
        let (object_type, property, from) = (object_type.clone(), property.clone(), from.clone());
        ask(title, subject, consequence, Action::Alias { object_type, property, from, to })
    };
    let guidance = "What the view should show in its place. Leave it empty to remove an alias.";
    Effect::open(TextDialog::new(title, guidance, current, on_text).optional())
}
