//! The ingest and drift scenarios. Every figure in a caption is read from the live state.

use std::path::PathBuf;

use color_eyre::eyre::{OptionExt, Report, Result};
use itertools::Itertools;

use super::DemoCorpus;
use super::corpus::{MISPRINT, NOVEL_AGREEMENTS};
use super::presenter::{BUDGET, FAMILIES, MODEL, OVERVIEW, Presenter, REVIEW};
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

pub async fn whole(presenter: &mut Presenter, corpus: &DemoCorpus) -> Result<()> {
    let (novel, known) = corpus.first.split_at(NOVEL_AGREEMENTS);
    answer(presenter, novel).await?;
    show_ingest(presenter, known).await?;
    presenter.show(
        OVERVIEW,
        "Four agreements arrive whose tables have drifted, and two annual reports.",
    );
    let state = presenter.ingest(&[&corpus.second[..], &corpus.reports].concat()).await?;
    let parked = state.model.review.len();
    presenter.show(
        REVIEW,
        format!("The gate parked {parked} changes. No view changes until a steward has seen them."),
    );
    presenter.linger(8.0).await?;
    correct_total(presenter).await?;
    accept_drift(presenter).await
}

/// Asks one question of all the agreements, and traces the first number of the answer.
async fn answer(presenter: &mut Presenter, agreements: &[PathBuf]) -> Result<()> {
    let count = agreements.len();
    presenter.show(
        OVERVIEW,
        format!("Which of {count} employers pays a new starter best? Their agreements are PDFs."),
    );
    presenter.ingest(agreements).await?;
    presenter.show(
        Cue::Query(QUESTION.to_owned()),
        format!("One query answers it, over {count} PDFs that word their tables in five ways."),
    );
    let best =
        query::run(&presenter.runtime.kb().config, QUESTION, 1).await.map_err(Report::msg)?;
    let cells = best.rows.into_iter().flatten().flatten().collect_tuple();
    let (salary, party, _, _, page, table, row) = cells.ok_or_eyre("the query found no salary")?;
    presenter.linger(6.0).await?;

    let pointer = Pointer::row(TableId(table), row.parse()?, ["salary".to_owned()]);
    presenter.show(
        Cue::Source(pointer),
        format!("v shows where a number is printed: {salary} is on page {page} of the agreement of {party}."),
    );
    presenter.linger(8.0).await
}

async fn show_ingest(presenter: &mut Presenter, agreements: &[PathBuf]) -> Result<()> {
    let before = presenter.fresh_state().await?;
    let budget = before.rounds.recent.iter().find_map(|round| round.budget.as_ref());
    let budget = budget.ok_or_eyre("no round proposed anything")?;

    presenter.slow(1.3, 0.5);
    presenter.show(
        OVERVIEW,
        format!(
            "This is the ingest that made it, slowed down: {} more agreements arrive.",
            agreements.len()
        ),
    );
    let after = presenter.ingest(agreements).await?;
    let (model, matching) =
        (&after.model, after.rounds.recent.first().and_then(|round| round.matching));
    presenter.say(format!(
        "Their shapes are known, so {} tables attached with {} advisor calls.",
        model.tables - before.model.tables,
        matching.map_or(0, |tally| tally.calls)
    ));
    presenter.linger(4.0).await?;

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
        presenter.show(screen, caption);
        presenter.linger(6.0).await?;
    }
    Ok(())
}

/// Does nothing if the viewer has seen to the finding already.
async fn correct_total(presenter: &mut Presenter) -> Result<()> {
    let state = presenter.fresh_state().await?;
    let Some(finding) = state.model.findings.iter().find(|of| of.kind == FindingKind::TotalDiffers)
    else {
        return Ok(());
    };
    presenter
        .show(Cue::Findings, "One report's printed total does not add up, and Strata says so.");
    presenter.linger(7.0).await?;

    let mut traced = trace(presenter.runtime.kb(), &finding.source).await?;
    let (printout, [printed, meant]) = (&mut traced.printout, MISPRINT);
    let mut rows = printout.rows.iter().enumerate();
    let cell =
        rows.find_map(|(row, of)| Some((row, of.cells.iter().position(|cell| cell == printed)?)));
    printout.cursor = cell.ok_or_eyre("the misprint is not in its table")?;
    presenter.show(
        Cue::Source(Pointer::Within(traced.document.clone(), printout.spot())),
        format!("The table has {printed} where the report's text, and its own total, have {meant}. e sets a cell."),
    );
    presenter.linger(7.0).await?;

    let correction = printout.set_cell(meant).map_err(Report::msg)?;
    let action = Action::Correct { document: traced.document, correction };
    presenter
        .show(Cue::Ask(vec![action.clone()]), "The rows that would result are shown before y.");
    presenter.linger(7.0).await?;
    presenter.decide(action, "digits swapped; the text has it right").await?;
    presenter.until(|state| state.model.findings.iter().all(|open| open.id != finding.id)).await?;
    presenter.show(
        Cue::Findings,
        "The total agrees, so the finding is closed. The correction is logged, and u undoes it.",
    );
    presenter.linger(5.0).await
}

async fn accept_drift(presenter: &mut Presenter) -> Result<()> {
    if let Some(item) = presenter.fresh_state().await?.model.review.first() {
        let cue = Cue::Parked(item.drift.family.clone());
        presenter.show(cue, "A parked change has its mapping beside the table as it is printed.");
        presenter.linger(4.0).await?;
        let action = Action::Settle { item: item.id, verdict: Settlement::Accept };
        presenter.show(
            Cue::Ask(vec![action.clone()]),
            "a accepts it, once its effect on the view has been seen.",
        );
        presenter.linger(7.0).await?;
        presenter.decide(action, "checked against the page").await?;
    }
    presenter.show(
        REVIEW,
        "The rest are yours: a accepts, r retires, x keeps, v shows the page. q quits.",
    );
    Ok(())
}

pub async fn drift(presenter: &mut Presenter, corpus: &DemoCorpus) -> Result<()> {
    let count = corpus.first.len();
    presenter.show(
        OVERVIEW,
        format!("Modelling {count} agreements, then adding a wave that has drifted."),
    );
    presenter.ingest(&corpus.first).await?;
    let drifted = presenter.ingest(&[&corpus.second[..], &corpus.reports].concat()).await?;
    let parked = drifted.model.review.len();
    presenter.show(
        REVIEW,
        format!("The gate parked {parked} changes. On screen 5, a accepts, r retires and x keeps."),
    );
    presenter.until(|state: &State| state.model.review.is_empty()).await?;
    presenter.say("The queue is clear. Each decision minted a version; u undoes the latest.");
    Ok(())
}
