//! `console` and `demo`: puts the monitor, the runtime and the console together.

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process;
use std::sync::{Arc, Weak};
use std::time::Duration;

use color_eyre::eyre::{Result, bail};
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::args::{AppearanceArgs, ConsoleArgs, DemoArgs};
use super::output::note;
use super::service::Service;
use super::{Exit, Usage, cores, knowledgebases};
use crate::config::Config;
use crate::console::link::{ConsoleCommand, ConsoleLink, Narration};
use crate::console::{self, load_theme};
use crate::demo::{self, Demo};
use crate::model::words::count;
use crate::monitor::Monitor;
use crate::pipeline::{Kb, Runtime, verify};

const GLANCE_EVERY: Duration = Duration::from_secs(10);
/// For the service to delete the copies of documents that it gave to a viewer.
const SERVICE_GRACE: Duration = Duration::from_secs(1);

pub async fn console(config: &Config, args: ConsoleArgs) -> Result<Exit> {
    if let Some(missing) = args.paths.iter().find(|path| !path.exists()) {
        bail!(Usage(format!(
            "{} is neither a command nor a file or folder; see `strata --help`",
            missing.display()
        )));
    }
    let knowledgebases = knowledgebases::names(config)?;
    let options = console::ConsoleOptions {
        knowledgebases,
        ..console_options(config, &args.appearance, args.read_only)?
    };
    let kb = if args.read_only { Kb::look(config) } else { Kb::open(config, true) }?;
    let start = || Runtime::start(Arc::clone(&kb), cores());
    let runtime = (!args.read_only).then(start).transpose()?;

    let (link, service) = connect(&kb, runtime.clone(), None)?;
    for path in &args.paths {
        link.commands.send(ConsoleCommand::Add(path.clone()))?;
    }
    let shown = console::run(link, options).await;
    if let Some(runtime) = runtime {
        runtime.stop().await;
    }
    let _ = timeout(SERVICE_GRACE, service).await;
    if let Some(other) = shown? {
        return Err(switch(config, &other, &args).into());
    }

    let given =
        args.paths.iter().map(|path| crate::pipeline::sources::locate(path)).collect::<Vec<_>>();
    let mut documents = kb.catalog.read(|tx| tx.documents())?;
    documents.retain(|document| {
        given.iter().any(|path| std::path::Path::new(&document.path).starts_with(path))
    });
    let failures: Vec<String> = documents
        .iter()
        .filter_map(|document| Some(format!("{}: {}", document.name, document.error.as_ref()?)))
        .collect();
    failures.iter().for_each(|failure| note(failure));
    Ok(Exit::failed_if(!failures.is_empty()))
}

/// Becomes the console of another knowledgebase, so that no thread, lock or log of this one stays.
/// It returns only if it cannot.
fn switch(config: &Config, kb: &str, args: &ConsoleArgs) -> io::Error {
    let mut command = match std::env::current_exe() {
        Ok(program) => process::Command::new(program),
        Err(cause) => return cause,
    };
    command.arg("console").arg("--home").arg(&config.home).arg(format!("--kb={kb}"));
    command.args(args.appearance.theme.iter().map(|theme| format!("--theme={theme}")));
    command
        .args(args.appearance.ascii.then_some("--ascii"))
        .args(args.read_only.then_some("--read-only"));
    command.exec()
}

pub async fn demo(config: &Config, args: DemoArgs) -> Result<Exit> {
    if let Some(folder) = &args.write {
        let files = demo::write_corpus(folder, args.seed)?;
        note(&format!(
            "wrote {} under {}",
            count(
                files.first.len() + files.second.len() + files.reports.len(),
                "document",
                "documents"
            ),
            folder.display()
        ));
        return Ok(Exit::Done);
    }
    let options = console_options(config, &args.appearance, false)?;
    let demo = Demo::prepare(args.scenario, args.speed, args.seed, &config.user)?;
    let (link, service) =
        connect(demo.runtime().kb(), Some(demo.runtime().clone()), Some(demo.narration().clone()))?;

    let mut story = tokio::task::JoinSet::new();
    story.spawn(demo.tell(link.states.clone()));
    let shown = console::run(link, options).await;
    story.shutdown().await;
    let _ = timeout(SERVICE_GRACE, service).await;
    demo.close().await;
    Ok(shown.map(|_| Exit::Done)?)
}

fn console_options(
    config: &Config,
    appearance: &AppearanceArgs,
    read_only: bool,
) -> Result<console::ConsoleOptions> {
    let theme = load_theme(
        appearance.theme.as_deref().or(config.theme.as_deref()),
        appearance.ascii || config.ascii,
    )?;
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        bail!(Usage(
            "the console needs a terminal; in a script, use `strata ingest` and `strata status`"
                .to_owned()
        ));
    }
    Ok(console::ConsoleOptions { theme, read_only, knowledgebases: Vec::new() })
}

/// Starts what stands behind a console. Its service ends when the link is dropped.
fn connect(
    kb: &Arc<Kb>,
    runtime: Option<Runtime>,
    narration: Option<watch::Sender<Narration>>,
) -> Result<(ConsoleLink, JoinHandle<()>)> {
    let nudge = Arc::new(Notify::new());
    let states = Monitor::open(&kb.config)?.follow(Arc::clone(&nudge))?;
    let ((commands, inbox), (outbox, replies)) =
        (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    tokio::spawn(watch_for_damage(Arc::downgrade(kb)));
    let link = ConsoleLink {
        states,
        commands,
        replies,
        narration: narration.as_ref().map(watch::Sender::subscribe),
    };
    let service = Service::new(Arc::clone(kb), runtime, narration, outbox, nudge);
    Ok((link, tokio::spawn(service.serve(inbox))))
}

/// The monitor never opens the warehouse, so it learns from this that another program has spoilt it.
async fn watch_for_damage(kb: Weak<Kb>) {
    while let Some(checked) = kb.upgrade().map(|kb| verify::glance(&kb)) {
        if let Err(cause) = checked {
            tracing::warn!(%cause, "the warehouse could not be checked");
        }
        tokio::time::sleep(GLANCE_EVERY).await;
    }
}
