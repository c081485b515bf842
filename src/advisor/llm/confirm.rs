//! Asks which columns of candidate groups mean the same thing.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::chat::Chat;
use super::json::{ID_CHARS, NAME_CHARS};
use super::one_line;
use crate::advisor::AdvisorError;
use crate::advisor::prompt::confirm::{Entry, Sheet};
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Members, Question};
use crate::model::names;

/// Below this, the model itself thinks a match more likely wrong than right.
const MIN_CONFIDENCE: f64 = 0.5;

#[derive(Deserialize, JsonSchema)]
struct Reply {
    matches: Vec<Claim>,
}

#[derive(Deserialize, JsonSchema)]
struct Claim {
    #[schemars(inner(length(max = ID_CHARS)))]
    entries: Vec<String>,
    #[serde(default)]
    #[schemars(length(max = NAME_CHARS))]
    name: String,
    confidence: f64,
}

pub async fn confirm(
    chat: &Chat,
    questions: &[Question],
    families: &BTreeMap<FamilyId, Family>,
) -> Result<Vec<Vec<Match>>, AdvisorError> {
    let render = |range: Range<usize>| Sheet::new(&questions[range], families);
    let parts = chat.ask_in_parts::<Reply, _>(questions.len(), render).await?;
    Ok(parts.iter().flat_map(|(range, sheet, reply)| read(sheet, reply, range.len())).collect())
}

pub async fn probe(chat: &Chat) -> Result<(), AdvisorError> {
    let empty = [Question { known: Vec::new(), newcomers: Members::new() }];
    chat.probe::<Reply>(&Sheet::new(&empty, &BTreeMap::new()).prompt).await
}

/// Each question's matches. Known ones stand whatever the reply says.
fn read(sheet: &Sheet, reply: &Reply, questions: usize) -> Vec<Vec<Match>> {
    let mut answers = vec![Vec::new(); questions];
    let mut unused: Vec<Option<&Entry>> = sheet.entries.iter().map(Some).collect();
    for claim in reply.matches.iter().filter(|claim| claim.confidence >= MIN_CONFIDENCE) {
        let listed = claim.entries.iter().filter_map(|id| sheet.position(id)).unique();
        let mut listed = listed.filter_map(|index| Some((index, unused[index]?))).collect_vec();
        let Some(question) = listed.first().map(|(_, entry)| entry.question) else { continue };
        listed.retain(|(_, entry)| entry.question == question);
        listed.sort_by_key(|(_, entry)| entry.known.is_none());
        if let Some((found, used)) = join(claim, &listed) {
            answers[question].push(found);
            used.into_iter().for_each(|index| unused[index] = None);
        }
    }
    for entry in unused.into_iter().flatten() {
        answers[entry.question].extend(entry.known.cloned());
    }
    answers
}

