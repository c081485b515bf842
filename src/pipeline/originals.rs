//! Gets a stored document's bytes: from the knowledgebase, or else from a path that still has them.

use std::collections::HashSet;

use super::reader::{Irregular, ReadRequest, ReadTask, Readers};
use super::wire::{decode, encode};
use super::{Kb, sources};
use crate::model::activity::Severity;
use crate::model::correction::pages_to_read;
use crate::model::grid::Extraction;
use crate::model::ids::DocumentId;
use crate::model::recipe::{Ocr, READER, Recipe};
use crate::model::table::Reading;
use crate::store::catalog::{Original, StoredReading, Tx};
use crate::store::kept::KeptFlaw;
use crate::store::spool::Spool;
use crate::store::{Result, StoreError};

/// A request to a reader, with the bytes. The error is the cause, without the document's name.
pub(super) fn with_bytes(
    kb: &Kb,
    original: &Original,
    request: &ReadRequest,
) -> Result<Vec<u8>, String> {
    let mut request = encode(request);
    read_into(kb, original, &mut request).map(|()| request)
}

/// A request that follows a reading's recipe, as far as this reader can.
pub(super) fn as_before(tx: &Tx<'_>, recipe: &Recipe, task: ReadTask) -> Result<ReadRequest> {
    let (ocr, corrections) = (recipe.ocr != Ocr::Absent, tx.corrections_in(recipe)?);
    Ok(ReadRequest { ocr, corrections, ..ReadRequest::new(task, tx.packs_of(recipe)?) })
}

/// A reading's stored extraction, if the bytes would give no other for `request`.
pub(super) fn extraction(
    tx: &Tx<'_>,
    reading: &StoredReading,
    request: &ReadRequest,
) -> Result<Option<Extraction>> {
    let recipe = &reading.recipe;
    let is_current = (recipe.reader, &recipe.vocabulary) == (READER, &request.packs.digest())
        && pages_to_read(&tx.corrections_in(recipe)?) == pages_to_read(&request.corrections);
    if is_current { tx.extraction(reading.load) } else { Ok(None) }
}

/// Whether a file of this size is worth trying to stream. A smaller one is read whole in a second or two.
pub(super) fn is_long(bytes: u64) -> bool {
    bytes >= 8 << 20
}

/// Streams a kept document, if it is regular. It is always read on this machine.
pub(super) async fn stream(
    kb: &Kb,
    readers: &Readers,
    id: &DocumentId,
    request: ReadRequest,
    on_progress: impl FnMut(Vec<u8>),
) -> Result<Result<(Reading, Spool), Irregular>, String> {
    let spool = Spool::new_in(&kb.config.kb_folder()).map_err(|cause| cause.to_string())?;
    let task = ReadTask::Stream { file: kb.kept.file(id).into(), spool: spool.path().into() };
    let answer = readers.answer(&encode(&ReadRequest { task, ..request }), on_progress).await;
    Ok(decode::<Result<Result<Reading, Irregular>, String>>(&answer)??
        .map(|reading| (reading, spool)))
}

/// Appends the bytes. The error is the cause, without the document's name.
pub(super) fn read_into(kb: &Kb, original: &Original, bytes: &mut Vec<u8>) -> Result<(), String> {
    let Err(flaw) = kb.kept.read_into(&original.document, bytes) else { return Ok(()) };
    let start = bytes.len();
    for path in &original.paths {
        if sources::read_into(path, bytes).is_ok()
            && DocumentId::of(&blake3::hash(&bytes[start..])) == original.document
        {
            return Ok(());
        }
        bytes.truncate(start);
    }
    Err(lack(original, &flaw))
}

/// Makes sure that the bytes are kept whole, taking them from a path if need be.
/// The inner error says why they are not.
pub fn secure(kb: &Kb, original: &Original) -> Result<Result<(), String>> {
    let id = &original.document;
    let secured = tokio::task::block_in_place(|| {
        let Err(flaw) = kb.kept.check(id) else { return Ok(Ok(())) };
        for file in original.paths.iter().filter_map(|path| sources::open(path).ok()) {
            if kb.kept.keep(id, file)? {
                return Ok(Ok(()));
            }
        }
        Ok(Err(lack(original, &flaw)))
    });
    let secured = secured.map_err(StoreError::at(&kb.kept.file(id)))?;
    if original.kept != Some(true) {
        kb.kept.sync()?;
        kb.catalog.write(|tx| tx.note_kept(id, secured.is_ok()))?;
    }
    Ok(secured)
}

/// As [`secure`], for documents that matter less than the work in hand, which goes on without them.
pub(super) fn try_to_secure(kb: &Kb, originals: &[Original]) -> Result<()> {
    for original in originals {
        if let Err(cause) = secure(kb, original) {
            let message = format!("{}: its bytes could not be kept: {cause}", original.name);
            kb.catalog.write(|tx| tx.log(Severity::Warning, "document", &message))?;
        }
    }
    Ok(())
}

/// Why the knowledgebase cannot give a document's bytes, and what would put that right.
pub(super) fn lack(original: &Original, flaw: &KeptFlaw) -> String {
    let what = match (original.kept, flaw) {
        (None | Some(false), KeptFlaw::Missing) => {
            "it was stored before Strata kept documents".to_owned()
        }
        _ => format!("its kept file {flaw}"),
    };
    match original.wanted {
        true => format!("{what}; ingest the same file again, from any folder"),
        false => format!(
            "of its earlier edition {}, {what}; only a backup can supply it",
            original.document
        ),
    }
}

/// Deletes the bytes that nothing needs. The transaction must be a write, so that no document is
/// added meanwhile.
pub(super) fn sweep(kb: &Kb, tx: &Tx<'_>) -> Result<()> {
    let living = tx.living_documents()?;
    let pending: HashSet<DocumentId> =
        tx.pending_documents()?.into_iter().map(|(id, _)| id).collect();
    kb.kept.sweep(|id, whole| if whole { living.contains(id) } else { pending.contains(id) })
}

/// As [`sweep`], for one document that has failed or been removed while it was being read.
pub(super) fn release(kb: &Kb, tx: &Tx<'_>, id: &DocumentId) -> Result<()> {
    if tx.is_living(id)? { Ok(()) } else { kb.kept.delete(id) }
}
