//! Raw settings. The file's `synth_token_budget` is the environment's `STRATA_SYNTH_TOKEN_BUDGET`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fs, io};

/// Messages never repeat a value, since it may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("there is no home folder; pass --home or set STRATA_HOME")]
    NoHome,
    #[error("{0:?} cannot name a knowledgebase; use letters, digits, `-` and `_`")]
    KbName(String),
    #[error("cannot read {}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: String },
    #[error("`{key}` in {} is not a setting; the nearest is `{nearest}`", file.display())]
    UnknownKey { file: PathBuf, key: String, nearest: String },
    #[error("{place} must be {wanted}")]
    Invalid { place: String, wanted: String },
}

#[derive(Default)]
pub(super) struct GivenSettings {
    file: PathBuf,
    from_file: BTreeMap<String, String>,
    from_env: BTreeMap<String, String>,
    /// The keys that validation has asked for, which are all the keys there are.
    known: BTreeSet<String>,
}

impl GivenSettings {
    pub fn read(
        home: &Path,
        env: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Self, ConfigError> {
        let file = home.join("strata.toml");
        let from_file = read_file(&file)
            .map_err(|cause| ConfigError::Unreadable { file: file.clone(), cause })?;
        let from_env = env.into_iter().filter_map(|(name, value)| {
            Some((
                name.to_str()?.strip_prefix("STRATA_")?.to_lowercase(),
                value.into_string().ok()?,
            ))
        });
        Ok(Self { file, from_file, from_env: from_env.collect(), known: BTreeSet::new() })
    }

    /// An empty value counts as unset, so the environment can switch off what the file sets.
    pub fn text(&mut self, key: &str) -> Option<String> {
        self.known.insert(key.to_owned());
        let text = self.from_env.get(key).or_else(|| self.from_file.get(key))?.trim();
        (!text.is_empty()).then(|| text.to_owned())
    }

    pub fn parse<T: FromStr>(&mut self, key: &str, wanted: &str) -> Result<Option<T>, ConfigError> {
        self.text(key)
            .map(|text| text.parse().map_err(|_| self.invalid(key, wanted.to_owned())))
            .transpose()
    }

    pub fn invalid(&self, key: &str, wanted: String) -> ConfigError {
        let place = if self.from_file.contains_key(key) && !self.from_env.contains_key(key) {
            format!("`{key}` in {}", self.file.display())
        } else {
            format!("STRATA_{}", key.to_uppercase())
        };
        ConfigError::Invalid { place, wanted }
    }

    pub fn reject_unknown_keys(self) -> Result<(), ConfigError> {
        let Some(key) = self.from_file.into_keys().find(|key| !self.known.contains(key)) else {
            return Ok(());
        };
        let lower = key.to_lowercase();
        let nearest = self.known.into_iter().min_by_key(|known| strsim::levenshtein(known, &lower));
        Err(ConfigError::UnknownKey { file: self.file, key, nearest: nearest.unwrap_or_default() })
    }
}

fn read_file(file: &Path) -> Result<BTreeMap<String, String>, String> {
    let text = match fs::read_to_string(file) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
        read => read.map_err(|cause| cause.to_string())?,
    };
    let table: toml::Table = text.parse().map_err(|cause: toml::de::Error| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, cause.message())
    })?;
    let plain =
        |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(table.into_iter().map(|(key, value)| (key, plain(value))).collect())
}
