//! The ingest and drift scenarios. Every figure in a caption is read from the live state.

use color_eyre::eyre::{OptionExt, Result};

use super::Corpus;
use super::corpus::NOVEL_AGREEMENTS;
use super::stage::{BUDGET, FAMILIES, MODEL, OVERVIEW, REVIEW, Stage};
use crate::console::link::Cue;
use crate::monitor::state::State;

const SALARY_QUERY: &str = "\
SELECT _document AS agreement, _page AS page,
       min(salary) AS starts_at, max(salary) AS rises_to
FROM salary WHERE classification_key = 'Officer 6'
GROUP BY ALL ORDER BY starts_at DESC";

pub async fn whole(stage: &mut Stage, corpus: &Corpus) -> Result<()> {
    let (novel, known) = corpus.first.split_at(NOVEL_AGREEMENTS);
    stage.show(
        OVERVIEW,
        format!(
            "{} PDF agreements go in. Tables with the same column names form a family.",
            novel.len()
        ),
    );
    let state = stage.ingest(novel).await?;
    let model = &state.model;

    stage.show(
        FAMILIES,
        format!(
            "{} tables have only {} shapes. Each is described once.",
            model.tables,
            model.families.len()
        ),
    );
    stage.linger(7.0).await?;
    let budget = state
        .rounds
        .recent
        .iter()
        .find_map(|round| round.budget.as_ref())
        .ok_or_eyre("no round synthesised")?;
    let (needed, listing) = (budget.largest(), budget.per_table_tokens);
    stage.show(
        BUDGET,
        format!(
            "An LLM would be sent {needed} tokens, a line per family. A line per table: {listing}."
        ),
    );
    stage.linger(8.0).await?;
    stage.show(
        MODEL,
        format!(
            "The families became {} ObjectTypes, each with a governed SQL view.",
            model.types.len()
        ),
    );
    stage.linger(7.0).await?;

    stage.show(
        OVERVIEW,
        format!("{} more agreements arrive, in shapes that the model knows.", known.len()),
    );
    let after = stage.ingest(known).await?;
    let asked =
        after.rounds.recent.first().and_then(|round| round.matching).map_or(0, |tally| tally.calls);
    stage.say(format!(
        "{} tables attached in version {}, with {asked} advisor calls.",
        after.model.tables - model.tables,
        after.kb.version
    ));
    stage.linger(5.0).await?;

    stage.say("A second wave has drifted: columns are renamed, missing, retyped and added.");
    let drifted = stage.ingest(&corpus.second).await?;
    invite_review(stage, &drifted);
    stage.linger(14.0).await?;
    stage.show(
        Cue::Query(SALARY_QUERY.to_owned()),
        "One query compares every employer's pay, with its page. The queue is on 5; q quits.",
    );
    Ok(())
}

pub async fn drift(stage: &mut Stage, corpus: &Corpus) -> Result<()> {
    stage.show(
        OVERVIEW,
        format!(
            "Modelling {} agreements, then adding a wave that has drifted.",
            corpus.first.len()
        ),
    );
    stage.ingest(&corpus.first).await?;
    let drifted = stage.ingest(&corpus.second).await?;
    invite_review(stage, &drifted);
    stage.until(|state| state.model.review.is_empty()).await?;
    stage.say("The queue is clear. Each decision minted a version; u undoes the latest.");
    Ok(())
}

fn invite_review(stage: &Stage, state: &State) {
    let parked = state.model.review.len();
    stage.show(
        REVIEW,
        format!("The gate parked {parked} changes. On screen 5, a accepts, r retires and x keeps."),
    );
}
