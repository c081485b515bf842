//! Embeddings of columns, for finding candidate matches.
//!
//! A column's text is its name and its described meaning. Neither changes when another table
//! joins the family, so a document of known shapes costs no request.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::try_join_all;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::http::{HttpFailure, Route};
use super::rejection::Cause;
use crate::advisor::{AdvisorError, ReplyStore};
use crate::config::Endpoint;
use crate::model::family::{ColumnRef, Family};
use crate::model::ids::FamilyId;
use crate::model::matches::Embeddings;

/// Texts in one request: few enough for a small local server.
const BATCH: usize = 32;
/// A byte is at most a token, so this fits the 512 tokens that small embedding models take.
const MAX_TEXT_BYTES: usize = 400;

type Vectors<'a> = HashMap<&'a str, Vec<f32>>;

#[derive(Deserialize)]
struct EmbedReply {
    data: Vec<EmbeddingReply>,
}

#[derive(Deserialize)]
struct EmbeddingReply {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

pub struct Embedder {
    route: Route,
    replies: Arc<dyn ReplyStore>,
}

impl fmt::Debug for Embedder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Embedder").field("route", &self.route).finish_non_exhaustive()
    }
}

impl Embedder {
    /// Opens no connection.
    pub fn new(endpoint: Endpoint, replies: Arc<dyn ReplyStore>) -> Result<Self, AdvisorError> {
        Ok(Self { route: Route::new(endpoint, "embeddings")?, replies })
    }

    /// A vector, all of one length, for each column that has a header.
    pub async fn embed(
        &self,
        families: &BTreeMap<FamilyId, Family>,
    ) -> Result<Embeddings, AdvisorError> {
        let columns =
            families.values().filter(|family| !family.headerless).flat_map(texts).collect_vec();
        let texts: BTreeSet<&str> = columns.iter().map(|(_, text)| text.as_str()).collect();
        let mut vectors: Vectors = texts.iter().filter_map(|&t| Some((t, self.kept(t)?))).collect();
        let missing =
            texts.iter().copied().filter(|text| !vectors.contains_key(text)).collect_vec();
        vectors.extend(self.fetch(&missing).await?);
        if !vectors.values().map(Vec::len).all_equal() {
            // The server now runs another model under the same name.
            vectors = self.fetch(&Vec::from_iter(texts)).await?;
        }
        let vector = |(column, text): &(ColumnRef, String)| {
            Some((column.clone(), vectors.get(text.as_str())?.clone()))
        };
        Ok(columns.iter().filter_map(vector).collect())
    }

    /// Checks the address, the key and the model, with one request that holds no user data.
    pub async fn probe(&self) -> Result<(), AdvisorError> {
        let check = async { self.request(&["annual salary"]).await.map(drop) };
        self.route.probe(async { check.await.map_err(|failure| self.explain(failure)) }).await
    }

    fn kept(&self, text: &str) -> Option<Vec<f32>> {
        let bytes = BASE64_STANDARD.decode(self.replies.get(&self.route.key(&[text]))?).ok()?;
        let (numbers, []) = bytes.as_chunks() else { return None };
        Some(numbers.iter().copied().map(f32::from_le_bytes).collect())
    }

    fn keep(&self, text: &str, vector: &[f32]) {
        let bytes = vector.iter().flat_map(|number| number.to_le_bytes()).collect_vec();
        self.replies.put(&self.route.key(&[text]), &BASE64_STANDARD.encode(bytes));
    }

