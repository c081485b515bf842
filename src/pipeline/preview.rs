//! What decisions would come to, worked out without making them.

use color_eyre::eyre::{OptionExt, Result, bail, eyre};
use itertools::Itertools;

use super::reader::{READS_OTHERWISE, ReadTask, Readers};
use super::{Kb, decide, originals, query, trace};
use crate::model::correction::{Correction, LayoutChange, Offered};
use crate::model::effect::{Comparison, ViewEffect};
use crate::model::ids::{DecisionId, DocumentId};
use crate::model::ontology::ObjectType;
use crate::model::preview::{Preview, ROWS_SHOWN};
use crate::model::recipe::READER;
use crate::model::review::{Action, Settlement};
use crate::model::rows::Rows;
use crate::model::words::count;
use crate::store::warehouse::select;

/// The most views whose effects are spelt out.
const NAMED_VIEWS: usize = 3;

/// Tells what the actions would come to, or why they would be refused. For changes to the model it
/// then tells that again with their rows, which are in the warehouse and so may be long in coming.
pub async fn of(kb: &Kb, actions: &[Action], tell: impl Fn(Result<Preview>)) {
    match (of_edits(kb, actions.to_vec()), actions.first().and_then(|first| to_try(kb, first))) {
        (Err(refusal), _) => tell(Err(refusal)),
        (Ok(_), Some((document, correction))) => {
            tell(of_corrections(kb, &document, &[correction]).await)
        }
        (Ok(rehearsal), None) => {
            tell(Ok(rehearsal.preview.clone()));
            rehearsal.with_rows(kb).await.map(Ok).map(tell);
        }
    }
}

/// The correction of a table that an action makes, or makes again, which must first be tried.
pub fn to_try(kb: &Kb, action: &Action) -> Option<(DocumentId, Correction)> {
    let Action::Settle { item, verdict: Settlement::Accept } = action else {
        return action
            .to_try()
            .map(|(document, correction)| (document.clone(), correction.clone()));
    };
    let (document, lapse) = kb.catalog.read(|tx| tx.lapse_of(*item)).ok()??;
    to_try(kb, &Action::Correct { document, correction: lapse.renewed? })
}

/// Reads the document with and without the last of `corrections`, none of which is logged yet.
/// The error says why that one is refused.
pub async fn of_corrections(
    kb: &Kb,
    document: &DocumentId,
    corrections: &[Correction],
) -> Result<Preview> {
    let Some(correction) = corrections.last() else { return Ok(Preview::default()) };
    let reading = trace::reading_of(kb, document)?;
    let (name, is_current) = (&reading.showing.name, reading.recipe.reader == READER);
    let (original, request, extraction, others) = kb.catalog.read(|tx| {
        let mut request = originals::as_before(tx, &reading.recipe, ReadTask::Tables)?;
        // While another correction is on its way, the stored tables are no measure.
        let standing = tx.corrections_for(document)?;
        let is_settled = corrections.len() == 1
            && standing.iter().all(|one| {
                reading.recipe.offered.contains(&one.id) || one.correction.like().is_some()
            })
            && reading.recipe.corrections.iter().all(|id| standing.iter().any(|one| one.id == *id))
            && tx.unversioned_corrections()?.is_empty();
        request.task = ReadTask::Preview {
            digests: reading.digests().filter(|_| is_settled).unwrap_or_default(),
        };
        let next = standing.last().map_or(0, |last| last.id.0) + 1;
        let tried = (next..).map(DecisionId).zip(corrections.iter().cloned());
        let tried = tried.map(|(id, correction)| Offered { id, correction });
        request.corrections = standing.into_iter().chain(tried).collect();
        let others =
            correction.like().map(|likeness| tx.others_with(likeness, document)).transpose()?;
        let extraction = originals::extraction(tx, &reading, &request)?;
        Ok((tx.original(document)?, request, extraction, others))
    })?;
    if !is_current || reading.recipe.vocabulary != kb.config.packs()?.digest() {
        bail!("{name} was read by an older reader or with other words; `strata reread` it first");
    }
    if matches!(correction, Correction::ReadPage(page) if *page > reading.pages) {
        bail!("{name} has only {}", count(reading.pages, "page", "pages"));
    }
    let request = match extraction {
        Some(extraction) => Ok(request.with_extraction(&extraction)),
        None => originals::with_bytes(kb, &original.ok_or_eyre(READS_OTHERWISE)?, &request),
    };
    let answer = async { Readers::ask_once(kb.config.page_timeout, &request?).await };
    let mut preview: Preview = answer.await.map_err(|cause: String| match correction {
        Correction::Layout { change: LayoutChange::JoinPrevious, .. } => {
            eyre!("{name}: {cause}; only tables whose columns line up can be joined")
        }
        Correction::ReadPage(_) => {
            eyre!("{name}: {cause}; only a PDF has lines outside its tables")
        }
        _ => eyre!("{name}: {cause}"),
    })?;
    preview.effects.extend(others.map(|others| match others.len() {
        0 => "It also holds for tables like this one in documents to come.".to_owned(),
        some => format!(
            "It also holds in {}, whose changes and findings are not shown here, and in those to come.",
            count(some, "other document", "other documents")
        ),
    }));
    Ok(preview)
}

