//! The commands that run the pipeline with no console: `ingest`, `remove`, `model` and `worker`.

use std::collections::HashSet;
use std::future::pending;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, bail};
use itertools::Itertools;
use serde_json::json;

use super::args::IngestArgs;
use super::listings::document_json;
use super::output::{Output, note};
use super::progress::while_showing;
use super::{Exit, Usage, cores, interrupted};
use crate::config::Config;
use crate::model::activity::{FaultSource, RoundOutcome};
use crate::model::finding::Finding;
use crate::model::ids::DocumentId;
use crate::model::listing::{DocumentRow, Stage};
use crate::model::words::count;
use crate::pipeline::sources::{self, FoundPaths, Watch};
use crate::pipeline::{Kb, Runtime, Worker};

const WATCH_POLL: Duration = Duration::from_millis(500);
/// How long a worker that is told to stop lets its jobs finish. The rest are redelivered.
const WORKER_GRACE: Duration = Duration::from_secs(10);
/// For one document. A long scan has hundreds, which would bury what is said of the others.
const SHOWN_WARNINGS: usize = 10;
/// For all documents together. `strata findings` has the rest.
const SHOWN_FINDINGS: usize = 5;

pub async fn ingest(config: &Config, args: IngestArgs, out: Output) -> Result<Exit> {
    let workers = args.workers.unwrap_or_else(cores);
    if workers == 0 && config.redis_url.is_none() {
        bail!(Usage(
            "--workers 0 leaves the jobs to `strata worker`, which needs STRATA_REDIS_URL"
                .to_owned()
        ));
    }
    let kb = Kb::open(config, workers > 0)?;
    kb.check_coordination()?;
    let found = sources::find(&args.paths, kb.gatekeeper.file());
    tell_of(&found, args.watch);

    let runtime = Runtime::start(kb, workers)?;
    let exit = if args.watch {
        tokio::select! {
            failed = watch(&runtime, &args.paths, out) => failed,
            stop = interrupted() => stop.map(|()| Exit::Done).map_err(Into::into),
        }
    } else {
        let trouble = !found.errors.is_empty() || found.files.is_empty();
        until_interrupted(take_in(&runtime, found.files, out))
            .await
            .map(|exit| Exit::failed_if(trouble || exit == Exit::Failed))
    };
    runtime.stop().await;
    exit
}

fn tell_of(found: &FoundPaths, watching: bool) {
    found.errors.iter().for_each(|error| note(error));
    if let [first, ..] = &found.passed_over[..] {
        let files = count(found.passed_over.len(), "file", "files");
        note(&format!(
            "passed over {files} of no known kind, such as {}; name one to have it read",
            first.display()
        ));
    }
    if found.files.is_empty() && found.errors.is_empty() && !watching {
        note("found no documents there");
    }
}

/// A view that cannot be made fails no command, but each that writes says so.
pub fn tell_of_views(kb: &Kb) -> Result<()> {
    let faults = kb.catalog.read(|tx| tx.faults())?;
    let views = faults.iter().filter(|fault| fault.source == FaultSource::View);
    views.for_each(|fault| note(&format!("{}; `strata status` says what to do", fault.message)));
    Ok(())
}

pub async fn until_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        result = work => result,
        _ = interrupted() => bail!("interrupted; nothing is lost, and the next run resumes"),
    }
}

/// Ingests one batch of files and reports on it.
async fn take_in(runtime: &Runtime, files: Vec<PathBuf>, out: Output) -> Result<Exit> {
    let kb = runtime.kb();
    let paths: HashSet<String> =
        files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
    let started = chrono::Utc::now() - chrono::Duration::milliseconds(1);
    let covered =
        while_showing(&kb.config, async { runtime.covered(&runtime.add(files)?).await }).await;

    let (mut documents, version, parked, findings) = kb.catalog.read(|tx| {
        Ok((tx.documents()?, tx.counters()?.version, tx.open_items()?.len(), tx.findings()?))
    })?;
    documents.retain(|document| paths.contains(&document.path));
    let is_news = |document: &&DocumentRow| {
        document.waiting.is_some()
            || document.added_at >= started && document.stage != Stage::Duplicate
    };
    tell_of_documents(&documents.iter().filter(is_news).collect_vec(), &findings);
    covered?;
    tell_of_views(kb)?;
    let value = json!({
        "version": version, "parked": parked, "findings": findings.len(),
        "documents": documents.iter().map(document_json).collect_vec(),
    });
    out.show(&value, || {
        let summary = (!documents.is_empty())
            .then(|| format!("{}. The model is at version {version}.", summary(&documents)));
        summary.into_iter().chain(follow_ups(parked, findings.len())).collect()
    })?;
    Ok(Exit::failed_if(documents.iter().any(|document| document.stage == Stage::Failed)))
}

/// A line for each thing that waits for a steward.
pub fn follow_ups(parked: usize, findings: usize) -> impl Iterator<Item = String> {
    let changes = count(parked, "change is parked", "changes are parked");
    let open = count(findings, "finding is open", "findings are open");
    let parked = (parked > 0).then(|| format!("{changes} for review: `strata review list`"));
    parked.into_iter().chain((findings > 0).then(|| format!("{open}: `strata findings`")))
}

/// Gives each document's remarks, and then the worst of their findings.
fn tell_of_documents(documents: &[&DocumentRow], findings: &[Finding]) {
    let listed: HashSet<_> = findings.iter().map(|one| (&one.document, &one.message)).collect();
    for document in documents {
        let warnings =
            document.warnings.iter().filter(|one| !listed.contains(&(&document.name, one)));
        for remark in remarks(document, warnings.collect()) {
            note(&format!("{}: {remark}", document.name));
        }
    }
    let names: HashSet<&String> = documents.iter().map(|document| &document.name).collect();
    for worst in findings.iter().filter(|one| names.contains(&one.document)).take(SHOWN_FINDINGS) {
        note(&format!("{}: {}", worst.document, worst.message));
    }
}

