//! Asks which columns of candidate groups mean the same thing.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::chat::{Asked, Chat};
use super::json::{ID_CHARS, NAME_CHARS};
use super::snake_name;
use crate::advisor::AdvisorError;
use crate::advisor::prompt::confirm::{ConfirmPrompt, ListedColumn};
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Members, Question};

/// Below this, the model itself thinks a match more likely wrong than right.
const MIN_CONFIDENCE: f64 = 0.5;

#[derive(Deserialize, JsonSchema)]
struct ConfirmReply {
    matches: Vec<MatchReply>,
}

#[derive(Deserialize, JsonSchema)]
struct MatchReply {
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
    let render = |range: Range<usize>| ConfirmPrompt::new(&questions[range], families);
    let parts = chat.ask_in_parts::<ConfirmReply, _>(questions.len(), render).await?;
    let answers = parts.into_iter().flat_map(|Asked { items, prompt, answer }| {
        let claims = answer.map(|answer| answer.reply.matches).unwrap_or_default();
        read(&prompt, &claims, items.len())
    });
    Ok(answers.collect())
}

/// Each question's matches. Known ones stand whatever the reply says.
fn read(prompt: &ConfirmPrompt, claims: &[MatchReply], questions: usize) -> Vec<Vec<Match>> {
    let mut answers = vec![Vec::new(); questions];
    let mut unused: Vec<Option<&ListedColumn>> = prompt.entries.iter().map(Some).collect();
    for claim in claims.iter().filter(|claim| claim.confidence >= MIN_CONFIDENCE) {
        let listed = claim.entries.iter().filter_map(|id| prompt.position(id)).unique();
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
fn join(claim: &MatchReply, listed: &[(usize, &ListedColumn)]) -> Option<(Match, Vec<usize>)> {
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
    let given = Some(snake_name(&claim.name)).filter(|name| !name.is_empty());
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
    async fn a_namesake_that_the_model_leaves_out_is_not_confirmed() {
        let (salary, allowance) = (("amount", "51200"), ("amount", "12"));
        let corpus = Corpus::with([
            family(&[("grade", "Clerk"), salary]),
            family(&[("meal", "Lunch"), allowance]),
            family(&[("rank", "Clerk"), ("salary", "50800")]),
        ]);
        let server = Server::answering(|request| {
            let large = data(request).lines().filter(|line| line.contains("00 to "));
            replies(json!({"matches": [claim(&large.map(|line| &line[..2]).collect_vec())]}))
        })
        .await;
        let question = new(named(&corpus, &["amount", "salary"]));
        let answers = confirm(&server.chat(), &[question], &corpus.families).await.unwrap();
        let [Match { members, name, .. }] = &answers[0][..] else { panic!("{answers:?}") };
        assert_eq!((members.len(), name.as_str()), (2, "base_pay"));
        assert!(members.iter().all(|of| corpus.families[&of.family].column("meal").is_none()));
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
            _ => replies(json!({"matches": [claim(&["c1", "c2"])]})),
        })
        .await;
        let corpus = Corpus::of(2);
        let questions = ["grade", "amount_000", "starts"].map(|name| new(named(&corpus, &[name])));
        let answers = confirm(&server.chat(), &questions, &corpus.families).await.unwrap();
        assert_eq!(answers.iter().map(Vec::len).collect_vec(), [1, 0, 1]);
        assert_eq!(answers[2][0].members, questions[2].newcomers);
    }
}