struct Rehearsal {
    preview: Preview,
    /// For the rows that would come to the first view, and its properties that change.
    select: Option<(String, Vec<String>)>,
}

/// The error says why the first of `actions` is refused, if all are.
fn of_edits(kb: &Kb, actions: Vec<Action>) -> Result<Rehearsal> {
    kb.catalog.rehearse(|tx| {
        let mut staged = decide::stage(tx, actions)?;
        if staged.done.is_empty() && !staged.refused.is_empty() {
            return Err(staged.refused.swap_remove(0));
        }
        let (before, after) = (&staged.base.ontology, &staged.ontology);
        let tables = tx.tables_in_selections([before, after])?;
        let comparison = Comparison { before, after, families: &staged.families, tables: &tables };
        let (effects, mut preview) = (comparison.effects(), Preview::default());
        preview
            .warnings
            .extend(staged.refused.iter().map(|refusal| format!("Refused: {refusal}.")));
        for (index, effect) in effects.iter().enumerate() {
            let said = format!("The view {} {}.", effect.view(), effect.outcome());
            match effect.rows_after {
                None => preview.warnings.push(said),
                Some(_) if index < NAMED_VIEWS => preview.effects.push(said),
                Some(_) => {}
            }
            preview.warnings.extend(effect.nulls.iter().map(|nulls| format!("{nulls}.")));
        }
        let gaining = effects.first().filter(|first| first.rows_after >= first.rows_before);
        Ok(Rehearsal { preview, select: gaining.and_then(|effect| rows_of(effect, comparison)) })
    })
}

/// The rows of the families that move; or, where only values change, the rows that have those; or else all.
fn rows_of(effect: &ViewEffect, comparison: Comparison<'_>) -> Option<(String, Vec<String>)> {
    let (name, Comparison { before, after, .. }) = (&effect.object_type, comparison);
    let object_type = after.object_types.get(name)?;
    let (moved, staying): (Vec<_>, Vec<_>) =
        after.backing(name).map(|(id, _)| id).partition(|id| comparison.moved().contains(id));
    let columns = |of: &ObjectType| {
        of.properties.iter().map(|is| (is.name.clone(), is.value_type)).collect_vec()
    };
    let same = before.object_types.get(name).filter(|was| columns(was) == columns(object_type));
    let select = match (same, &moved[..]) {
        (Some(was), []) => format!(
            "({}) EXCEPT ALL ({})",
            select(after, object_type, &staying),
            select(before, was, &staying)
        ),
        (None, []) => select(after, object_type, &staying),
        _ => select(after, object_type, &moved),
    };
    let was = |property: &str| before.object_types.get(name).map(|of| of.property(property));
    let changed =
        object_type.properties.iter().filter(|is| was(&is.name).is_some_and(|was| was != Some(is)));
    Some((
        format!("{select} LIMIT {ROWS_SHOWN}"),
        changed.map(|property| property.name.clone()).collect(),
    ))
}

impl Rehearsal {
    /// The preview with its rows: what changes first, and no column that is empty.
    async fn with_rows(self, kb: &Kb) -> Option<Preview> {
        let (sql, changed) = self.select?;
        let rows: Rows = query::run(&kb.config, &sql, ROWS_SHOWN).await.ok()?;
        let rank = |at: usize| match rows.columns[at].name.as_str() {
            name if changed.iter().any(|changed| changed == name) => Some(0),
            "_document" | "_page" => Some(2),
            name => (!name.starts_with('_') && rows.filled(at) > 0).then_some(1),
        };
        let shown =
            (0..rows.columns.len()).filter(|&at| rank(at).is_some()).sorted_by_key(|&at| rank(at));
        Some(Preview { rows: rows.select(&shown.collect_vec()), ..self.preview })
    }
}
