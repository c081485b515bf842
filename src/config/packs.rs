//! Users' vocabulary packs: the `*.toml` files in a folder of the home, and in one of the
//! knowledgebase.

use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;

use super::{Config, ConfigError};
use crate::model::recipe::Packs;
use crate::vocabulary::Pack;

pub const PACKS_FOLDER: &str = "vocabulary";

impl Config {
    /// Reads and checks them. The knowledgebase's come last, and so win where two disagree.
    pub fn packs(&self) -> Result<Packs, ConfigError> {
        let files = [pack_files(&self.home)?, pack_files(&self.kb_folder())?].concat();
        files.iter().map(|file| read(file)).try_collect().map(Packs)
    }
}

/// The packs of a home or a knowledgebase, by name. An editor's hidden files are none.
pub fn pack_files(owner: &Path) -> Result<Vec<PathBuf>, ConfigError> {
    let folder = owner.join(PACKS_FOLDER);
    let listed = fs::read_dir(&folder).and_then(|all| all.map_ok(|one| one.path()).try_collect());
    let files: Vec<PathBuf> = match listed {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        listed => listed.map_err(|cause| unreadable(&folder, &cause))?,
    };
    let is_pack = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        name.ends_with(b".toml") && !name.starts_with(b".")
    };
    Ok(files.into_iter().filter(is_pack).sorted().collect())
}

fn read(file: &Path) -> Result<String, ConfigError> {
    let text = fs::read_to_string(file).map_err(|cause| unreadable(file, &cause))?;
    Pack::parse(&text).map_err(|cause| unreadable(file, &cause))?;
    Ok(text)
}

fn unreadable(file: &Path, cause: &impl ToString) -> ConfigError {
    ConfigError::Unreadable { file: file.to_owned(), cause: cause.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_homes_packs_come_first_and_each_folders_by_name() {
        let home = tempfile::tempdir().unwrap();
        let config = Config::offline(home.path()).unwrap();
        assert_eq!(config.packs().unwrap().digest(), None);
        for (owner, name) in
            [("default", "a.toml"), ("", "c.toml"), ("", "b.toml"), ("", ".#b.toml"), ("", "d.txt")]
        {
            let folder = home.path().join(owner).join(PACKS_FOLDER);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(name), format!("# {name}")).unwrap();
        }
        assert_eq!(config.packs().unwrap().0, ["# b.toml", "# c.toml", "# a.toml"]);
    }
}
