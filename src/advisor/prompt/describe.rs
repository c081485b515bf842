//! The prompt that asks what one family means.

use std::ops::Range;

use itertools::Itertools;

use super::sketch::{self, PHRASE_CHARS, VALUE_CHARS};
use super::{Prompt, ReplySize, Task};
use crate::model::profile::Snapshot;

/// Examples of each column's values, and whole rows to show how they go together.
const VALUES: usize = 5;
const ROWS: usize = 3;
/// Captions, and headings of sections.
const TITLES: usize = 3;
/// The reply's label, meaning and tags, and its entry for one column.
const REPLY_TOKENS: u64 = 200;
const REPLY_TOKENS_PER_COLUMN: u64 = 50;

/// Asks about the `columns` at these positions, which are all of them unless the family is too wide.
pub fn prompt(snapshot: &Snapshot, columns: Range<usize>) -> Prompt {
    let family = &snapshot.family;
    let mut lines = vec!["# Family".to_owned()];
    for (title, sample) in [("Captions", &family.captions), ("Sections", &family.sections)] {
        if sample.distinct() > 0 {
            lines.push(format!("{title}: {}", sketch::samples(sample, TITLES, PHRASE_CHARS)));
        }
    }
    lines.push("# Columns".to_owned());
    lines.extend(family.columns[columns.clone()].iter().map(|column| {
        let header = sketch::quote(&column.header, PHRASE_CHARS);
        format!("{}, headed {header}", sketch::column(column, VALUES))
    }));
    lines.push("# Some rows".to_owned());
    lines.extend(snapshot.rows.iter().take(ROWS).map(|row| {
        let cells = row.iter().skip(columns.start).take(columns.len());
        cells.map(|cell| sketch::quote(cell, VALUE_CHARS)).join(", ")
    }));
    let tokens = REPLY_TOKENS + REPLY_TOKENS_PER_COLUMN * columns.len() as u64;
    Prompt {
        task: Task::Describe,
        data: lines.join("\n"),
        reply: ReplySize { tokens, outer: columns.len(), inner: 0 },
    }
}
