//! Which Strata processes are alive. Each keeps a lock on a file of its own, which the kernel
//! drops however the process ends, so a reused PID or a stopped clock cannot mislead.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};

use super::catalog::Catalog;
use super::locks::LockTable;
use super::{Result, StoreError, files};

const WORKER: &str = "worker";

/// This process's proof of life.
#[derive(Debug)]
pub struct Presence {
    token: String,
    /// Its file and the lock on it. None if it is unannounced.
    file: Option<(PathBuf, File)>,
}

/// The live processes of a knowledgebase.
#[derive(Debug, Default)]
pub struct LiveProcesses {
    pub tokens: Vec<String>,
    /// How many of them take jobs.
    pub workers: usize,
    /// Those of their files.
    inodes: Vec<u64>,
}

impl Presence {
    pub fn announce(kb_folder: &Path, takes_jobs: bool) -> Result<Self> {
        let folder = folder(kb_folder);
        let token = new_token();
        // Locked before it gets its name, so that nobody finds it unlocked.
        let (unnamed, path) = (folder.join(format!(".{token}")), folder.join(&token));
        let announce = || {
            fs::create_dir_all(&folder)?;
            fs::write(&unnamed, if takes_jobs { WORKER } else { "" })?;
            let lock = File::open(&unnamed)?;
            lock.lock()?;
            fs::rename(&unnamed, &path).map(|()| lock)
        };
        let lock = announce().map_err(StoreError::at(&folder))?;
        Ok(Self { token, file: Some((path, lock)) })
    }

    /// For a process that only looks. If its user may not write, or the disk is full, it goes
    /// unannounced and is taken for another program.
    pub fn looking(catalog: &Catalog, kb_folder: &Path) -> Self {
        let announced = catalog.is_writable().then(|| Self::announce(kb_folder, false).ok());
        announced.flatten().unwrap_or_else(|| Self { token: new_token(), file: None })
    }

    /// Starts with the PID, and is never used twice.
    pub fn token(&self) -> &str {
        &self.token
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        // If this fails, whoever next lists the live processes removes it.
        if let Some((path, _)) = &self.file {
            let _ = fs::remove_file(path);
        }
    }
}

impl LiveProcesses {
    /// Also removes the files of dead processes.
    pub fn list(kb_folder: &Path) -> Result<Self> {
        let folder = folder(kb_folder);
        let mut living = Self::default();
        let entries = files::if_there(fs::read_dir(&folder)).map_err(StoreError::at(&folder))?;
        let Some(entries) = entries else { return Ok(living) };
        for entry in entries.flatten() {
            let token = entry.file_name().to_string_lossy().into_owned();
            let (false, Ok(mut file)) = (token.starts_with('.'), File::open(entry.path())) else {
                continue;
            };
            if file.try_lock_shared().is_ok() {
                let _ = fs::remove_file(entry.path());
            } else {
                let mut role = String::new();
                living.workers +=
                    usize::from(file.read_to_string(&mut role).is_ok() && role == WORKER);
                living.tokens.push(token);
                living.inodes.push(entry.ino());
            }
        }
        Ok(living)
    }

    /// One in a container has another PID out here, and is known by its lock.
    pub fn has_pid(&self, pid: u32, locks: &LockTable) -> bool {
        self.tokens.iter().any(|token| pid_of(token) == Some(pid))
            || self.inodes.iter().any(|inode| locks.has(pid, *inode))
    }

    pub fn has(&self, token: &str) -> bool {
        self.tokens.iter().any(|live| live == token)
    }
}

fn new_token() -> String {
    format!("{}-{:012x}", std::process::id(), fastrand::u64(..1 << 48))
}

pub fn pid_of(token: &str) -> Option<u32> {
    token.split('-').next()?.parse().ok()
}

fn folder(kb_folder: &Path) -> PathBuf {
    kb_folder.join("processes")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_locked_file_counts_as_life() {
        let kb = tempfile::tempdir().unwrap();
        let me = Presence::announce(kb.path(), true).unwrap();
        fs::write(folder(kb.path()).join("1-dead"), WORKER).unwrap();
        let living = LiveProcesses::list(kb.path()).unwrap();
        assert_eq!((living.tokens, living.workers), (vec![me.token().to_owned()], 1));
    }
}
