//! Flags, the environment and `strata.toml` become one validated value.

mod packs;
mod secret;
mod source;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

pub use self::packs::{PACKS_FOLDER, pack_files};
pub use self::secret::Secret;
pub use self::source::ConfigError;
use self::source::GivenSettings;

/// The knowledgebase that is meant when none is named.
pub const DEFAULT_KB: &str = "default";

#[derive(Clone, Debug)]
pub struct Config {
    pub home: PathBuf,
    /// The knowledgebase's name, which is also its folder's.
    pub kb: String,
    pub redis_url: Option<Secret>,
    pub llm: Option<Endpoint>,
    pub embed: Option<Endpoint>,
    pub tokens: TokenLimits,
    pub matching: MatchSettings,
    /// The calls that a describe job offers to other workers at once; 0 is off.
    pub fanout: usize,
    /// How long a reader may spend on one page.
    pub page_timeout: Duration,
    pub query_timeout: Duration,
    /// How long a writer waits behind foreign readers before it steps round them. None is for ever.
    pub reader_patience: Option<Duration>,
    /// A built-in theme's name, or the path of a theme file.
    pub theme: Option<String>,
    pub ascii: bool,
    /// The command that opens a document, with `{file}` and `{page}` in it.
    pub viewer: Option<String>,
    /// Who decisions are logged under.
    pub user: String,
    pub log_level: tracing::Level,
}

/// An OpenAI-compatible server.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// The base URL. It may carry credentials, so show only [`Endpoint::host`].
    pub url: Secret,
    pub model: String,
    pub api_key: Option<Secret>,
    /// How long one request may take.
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug)]
pub struct TokenLimits {
    /// The most tokens in one prompt.
    pub budget: u64,
    /// The model's context size, which its reply must fit too.
    pub ceiling: u64,
    /// The most tokens in one reply, with the thinking before it.
    pub reply: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct MatchSettings {
    pub concurrency: usize,
    pub batch: usize,
    pub top_k: usize,
}

impl Default for TokenLimits {
    fn default() -> Self {
        Self { budget: 100_000, ceiling: 131_071, reply: 32_768 }
    }
}

impl Default for MatchSettings {
    fn default() -> Self {
        Self { concurrency: 16, batch: 10, top_k: 6 }
    }
}

impl Endpoint {
    pub fn host(&self) -> String {
        self.url.host()
    }
}

/// Long enough for a local model to write a large proposal.
const LLM_TIMEOUT_SECONDS: usize = 600;
/// A dense scanned page takes seconds, and so does tidying a million rows.
const PAGE_TIMEOUT_SECONDS: usize = 120;
/// A query keeps writers out while it runs.
const QUERY_TIMEOUT_SECONDS: usize = 60;
/// Most queries of a dashboard have ended by then, and a step copies the whole warehouse.
const READER_PATIENCE_SECONDS: u64 = 30;

impl Config {
    /// The name of the advisor that these settings choose.
    pub fn advisor(&self) -> String {
        self.llm.as_ref().map_or_else(|| "rules".to_owned(), |llm| format!("llm:{}", llm.model))
    }

    /// Reads the environment and the home folder's file. `home` and `kb` are from the flags.
    pub fn load(home: Option<PathBuf>, kb: &str) -> Result<Self, ConfigError> {
        let home = home.or_else(default_home).ok_or(ConfigError::NoHome)?;
        let source = GivenSettings::read(&home, std::env::vars_os())?;
        Self::validate(&home, kb, source)
    }

    /// The defaults alone: rules advise, and nothing leaves the machine.
    pub fn offline(home: &Path) -> Result<Self, ConfigError> {
        Self::validate(home, DEFAULT_KB, GivenSettings::default())
    }

    pub fn kb_folder(&self) -> PathBuf {
        self.home.join(&self.kb)
    }

