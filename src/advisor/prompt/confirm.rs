//! The prompt that asks which columns of some candidate groups mean the same thing.
//!
//! Each column has a line of its own, so the model vouches only for what it has seen. A known
//! match is one entry, shown by its largest column.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{LlmTask, Prompt, ReplySize, position, sketch};
use crate::model::family::{ColumnRef, Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Question};

/// Examples of a column's values.
const VALUES: usize = 4;
/// Other columns of its family, which say what a bare `rate` or `amount` is of.
const NEIGHBOURS: usize = 6;
/// The reply's frame, and a match for each entry at worst.
const REPLY_TOKENS: u64 = 100;
const REPLY_TOKENS_PER_ENTRY: u64 = 20;

type FamilyLines = BTreeMap<FamilyId, Family>;

/// A column, or a known match.
#[derive(Debug)]
pub struct ListedColumn<'a> {
    /// Its question's position in the batch.
    pub question: usize,
    pub members: Vec<&'a ColumnRef>,
    pub known: Option<&'a Match>,
}

#[derive(Debug)]
pub struct ConfirmPrompt<'a> {
    pub prompt: Prompt,
    pub entries: Vec<ListedColumn<'a>>,
}

impl<'a> ConfirmPrompt<'a> {
    pub fn new(questions: &'a [Question], families: &FamilyLines) -> Self {
        let (mut lines, mut entries, mut largest) = (Vec::new(), Vec::new(), 0);
        for (index, question) in questions.iter().enumerate() {
            lines.push(format!("# Group {}", index + 1));
            let before = entries.len();
            for entry in entries_of(index, question) {
                if let Some(line) = line(&entry, families) {
                    entries.push(entry);
                    lines.push(format!("c{} {line}", entries.len()));
                }
            }
            largest = largest.max(entries.len() - before);
        }
        let tokens = REPLY_TOKENS + REPLY_TOKENS_PER_ENTRY * entries.len() as u64;
        let reply = ReplySize { tokens, outer: entries.len(), inner: largest };
        Self { prompt: Prompt { task: LlmTask::Confirm, data: lines.join("\n"), reply }, entries }
    }

    /// The position in `entries` of the one with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        position(id, 'c').filter(|index| *index < self.entries.len())
    }
}

impl AsRef<Prompt> for ConfirmPrompt<'_> {
    fn as_ref(&self) -> &Prompt {
        &self.prompt
    }
}

fn entries_of(index: usize, question: &Question) -> Vec<ListedColumn<'_>> {
    let known = question.known.iter().map(|known| (known.members.iter().collect(), Some(known)));
    let new = question.newcomers.iter().sorted_by_key(|member| &member.column);
    let entries = known.chain(new.map(|member| (vec![member], None)));
    entries.map(|(members, known)| ListedColumn { question: index, members, known }).collect()
}

fn find<'a>(
    member: &ColumnRef,
    families: &'a FamilyLines,
) -> Option<(&'a Family, &'a FamilyColumn)> {
    let family = families.get(&member.family)?;
    Some((family, family.column(&member.column)?))
}

fn line(entry: &ListedColumn, families: &FamilyLines) -> Option<String> {
    let found = entry.members.iter().filter_map(|member| find(member, families));
    let (family, column) = found.max_by_key(|(family, _)| family.rows)?;
    let mut parts = vec![sketch::column(column, VALUES)];
    parts.extend(entry.known.map(|known| format!("confirmed as {}", sketch::name(&known.name))));
    parts.extend(sketch::subject(family).map(|subject| format!("from {subject}")));
    let others = family.printed().filter(|other| other.name != column.name).take(NEIGHBOURS);
    let others = others.map(|other| sketch::name(&other.name)).join(", ");
    if !others.is_empty() {
        parts.push(format!("beside {others}"));
    }
    Some(parts.join(" | "))
}
