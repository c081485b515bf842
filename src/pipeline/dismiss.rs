//! Dismissing findings. It changes no view, so it mints no version and needs no warehouse.

use std::collections::BTreeSet;

use chrono::Utc;

use super::Kb;
use crate::model::activity::Severity;
use crate::model::finding::Finding;
use crate::model::ids::FindingId;
use crate::model::review::{Action, Decision};
use crate::model::words::count;
use crate::store::Result;

#[derive(Debug)]
pub struct Dismissal {
    /// One for each finding.
    pub decisions: Vec<Decision>,
    /// Those that were named, and are not open.
    pub unknown: BTreeSet<FindingId>,
}

/// Dismisses the `named` findings, or with `None` all that are open.
pub fn dismiss(kb: &Kb, named: Option<&[FindingId]>, note: &str) -> Result<Dismissal> {
    kb.catalog.write_durably(|tx| {
        let mut unknown: BTreeSet<FindingId> = named.into_iter().flatten().cloned().collect();
        let mut chosen = tx.findings()?;
        chosen.retain(|finding| named.is_none() || unknown.remove(&finding.id));

        let (who, version) = (&kb.config.user, tx.counters()?.version);
        let log = |Finding { id, document, message, .. }| {
            let decision = Decision {
                id: Default::default(),
                summary: format!("dismissed finding {id} in {document}: {message}"),
                action: Action::Dismiss { finding: id },
                family: None,
                item: None,
                who: who.clone(),
                at: Utc::now(),
                note: note.trim().to_owned(),
                version,
                undone: false,
            };
            Ok(Decision { id: tx.log_decision(&decision)?, ..decision })
        };
        let decisions: Vec<Decision> = chosen.into_iter().map(log).collect::<Result<_>>()?;
        if !decisions.is_empty() {
            let findings = count(decisions.len(), "finding", "findings");
            tx.log(Severity::Info, "review", &format!("{who} dismissed {findings}"))?;
        }
        Ok(Dismissal { decisions, unknown })
    })
}