    fn validate(home: &Path, kb: &str, mut source: GivenSettings) -> Result<Self, ConfigError> {
        if !is_kb_name(kb) {
            return Err(ConfigError::KbName(kb.to_owned()));
        }
        let (tokens, matching) = (TokenLimits::default(), MatchSettings::default());
        let api_key = source.text("llm_api_key").map(Secret::new);
        let timeout = seconds(&mut source, "llm_timeout", LLM_TIMEOUT_SECONDS)?;
        let llm = endpoint(&mut source, "llm", api_key.clone(), timeout)?;
        // The LLM's key goes only to the LLM's own host.
        let embed_key = source.text("embed_api_key").map(Secret::new);
        let mut embed = endpoint(&mut source, "embed", embed_key, timeout)?;
        if let (Some(embed), Some(llm)) = (&mut embed, &llm)
            && embed.api_key.is_none()
            && embed.host() == llm.host()
        {
            embed.api_key = api_key;
        }
        let patience =
            source.parse("reader_patience", "a whole number of seconds, or 0 for never")?;
        let patience = patience.unwrap_or(READER_PATIENCE_SECONDS);
        let config = Self {
            home: std::path::absolute(home).unwrap_or_else(|_| home.to_owned()),
            kb: kb.to_owned(),
            redis_url: url(&mut source, "redis_url", &["redis", "rediss"])?,
            llm,
            embed,
            tokens: TokenLimits {
                budget: positive(&mut source, "synth_token_budget", tokens.budget as usize)? as u64,
                ceiling: positive(&mut source, "llm_max_input", tokens.ceiling as usize)? as u64,
                reply: positive(&mut source, "llm_max_output", tokens.reply as usize)? as u64,
            },
            matching: MatchSettings {
                concurrency: positive(
                    &mut source,
                    "match_confirm_concurrency",
                    matching.concurrency,
                )?,
                batch: positive(&mut source, "match_confirm_batch", matching.batch)?,
                top_k: positive(&mut source, "match_mutual_top_k", matching.top_k)?,
            },
            fanout: source.parse("profile_fanout", "a whole number")?.unwrap_or(0),
            page_timeout: seconds(&mut source, "page_timeout", PAGE_TIMEOUT_SECONDS)?,
            query_timeout: seconds(&mut source, "query_timeout", QUERY_TIMEOUT_SECONDS)?,
            reader_patience: (patience > 0).then(|| Duration::from_secs(patience)),
            theme: source.text("theme"),
            viewer: source.text("viewer"),
            ascii: source.parse("ascii", "true or false")?.unwrap_or(false),
            user: source.text("user").unwrap_or_else(login_name),
            log_level: source
                .parse("log", "error, warn, info, debug or trace")?
                .unwrap_or(tracing::Level::INFO),
        };
        source.reject_unknown_keys()?;
        Ok(config)
    }
}

pub fn is_kb_name(name: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    !name.is_empty() && !name.starts_with('.') && name.chars().all(plain)
}

fn default_home() -> Option<PathBuf> {
    let data = std::env::var_os("XDG_DATA_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    Some(data.or_else(|| Some(std::env::home_dir()?.join(".local/share")))?.join("strata"))
}

/// Containers and cron jobs often have no `USER`.
fn login_name() -> String {
    let uid = rustix::process::getuid().as_raw().to_string();
    let listed = || {
        let accounts = std::fs::read_to_string("/etc/passwd").ok()?;
        let account = accounts.lines().find(|line| line.split(':').nth(2) == Some(&uid))?;
        account.split(':').next().map(str::to_owned)
    };
    std::env::var("USER").ok().or_else(listed).unwrap_or_else(|| format!("uid {uid}"))
}

fn positive(source: &mut GivenSettings, key: &str, default: usize) -> Result<usize, ConfigError> {
    Ok(source
        .parse::<NonZeroUsize>(key, "a whole number above 0")?
        .map_or(default, NonZeroUsize::get))
}

fn seconds(source: &mut GivenSettings, key: &str, default: usize) -> Result<Duration, ConfigError> {
    positive(source, key, default).map(|seconds| Duration::from_secs(seconds as u64))
}

fn url(
    source: &mut GivenSettings,
    key: &str,
    schemes: &[&str],
) -> Result<Option<Secret>, ConfigError> {
    let Some(text) = source.text(key) else { return Ok(None) };
    match Url::parse(&text) {
        Ok(url) if schemes.contains(&url.scheme()) && url.has_host() => Ok(Some(Secret::new(text))),
        _ => {
            Err(source
                .invalid(key, format!("a URL that starts with {}://", schemes.join(":// or "))))
        }
    }
}

fn endpoint(
    source: &mut GivenSettings,
    prefix: &str,
    api_key: Option<Secret>,
    timeout: Duration,
) -> Result<Option<Endpoint>, ConfigError> {
    let model_key = format!("{prefix}_model");
    let model = source.text(&model_key);
    let Some(url) = url(source, &format!("{prefix}_url"), &["http", "https"])? else {
        return Ok(None);
    };
    let model = model
        .ok_or_else(|| source.invalid(&model_key, "the name of the server's model".to_owned()))?;
    Ok(Some(Endpoint { url, model, api_key, timeout }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(file: &str, env: &[(&str, &str)]) -> Result<Config, ConfigError> {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("strata.toml"), file).unwrap();
        let env = env.iter().map(|(name, value)| (name.into(), value.into()));
        Config::validate(home.path(), "default", GivenSettings::read(home.path(), env)?)
    }

    #[test]
    fn the_environment_outranks_the_file() {
        let file = "synth_token_budget = 5000\nmatch_confirm_batch = 3";
        let config = load(file, &[("STRATA_SYNTH_TOKEN_BUDGET", "7000")]).unwrap();
        assert_eq!(
            (config.tokens.budget, config.matching.batch, config.matching.top_k),
            (7000, 3, 6)
        );
    }

    #[test]
    fn a_mistyped_key_is_named_with_the_likely_one() {
        let message = load("synth_token_budgt = 1", &[]).unwrap_err().to_string();
        assert!(
            message.contains("`synth_token_budgt`") && message.contains("`synth_token_budget`"),
            "{message}"
        );
    }

    #[test]
    fn a_bad_value_is_named_where_it_was_set() {
        let message = load("", &[("STRATA_MATCH_CONFIRM_BATCH", "0")]).unwrap_err().to_string();
        assert_eq!(message, "STRATA_MATCH_CONFIRM_BATCH must be a whole number above 0");
        let message = load("ascii = \"maybe\"", &[]).unwrap_err().to_string();
        assert!(
            message.starts_with("`ascii` in ") && message.ends_with("must be true or false"),
            "{message}"
        );
    }

    #[test]
    fn no_message_repeats_a_secret() {
        let bad_url = load("", &[("STRATA_REDIS_URL", "rediz://:hunter2@host")]).unwrap_err();
        let bad_file = load("llm_api_key = hunter2", &[]).unwrap_err();
        let good = load("redis_url = \"redis://:hunter2@host:1\"", &[]).unwrap();
        assert!(!format!("{bad_url} {bad_file} {good:?}").contains("hunter2"));
    }

    #[test]
    fn the_llm_key_is_not_sent_to_another_host() {
        let file = "llm_url = 'http://a/v1'\nllm_model = 'm'\nllm_api_key = 'k'\nembed_model = 'e'";
        let key_for = |url| {
            load(file, &[("STRATA_EMBED_URL", url)]).unwrap().embed.unwrap().api_key.is_some()
        };
        assert!(key_for("http://a/v1") && !key_for("http://b/v1"));
    }
}
