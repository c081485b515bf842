//! The stored source maps of PDFs, which are slow to read again and may need OCR.

use std::io::{BufWriter, Read};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rusqlite::params;
use serde::de::DeserializeOwned;

use super::Tx;
use super::format::{Restore, Store};
use crate::model::grid::{Extraction, Grid};
use crate::model::ids::LoadSeq;
use crate::model::source::SourceMap;
use crate::store::Result;

/// A map and then its grids, as they are stored.
#[derive(Debug, Default)]
pub struct Pieces(Vec<Vec<u8>>);

impl Pieces {
    pub fn of(map: &SourceMap, grids: &[Grid]) -> Self {
        let pieces = [pack(map)].into_iter().chain(grids.iter().map(pack));
        Self(pieces.collect::<Option<_>>().unwrap_or_default())
    }
}

fn pack(value: &impl Store) -> Option<Vec<u8>> {
    let mut packed = BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::fast()));
    serde_json::to_writer(&mut packed, &value.store()).ok()?;
    packed.into_inner().ok()?.finish().ok()
}

fn unpack<T: Restore<Form: DeserializeOwned>>(body: &[u8]) -> Option<T> {
    let mut json = Vec::new();
    DeflateDecoder::new(body).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok().map(T::restore)
}

impl Tx<'_> {
    pub(super) fn save_source_map(&self, load: LoadSeq, pieces: &Pieces) -> Result<()> {
        self.run("DELETE FROM source_maps WHERE load = ?", [load])?;
        (0..).zip(&pieces.0).try_for_each(|(piece, body): (u32, _)| {
            self.run("INSERT INTO source_maps VALUES (?, ?, ?)", params![load, piece, body])
                .map(drop)
        })
    }

    /// None if the document is to be read again for it.
    pub fn source_map(&self, load: LoadSeq) -> Result<Option<SourceMap>> {
        self.piece(load, 0)
    }

    pub fn grid(&self, load: LoadSeq, grid: u32) -> Result<Option<Grid>> {
        self.piece(load, grid + 1)
    }

    /// What a reading was tidied from, if that is stored.
    pub fn extraction(&self, load: LoadSeq) -> Result<Option<Extraction>> {
        let sql = "SELECT body FROM source_maps WHERE load = ? AND piece > 0 ORDER BY piece";
        let grids: Option<Vec<Grid>> =
            self.all(sql, [load], |row| Ok(unpack(row.get_ref(0)?.as_blob()?)))?;
        Ok(self.source_map(load)?.zip(grids).and_then(|(map, grids)| map.into_extraction(grids)))
    }

    fn piece<T: Restore<Form: DeserializeOwned>>(
        &self,
        load: LoadSeq,
        piece: u32,
    ) -> Result<Option<T>> {
        let sql = "SELECT body FROM source_maps WHERE load = ? AND piece = ?";
        Ok(self
            .optional(sql, params![load, piece], |row| Ok(unpack(row.get_ref(0)?.as_blob()?)))?
            .flatten())
    }
}
