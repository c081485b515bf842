//! One proposal: batches, a second asking for what they omit, and one merge.

use futures_util::future::try_join_all;

use super::builder::{ProposalBuilder, ProposeReply};
use super::chat::{Chat, ChatFailure};
use super::merge;
use crate::advisor::prompt::propose::{Asking, Batch, Planner};
use crate::advisor::{AdvisorError, CostedProposal};
use crate::model::budget::{BudgetReport, PromptSize};
use crate::model::ontology::RawReason;
use crate::model::proposal::Brief;

/// A reply, or why the server declined a batch of one family.
type BatchOutcome<'a> = (Batch<'a>, Result<ProposeReply, String>);

pub async fn propose(chat: &Chat, brief: Brief<'_>) -> Result<CostedProposal, AdvisorError> {
    let planner = Planner::new(brief, chat.limits());
    let (mut builder, mut prompts) = (ProposalBuilder::new(brief), Vec::new());
    let mut waiting = brief.novel.to_vec();
    for asking in [Asking::First, Asking::Again] {
        let batches = planner.batches(&waiting, asking).into_iter();
        let outcomes = try_join_all(batches.map(|batch| ask(chat, &planner, batch))).await?;
        for (batch, reply) in outcomes.into_iter().flatten() {
            match reply {
                Ok(reply) => builder.add(&reply, |id| planner.family(&batch, id)),
                Err(cause) => {
                    let reason = RawReason::Advised(format!("the LLM refused it: {cause}"));
                    builder.pass_over(&batch.families, &reason);
                }
            }
            prompts.push(batch.size);
        }
        waiting.retain(|family| !builder.has(family));
    }
    builder.pass_over(&waiting, &RawReason::Omitted);
    let ProposalBuilder { mut proposal, sources, .. } = builder;
    if sources > 1 {
        prompts.extend(merge::merge(chat, &mut proposal, brief.ontology).await?);
    }
    merge::keep_sound_links(&mut proposal, brief.ontology);
    Ok(CostedProposal { proposal, budget: BudgetReport { sent: true, ..planner.report(prompts) } })
}

