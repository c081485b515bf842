//! The dialogs by which a steward renames things and aliases values.

use itertools::Itertools;

use crate::console::dialog::{Choice, Picker, Prompt, Question};
use crate::console::effect::{Effect, Plan};
use crate::console::look::Look;
use crate::model::names::{normalise, type_name, view_name};
use crate::model::review::Action;
use crate::model::value::ValueType;
use crate::monitor::detail::PropertyDetail;

fn ask(title: &str, subject: String, consequence: String, action: Action) -> Effect {
    let question = Question::decision(title, vec![action], "");
    Effect::open(question.about([subject].into_iter()).means(consequence))
}

pub fn rename_type(name: &str) -> Effect {
    let from = name.to_owned();
    let sequel = move |typed: String, _: Look| {
        let to = type_name(&typed);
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
    Effect::open(Prompt::new(format!("Rename {name}"), "The ObjectType's new name.", name, sequel))
}

pub fn rename_property(object_type: &str, name: &str) -> Effect {
    let title = format!("Rename {object_type}.{name}");
    let (object_type, from) = (object_type.to_owned(), name.to_owned());
    let sequel = move |typed: String, _: Look| {
        let to = normalise(&typed);
        let consequence =
            format!("Queries that name {from} in {} will fail.", view_name(&object_type));
        let subject = format!("{from} → {to}");
        let action =
            Action::RenameProperty { object_type: object_type.clone(), from: from.clone(), to };
        ask("Rename this property?", subject, consequence, action)
    };
    Effect::open(Prompt::new(title, "The property's new name.", name, sequel))
}

/// Asks for a value, and then for what to show in its place.
pub fn alias(object_type: &str, detail: &PropertyDetail, look: Look) -> Plan {
    let found = look.state.model.ontology.object_types.get(object_type);
    let property = found.and_then(|found| found.property(&detail.name));
    let property = property.filter(|property| property.value_type == ValueType::Text);
    let aliases =
        property.ok_or("Only the values of a text property can be aliased.")?.aliases.clone();
    let values = aliases.keys().chain(&detail.samples).unique().map(|value| Choice {
        name: value.clone(),
        remark: aliases.get(value).map(|shown| format!("shown as {shown}")).unwrap_or_default(),
    });
    let (title, values) = (format!("Which value of {}?", detail.name), values.collect());
    let (object_type, property) = (object_type.to_owned(), detail.name.clone());
    Ok(Effect::open(Picker::new(title, values, str::to_owned, move |from, _| {
        let current = aliases.get(&from).map_or("", String::as_str);
        ask_for_alias(object_type.clone(), property.clone(), from, current)
    })))
}

fn ask_for_alias(object_type: String, property: String, from: String, current: &str) -> Effect {
    let title = format!("Show {from} as");
    let sequel = move |to: String, _: Look| {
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
    Effect::open(Prompt::new(title, guidance, current, sequel).optional())
}