    async fn fetch<'a>(&self, texts: &[&'a str]) -> Result<Vectors<'a>, AdvisorError> {
        let batches = texts.chunks(BATCH).map(|batch| self.fetch_batch(batch)).collect_vec();
        Ok(try_join_all(batches).await?.into_iter().flatten().collect())
    }

    async fn fetch_batch<'a>(&self, batch: &[&'a str]) -> Result<Vectors<'a>, AdvisorError> {
        let (mut waiting, mut vectors) = (vec![batch], Vectors::new());
        while let Some(texts) = waiting.pop() {
            match self.request(texts).await {
                Ok(fetched) => {
                    for (text, vector) in texts.iter().zip(fetched) {
                        self.keep(text, &vector);
                        vectors.insert(text, vector);
                    }
                }
                Err(HttpFailure::Rejected(rejection))
                    if texts.len() > 1 && matches!(rejection.cause(), Cause::Overflow { .. }) =>
                {
                    waiting.extend(texts.chunks(texts.len().div_ceil(2)));
                }
                Err(failure) => return Err(self.explain(failure)),
            }
        }
        Ok(vectors)
    }

    async fn request(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, HttpFailure> {
        let request =
            json!({"model": self.route.model(), "input": texts, "encoding_format": "float"});
        let body = self.route.post(&request).await?;
        let mut items = EmbedReply::deserialize(&body).map(|reply| reply.data).unwrap_or_default();
        items.sort_by_key(|item| item.index);
        let vectors = items.into_iter().map(|item| item.embedding).collect_vec();
        let sound = |vector: &Vec<f32>| !vector.is_empty() && vector.iter().all(|n| n.is_finite());
        if vectors.len() == texts.len()
            && vectors.iter().all(sound)
            && vectors.iter().map(Vec::len).all_equal()
        {
            return Ok(vectors);
        }
        let problem = "it does not hold one embedding for each text".to_owned();
        Err(HttpFailure::Final(AdvisorError::BadReply(problem)))
    }

    fn explain(&self, failure: HttpFailure) -> AdvisorError {
        match failure {
            HttpFailure::Rejected(rejection) => self.route.refused(rejection.explain()),
            HttpFailure::Final(error) => error,
        }
    }
}

fn texts(family: &Family) -> impl Iterator<Item = (ColumnRef, String)> {
    family.names().map(|name| {
        let mut text = name.replace('_', " ");
        let note =
            family.described.as_ref().and_then(|described| described.description.columns.get(name));
        if let Some(note) = note.filter(|note| !note.meaning.is_empty()) {
            text = format!("{text}: {}", note.meaning);
        }
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        (ColumnRef { family: family.id.clone(), column: name.to_owned() }, text)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::Value;
    use wiremock::ResponseTemplate;

    use super::super::mock::{Server, error};
    use super::*;
    use crate::advisor::prompt::fixtures::Corpus;

    fn inputs(request: &Value) -> &[Value] {
        request["input"].as_array().unwrap()
    }

    /// Each text's length, `width` times over, listed backwards.
    fn lengths(request: &Value, width: usize) -> ResponseTemplate {
        let data = inputs(request).iter().enumerate().rev().map(|(index, text)| {
            json!({"index": index, "embedding": vec![text.as_str().unwrap().len(); width]})
        });
        ResponseTemplate::new(200).set_body_json(json!({"data": data.collect_vec()}))
    }

    async fn embed(server: &Server, families: usize) -> Result<Embeddings, AdvisorError> {
        let embedder = Embedder::new(server.endpoint(), server.store.clone())?;
        embedder.embed(&Corpus::of(families).families).await
    }

    #[tokio::test]
    async fn each_text_is_sent_once_ever() {
        let server = Server::answering(|request| lengths(request, 1)).await;
        embed(&server, 40).await.unwrap();
        let vectors = embed(&server, 41).await.unwrap();
        assert_eq!(vectors.len(), 41 * 3);
        assert!(vectors.iter().all(|(member, vector)| *vector == [member.column.len() as f32]));
        let sizes = server.requests().await.iter().map(|r| inputs(r).len()).sorted().collect_vec();
        assert_eq!(sizes, [1, 10, 32]);
    }

    #[tokio::test]
    async fn a_batch_that_is_too_large_is_halved() {
        let server = Server::answering(|request| match inputs(request).len() {
            3.. => error(500, "input is too large to process. increase the physical batch size"),
            _ => lengths(request, 1),
        })
        .await;
        assert_eq!(embed(&server, 5).await.unwrap().len(), 15);
    }

    #[tokio::test]
    async fn vectors_of_an_earlier_model_are_replaced() {
        let first = |request: &Value| inputs(request).len() == 3;
        let server = Server::answering(move |r| lengths(r, if first(r) { 1 } else { 2 })).await;
        embed(&server, 1).await.unwrap();
        assert!(embed(&server, 2).await.unwrap().values().all(|vector| vector.len() == 2));
    }

    #[tokio::test]
    async fn too_few_vectors_are_refused_and_not_kept() {
        let server = Server::answering(|_| lengths(&json!({"input": ["one"]}), 1)).await;
        assert!(matches!(embed(&server, 1).await, Err(AdvisorError::BadReply(_))));
        assert_eq!(server.store.len(), 0);
    }
}
