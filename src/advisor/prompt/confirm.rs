//! The prompt that asks which columns of some candidate groups mean the same thing.
//!
//! A known match, or a cohort of columns with one name and kind, is one entry shown by a
//! representative. So the prompt grows with wordings, not with families.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Prompt, ReplySize, Task, position, sketch};
use crate::model::family::{ColumnRef, Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Question};

/// Examples of a column's values.
const VALUES: usize = 4;
/// Other columns of its family, which say what a bare `rate` or `amount` is of.
const NEIGHBOURS: usize = 6;
/// The reply's frame, and a match for each entry at worst.
const REPLY_TOKENS: u64 = 100;
const REPLY_TOKENS_PER_ENTRY: u64 = 40;

type Families = BTreeMap<FamilyId, Family>;

/// Columns that the model judges as one.
#[derive(Debug)]
pub struct Entry<'a> {
    /// Its question's position in the batch.
    pub question: usize,
    pub members: Vec<&'a ColumnRef>,
    pub known: Option<&'a Match>,
}

#[derive(Debug)]
pub struct Sheet<'a> {
    pub prompt: Prompt,
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Sheet<'a> {
    pub fn new(questions: &'a [Question], families: &Families) -> Self {
        let (mut lines, mut entries, mut largest) = (Vec::new(), Vec::new(), 0);
        for (index, question) in questions.iter().enumerate() {
            lines.push(format!("# Group {}", index + 1));
            let before = entries.len();
            for entry in entries_of(index, question, families) {
                if let Some(line) = line(&entry, families) {
                    entries.push(entry);
                    lines.push(format!("c{} {line}", entries.len()));
                }
            }
            largest = largest.max(entries.len() - before);
        }
        let tokens = REPLY_TOKENS + REPLY_TOKENS_PER_ENTRY * entries.len() as u64;
        let reply = ReplySize { tokens, outer: entries.len(), inner: largest };
        Self { prompt: Prompt { task: Task::Confirm, data: lines.join("\n"), reply }, entries }
    }

    /// The position in `entries` of the one with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        position(id, 'c').filter(|index| *index < self.entries.len())
    }
}

impl AsRef<Prompt> for Sheet<'_> {
    fn as_ref(&self) -> &Prompt {
        &self.prompt
    }
}

fn entries_of<'a>(index: usize, question: &'a Question, families: &Families) -> Vec<Entry<'a>> {
    let mut cohorts: BTreeMap<_, Vec<&ColumnRef>> = BTreeMap::new();
    for member in &question.newcomers {
        if let Some((_, column)) = find(member, families) {
            cohorts.entry((&member.column, sketch::kind(&column.stats))).or_default().push(member);
        }
    }
    let known = question.known.iter().map(|known| (known.members.iter().collect(), Some(known)));
    let new = cohorts.into_values().map(|members| (members, None));
    known.chain(new).map(|(members, known)| Entry { question: index, members, known }).collect()
}

fn find<'a>(member: &ColumnRef, families: &'a Families) -> Option<(&'a Family, &'a FamilyColumn)> {
    let family = families.get(&member.family)?;
    Some((family, family.column(&member.column)?))
}

fn line(entry: &Entry, families: &Families) -> Option<String> {
    let found = entry.members.iter().filter_map(|member| find(member, families));
    let (family, column) = found.max_by_key(|(family, _)| family.rows)?;
    let mut parts = vec![sketch::column(column, VALUES)];
    if let Some(known) = entry.known {
        parts.push(format!("confirmed as {}", sketch::name(&known.name)));
    } else if entry.members.len() > 1 {
        parts.push(format!("in {} families", entry.members.len()));
    }
    parts.extend(sketch::subject(family).map(|subject| format!("from {subject}")));
    let others = family.names().filter(|name| *name != column.name).take(NEIGHBOURS);
    let others = others.map(sketch::name).join(", ");
    if !others.is_empty() {
        parts.push(format!("beside {others}"));
    }
    Some(parts.join(" | "))
}
