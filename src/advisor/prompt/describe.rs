//! The prompt that asks what some families mean.

use itertools::Itertools;

use super::{LlmTask, Prompt, ReplySize, position, sketch};
use crate::model::family::FamilyColumn;
use crate::model::snapshot::Snapshot;
use crate::model::words::count;

/// Examples of each column's values, and whole rows to show how they go together.
const VALUES: usize = 4;
pub const ROWS: usize = 4;
/// A wider family is shown in pieces, so that any one fits a small context.
const PIECE_COLUMNS: usize = 24;
/// The columns beyond stay undescribed.
const MOST_COLUMNS: usize = 120;
/// The reply's label, meaning and tags for a family, and its entry for one column.
const REPLY_TOKENS_PER_FAMILY: u64 = 100;
const REPLY_TOKENS_PER_COLUMN: u64 = 30;

/// A family, or some of the columns of a wide one.
#[derive(Debug)]
pub struct FamilyShare<'a> {
    /// The position of its snapshot.
    pub family: usize,
    snapshot: &'a Snapshot,
    columns: Vec<&'a FamilyColumn>,
}

/// Each family gives one at least.
pub fn pieces(snapshots: &[Snapshot]) -> Vec<FamilyShare<'_>> {
    let mut pieces = Vec::new();
    for (family, snapshot) in snapshots.iter().enumerate() {
        let mut printed = snapshot.family.printed().take(MOST_COLUMNS).peekable();
        loop {
            let columns = printed.by_ref().take(PIECE_COLUMNS).collect();
            pieces.push(FamilyShare { family, snapshot, columns });
            if printed.peek().is_none() {
                break;
            }
        }
    }
    pieces
}

pub fn prompt(pieces: &[FamilyShare]) -> Prompt {
    let blocks = pieces.iter().zip(1..).map(|(FamilyShare { snapshot, columns, .. }, id)| {
        let Snapshot { family, rows, .. } = snapshot;
        let described = columns.iter().map(|column| sketch::column(column, VALUES));
        let rows = rows.iter().take(ROWS).zip(1..);
        let rows = rows.map(|(row, n)| format!("row {n}: {}", sketch::row(family, row, columns)));
        let size = format!("f{id} {}", count(family.tables, "table", "tables"));
        [size].into_iter().chain(sketch::titles(family)).chain(described).chain(rows).join("\n  ")
    });
    let widths = pieces.iter().map(|piece| piece.columns.len());
    let tokens = |width| REPLY_TOKENS_PER_FAMILY + REPLY_TOKENS_PER_COLUMN * width as u64;
    Prompt {
        task: LlmTask::Describe,
        data: format!("# Families\n{}", blocks.format("\n")),
        reply: ReplySize {
            tokens: widths.clone().map(tokens).sum(),
            outer: pieces.len(),
            inner: widths.max().unwrap_or(0),
        },
    }
}

/// The piece that a reply means by `id`.
pub fn find<'p, 'a>(pieces: &'p [FamilyShare<'a>], id: &str) -> Option<&'p FamilyShare<'a>> {
    pieces.get(position(id, 'f')?)
}
