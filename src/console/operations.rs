//! What several screens offer: on-call's actions, adding documents, reassigning and undoing.

use std::path::PathBuf;

use itertools::Itertools;

use super::dialog::{Choice, MappingEditor, Picker, Prompt, Question};
use super::effect::{Effect, Plan};
use super::keys::ScreenVerb;
use super::link::{Command, Order};
use super::look::{Look, count};
use crate::model::listing::FamilyRow;
use crate::model::names::type_name;
use crate::model::ontology::Mapping;
use crate::model::review::Action;
use crate::monitor::state::State;

/// Plans a verb that needs no selection.
pub fn plan(verb: ScreenVerb, state: &State) -> Plan {
    match verb {
        ScreenVerb::Add => Ok(add()),
        ScreenVerb::PauseIngest => {
            Ok(Effect::send(Command::Order(Order::PauseIngest(!state.ingest.paused))))
        }
        ScreenVerb::RunRound => Ok(Effect::send(Command::Order(Order::RunRound))),
        ScreenVerb::CancelRound => cancel_round(state),
        ScreenVerb::ReleaseLease => release_lease(state),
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
    let sequel = |typed: String, _: Look| Effect::send(Command::Add(path(&typed)));
    Effect::open(Prompt::new("Add documents", guidance, "", sequel))
}

fn cancel_round(state: &State) -> Plan {
    let running = state.rounds.recent.iter().find(|round| round.outcome.is_none());
    let round = running.ok_or("No round is running.")?;
    let question =
        Question::command("Cancel the running round?", vec![Command::Order(Order::CancelRound)]);
    Ok(Effect::open(question.means(format!(
        "It is in its {} phase, in PID {}. No input is lost: the next round covers it.",
        round.phase.word(),
        round.pid
    ))))
}

fn release_lease(state: &State) -> Plan {
    let holder = state.rounds.lease.holder.as_ref().ok_or("Nobody holds the lease.")?;
    let who =
        holder.pid.map_or("Something other than Strata".to_owned(), |pid| format!("PID {pid}"));
    let command = Command::Order(Order::ReleaseLease { token: holder.token.clone() });
    Ok(Effect::open(Question::command("Release the lease?", vec![command]).means(format!(
        "{who} holds it. If its round is still running, it will not be able to mint, and \
         another may start. The release is logged."
    ))))
}

/// Undoes the latest decision, or every one back to and including `through`.
pub fn undo(state: &State, through: Option<i64>) -> Plan {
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
    let commands =
        decisions.iter().map(|decision| Command::Order(Order::Undo { decision: decision.id }));
    let question = Question::command(title, commands.collect())
        .about(decisions.iter().map(|decision| format!("{} ({})", decision.summary, decision.who)))
        .means(match decisions.iter().all(|decision| decision.is_dismissal()) {
            true => "What was dismissed is an open finding again.",
            false => {
                "A new version puts back what was there, and any item that was settled reopens."
            }
        });
    Ok(Effect::open(question))
}

/// Asks for the ObjectType, with `likely` first. One family then gets the mapping editor.
pub fn reassign(
    families: &[&FamilyRow],
    likely: Option<&str>,
    note: String,
    state: &State,
) -> Plan {
    let types = state.model.types.iter().sorted_by_key(|row| Some(row.name.as_str()) != likely);
    let choices = types.map(|row| Choice {
        name: row.name.clone(),
        remark: format!("{}, {}", count(row.families, "family"), count(row.rows, "row")),
    });
    let picker = match families {
        [] => return Err("No family is selected."),
        [family] => {
            let (title, family) = (format!("ObjectType for {}", family.label), (*family).clone());
            Picker::new(title, choices.collect(), type_name, move |to, look| {
                Effect::open(MappingEditor::new(family.clone(), to, note.clone(), look))
            })
        }
        several => {
            let title = format!("ObjectType for {} families", several.len());
            let ids = several.iter().map(|family| family.id.clone()).collect_vec();
            Picker::new(title, choices.collect(), type_name, move |to, look| {
                let actions = ids.iter().cloned().map(|family| Action::Reassign {
                    family,
                    to: to.clone(),
                    mapping: Mapping::new(),
                    extras: Default::default(),
                });
                let question = Question::decision(
                    format!("Reassign to {to}?"),
                    actions.collect(),
                    &note,
                )
                .about(ids.iter().map(|id| look.family_name(id).to_owned()))
                .means("Each column goes where it fits best. To choose, reassign one at a time.");
                Effect::open(question)
            })
        }
    };
    Ok(Effect::open(picker))
}
