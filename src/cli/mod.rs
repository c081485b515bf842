//! The command line: one file per group of commands.

mod args;
mod console;
mod control;
mod correct;
mod doctor;
mod export;
mod files;
mod findings;
mod health;
mod ingest;
mod knowledgebases;
mod listings;
mod output;
mod progress;
mod query;
mod reassign;
mod reread;
mod review;
mod review_args;
mod service;
mod shared_args;
mod source;
mod stores;

use std::fs::{self, OpenOptions};
use std::io;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use color_eyre::eyre::{Report, Result};
use tokio::signal::unix::{SignalKind, signal};

use self::args::{AnyCommand, BareCommand, Cli, Command};
use self::knowledgebases::StandIn;
use self::output::{Output, note};
use self::review_args::ReviewCommand;
use crate::config::{Config, ConfigError};
use crate::console::ThemeError;
use crate::{demo, pipeline};

/// A larger log is set aside when a process starts, so at most twice this is kept.
const LOG_BYTES: u64 = 10 << 20;
/// An idle thread keeps memory that others have freed for it, so it is not kept for long.
const SPARE_THREAD_LIFE: Duration = Duration::from_millis(500);

/// Whether everything was done. What was not has been named on standard error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
}

impl Exit {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Done }
    }
}

/// A mistake in how Strata was called.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Runs the `strata` program on this process's arguments.
pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&format!("{error:#}"));
            let misuse =
                error.is::<Usage>() || error.is::<ConfigError>() || error.is::<ThemeError>();
            ExitCode::from(if misuse { 2 } else { 1 })
        }
    }
}

fn run(cli: Cli) -> Result<Exit> {
    let command = match cli.command {
        Some(AnyCommand::Bare(command)) => return run_bare(command),
        Some(AnyCommand::Configured(command)) => command,
        None => Command::Console(cli.console),
    };
    // A panic is a bug, and gets a full report. Errors get one plain sentence.
    color_eyre::config::HookBuilder::default().display_env_section(false).install()?;
    let config = Config::load(cli.home, &cli.kb)?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(cores().max(2))
        .thread_keep_alive(SPARE_THREAD_LIFE)
        .enable_all()
        .build()?;
    let exit = runtime.block_on(dispatch(command, &config, Output { json: cli.json }));
    // A thread may still be waiting for the warehouse, or deep in a round that was cancelled.
    runtime.shutdown_background();
    exit
}

async fn dispatch(command: Command, config: &Config, out: Output) -> Result<Exit> {
    let writes = match &command {
        Command::Console(args) => !args.read_only,
        Command::Review(command) => matches!(command, ReviewCommand::Decide(_)),
        other => matches!(
            other,
            Command::Ingest(_)
                | Command::Remove { .. }
                | Command::Reread { .. }
                | Command::Rebuild { .. }
                | Command::Model { .. }
        ),
    };
    if writes {
        log_to_file(config);
    }
    let stand_in = if only_looks(&command) { StandIn::if_missing(config)? } else { None };
    let (named, config) = (config, stand_in.as_ref().map_or(config, |empty| &empty.config));
    match command {
        Command::Console(args) => console::console(config, args).await,
        Command::Demo(args) => console::demo(config, args).await,
        Command::Ingest(args) => ingest::ingest(config, args, out).await,
        Command::Remove { document } => ingest::remove(config, &document, out).await,
        Command::Reread { documents } => reread::reread(config, &documents, out).await,
        Command::Model { afresh } => ingest::model(config, afresh, out).await,
        Command::Worker { workers } => {
            ingest::worker(config, workers.map_or_else(cores, NonZeroUsize::get)).await
        }
        Command::Status { check } => health::status(config, named, check, out).await,
        Command::Locks => health::locks(config, out).await,
        Command::Events { since, follow } => health::events(config, since, follow, out).await,
        Command::Metrics => health::metrics(config, named).await,
        Command::Control(action) => control::run(config, &action, out),
        Command::Knowledgebases => knowledgebases::list(config, out),
        Command::Documents => listings::documents(config, out),
        Command::Tables => listings::tables(config, out),
        Command::Findings => findings::list(config, out),
        Command::Families => listings::families(config, out),
        Command::Ontology { version } => listings::ontology(config, version, out),
        Command::Versions => listings::versions(config, out),
        Command::Review(command) => review::run(config, command, out).await,
        Command::Query(args) => query::query(config, args, out).await,
        Command::Export(args) => export::export(config, args, out).await,
        Command::Extract { files, out: folder, format } => {
            files::extract(config, &files, &folder, format, out).await
        }
        Command::Match { a, b } => files::compare(config, &a, &b, out).await,
        Command::Source { table, row, column, png } => {
            source::source(config, table, row, &column, png.as_deref(), out).await
        }
        Command::Verify => stores::verify(config, out),
        Command::Rebuild { without_lost } => stores::rebuild(config, without_lost, out).await,
        Command::Backup { out: home } => stores::backup(config, &home, out),
        Command::Doctor => doctor::run(config, out).await,
    }
}

/// Whether it must not create the knowledgebase, and has an answer for an empty one.
fn only_looks(command: &Command) -> bool {
    matches!(
        command,
        Command::Status { .. }
            | Command::Locks
            | Command::Metrics
            | Command::Events { follow: false, .. }
            | Command::Documents
            | Command::Tables
            | Command::Findings
            | Command::Families
            | Command::Ontology { .. }
            | Command::Versions
            | Command::Review(ReviewCommand::List | ReviewCommand::Log)
            | Command::Query(_)
            | Command::Export(_)
            | Command::Source { .. }
    )
}

fn run_bare(command: BareCommand) -> Result<Exit> {
    match command {
        BareCommand::Completions { shell } => files::completions(shell, Cli::command()),
        BareCommand::Man { out } => files::man(Cli::command(), out.as_deref()),
        BareCommand::Child { role } => child(&role),
    }
}

fn child(role: &str) -> Result<Exit> {
    match role {
        pipeline::reader::ROLE => pipeline::reader::serve(),
        pipeline::query::ROLE => pipeline::query::serve(),
        demo::INTRUDER => demo::intrude(),
        _ => return Err(Usage(format!("there is no child role {role}")).into()),
    }
    Ok(Exit::Done)
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// Resolves on Ctrl-C, or a request to terminate.
async fn interrupted() -> io::Result<()> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

/// The work goes on without a log if there cannot be one.
fn log_to_file(config: &Config) {
    let path = config.kb_folder().join("strata.log");
    if fs::metadata(&path).is_ok_and(|log| log.len() > LOG_BYTES) {
        let _ = fs::rename(&path, path.with_extension("log.1"));
    }
    match fs::create_dir_all(config.kb_folder())
        .and_then(|()| OpenOptions::new().create(true).append(true).open(&path))
    {
        Ok(file) => tracing_subscriber::fmt()
            .with_max_level(config.log_level)
            .log_internal_errors(false)
            .with_writer(Mutex::new(file))
            .init(),
        Err(cause) => note(&format!("cannot write the log {}: {cause}", path.display())),
    }
}

fn is_closed_pipe(error: &Report) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
