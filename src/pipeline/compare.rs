//! The pipeline's matcher on two files, with no knowledgebase.

use std::path::Path;

use color_eyre::eyre::{Result, bail, eyre};
use serde::Serialize;

use super::Advisors;
use super::reader::Readers;
use crate::config::Config;
use crate::model::family::{Families, Family};
use crate::model::ids::{DocumentId, FamilyId};
use crate::model::recipe::Packs;

/// Two columns that mean the same thing, named by their headers as written.
#[derive(Debug, Serialize)]
pub struct MatchedPair {
    pub source: String,
    pub target: String,
    pub score: f64,
}

/// In the order of the source's columns.
pub async fn compare(config: &Config, source: &Path, target: &Path) -> Result<Vec<MatchedPair>> {
    let (packs, readers) = (config.packs()?, Readers::new(config.page_timeout));
    let read = |file, id| only_family(&readers, &packs, file, id);
    let both = tokio::try_join!(read(source, "a"), read(target, "b"));
    readers.close().await;
    let (source, target) = both?;
    let families: Families =
        [&source, &target].map(|family| (family.id.clone(), family.clone())).into();
    let matching = Advisors::new(config, None)?.match_columns(&families, &[]).await?;

    let matches: Vec<_> = matching.verdicts.iter().flat_map(|verdict| &verdict.matches).collect();
    let pairs = source.columns.iter().filter_map(|column| {
        let is_it = |member: &crate::model::family::ColumnRef| {
            member.family == source.id && member.column == column.name
        };
        let found = matches.iter().find(|found| found.members.iter().any(is_it))?;
        let other = found.members.iter().find(|member| member.family == target.id)?;
        Some(MatchedPair {
            source: column.header.clone(),
            target: target.column(&other.column)?.header.clone(),
            score: found.score,
        })
    });
    Ok(pairs.collect())
}

/// The files may have the same columns, so each family gets an id of its own.
async fn only_family(readers: &Readers, packs: &Packs, file: &Path, id: &str) -> Result<Family> {
    let reading =
        readers.read(file, packs).await.map_err(|cause| eyre!("{}: {cause}", file.display()))?;
    match <[Family; 1]>::try_from(Family::of_document(
        &DocumentId::default(),
        &reading.tables,
        reading.kind,
    )) {
        Ok([family]) if family.headerless => {
            bail!("{}: its table has no header to name the columns by", file.display())
        }
        Ok([family]) => Ok(Family { id: FamilyId(id.to_owned()), ..family }),
        Err(found) => bail!(
            "{}: it should hold one table, and holds {} of different shapes",
            file.display(),
            found.len()
        ),
    }
}
