//! `doctor`: tries each thing that Strata depends on, and says how to fix what fails.

use std::process::Stdio;

use color_eyre::eyre::{Result, bail, eyre};
use serde::Serialize;
use tokio::process::Command;

use super::Exit;
use super::output::Output;
use crate::config::Config;
use crate::coord::fitness;
use crate::pipeline::{Advisors, Kb, verify};
use crate::store::warehouse::library_version;

#[derive(Serialize)]
struct DoctorCheck {
    name: &'static str,
    state: Health,
    detail: String,
    fix: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    /// Strata works without it.
    Missing,
    Failed,
}

fn check(
    name: &'static str,
    result: Result<String>,
    otherwise: Health,
    fix: &'static str,
) -> DoctorCheck {
    match result {
        Ok(detail) => DoctorCheck { name, state: Health::Ok, detail, fix: None },
        Err(cause) => {
            DoctorCheck { name, state: otherwise, detail: cause.to_string(), fix: Some(fix) }
        }
    }
}

pub async fn run(config: &Config, out: Output) -> Result<Exit> {
    let kb = Kb::open(config, false);
    let warehouse = match &kb {
        Ok(kb) => warehouse(kb),
        Err(_) => Ok("not tried, since the knowledgebase does not open".to_owned()),
    };
    let advisors = Advisors::new(config, None)?;
    let checks = [
        check(
            "DuckDB",
            library_version().map_err(Into::into),
            Health::Failed,
            "reinstall Strata, or point LD_LIBRARY_PATH at DuckDB 2.0's library",
        ),
        check(
            "Knowledgebase",
            kb.map(|_| config.kb_folder().display().to_string()),
            Health::Failed,
            "choose a writable folder with --home, or restore a backup",
        ),
        check("Warehouse", warehouse, Health::Failed, "run `strata rebuild`, or restore a backup"),
        check(
            "Vocabulary",
            vocabulary(config),
            Health::Failed,
            "correct that pack, or move it away",
        ),
        redis(config),
        check(
            "OCR",
            tesseract().await,
            Health::Missing,
            "install tesseract to read scanned pages: `apt-get install tesseract-ocr`",
        ),
        check(
            "LLM",
            advisors.probe_llm().await,
            Health::Failed,
            "check STRATA_LLM_URL (it ends in /v1), STRATA_LLM_MODEL and STRATA_LLM_API_KEY",
        ),
        check(
            "Embeddings",
            advisors.probe_embedder().await,
            Health::Failed,
            "check STRATA_EMBED_URL (it ends in /v1) and STRATA_EMBED_MODEL",
        ),
    ];
    out.show(&checks, || {
        let lines = checks.iter().flat_map(|DoctorCheck { name, state, detail, fix }| {
            let word = match state {
                Health::Ok => "ok",
                Health::Missing => "missing",
                Health::Failed => "FAILED",
            };
            [
                Some(format!("{word:8} {name:14} {detail}")),
                fix.map(|fix| format!("{:23} To fix it, {fix}.", "")),
            ]
        });
        lines.flatten().collect()
    })?;
    Ok(Exit::failed_if(checks.iter().any(|check| check.state == Health::Failed)))
}

fn redis(config: &Config) -> DoctorCheck {
    let mut fix =
        "start Redis 6.2 or later, and check the host, port and password in STRATA_REDIS_URL";
    let found = match config.redis_url.as_ref().map(|url| (url.host(), fitness::examine(url))) {
        None => Ok("not configured; the lease and jobs stay on this machine".to_owned()),
        Some((host, Ok(None))) => Ok(format!("answers at {host}")),
        Some((host, Ok(Some(flaw)))) => {
            fix = flaw.remedy();
            Err(eyre!("the server at {host} {flaw}"))
        }
        Some((_, Err(cause))) => Err(cause.into()),
    };
    check("Redis", found, Health::Failed, fix)
}

fn warehouse(kb: &Kb) -> Result<String> {
    if let Some(damage) = verify::known_damage(kb)? {
        bail!("{damage}");
    }
    Ok("no damage is known; `strata verify` checks every row".to_owned())
}

fn vocabulary(config: &Config) -> Result<String> {
    Ok(format!("the built-in packs, and {} of your own", config.packs()?.0.len()))
}

async fn tesseract() -> Result<String> {
    let ask = async |flag| {
        Command::new("tesseract")
            .arg(flag)
            .stdin(Stdio::null())
            .output()
            .await
            .map(|said| String::from_utf8_lossy(&said.stdout).into_owned())
    };
    let (Ok(version), Ok(languages)) = (ask("--version").await, ask("--list-langs").await) else {
        bail!("tesseract is not on PATH")
    };
    if !languages.lines().any(|language| language == "eng") {
        bail!("tesseract has no English data");
    }
    Ok(version.lines().next().unwrap_or("tesseract").to_owned())
}
