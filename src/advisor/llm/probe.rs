//! Tries the server with a request as large as a real one, which holds none of the user's data.

use itertools::Itertools;

use super::builder::ProposeReply;
use super::chat::Chat;
use crate::advisor::AdvisorError;
use crate::advisor::prompt::propose::{Asking, Planner};
use crate::model::family::{Families, Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::ontology::Ontology;
use crate::model::proposal::{Brief, Specimens};
use crate::model::stats::ColumnStats;

/// About as many as a dozen long reports bring.
const FAMILIES: usize = 60;
const COLUMNS: usize = 6;

/// Returns what the server took, in words.
pub async fn probe(chat: &Chat) -> Result<String, AdvisorError> {
    let families: Families = (0..FAMILIES).map(invented).map(|of| (of.id.clone(), of)).collect();
    let (novel, ontology) = (&families.values().collect_vec(), &Ontology::default());
    let brief =
        Brief { novel, families: &families, matches: &[], ontology, specimens: &Specimens::new() };
    let batch = Planner::new(brief, chat.limits()).batches(novel, Asking::Probe).swap_remove(0);
    let format = chat.probe::<ProposeReply>(&batch.prompt).await?;
    Ok(format!("a request of up to {} tokens, with {}", batch.size.estimated(), format.explain()))
}

fn invented(station: usize) -> Family {
    let columns = (0..COLUMNS).map(|gauge| FamilyColumn {
        name: format!("rainfall_{station}_{gauge}"),
        header: format!("Rainfall at station {station}, gauge {gauge}"),
        stats: ColumnStats::of(["0.5", "112.5"]),
    });
    let columns = columns.collect_vec();
    let id = FamilyId::of(columns.iter().map(|column| column.name.as_str()));
    Family { id, columns, tables: 1, documents: 1, rows: 2, ..Family::default() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::mock::{Server, data, error, replies};
    use super::*;

    #[tokio::test]
    async fn a_probe_is_large_and_always_reaches_the_server() {
        let server = Server::script([
            error(400, "Request contains an invalid argument."),
            replies(json!({"object_types": []})),
            error(400, "the request exceeds the available context size"),
        ])
        .await;
        let chat = server.chat();
        assert!(probe(&chat).await.unwrap().ends_with("with a schema without bounds"));
        assert!(data(&server.requests().await[0]).len() > 20_000);
        assert!(probe(&chat).await.unwrap_err().to_string().contains("STRATA_LLM_MAX_INPUT"));
    }
}
