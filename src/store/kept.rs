//! The documents' bytes, each in a file that is named by its hash.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::files::{self, if_there};
use super::{Result, StoreError};
use crate::model::ids::DocumentId;

const FOLDER: &str = "kept";

#[derive(Clone, Debug)]
pub struct Kept(PathBuf);

/// Why a document's bytes cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum KeptFlaw {
    #[error("is missing")]
    Missing,
    #[error("is damaged")]
    Damaged,
    #[error("cannot be read ({0})")]
    Unreadable(#[from] io::Error),
}

impl Kept {
    pub fn of(kb_folder: &Path) -> Self {
        Self(kb_folder.join(FOLDER))
    }

    pub fn file(&self, id: &DocumentId) -> PathBuf {
        self.0.join(&id.0)
    }

    /// Takes `content` in place of whatever is kept for the document, unless it is other content.
    /// Returns whether it did. The file is whole or absent, whenever the process ends.
    pub fn keep(&self, id: &DocumentId, content: impl Read) -> io::Result<bool> {
        fs::create_dir_all(&self.0)?;
        let mut unnamed = tempfile::Builder::new()
            .prefix(&format!("{id}."))
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&self.0)?;
        let (mut content, mut hasher) =
            (BufReader::with_capacity(1 << 18, content), blake3::Hasher::new());
        while let chunk @ [_, ..] = content.fill_buf()? {
            hasher.update(chunk);
            unnamed.as_file_mut().write_all(chunk)?;
            let length = chunk.len();
            content.consume(length);
        }
        if DocumentId::of(&hasher.finalize()) != *id {
            return Ok(false);
        }
        unnamed.as_file().sync_data()?;
        unnamed.persist(self.file(id))?;
        Ok(true)
    }

    /// Returns once the names of all kept files are on disk.
    pub fn sync(&self) -> Result<()> {
        if_there(files::sync(&self.0)).map(drop).map_err(StoreError::at(&self.0))
    }

    pub fn check(&self, id: &DocumentId) -> Result<(), KeptFlaw> {
        let hash = blake3::Hasher::new().update_reader(self.open(id)?)?.finalize();
        if DocumentId::of(&hash) == *id { Ok(()) } else { Err(KeptFlaw::Damaged) }
    }

    /// Appends the document's bytes, or nothing if they are not whole.
    pub fn read_into(&self, id: &DocumentId, bytes: &mut Vec<u8>) -> Result<(), KeptFlaw> {
        let start = bytes.len();
        let read = self.open(id)?.read_to_end(bytes);
        if read.is_ok() && DocumentId::of(&blake3::hash(&bytes[start..])) == *id {
            return Ok(());
        }
        bytes.truncate(start);
        Err(read.map_or_else(KeptFlaw::from, |_| KeptFlaw::Damaged))
    }

    pub fn open(&self, id: &DocumentId) -> Result<File, KeptFlaw> {
        if_there(File::open(self.file(id)))?.ok_or(KeptFlaw::Missing)
    }

    /// Whether the disk has room for so many more bytes.
    pub fn has_room(&self, bytes: u64) -> bool {
        files::free_space(&self.0).is_some_and(|free| free > bytes)
    }

    pub fn delete(&self, id: &DocumentId) -> Result<()> {
        let file = self.file(id);
        if_there(fs::remove_file(&file)).map(drop).map_err(StoreError::at(&file))
    }

    /// Deletes every file but those that `stays`, which is told whose it is, and whether it is whole.
    pub fn sweep(&self, stays: impl Fn(&DocumentId, bool) -> bool) -> Result<()> {
        let sweep = || {
            for entry in if_there(fs::read_dir(&self.0))?.into_iter().flatten() {
                let file = entry?.path();
                let id =
                    DocumentId(file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
                if file.is_file() && !stays(&id, file.extension().is_none()) {
                    if_there(fs::remove_file(file))?;
                }
            }
            Ok(())
        };
        sweep().map_err(StoreError::at(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_documents_own_bytes_are_kept_or_given_back() {
        let folder = tempfile::tempdir().unwrap();
        let (kept, id) = (Kept::of(folder.path()), DocumentId::of(&blake3::hash(b"a,b")));
        assert!(!kept.keep(&id, &b"a,c"[..]).unwrap());
        assert_eq!(fs::read_dir(&kept.0).unwrap().count(), 0);
        assert!(kept.keep(&id, &b"a,b"[..]).unwrap());
        let mut bytes = b">".to_vec();
        kept.read_into(&id, &mut bytes).unwrap();
        fs::write(kept.file(&id), "a,c").unwrap();
        assert!(matches!(kept.read_into(&id, &mut bytes), Err(KeptFlaw::Damaged)));
        assert_eq!(bytes, b">a,b");
    }
}
