//! Taking families and tables out of their views.

use super::chosen::ChosenTables;
use crate::console::dialogs::QuestionDialog;
use crate::console::effect::{Effect, KeyPlan};

pub const STAYS_RAW: &str =
    "The rows will be in no view, but stay readable raw. No data is deleted.";

pub fn ask(targets: &[ChosenTables]) -> KeyPlan {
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
