//! Phase B of matching: the advisor confirms the candidate groups that the cache cannot settle.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryFutureExt, TryStreamExt, stream};
use itertools::Itertools;

use super::{Advisor, AdvisorError};
use crate::config::MatchSettings;
use crate::matching::{Cache, Inquiry, Standing, candidates};
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::matches::{Embeddings, Match, MatchTally, Question, Verdict};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matching {
    /// One per current group: the whole new cache.
    pub verdicts: Vec<Verdict>,
    pub tally: MatchTally,
}

/// Finds the columns of `families` that mean the same thing, asking only about what the `cached`
/// verdicts leave open.
pub async fn match_columns(
    advisor: &dyn Advisor,
    families: &BTreeMap<FamilyId, Family>,
    embeddings: Option<&Embeddings>,
    cached: &[Verdict],
    settings: MatchSettings,
) -> Result<Matching, AdvisorError> {
    let cache = Cache::new(cached);
    let (mut verdicts, mut open) = (Vec::new(), Vec::new());
    for group in candidates(families, embeddings, settings.top_k) {
        match cache.standing(&group) {
            Standing::Settled(matches) => verdicts.push(Verdict { group: group.members, matches }),
            Standing::Open(question) => open.push((group, Inquiry::new(question, families))),
        }
    }

    let questions = open.iter().map(|(_, inquiry)| inquiry.question.clone()).collect_vec();
    let batches = questions.chunks(settings.batch.max(1)).collect_vec();
    let tally = MatchTally {
        groups: verdicts.len() + open.len(),
        cached: verdicts.len(),
        asked: open.len(),
        calls: batches.len(),
    };
    let answers = ask(advisor, &batches, families, settings.concurrency.max(1)).await?;

    verdicts.extend(open.into_iter().zip(answers).map(|((group, inquiry), answer)| Verdict {
        group: group.members,
        matches: inquiry.settle(answer),
    }));
    verdicts.sort_by(|a, b| a.group.cmp(&b.group));
    Ok(Matching { verdicts, tally })
}

/// One answer per question, in order. A question that the advisor omits has no matches.
async fn ask(
    advisor: &dyn Advisor,
    batches: &[&[Question]],
    families: &BTreeMap<FamilyId, Family>,
    concurrency: usize,
) -> Result<Vec<Vec<Match>>, AdvisorError> {
    let calls = batches.iter().enumerate().map(|(position, batch)| {
        advisor.confirm(batch, families).map_ok(move |mut answers| {
            answers.resize(batch.len(), Vec::new());
            (position, answers)
        })
    });
    // Unordered, so that one slow call does not keep the others' places empty.
    let calls = stream::iter(calls.collect_vec()).buffer_unordered(concurrency);
    let answered: BTreeMap<_, _> = calls.try_collect().await?;
    Ok(answered.into_values().flatten().collect())
}
