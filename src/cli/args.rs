//! The one definition of the command line. Help, completions and the man page all come from it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::export::ExportArgs;
use super::query::QueryArgs;
use super::review_args::ReviewCommand;
use crate::config::DEFAULT_KB;
use crate::demo::Scenario;

/// Turns documents into a governed, versioned SQL model, and shows the work live.
///
/// With no command, Strata opens its console and ingests any paths given. Try `strata demo`.
#[derive(Debug, Parser)]
#[command(name = "strata", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 done, 1 something failed (the rest was still done), 2 wrong usage or settings."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<AnyCommand>,
    #[command(flatten)]
    pub console: ConsoleArgs,
    /// The folder of knowledgebases and strata.toml [default: ~/.local/share/strata]
    #[arg(
        long,
        global = true,
        env = "STRATA_HOME",
        value_name = "DIR",
        help_heading = "Global options"
    )]
    pub home: Option<PathBuf>,
    /// The knowledgebase
    #[arg(
        long,
        global = true,
        env = "STRATA_KB",
        default_value = DEFAULT_KB,
        value_name = "NAME",
        help_heading = "Global options"
    )]
    pub kb: String,
    /// Print results as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
pub enum AnyCommand {
    #[command(flatten)]
    Configured(Command),
    #[command(flatten)]
    Bare(BareCommand),
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Open the console, with the pipeline embedded
    Console(ConsoleArgs),
    /// Show the console on a generated corpus, in a temporary home
    Demo(DemoArgs),
    /// Ingest files and folders, and return once they are modelled or parked
    Ingest(IngestArgs),
    /// Take a document and its rows out
    Remove {
        /// Its name in `strata documents`, or its path
        document: String,
    },
    /// Read stored documents again; what comes out differently takes over through the gate
    Reread {
        /// Their names in `strata documents`, or their paths [default: all]
        #[arg(value_name = "DOCUMENT")]
        documents: Vec<String>,
    },
    /// Run one round now
    Model {
        /// Have the advisor model everything again. What would disturb a view is parked, and stewards' decisions stand
        #[arg(long)]
        afresh: bool,
    },
    /// Show health at a glance
    Status {
        /// Exit 1 on any alert
        #[arg(long)]
        check: bool,
    },
    /// List the knowledgebases in the home
    Knowledgebases,
    /// List the documents
    Documents,
    /// List the tables
    Tables,
    /// List where what is served may differ from the page, worst first
    Findings,
    /// List the families
    Families,
    /// Show the ObjectTypes, their properties and links
    Ontology {
        /// An earlier version, in place of the active one
        #[arg(long, value_name = "N")]
        version: Option<i64>,
    },
    /// List the versions
    Versions,
    /// See and decide parked changes, edit the model, and dismiss findings
    #[command(subcommand)]
    Review(ReviewCommand),
    /// Run SQL statements that read; none can write, or touch a file
    Query(QueryArgs),
    /// Show where a cell is printed
    Source {
        /// The row's _table, which is an id in `strata tables`
        table: String,
        /// The row's _row
        row: u64,
        /// A raw column, or the property that it feeds
        column: String,
        /// Also draw a PDF's page, with the cell in a box
        #[arg(long, value_name = "FILE")]
        png: Option<PathBuf>,
    },
    /// Show the event log, with past holds and waits
    Events {
        /// How far back, such as 10m or 2h [default: all that is kept]
        #[arg(long, value_parser = humantime::parse_duration, value_name = "AGE")]
        since: Option<Duration>,
        /// Keep printing new events; with --json, one object a line
        #[arg(long)]
        follow: bool,
    },
    /// Show who holds the warehouse, who waits, and the lease
    Locks,
    /// Print the state and the alerts as Prometheus text
    Metrics,
    /// Act on a storm: step round a reader, evict a holder, pause ingest, or end a round
    #[command(subcommand)]
    Control(ControlCommand),
    /// Write files' grids as printed, with no knowledgebase
    Extract {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: GridFormat,
    },
    /// Match the columns of two one-table files
    Match { a: PathBuf, b: PathBuf },
    /// Write the views or the model for another tool
    Export(ExportArgs),
    /// Take jobs for every knowledgebase on STRATA_REDIS_URL
    Worker {
        /// Documents to read at once [default: one per core]
        #[arg(long, value_name = "N")]
        workers: Option<NonZeroUsize>,
    },
    /// Check the catalog, the warehouse and the kept documents against each other
    Verify,
    /// Make the warehouse again from the catalog and the kept documents, and keep the old file
    Rebuild {
        /// Go on without rows that can be neither made again nor carried over
        #[arg(long)]
        without_lost: bool,
    },
    /// Copy the knowledgebase while others work
    Backup {
        /// Becomes a home that holds the copy
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Check DuckDB, Redis, OCR and the LLM, and say how to fix each
    Doctor,
}

// The commands that read no settings, and so work even when those are wrong.
#[derive(Debug, Subcommand)]
pub enum BareCommand {
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man {
        /// Write a page for every command into this folder instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    #[command(name = crate::child::SUBCOMMAND, hide = true)]
    Child { role: String },
}

#[derive(Debug, Args)]
pub struct ConsoleArgs {
    /// Files and folders to ingest
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only watch: take no jobs or lease, and change nothing
    #[arg(long, conflicts_with = "paths")]
    pub read_only: bool,
    #[command(flatten)]
    pub appearance: AppearanceArgs,
}

#[derive(Debug, Args)]
pub struct AppearanceArgs {
    /// dark, light, high-contrast, or the path of a theme file
    #[arg(long, value_name = "THEME")]
    pub theme: Option<String>,
    /// Draw with ASCII characters only
    #[arg(long)]
    pub ascii: bool,
}

#[derive(Debug, Args)]
pub struct DemoArgs {
    #[arg(long, value_enum, default_value_t)]
    pub scenario: Scenario,
    /// Play this many times faster
    #[arg(long, default_value_t = 1.0, value_parser = speed, value_name = "X")]
    pub speed: f64,
    /// Another seed gives other employers and numbers
    #[arg(long, default_value_t = 1, value_name = "N")]
    pub seed: u64,
    /// Only write the corpus into this folder
    #[arg(long, value_name = "DIR")]
    pub write: Option<PathBuf>,
    #[command(flatten)]
    pub appearance: AppearanceArgs,
}

#[derive(Debug, Args)]
pub struct IngestArgs {
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Documents to read at once; 0 leaves all jobs to `strata worker` [default: one per core]
    #[arg(long, value_name = "N")]
    pub workers: Option<usize>,
    /// Keep running, and take in new and changed files once they have finished being written
    #[arg(long)]
    pub watch: bool,
}

#[derive(Debug, Subcommand)]
pub enum ControlCommand {
    /// Have waiting writers go on in a copy of the warehouse; its readers keep the old file
    StepRound,
    /// End another program that holds the warehouse; on a terminal it asks first
    Evict {
        /// As `strata locks` gives it
        pid: u32,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Stop every process from starting on another document
    Pause,
    /// Let ingest go on
    Resume,
    /// Cancel the running round
    Cancel,
    /// Free the lease; its holder can no longer mint
    Release,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum GridFormat {
    /// DIR/STEM.json, with every table of the file
    #[default]
    Json,
    /// DIR/STEM-N.csv for each table
    Csv,
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|speed| (0.01..=1000.0).contains(speed))
        .ok_or("give a number from 0.01 to 1000")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_manual_has_every_command() {
        Cli::command().debug_assert();
        let manual =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md"))
                .unwrap();
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(
                manual.contains(&format!("`{}", command.get_name())),
                "{} is missing",
                command.get_name()
            );
        }
    }
}