/// What came of a batch, or of the parts that it had to be split into.
async fn ask<'a>(
    chat: &Chat,
    planner: &Planner<'a>,
    batch: Batch<'a>,
) -> Result<Vec<BatchOutcome<'a>>, AdvisorError> {
    let (mut waiting, mut outcomes) = (vec![batch], Vec::new());
    while let Some(mut batch) = waiting.pop() {
        match chat.ask(&batch.prompt, batch.families.len()).await {
            Ok(answer) => {
                batch.size = PromptSize { reported: answer.reported, ..batch.size };
                outcomes.push((batch, Ok(answer.reply)));
            }
            Err(ChatFailure::Declined(cause)) if batch.families.len() == 1 => {
                outcomes.push((batch, Err(cause)))
            }
            Err(fault @ (ChatFailure::TooLarge(_) | ChatFailure::Declined(_))) => {
                let error = AdvisorError::from(fault);
                tracing::info!("splitting a batch of {} families: {error}", batch.families.len());
                waiting.extend(planner.split(&batch).ok_or(error)?.into_iter().rev());
            }
            Err(fault) => return Err(fault.into()),
        }
    }
    Ok(outcomes)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use serde_json::{Value, json};
    use wiremock::ResponseTemplate;

    use super::super::mock::{Server, completion, cut_short, data, error, ids, replies, task};
    use super::*;
    use crate::advisor::prompt::fixtures::{Corpus, column, family};
    use crate::config::TokenLimits;
    use crate::model::budget::Subject;

    fn one_type(name: &str, ids: &[&str]) -> Value {
        json!({"object_types": [{"name": name, "backing_families": ids}]})
    }

    /// A model that puts every family that it is shown in one ObjectType.
    fn diligent(request: &Value) -> ResponseTemplate {
        match task(request) {
            "merge" => replies(json!({"merges": []})),
            _ => replies(one_type("Pay", &ids(request, 'f'))),
        }
    }

    async fn run(chat: &Chat, corpus: &Corpus) -> Result<CostedProposal, AdvisorError> {
        propose(chat, corpus.brief(&corpus.novel())).await
    }

    fn backing(costed: &CostedProposal) -> Vec<(&str, usize)> {
        let types = costed.proposal.object_types.iter();
        types.map(|proposed| (proposed.name.as_str(), proposed.backing_families.len())).collect()
    }

    #[tokio::test]
    async fn a_reply_becomes_families_columns_and_links() {
        let (a, b) =
            (family(&[("grade", "A"), ("pay", "1")]), family(&[("grade", "B"), ("wage", "2")]));
        let mut corpus = Corpus::with([family(&[("grade", "C"), ("days", "20")])]);
        corpus.place(1);
        corpus.families.extend([&a, &b].map(|family| (family.id.clone(), family.clone())));
        let link = |to| json!({"from_type": "pay scale", "from_property": "grade", "to_type": to, "to_property": "grade"});
        let reply = json!({
            "object_types": [{"name": "pay scale", "backing_families": ["f1", "F2", "f1", "f9", "x"], "properties": [
                {"name": "Grade", "columns": ["grade"]},
                {"name": "salary", "columns": ["f1.pay", "f9.wage", "wage", "grade", "invented"]},
            ]}, {"name": "Type0", "backing_families": ["p1", "f2"]}],
            "links": [link("Type0"), link("Nowhere")],
        });
        let mut body = completion(&reply.to_string(), "stop");
        body["usage"] = json!({"prompt_tokens": 1777});
        let server = Server::script([ResponseTemplate::new(200).set_body_json(body)]).await;
        let costed = run(&server.chat(), &corpus).await.unwrap();
        assert_eq!(backing(&costed), [("PayScale", 2)]);
        let CostedProposal { proposal, budget } = costed;
        let [grade, salary] = &proposal.object_types[0].properties[..] else {
            panic!("{proposal:?}")
        };
        assert_eq!(grade.columns, [column(&a, "grade"), column(&b, "grade")]);
        assert_eq!(salary.columns, [column(&a, "pay"), column(&b, "wage")]);
        assert_eq!(proposal.links.iter().map(|link| &link.to_type).collect_vec(), ["Type0"]);
        assert_eq!(
            (budget.sent, budget.prompts.len(), budget.prompts[0].reported),
            (true, 1, Some(1777))
        );
    }

    #[tokio::test]
    async fn a_placed_family_moves_or_retires_only_when_named() {
        let mut corpus = Corpus::of(4);
        corpus.place(3);
        let mut reply = one_type("Type0", &["f1", "p2"]);
        reply["raw_only"] = json!([{"family": "p3", "reason": "a contents page"}]);
        let costed = run(&Server::script([replies(reply)]).await.chat(), &corpus).await.unwrap();
        assert_eq!(backing(&costed), [("Type0", 2)]);
        let third = corpus.families.keys().nth(2).unwrap().clone();
        assert_eq!(
            costed.proposal.raw_only,
            [(third, RawReason::Advised("a contents page".into()))]
        );
    }

    #[tokio::test]
    async fn families_that_a_reply_omits_are_asked_about_once_more() {
        let server = Server::answering(|request| {
            replies(one_type("Pay", &ids(request, 'f').into_iter().take(11).collect_vec()))
        })
        .await;
        let costed = run(&server.chat(), &Corpus::of(14)).await.unwrap();
        assert_eq!(backing(&costed), [("Pay", 14)]);
        assert_eq!(costed.budget.prompts.iter().map(|size| size.items).collect_vec(), [14, 3]);
    }

    #[tokio::test]
    async fn a_family_omitted_twice_is_raw_only() {
        let server = Server::script([replies(json!({"object_types": []}))]).await;
        let proposal = run(&server.chat(), &Corpus::of(3)).await.unwrap().proposal;
        assert_eq!(
            proposal.raw_only.iter().filter(|(_, why)| *why == RawReason::Omitted).count(),
            3
        );
        let [first, second] = &server.requests().await[..] else { panic!("not two calls") };
        assert_ne!(data(first), data(second));
    }

    #[tokio::test]
    async fn a_family_that_the_server_refuses_fails_alone() {
        let server = Server::answering(|request| match data(request).contains("amount_005") {
            true => error(400, "content filtered"),
            false => diligent(request),
        })
        .await;
        let costed = run(&server.chat(), &Corpus::of(12)).await.unwrap();
        assert_eq!(backing(&costed), [("Pay", 11)]);
        let [(_, reason)] = &costed.proposal.raw_only[..] else { panic!("{costed:?}") };
        assert_eq!(reason.explain(), "the LLM refused it: HTTP 400 Bad Request: content filtered");
    }

    #[tokio::test]
    async fn a_hundred_families_are_one_prompt() {
        let costed = run(&Server::answering(diligent).await.chat(), &Corpus::of(100)).await;
        assert_eq!(costed.unwrap().budget.prompts.len(), 1);
    }

    #[tokio::test]
    async fn batches_keep_to_the_budget_and_end_in_one_merge() {
        let server = Server::answering(|request| match task(request) {
            "merge" => replies(json!({"merges": [{"members": ids(request, 't'), "name": "Pay"}]})),
            _ => {
                let first = data(request).split("amount_").nth(1).unwrap();
                replies(one_type(&format!("Pay{first:.3}"), &ids(request, 'f')))
            }
        })
        .await;
        let limits = TokenLimits { budget: 3_500, ..TokenLimits::default() };
        let chat = Chat::new(server.endpoint(), limits, server.store.clone()).unwrap();
        let costed = run(&chat, &Corpus::of(120)).await.unwrap();
        assert_eq!(backing(&costed), [("Pay", 120)]);
        let merges = costed
            .budget
            .prompts
            .iter()
            .positions(|size| size.subject == Subject::ObjectTypes)
            .collect_vec();
        assert_eq!(merges, [server.requests().await.len() - 1]);
        assert!(costed.budget.largest() <= 3_500);
    }

    #[tokio::test]
    async fn a_batch_splits_however_the_server_says_it_is_too_large() {
        let body = |status, body| ResponseTemplate::new(status).set_body_json(body);
        for response in [
            cut_short(),
            error(400, "Requested input length 149729 exceeds maximum input length 131071"),
            error(
                400,
                "This model's maximum context length is 2048 tokens. However, your request has 8 input tokens plus 2045 'max_tokens'.",
            ),
            error(429, "Request too large for this model on tokens per min (TPM)"),
            body(
                400,
                json!({"error": {"code": "context_length_exceeded", "message": "Reduce it"}}),
            ),
            body(400, json!({"error": {"type": "exceed_context_size_error", "n_ctx": 4096}})),
            body(
                400,
                json!({"object": "error", "message": "The prompt is longer than the maximum model length"}),
            ),
            body(400, json!({"error": "the input length exceeds the context length"})),
            ResponseTemplate::new(413),
        ] {
            let server = Server::answering(move |request| {
                if ids(request, 'f').len() > 3 { response.clone() } else { diligent(request) }
            })
            .await;
            let costed = run(&server.chat(), &Corpus::of(10)).await.unwrap();
            assert_eq!(backing(&costed), [("Pay", 10)]);
            assert!(server.requests().await.iter().map(Value::to_string).all_unique());
        }
    }

    #[tokio::test]
    async fn the_ontology_shrinks_when_one_family_still_overflows() {
        let server = Server::answering(|request| match data(request).len() {
            2_000.. => error(400, "the request exceeds the available context size"),
            _ => diligent(request),
        })
        .await;
        let mut corpus = Corpus::of(201);
        corpus.place(200);
        assert_eq!(backing(&run(&server.chat(), &corpus).await.unwrap()), [("Pay", 1)]);
    }

    #[tokio::test]
    async fn a_context_too_small_for_anything_fails_and_names_the_setting() {
        let server =
            Server::script([error(400, "the request exceeds the available context size")]).await;
        let error = run(&server.chat(), &Corpus::of(16)).await.unwrap_err();
        assert!(error.to_string().contains("STRATA_LLM_MAX_INPUT"), "{error}");
        assert!(server.requests().await.len() < 10);
    }
}
