//! What the console needs of the user's own files: completing a path, and opening a document.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use color_eyre::eyre::{Result, bail, eyre};
use itertools::Itertools;

use crate::model::grid::SourceKind;
use crate::model::printout::{Pointer, Traced};
use crate::pipeline::{Kb, trace};

/// The desktop's own opener takes no page, so a PDF goes to the first of these that is installed.
const PDF_VIEWERS: [&str; 4] = [
    "evince --page-index={page} {file}",
    "okular --page {page} {file}",
    "zathura --page={page} {file}",
    "mupdf {file} {page}",
];
const OPENER: &str = "xdg-open {file}";
/// A viewer that cannot start, as for want of a display, has ended by then.
const STARTUP: Duration = Duration::from_secs(1);

/// No shell stands between the console's prompts and the file system.
pub fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix(Path::new("~")), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// The paths that start with `typed`, as it spells them. Hidden files need their dot.
pub fn paths(typed: &str) -> Vec<String> {
    let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entries =
        fs::read_dir(expand_home(PathBuf::from(folder).join("."))).into_iter().flatten().flatten();
    let paths = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let fits = name.starts_with(start) && (!start.is_empty() || !name.starts_with('.'));
        fits.then(|| format!("{folder}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
    });
    paths.sorted().collect()
}

/// Opens a copy of the kept bytes, which is put under `copies`. Returns what it did.
pub async fn open(kb: &Kb, pointer: &Pointer, copies: &Path) -> Result<String> {
    let Traced { document, name, printout, .. } = trace::trace(kb, pointer).await?;
    let file =
        copies.join(&document.0).join(Path::new(&name).file_name().unwrap_or("document".as_ref()));
    fs::create_dir_all(copies.join(&document.0))?;
    fs::write(&file, trace::bytes(kb, &document)?)?;

    let viewers =
        PDF_VIEWERS.into_iter().filter(|_| printout.kind == SourceKind::Pdf).chain([OPENER]);
    let viewers =
        kb.config.viewer.as_deref().map_or_else(|| viewers.collect(), |chosen| vec![chosen]);
    let start = |line: &str| {
        let fill = |word: &str| {
            word.replace("{page}", &printout.page.to_string())
                .replace("{file}", &file.to_string_lossy())
        };
        let mut words = line.split_whitespace().map(fill);
        let mut viewer = tokio::process::Command::new(words.next()?);
        viewer.args(words).args((!line.contains("{file}")).then_some(&file));
        viewer
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .ok()
    };
    let started = viewers.iter().find_map(|line| Some((line, start(line)?)));
    let (line, mut viewer) = started.ok_or_else(|| {
        eyre!("no viewer could be started; set STRATA_VIEWER, or open {}", file.display())
    })?;
    if let Ok(status) = tokio::time::timeout(STARTUP, viewer.wait()).await
        && !status?.success()
    {
        let program = line.split_whitespace().next().unwrap_or_default();
        bail!(
            "{program} could not open {}; set STRATA_VIEWER to a program that can",
            file.display()
        );
    }
    Ok(match printout.place() {
        Some(place) if line.contains("{page}") => format!("opened a copy of {name} at {place}"),
        Some(place) => format!("opened a copy of {name}; go to {place}"),
        None => format!("opened a copy of {name}"),
    })
}
