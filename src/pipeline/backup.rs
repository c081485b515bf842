//! Copies a knowledgebase as it stands at one moment, while other processes go on working.

use std::path::{Path, PathBuf};
use std::{fs, io};

use color_eyre::eyre::{Result, WrapErr, bail};
use tokio_util::sync::CancellationToken;

use super::{Kb, originals, verify};
use crate::config::{PACKS_FOLDER, pack_files};
use crate::model::ids::Version;
use crate::store::catalog::Original;
use crate::store::kept::Kept;
use crate::store::warehouse::{HoldStage, Purpose};
use crate::store::{self, CATALOG_FILE, StoreError, WAREHOUSE_FILE, files};

#[derive(Debug)]
pub struct Backup {
    pub folder: PathBuf,
    pub version: Version,
    pub documents: usize,
    /// What is known to be wrong with the original, and so with the copy.
    pub damage: Vec<String>,
}

/// `home` then holds the knowledgebase under its own name: all of it, or nothing.
pub fn backup(kb: &Kb, home: &Path) -> Result<Backup> {
    let folder = home.join(&kb.config.kb);
    if folder.exists() {
        bail!(
            "{} exists already, and a backup replaces nothing; name another folder",
            folder.display()
        );
    }
    if !kb.gatekeeper.exists()? {
        bail!("nothing has been loaded into {}, so there is nothing to back up", kb.config.kb);
    }
    let known = verify::known_damage(kb)?
        .map(|damage| format!("{damage}, in the copy too; run `strata rebuild`"));
    let cannot = || format!("cannot write to {}", home.display());
    fs::create_dir_all(home).wrap_err_with(cannot)?;
    let unnamed =
        tempfile::Builder::new().prefix(".backup-").tempdir_in(home).wrap_err_with(cannot)?;
    let staging = unnamed.path().join(&kb.config.kb);
    let kept = Kept::of(&staging);

    // Most bytes are copied before the hold, which then takes only those that came meanwhile.
    copy_bytes(kb, &kb.catalog.read(|tx| tx.originals())?, &kept)?;
    let purpose =
        Purpose::new(HoldStage::Backup, home.to_string_lossy(), &CancellationToken::new());
    let (catalog, documents, damage) = kb.gatekeeper.copy_into(&staging, &purpose, |applied| {
        let catalog = kb.catalog.copy_to(&staging.join(CATALOG_FILE))?;
        let originals =
            catalog.write(|tx| tx.resolve_intents(applied).and_then(|()| tx.originals()))?;
        let damage = copy_bytes(kb, &originals, &kept)?;
        Ok((catalog, originals.iter().filter(|original| original.wanted).count(), damage))
    })?;
    let version = catalog.write_durably(|tx| {
        tx.forget_processes()?;
        for (id, _) in tx.pending_documents()? {
            // Where this fails, the document is read from its path.
            let _ = kb.kept.open(&id).map(|file| kept.keep(&id, file));
        }
        let living = tx.living_documents()?;
        kept.sweep(|id, _| living.contains(id))?;
        tx.counters().map(|counters| counters.version)
    })?;
    drop(catalog);

    kept.sync()?;
    let packs = pack_files(&kb.config.kb_folder())?;
    let finish = || {
        packs.iter().try_for_each(|pack| copy_pack(pack, &staging.join(PACKS_FOLDER)))?;
        files::if_there(files::sync(&staging.join(WAREHOUSE_FILE).with_added_extension("wal")))?;
        [staging.join(WAREHOUSE_FILE), staging.clone()]
            .iter()
            .try_for_each(|path| files::sync(path))?;
        fs::rename(&staging, &folder)?;
        files::sync(home)
    };
    finish().wrap_err_with(cannot)?;
    Ok(Backup { folder, version, documents, damage: known.into_iter().chain(damage).collect() })
}

fn copy_pack(pack: &Path, folder: &Path) -> io::Result<()> {
    let copy = folder.join(pack.file_name().unwrap_or_default());
    fs::create_dir_all(folder)?;
    fs::copy(pack, &copy)?;
    files::sync(&copy).and_then(|()| files::sync(folder))
}

/// Copies those that `into` lacks, and says which it could not.
fn copy_bytes(kb: &Kb, originals: &[Original], into: &Kept) -> store::Result<Vec<String>> {
    let mut damage = Vec::new();
    for original in originals.iter().filter(|original| !into.file(&original.document).exists()) {
        let (id, mut bytes) = (&original.document, Vec::new());
        match originals::read_into(kb, original, &mut bytes) {
            Ok(()) => {
                into.keep(id, &bytes[..]).map(drop).map_err(StoreError::at(&into.file(id)))?
            }
            Err(cause) if original.kept == Some(true) => {
                damage.push(format!("{}: {cause}", original.name))
            }
            Err(_) => {}
        }
    }
    Ok(damage)
}
