//! What is asked before items are settled or findings accepted or dismissed.

use super::retire::STAYS_RAW;
use crate::console::context::UiContext;
use crate::console::dialogs::QuestionDialog;
use crate::model::finding::Finding;
use crate::model::review::{Action, Item, ItemSubject, Settlement};

pub fn question(items: &[&Item], verdict: Settlement, note: &str, ui: UiContext) -> QuestionDialog {
    let what = match items.len() {
        1 => "this change".to_owned(),
        several => format!("{several} changes"),
    };
    let are_lapses = items.iter().all(|item| item.lapse().is_some());
    let are_of_values = items.iter().all(|item| item.rewording().is_some());
    let (title, consequence) = match verdict {
        Settlement::Retire | Settlement::Keep if are_of_values => (
            format!("Do without {what}?"),
            "The values stay as they are, and it is not proposed again.",
        ),
        Settlement::Accept if are_lapses => {
            (format!("Accept {what}?"), "The correction is made again, of what is printed now.")
        }
        _ if are_lapses => (
            format!("Do without {what}?"),
            "What is printed now stands, and the correction lapses.",
        ),
        Settlement::Accept => {
            (format!("Accept {what}?"), "The views change as proposed, in a new version.")
        }
        Settlement::Retire => (format!("Retire the family behind {what}?"), STAYS_RAW),
        Settlement::Keep => (
            format!("Keep the model without {what}?"),
            "The views stay as they are, and a new family stays raw-only.",
        ),
    };
    let actions = items.iter().map(|item| Action::Settle { item: item.id, verdict });
    let subjects =
        items.iter().map(|item| match item.lapse().is_some() || item.rewording().is_some() {
            true => item.drift.reason.clone(),
            false => format!(
                "{} → {}, from {}",
                ui.family_name(&item.drift.family),
                target(item),
                item.document
            ),
        });
    QuestionDialog::decision(title, actions.collect(), note).about(subjects).means(consequence)
}

pub fn accept(finding: &Finding) -> Result<QuestionDialog, &'static str> {
    let remedy = finding.remedy.clone().ok_or("This finding comes with no correction.")?;
    Ok(QuestionDialog::decision("Make this correction?", vec![remedy], "")
        .about([format!("{}: {}", finding.document, finding.message)].into_iter()))
}

pub fn dismiss(findings: &[&Finding]) -> QuestionDialog {
    let title = match findings.len() {
        1 => "Dismiss this finding?".to_owned(),
        several => format!("Dismiss {several} findings?"),
    };
    QuestionDialog::dismissal(title, findings.iter().map(|finding| finding.id.clone()).collect())
        .about(findings.iter().map(|finding| format!("{}: {}", finding.document, finding.message)))
        .means("No row changes. It is logged, and can be undone.")
}

/// Where accepting would put an item's family.
pub fn target(item: &Item) -> &str {
    match &item.about {
        ItemSubject::Lapse(..) => "",
        ItemSubject::Wordings(rewording) => &rewording.object_type,
        _ => item.drift.proposed.backing().map_or("raw-only", |(object_type, _)| object_type),
    }
}
