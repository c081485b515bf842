//! Corrections of a whole file's encoding or separator, for which it is read again.

use super::request::ReadAnswer;
use crate::extract::Options;
use crate::model::correction::{Correction, Lapse, LayoutChange, Offered};
use crate::model::grid::SourceKind;

/// Each correction is made only if, without it, the file gives the misread table.
pub fn read(
    body: Vec<u8>,
    mut options: Options,
    corrections: &[Offered],
    read_with: impl Fn(Vec<u8>, &Options) -> Result<ReadAnswer, String>,
) -> Result<ReadAnswer, String> {
    let of_file = corrections.iter().filter_map(|Offered { id, correction }| match correction {
        Correction::Layout { likeness, like, change, .. } if change.is_of_file() => {
            Some((*id, likeness, *like, change))
        }
        _ => None,
    });
    let again = of_file.clone().next().map(|_| body.clone()).unwrap_or_default();
    let mut read = read_with(body, &options)?;
    let (mut applied, mut lapses) = (Vec::new(), Vec::new());
    for (id, likeness, like, change) in of_file {
        let is_text = matches!(read.reading.kind, SourceKind::Csv | SourceKind::Html);
        if !(is_text && read.reading.tables.iter().any(|table| table.likeness == *likeness)) {
            let reason = "the table that showed the fault is no longer printed".to_owned();
            lapses.extend((!like).then_some(Lapse {
                id,
                reason,
                renewed: None,
                page: None,
                at: None,
            }));
            continue;
        }
        match change {
            LayoutChange::Encoding(name) => options.encoding = Some(name.clone()),
            LayoutChange::Separator(separator) => options.separator = u8::try_from(*separator).ok(),
            _ => {}
        }
        applied.push(id);
        read = read_with(again.clone(), &options)?;
    }
    read.reading.recipe.corrections.append(&mut applied);
    read.reading.recipe.corrections.sort_unstable();
    read.reading.lapses.append(&mut lapses);
    Ok(read)
}
