//! The advisor and embedder that the settings ask for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use color_eyre::eyre::Result;

use crate::advisor::{self, Advisor, Embedder, Llm, Matching, ReplyStore, Rules};
use crate::config::{Config, MatchSettings};
use crate::model::family::Families;
use crate::model::matches::Verdict;
use crate::store::catalog::Catalog;

pub struct Advisors {
    pub advisor: Arc<dyn Advisor>,
    /// The advisor, if it is one.
    pub llm: Option<Arc<Llm>>,
    embedder: Option<Embedder>,
    /// Names what gives verdicts. Those of another are not reused.
    pub matcher: String,
    settings: MatchSettings,
}

impl Advisors {
    /// Replies are kept in the catalog if there is one, and else for the life of the process.
    pub fn new(config: &Config, catalog: Option<&Arc<Catalog>>) -> Result<Self> {
        let replies: Arc<dyn ReplyStore> = match catalog {
            Some(catalog) => Arc::new(CatalogReplies(Arc::clone(catalog))),
            None => Arc::new(Remembered::default()),
        };
        let llm = config
            .llm
            .clone()
            .map(|endpoint| Llm::new(endpoint, config.tokens, Arc::clone(&replies)));
        let llm = llm.transpose()?.map(Arc::new);
        let advisor: Arc<dyn Advisor> = match &llm {
            Some(llm) => llm.clone(),
            None => Arc::new(Rules::new(config.tokens)),
        };
        let embedder =
            config.embed.clone().map(|endpoint| Embedder::new(endpoint, replies)).transpose()?;
        let embedding = config.embed.as_ref().map(|endpoint| format!(" with {}", endpoint.model));
        let matcher = advisor.name() + &embedding.unwrap_or_default();
        Ok(Self { advisor, llm, embedder, matcher, settings: config.matching })
    }

    /// Sends the LLM a request as large as a real one, and says what came of it.
    pub async fn probe_llm(&self) -> Result<String> {
        let Some(llm) = &self.llm else {
            return Ok("not configured; rules advise, and nothing is sent".to_owned());
        };
        Ok(llm.probe().await.map(|request| format!("{} answers {request}", llm.name()))?)
    }

    pub async fn probe_embedder(&self) -> Result<String> {
        let Some(embedder) = &self.embedder else {
            return Ok("not configured; matching uses names and values".to_owned());
        };
        Ok(embedder.probe().await.map(|()| "the endpoint answers".to_owned())?)
    }

    /// Both phases of matching.
    pub async fn match_columns(&self, families: &Families, cached: &[Verdict]) -> Result<Matching> {
        let embeddings = match &self.embedder {
            Some(embedder) => Some(embedder.embed(families).await?),
            None => None,
        };
        Ok(advisor::match_columns(
            self.advisor.as_ref(),
            families,
            embeddings.as_ref(),
            cached,
            self.settings,
        )
        .await?)
    }
}

struct CatalogReplies(Arc<Catalog>);

impl ReplyStore for CatalogReplies {
    fn get(&self, key: &str) -> Option<String> {
        self.0.read(|tx| tx.reply(key)).ok().flatten()
    }

    fn put(&self, key: &str, reply: &str) {
        if let Err(cause) = self.0.write(|tx| tx.keep_reply(key, reply)) {
            tracing::warn!(%cause, "a reply could not be kept");
        }
    }
}

/// A worker may run for months, so it starts afresh when it has this many replies.
const REMEMBERED_REPLIES: usize = 10_000;

#[derive(Default)]
struct Remembered(Mutex<HashMap<String, String>>);

impl ReplyStore for Remembered {
    fn get(&self, key: &str) -> Option<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    fn put(&self, key: &str, reply: &str) {
        let mut replies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if replies.len() >= REMEMBERED_REPLIES {
            replies.clear();
        }
        replies.insert(key.to_owned(), reply.to_owned());
    }
}
