//! A job's input, progress and result in Redis. BullMQ carries only the parcel's id; the bytes
//! travel as chunked keys, which expire unless their submitter keeps them alive.

use bullmq::redis_connection::RedisConnection;
use redis::{Pipeline, cmd, pipe};

/// Small enough that no one command stalls the server.
const CHUNK_BYTES: usize = 512 * 1024;
/// How long a dead submitter's bytes stay in Redis.
const LIFETIME_SECONDS: i64 = 120;

/// The two payloads. Each names the field that says where its chunks are.
const INPUT: &str = "input";
const RESULT: &str = "result";

/// Sets a field, unless the parcel has been withdrawn.
const SET_IF_PRESENT: &str =
    "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end";

#[derive(Clone)]
pub struct Parcel {
    redis: RedisConnection,
    key: String,
}

#[derive(Debug, PartialEq)]
pub enum Status {
    /// Withdrawn, expired, or lost with the server's data.
    Gone,
    Open {
        progress: Option<Vec<u8>>,
    },
    Done,
    Panicked(String),
}

impl Parcel {
    pub fn new(redis: &RedisConnection, id: &str) -> Self {
        Self { redis: redis.clone(), key: format!("strata_job:{id}") }
    }

    pub async fn put_input(&self, bytes: &[u8]) -> bullmq::Result<()> {
        let manifest = self.put_chunks(bytes).await?;
        self.redis
            .pipe(
                pipe()
                    .atomic()
                    .hset(&self.key, INPUT, manifest)
                    .expire(&self.key, LIFETIME_SECONDS),
            )
            .await
    }

    pub async fn put_result(&self, result: Result<Vec<u8>, String>) -> bullmq::Result<()> {
        match result {
            Ok(bytes) => self.set(RESULT, self.put_chunks(&bytes).await?.as_bytes()).await,
            Err(panic) => self.set("panic", panic.as_bytes()).await,
        }
    }

    pub async fn put_progress(&self, progress: &[u8]) -> bullmq::Result<()> {
        self.set("progress", progress).await
    }

    pub async fn input(&self) -> bullmq::Result<Option<Vec<u8>>> {
        self.get_chunks(INPUT).await
    }

    pub async fn result(&self) -> bullmq::Result<Option<Vec<u8>>> {
        self.get_chunks(RESULT).await
    }

    pub async fn status(&self) -> bullmq::Result<Status> {
        let fields: (Option<String>, Option<String>, Option<String>, Option<Vec<u8>>) = self
            .redis
            .cmd(cmd("HMGET").arg(&self.key).arg(&[INPUT, RESULT, "panic", "progress"]))
            .await?;
        Ok(match fields {
            (None, ..) => Status::Gone,
            (_, Some(_), ..) => Status::Done,
            (_, _, Some(panic), _) => Status::Panicked(panic),
            (.., progress) => Status::Open { progress },
        })
    }

    pub async fn keep_alive(&self) -> bullmq::Result<()> {
        self.for_each_key(|pipeline, key| pipeline.expire(key, LIFETIME_SECONDS)).await
    }

    pub async fn delete(&self) -> bullmq::Result<()> {
        self.for_each_key(|pipeline, key| pipeline.del(key)).await
    }

    async fn for_each_key(
        &self,
        add: impl Fn(&mut Pipeline, String) -> &mut Pipeline,
    ) -> bullmq::Result<()> {
        let mut pipeline = pipe();
        add(&mut pipeline, self.key.clone());
        for payload in [INPUT, RESULT] {
            for key in self.chunk_keys(&self.manifest(payload).await?.unwrap_or_default()) {
                add(&mut pipeline, key);
            }
        }
        self.redis.pipe(&pipeline).await
    }

    async fn set(&self, field: &str, value: &[u8]) -> bullmq::Result<()> {
        self.redis
            .cmd(cmd("EVAL").arg(SET_IF_PRESENT).arg(1).arg(&self.key).arg(field).arg(value))
            .await
    }

    async fn manifest(&self, payload: &str) -> bullmq::Result<Option<String>> {
        self.redis.cmd(cmd("HGET").arg(&self.key).arg(payload)).await
    }

    /// Returns what the payload's field should hold. Each writing has keys of its own, since a job
    /// that runs twice may be answered twice, and differently.
    async fn put_chunks(&self, bytes: &[u8]) -> bullmq::Result<String> {
        let manifest = format!("{:08x}/{}", fastrand::u32(..), bytes.len().div_ceil(CHUNK_BYTES));
        for (key, chunk) in self.chunk_keys(&manifest).into_iter().zip(bytes.chunks(CHUNK_BYTES)) {
            self.redis
                .cmd::<()>(cmd("SET").arg(key).arg(chunk).arg("EX").arg(LIFETIME_SECONDS))
                .await?;
        }
        Ok(manifest)
    }

    async fn get_chunks(&self, payload: &str) -> bullmq::Result<Option<Vec<u8>>> {
        let Some(manifest) = self.manifest(payload).await? else { return Ok(None) };
        let mut bytes = Vec::new();
        for key in self.chunk_keys(&manifest) {
            let Some(chunk): Option<Vec<u8>> = self.redis.cmd(cmd("GET").arg(key)).await? else {
                return Ok(None);
            };
            bytes.extend(chunk);
        }
        Ok(Some(bytes))
    }

    fn chunk_keys(&self, manifest: &str) -> Vec<String> {
        let (writing, chunks) = manifest.split_once('/').unwrap_or_default();
        (0..chunks.parse().unwrap_or(0))
            .map(|index: usize| format!("{}:{writing}:{index}", self.key))
            .collect()
    }
}
