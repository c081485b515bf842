//! The ingest and drift scenarios. Every figure in a caption is read from the live state.

use std::path::PathBuf;

use color_eyre::eyre::{OptionExt, Report, Result};
use itertools::Itertools;

use super::DemoCorpus;
use super::corpus::{MISPRINT, NOVEL_AGREEMENTS};
use super::stage::{BUDGET, FAMILIES, MODEL, OVERVIEW, Presenter, REVIEW};
use crate::console::link::Cue;
use crate::model::diagnostic::FindingKind;
use crate::model::ids::TableId;
use crate::model::printout::Pointer;
use crate::model::review::{Action, Settlement};
use crate::monitor::state::State;
use crate::pipeline::query;
use crate::pipeline::trace::trace;

const QUESTION: &str = "\
SELECT salary, party, classification, period, _page, _table, _row
FROM salary JOIN _documents USING (_document)
QUALIFY row_number() OVER (PARTITION BY party ORDER BY salary) = 1
ORDER BY salary DESC";

pub async fn whole(stage: &mut Presenter, corpus: &DemoCorpus) -> Result<()> {
    let (novel, known) = corpus.first.split_at(NOVEL_AGREEMENTS);
    answer(stage, novel).await?;
    show_ingest(stage, known).await?;
    stage.show(
        OVERVIEW,
        "Four agreements arrive whose tables have drifted, and two annual reports.",
    );
    let state = stage.ingest(&[&corpus.second[..], &corpus.reports].concat()).await?;
    let parked = state.model.review.len();
    stage.show(
        REVIEW,
        format!("The gate parked {parked} changes. No view changes until a steward has seen them."),
    );
    stage.linger(8.0).await?;
    correct_total(stage).await?;
    accept_drift(stage).await
}

/// Asks one question of all the agreements, and traces the first number of the answer.
async fn answer(stage: &mut Presenter, agreements: &[PathBuf]) -> Result<()> {
    let count = agreements.len();
    stage.show(
        OVERVIEW,
        format!("Which of {count} employers pays a new starter best? Their agreements are PDFs."),
    );
    stage.ingest(agreements).await?;
    stage.show(
        Cue::Query(QUESTION.to_owned()),
        format!("One query answers it, over {count} PDFs that word their tables in five ways."),
    );
    let best = query::run(&stage.runtime.kb().config, QUESTION, 1).await.map_err(Report::msg)?;
    let cells = best.rows.into_iter().flatten().flatten().collect_tuple();
    let (salary, party, _, _, page, table, row) = cells.ok_or_eyre("the query found no salary")?;
    stage.linger(6.0).await?;

    let pointer = Pointer::row(TableId(table), row.parse()?, ["salary".to_owned()]);
    stage.show(
        Cue::Source(pointer),
        format!("v shows where a number is printed: {salary} is on page {page} of the agreement of {party}."),
    );
    stage.linger(8.0).await
}

async fn show_ingest(stage: &mut Presenter, agreements: &[PathBuf]) -> Result<()> {
    let before = stage.fresh_state().await?;
    let budget = before.rounds.recent.iter().find_map(|round| round.budget.as_ref());
    let budget = budget.ok_or_eyre("no round proposed anything")?;

    stage.slow(1.3, 0.5);
    stage.show(
        OVERVIEW,
        format!(
            "This is the ingest that made it, slowed down: {} more agreements arrive.",
            agreements.len()
        ),
    );
    let after = stage.ingest(agreements).await?;
    let (model, matching) =
        (&after.model, after.rounds.recent.first().and_then(|round| round.matching));
    stage.say(format!(
        "Their shapes are known, so {} tables attached with {} advisor calls.",
        model.tables - before.model.tables,
        matching.map_or(0, |tally| tally.calls)
    ));
    stage.linger(4.0).await?;

    let (tables, shapes) = (model.tables, model.families.len());
    let (needed, listing) = (budget.largest(), budget.per_table_tokens);
    for (screen, caption) in [
        (FAMILIES, format!("{tables} tables have only {shapes} shapes. Each is described once.")),
        (
            BUDGET,
            format!(
                "An LLM would be sent {needed} tokens, listing each family once. Listing each table: {listing}."
            ),
        ),
        (
            MODEL,
            format!(
                "The families became {} ObjectTypes, each with a governed SQL view.",
                model.types.len()
            ),
        ),
    ] {
        stage.show(screen, caption);
        stage.linger(6.0).await?;
    }
    Ok(())
}

/// Does nothing if the viewer has seen to the finding already.
async fn correct_total(stage: &mut Presenter) -> Result<()> {
    let state = stage.fresh_state().await?;
    let Some(finding) = state.model.findings.iter().find(|of| of.kind == FindingKind::TotalDiffers)
    else {
        return Ok(());
    };
    stage.show(Cue::Findings, "One report's printed total does not add up, and Strata says so.");
    stage.linger(7.0).await?;

    let mut traced = trace(stage.runtime.kb(), &finding.source).await?;
    let (printout, [printed, meant]) = (&mut traced.printout, MISPRINT);
    let mut rows = printout.rows.iter().enumerate();
    let cell =
        rows.find_map(|(row, of)| Some((row, of.cells.iter().position(|cell| cell == printed)?)));
    printout.cursor = cell.ok_or_eyre("the misprint is not in its table")?;
    stage.show(
        Cue::Source(Pointer::Within(traced.document.clone(), printout.spot())),
        format!("The table has {printed} where the report's text, and its own total, have {meant}. e sets a cell."),
    );
    stage.linger(7.0).await?;

    let correction = printout.set_cell(meant).map_err(Report::msg)?;
    let action = Action::Correct { document: traced.document, correction };
    stage.show(Cue::Ask(vec![action.clone()]), "The rows that would result are shown before y.");
    stage.linger(7.0).await?;
    stage.decide(action, "digits swapped; the text has it right").await?;
    stage.until(|state| state.model.findings.iter().all(|open| open.id != finding.id)).await?;
    stage.show(
        Cue::Findings,
        "The total agrees, so the finding is closed. The correction is logged, and u undoes it.",
    );
    stage.linger(5.0).await
}

async fn accept_drift(stage: &mut Presenter) -> Result<()> {
    if let Some(item) = stage.fresh_state().await?.model.review.first() {
        let cue = Cue::Parked(item.drift.family.clone());
        stage.show(cue, "A parked change has its mapping beside the table as it is printed.");
        stage.linger(4.0).await?;
        let action = Action::Settle { item: item.id, verdict: Settlement::Accept };
        stage.show(
            Cue::Ask(vec![action.clone()]),
            "a accepts it, once its effect on the view has been seen.",
        );
        stage.linger(7.0).await?;
        stage.decide(action, "checked against the page").await?;
    }
    stage.show(
        REVIEW,
        "The rest are yours: a accepts, r retires, x keeps, v shows the page. q quits.",
    );
    Ok(())
}

pub async fn drift(stage: &mut Presenter, corpus: &DemoCorpus) -> Result<()> {
    let count = corpus.first.len();
    stage.show(
        OVERVIEW,
        format!("Modelling {count} agreements, then adding a wave that has drifted."),
    );
    stage.ingest(&corpus.first).await?;
    let drifted = stage.ingest(&[&corpus.second[..], &corpus.reports].concat()).await?;
    let parked = drifted.model.review.len();
    stage.show(
        REVIEW,
        format!("The gate parked {parked} changes. On screen 5, a accepts, r retires and x keeps."),
    );
    stage.until(|state: &State| state.model.review.is_empty()).await?;
    stage.say("The queue is clear. Each decision minted a version; u undoes the latest.");
    Ok(())
}