fn remarks<'a>(
    document: &'a DocumentRow,
    warnings: Vec<&'a String>,
) -> impl Iterator<Item = String> {
    let unshown = warnings.len().saturating_sub(SHOWN_WARNINGS);
    let more = (unshown > 0).then(|| {
        let warnings = count(unshown, "more warning", "more warnings");
        format!("{warnings}; `strata documents --json` has them all")
    });
    let tableless = (document.tables == 0 && document.stage == Stage::Done)
        .then(|| "no table was found in it".to_owned());
    let shown = warnings.into_iter().take(SHOWN_WARNINGS);
    document
        .error
        .iter()
        .chain(&document.waiting)
        .chain(shown)
        .cloned()
        .chain(more)
        .chain(tableless)
}

fn summary(documents: &[DocumentRow]) -> String {
    let at = |stage| documents.iter().filter(|document| document.stage == stage).count();
    let (failed, duplicates) = (at(Stage::Failed), at(Stage::Duplicate));
    let total = |of: fn(&DocumentRow) -> u64| documents.iter().map(of).sum::<u64>();
    let read = count(documents.len() - failed - duplicates, "document", "documents");
    let (tables, rows) = (
        count(total(|document| document.tables), "table", "tables"),
        count(total(|document| document.rows), "row", "rows"),
    );
    let others = [
        (duplicates > 0).then(|| count(duplicates, "duplicate", "duplicates")),
        (failed > 0).then(|| format!("{failed} failed")),
    ];
    [format!("{read} with {tables} and {rows}")]
        .into_iter()
        .chain(others.into_iter().flatten())
        .join("; ")
}

/// A batch that fails is reported once, and tried again until it is in.
async fn watch(runtime: &Runtime, paths: &[PathBuf], out: Output) -> Result<Exit> {
    note("watching for new and changed files; Ctrl-C stops");
    let (mut watch, mut trouble) = (Watch::default(), None);
    loop {
        let settled = watch
            .settled(sources::find(paths, runtime.kb().gatekeeper.file()).files, Instant::now());
        if !settled.is_empty() {
            let failure =
                take_in(runtime, settled.clone(), out).await.err().map(|error| error.to_string());
            match &failure {
                Some(failure) if trouble.as_ref() != Some(failure) => note(failure),
                None if trouble.is_some() => note("the trouble is over"),
                _ => {}
            }
            if failure.is_some() {
                watch.forget(&settled);
            }
            trouble = failure;
        }
        tokio::time::sleep(WATCH_POLL).await;
    }
}

pub async fn remove(config: &Config, document: &str, out: Output) -> Result<Exit> {
    let kb = Kb::open(config, true)?;
    kb.check_coordination()?;
    // The pipeline that runs afterwards would refuse a bad pack too late.
    config.packs()?;
    kb.remove(document)?;
    run_through(kb, HashSet::new(), pending()).await?;
    out.show(&json!({"removed": document}), || vec![format!("Removed {document}.")])
}

/// Reads `documents` again, and runs the pipeline until it has nothing left to do or `given_up` ends.
pub async fn run_through(
    kb: Arc<Kb>,
    documents: HashSet<DocumentId>,
    given_up: impl Future<Output = Result<()>>,
) -> Result<()> {
    let runtime = Runtime::start(Arc::clone(&kb), cores())?;
    let work = async {
        runtime.reread(&documents)?;
        tokio::select! {
            covered = runtime.covered(&documents) => covered,
            ended = given_up => ended,
        }
    };
    let covered = until_interrupted(while_showing(&kb.config, work)).await;
    runtime.stop().await;
    covered.and_then(|()| tell_of_views(&kb))
}

pub async fn model(config: &Config, afresh: bool, out: Output) -> Result<Exit> {
    let kb = Kb::open(config, false)?;
    kb.check_coordination()?;
    if afresh {
        kb.ask_afresh()?;
    }
    let end = Runtime::model(Arc::clone(&kb), until_interrupted(std::future::pending())).await?;
    if let Some(error) = &end.error {
        bail!("the round did not finish: {error}");
    }
    if afresh && let parked @ 1.. = kb.catalog.read(|tx| tx.open_items())?.len() {
        note(&format!(
            "{} for review; `strata review list` shows them",
            count(parked, "change waits", "changes wait")
        ));
    }
    out.show(&json!({"outcome": end.outcome, "version": end.version}), || {
        vec![match end.outcome {
            RoundOutcome::Minted => format!("Minted version {}.", end.version),
            RoundOutcome::SkippedAlreadyRunning => {
                "Skipped: a round is running. It will be followed by one more.".to_owned()
            }
            _ => format!("Nothing new. The model stays at version {}.", end.version),
        }]
    })
}

pub async fn worker(config: &Config, workers: usize) -> Result<Exit> {
    let Some(url) = &config.redis_url else {
        bail!(Usage("a worker takes its jobs from Redis; set STRATA_REDIS_URL".to_owned()))
    };
    tracing_subscriber::fmt().with_max_level(config.log_level).with_writer(std::io::stderr).init();
    let serving = Worker::serve(config, url, workers).await?;
    note(&format!(
        "taking jobs from Redis at {}, {workers} at a time, advised by {}",
        url.host(),
        config.advisor()
    ));
    interrupted().await?;
    serving.close(WORKER_GRACE).await;
    Ok(Exit::Done)
}
