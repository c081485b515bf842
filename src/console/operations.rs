//! What several screens offer: on-call's actions, adding documents, reassigning, retiring and undoing.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use itertools::Itertools;

use super::context::{UiContext, count};
use super::dialog::{
    ChosenTables, MappingEditor, PickerChoice, PickerDialog, QuestionDialog, TextDialog,
};
use super::effect::{Effect, KeyPlan};
use super::keys::ScreenVerb;
use super::link::{ConsoleCommand, KbChange};
use super::on_call;
use crate::model::ids::DecisionId;
use crate::model::names::type_name;
use crate::model::ontology::Mapping;
use crate::model::review::Extras;
use crate::model::shaping::Source;
use crate::monitor::state::{State, TypeRow};

pub const STAYS_RAW: &str =
    "The rows will be in no view, but stay readable raw. No data is deleted.";

/// Plans a verb that needs no selection.
pub fn plan(verb: ScreenVerb, state: &State) -> KeyPlan {
    match verb {
        ScreenVerb::Add => Ok(add()),
        ScreenVerb::PauseIngest => Ok(Effect::send(ConsoleCommand::Change(KbChange::PauseIngest(
            state.ingest.paused_at.is_none(),
        )))),
        ScreenVerb::RunRound => Ok(Effect::send(ConsoleCommand::Change(KbChange::RunRound))),
        ScreenVerb::CancelRound => on_call::cancel_round(state),
        ScreenVerb::StepRound => on_call::step_round(state),
        ScreenVerb::Evict => on_call::evict(state, None),
        ScreenVerb::ReleaseLease => on_call::release_lease(state),
        ScreenVerb::Undo => undo(state, None),
        _ => Err("That key does nothing here."),
    }
}

/// A typed path. `~/` is the home folder, and the quotes that a terminal puts around a dropped
/// file are not part of it.
pub fn path(typed: &str) -> PathBuf {
    let typed = typed.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(typed);
    match typed.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => typed.into(),
    }
}

fn add() -> Effect {
    let guidance = "The path of a file or folder: PDF, DOCX, HTML, CSV or a spreadsheet.";
    let on_text = |typed: String, _: UiContext| Effect::send(ConsoleCommand::Add(path(&typed)));
    Effect::open(TextDialog::new("Add documents", guidance, "", on_text).for_path())
}

/// Undoes the latest decision, or every one back to and including `through`.
pub fn undo(state: &State, through: Option<DecisionId>) -> KeyPlan {
    let standing = state.model.decisions.iter().filter(|decision| !decision.undone);
    let decisions = match through {
        Some(id) => standing.take_while(|decision| decision.id >= id).collect_vec(),
        None => standing.take(1).collect_vec(),
    };
    let title = match decisions.len() {
        0 => return Err("There is no decision to undo."),
        1 => "Undo this decision?".to_owned(),
        several => format!("Undo {several} decisions?"),
    };
    let commands = decisions
        .iter()
        .map(|decision| ConsoleCommand::Change(KbChange::Undo { decision: decision.id }));
    let question = QuestionDialog::command(title, commands.collect())
        .about(decisions.iter().map(|decision| format!("{} ({})", decision.summary, decision.who)))
        .means(match decisions.iter().all(|decision| decision.is_dismissal()) {
            true => "What was dismissed is an open finding again.",
            false => {
                "A new version puts back what was there, and any item that was settled reopens."
            }
        });
    Ok(Effect::open(question))
}

/// Asks for the ObjectType, with `likely` first and then the best fits. Targets of one family then
/// get the mapping editor.
pub fn reassign(targets: Vec<ChosenTables>, likely: Option<&str>, note: String) -> KeyPlan {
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

pub fn retire(targets: &[ChosenTables]) -> KeyPlan {
    let title = match targets {
        [] => return Err("Nothing is selected."),
        [ChosenTables { selection: None, .. }] => "Retire this family?".to_owned(),
        [_] => "Retire this table?".to_owned(),
        several => format!("Retire these {}?", several.len()),
    };
    let question =
        QuestionDialog::decision(title, targets.iter().map(ChosenTables::retire).collect(), "")
            .about(targets.iter().map(|target| target.label.clone()))
            .means(STAYS_RAW);
    Ok(Effect::open(question))
}

/// Where a property's values can come from, besides a constant.
pub fn sources(ui: UiContext) -> Vec<PickerChoice> {
    let choice = |name: String, remark: String| PickerChoice { name, remark };
    let facts = ui.state.model.facts.iter();
    let facts = facts.map(|(name, documents)| {
        choice(format!("fact:{name}"), format!("in {}", count(*documents, "document")))
    });
    let titles = [("caption", "the table's title"), ("section", "the heading above it")];
    titles
        .into_iter()
        .map(|(name, remark)| choice(name.to_owned(), remark.to_owned()))
        .chain(facts)
        .collect()
}

/// One of [`sources`], or else a constant.
pub fn source(text: String) -> Source {
    Source::named(&text).unwrap_or(Source::Constant(text))
}
