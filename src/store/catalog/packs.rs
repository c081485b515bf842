//! Users' vocabulary packs, kept by digest so that a reading can be made again as it was.

use rusqlite::params;

use super::Tx;
use super::codec::Json;
use crate::model::recipe::{Packs, Recipe};
use crate::store::Result;

impl Tx<'_> {
    /// Call it before any document is read with them.
    pub fn keep_packs(&self, packs: &Packs) -> Result<()> {
        let Some(digest) = packs.digest() else { return Ok(()) };
        self.run("INSERT OR IGNORE INTO packs VALUES (?, ?)", params![digest, Json(packs)])
            .map(drop)
    }

    pub fn packs_of(&self, recipe: &Recipe) -> Result<Packs> {
        let Some(digest) = &recipe.vocabulary else { return Ok(Packs::default()) };
        self.one("SELECT texts FROM packs WHERE digest = ?", [digest], |row| Json::get(row, 0))
    }
}