/// One match of the listed entries, with the positions of those that it took. It has at most one
/// column of a family, and takes a known match whole or not at all.
fn join(claim: &Claim, listed: &[(usize, &Entry)]) -> Option<(Match, Vec<usize>)> {
    let (mut members, mut families, mut used) = (Members::new(), HashSet::new(), Vec::new());
    for (index, entry) in listed {
        let free = entry.members.iter().filter(|m| !families.contains(&m.family)).collect_vec();
        if free.is_empty() || (entry.known.is_some() && free.len() < entry.members.len()) {
            continue;
        }
        families.extend(free.iter().map(|member| &member.family));
        members.extend(free.into_iter().map(|member| (*member).clone()));
        used.push(*index);
    }
    let known = listed.first()?.1.known.map(|known| known.name.clone());
    let given = Some(names::normalise(&one_line(&claim.name))).filter(|name| !name.is_empty());
    let name = known.or(given).or_else(|| Some(members.first()?.column.clone()))?;
    (members.len() > 1).then_some((Match { members, name, score: claim.confidence.min(1.0) }, used))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::mock::{Server, data, error, replies};
    use super::*;
    use crate::advisor::prompt::fixtures::{Corpus, column, family};

    fn claim(entries: &[&str]) -> Value {
        json!({"entries": entries, "name": "Base Pay", "confidence": 0.9})
    }

    fn named(corpus: &Corpus, names: &[&str]) -> Members {
        let columns = corpus.families.values().flat_map(|f| f.names().map(|name| column(f, name)));
        columns.filter(|member| names.contains(&member.column.as_str())).collect()
    }

    fn new(newcomers: Members) -> Question {
        Question { known: Vec::new(), newcomers }
    }

    #[tokio::test]
    async fn a_cohort_is_shown_once_and_confirmed_whole() {
        let mut corpus = Corpus::of(50);
        let renamed = family(&[("rank", "Senior Clerk")]);
        corpus.families.insert(renamed.id.clone(), renamed);
        let group = named(&corpus, &["grade", "rank"]);
        let server = Server::script([replies(json!({"matches": [claim(&["c1", "c2"])]}))]).await;
        let answers =
            confirm(&server.chat(), &[new(group.clone())], &corpus.families).await.unwrap();
        assert_eq!(answers, [[Match { members: group, name: "base_pay".into(), score: 0.9 }]]);
        assert_eq!(data(&server.requests().await[0]).lines().count(), 3);
    }

    #[tokio::test]
    async fn known_matches_stand_and_newcomers_may_join_them() {
        let corpus = Corpus::of(3);
        let members = named(&corpus, &["amount_000", "amount_001"]);
        let known = Match { members, name: "amount".into(), score: 0.8 };
        let question =
            Question { known: vec![known.clone()], newcomers: named(&corpus, &["amount_002"]) };
        let server = Server::script([replies(json!({"matches": [claim(&["c4", "c3"])]}))]).await;
        let questions = [question.clone(), question];
        let answers = confirm(&server.chat(), &questions, &corpus.families).await.unwrap();
        assert_eq!(answers[0], [known]);
        assert_eq!((answers[1][0].name.as_str(), answers[1][0].members.len()), ("amount", 3));
    }

    #[tokio::test]
    async fn a_match_never_spans_groups_or_takes_two_columns_of_a_family() {
        let corpus =
            Corpus::with([family(&[("low", "1"), ("high", "2")]), family(&[("top", "3")])]);
        let questions = [new(named(&corpus, &["low", "high"])), new(named(&corpus, &["top"]))];
        let claims = [claim(&["c1", "c2"]), claim(&["c1", "c3"]), claim(&["c9", "c0", "top"])];
        let server = Server::script([replies(json!({"matches": claims}))]).await;
        let answers = confirm(&server.chat(), &questions, &corpus.families).await.unwrap();
        assert_eq!(answers, [[], []]);
    }

    #[tokio::test]
    async fn a_batch_that_overflows_is_answered_in_order_from_its_halves() {
        let server = Server::answering(|request| match data(request) {
            data if data.contains("Group 2") => error(400, "the request exceeds the context size"),
            _ => replies(json!({"matches": [claim(&["c1"])]})),
        })
        .await;
        let corpus = Corpus::of(2);
        let questions = ["grade", "amount_000", "starts"].map(|name| new(named(&corpus, &[name])));
        let answers = confirm(&server.chat(), &questions, &corpus.families).await.unwrap();
        assert_eq!(answers.iter().map(Vec::len).collect_vec(), [1, 0, 1]);
        assert_eq!(answers[2][0].members, questions[2].newcomers);
    }

    #[tokio::test]
    async fn a_probe_always_reaches_the_server() {
        let server =
            Server::script([replies(json!({"matches": []})), error(404, "no such model")]).await;
        let chat = server.chat();
        probe(&chat).await.unwrap();
        assert!(probe(&chat).await.unwrap_err().to_string().ends_with("no such model"));
    }
}
