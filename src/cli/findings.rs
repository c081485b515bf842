//! `findings` and `review dismiss`.

use color_eyre::eyre::Result;

use super::output::OutputColumn::{Number, Text};
use super::output::{Output, note, table};
use super::review_args::DismissArgs;
use super::{Exit, listings};
use crate::config::Config;
use crate::model::ids::FindingId;
use crate::model::words::{count, word};
use crate::pipeline::Kb;
use crate::pipeline::dismiss::{self, Dismissal};

pub fn list(config: &Config, out: Output) -> Result<Exit> {
    let findings = listings::read(config, |tx| tx.findings())?;
    out.show(&findings, || {
        let rows = findings.iter().map(|finding| {
            [
                finding.id.to_string(),
                word(&finding.kind),
                finding.document.clone(),
                finding.page.map(|page| page.to_string()).unwrap_or_default(),
                finding.table.clone().unwrap_or_default().0,
                finding.message.clone(),
            ]
        });
        let columns = [
            Text("id"),
            Text("kind"),
            Text("document"),
            Number("page"),
            Text("table"),
            Text("finding"),
        ];
        table(&columns, rows, "No finding is open.")
    })
}

/// One refusal does not stop the others.
pub fn dismiss(kb: &Kb, chosen: DismissArgs, out: Output) -> Result<Exit> {
    let named: Vec<FindingId> = chosen.ids.into_iter().map(FindingId).collect();
    let Dismissal { decisions, unknown } =
        dismiss::dismiss(kb, (!chosen.all).then_some(&named), &chosen.note.text)?;
    for id in &unknown {
        note(&format!("there is no open finding {id}; `strata findings` lists them"));
    }
    out.show(&decisions, || {
        vec![format!("Dismissed {}.", count(decisions.len(), "finding", "findings"))]
    })?;
    Ok(Exit::failed_if(!unknown.is_empty()))
}
