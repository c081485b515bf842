//! The advisor confirms the candidate groups that the cache cannot settle.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryFutureExt, TryStreamExt, stream};
use itertools::Itertools;

use super::apart::sift;
use super::{Advisor, AdvisorError};
use crate::config::MatchSettings;
use crate::matching::{Cache, GroupStanding, Inquiry, Reach, candidates};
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
    let (cache, reach) = (Cache::new(cached), advisor.reach());
    let (mut verdicts, mut open) = (Vec::new(), Vec::new());
    for group in candidates(families, embeddings, settings.top_k) {
        match cache.standing(&group) {
            GroupStanding::Settled(matches) => {
                verdicts.push(Verdict { group: group.members, matches })
            }
            GroupStanding::Open(question) => {
                let inquiry = Inquiry::new(question, families, reach);
                if reach == Reach::Namesakes || inquiry.has_rival_names() {
                    open.push((group, inquiry));
                } else {
                    verdicts
                        .push(Verdict { group: group.members, matches: inquiry.settle(vec![]) });
                }
            }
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
    sift(verdicts.iter_mut().map(|verdict| &mut verdict.matches), families);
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;
    use crate::advisor::{Advice, CostedProposal};
    use crate::matching::testing::{by_id, family};
    use crate::model::description::Account;
    use crate::model::proposal::Brief;
    use crate::model::snapshot::Snapshot;

    /// Confirms every question whole, and counts its calls.
    #[derive(Default)]
    struct Agreeable {
        silent: bool,
        failing: bool,
        calls: AtomicUsize,
        in_flight: AtomicUsize,
        most_in_flight: AtomicUsize,
    }

    fn refusal() -> AdvisorError {
        AdvisorError::BadReply("no".to_owned())
    }

    impl Advisor for Agreeable {
        fn name(&self) -> String {
            "agreeable".to_owned()
        }

        fn reach(&self) -> Reach {
            Reach::Namesakes
        }

        fn describe<'a>(&'a self, _: &'a [Snapshot]) -> Advice<'a, Vec<Account>> {
            Box::pin(async { Err(refusal()) })
        }

        fn confirm<'a>(
            &'a self,
            questions: &'a [Question],
            _: &'a BTreeMap<FamilyId, Family>,
        ) -> Advice<'a, Vec<Vec<Match>>> {
            let whole = |question: &Question| {
                let known = question.known.iter().flat_map(|known| &known.members);
                let members = known.chain(&question.newcomers).cloned().collect();
                vec![Match { members, name: "same".to_owned(), score: 1.0 }]
            };
            Box::pin(async move {
                let call = self.calls.fetch_add(1, SeqCst);
                self.most_in_flight.fetch_max(self.in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
                // Every other call is slower, so answers arrive out of order.
                for _ in 0..(if call.is_multiple_of(2) { 5 } else { 1 }) {
                    tokio::task::yield_now().await;
                }
                self.in_flight.fetch_sub(1, SeqCst);
                let answers = questions.iter().filter(|_| !self.silent).map(whole).collect();
                if self.failing { Err(refusal()) } else { Ok(answers) }
            })
        }

        fn propose<'a>(&'a self, _: Brief<'a>) -> Advice<'a, CostedProposal> {
            Box::pin(async { Err(refusal()) })
        }
    }

    /// `copies` families with the same 40 columns, which make 40 groups.
    fn families(copies: usize) -> BTreeMap<FamilyId, Family> {
        let names = (0..40).map(|n| format!("c{n}")).collect_vec();
        let one = family(&names.iter().map(|name| (name.as_str(), "x|y")).collect_vec());
        by_id((0..copies).map(|n| Family { id: FamilyId(n.to_string()), ..one.clone() }))
    }

    async fn run(
        advisor: &Agreeable,
        copies: usize,
        cached: &[Verdict],
    ) -> Result<Matching, AdvisorError> {
        let settings = MatchSettings { concurrency: 4, batch: 3, top_k: 6 };
        match_columns(advisor, &families(copies), None, cached, settings).await
    }

    fn all_confirmed(matching: &Matching) -> bool {
        matching
            .verdicts
            .iter()
            .all(|of| of.matches.len() == 1 && of.matches[0].members == of.group)
    }

    #[tokio::test]
    async fn groups_are_asked_in_concurrent_batches_and_get_their_own_answers() {
        let advisor = Agreeable::default();
        let matching = run(&advisor, 2, &[]).await.unwrap();
        assert_eq!(matching.tally, MatchTally { groups: 40, cached: 0, asked: 40, calls: 14 });
        assert_eq!((advisor.calls.load(SeqCst), advisor.most_in_flight.load(SeqCst)), (14, 4));
        assert!(all_confirmed(&matching));
    }

    #[tokio::test]
    async fn an_omitted_group_is_cached_as_unconfirmed() {
        let advisor = Agreeable { silent: true, ..Agreeable::default() };
        let first = run(&advisor, 2, &[]).await.unwrap();
        let second = run(&advisor, 2, &first.verdicts).await.unwrap();
        assert_eq!(second.tally, MatchTally { groups: 40, cached: 40, asked: 0, calls: 0 });
        assert!(second.verdicts.iter().all(|verdict| verdict.matches.is_empty()));
    }

    #[tokio::test]
    async fn matches_grow_with_new_families_and_shrink_without_a_call() {
        let advisor = Agreeable::default();
        let small = run(&advisor, 2, &[]).await.unwrap();
        let large = run(&advisor, 9, &small.verdicts).await.unwrap();
        assert!(all_confirmed(&large) && large.verdicts[0].group.len() == 9);
        let again = run(&advisor, 2, &large.verdicts).await.unwrap();
        assert_eq!((again.verdicts, again.tally.calls), (small.verdicts, 0));
    }

    #[tokio::test]
    async fn a_failed_call_fails_the_matching() {
        let advisor = Agreeable { failing: true, ..Agreeable::default() };
        assert_eq!(run(&advisor, 2, &[]).await, Err(refusal()));
    }
}
