//! The prompt that asks what the new wordings of some properties stand for.

use itertools::Itertools;

use super::sketch::{self, PHRASE_CHARS};
use super::{LlmTask, Prompt, ReplySize, position, tokens};
use crate::model::budget::{PromptSize, Subject};
use crate::model::wording::{Wording, Wordings};

/// The wordings of a list that were settled before, for new ones to be aliased to.
const KNOWN: usize = 60;
/// What code has made of one wording of a period.
const READINGS: usize = 3;
/// The reply's frame, and what a wording usually adds, since most need no word.
const REPLY_TOKENS: u64 = 100;
const REPLY_TOKENS_PER_WORDING: u64 = 12;

/// A new wording, with its list.
pub type ListedWording<'a> = (&'a Wordings, &'a Wording);

#[derive(Debug)]
pub struct ValuesPrompt<'a> {
    prompt: Prompt,
    pub size: PromptSize,
    /// The prompt calls them `l1`, `l2` and so on.
    lists: Vec<&'a [ListedWording<'a>]>,
}

impl<'a> ValuesPrompt<'a> {
    /// The entries of one list are together.
    pub fn new(entries: &'a [ListedWording<'a>]) -> Self {
        let lists = entries.chunk_by(|a, b| std::ptr::eq(a.0, b.0)).collect_vec();
        let data = lists.iter().zip(1..).map(|(entries, id)| list(id, entries)).join("\n");
        let size = PromptSize {
            subject: Subject::Wordings,
            items: entries.len(),
            instructions: LlmTask::Values.overhead(),
            families: tokens::at_most(&data),
            ..PromptSize::default()
        };
        let tokens = REPLY_TOKENS + REPLY_TOKENS_PER_WORDING * entries.len() as u64;
        let inner = lists.iter().map(|entries| entries.len()).max().unwrap_or(0);
        let reply = ReplySize { tokens, outer: entries.len(), inner };
        Self { prompt: Prompt { task: LlmTask::Values, data, reply }, size, lists }
    }

    /// The entries of the list `id` that read as `text`.
    pub fn find(&self, id: &str, text: &str) -> impl Iterator<Item = ListedWording<'a>> + use<'a> {
        let list = position(id, 'l').and_then(|at| self.lists.get(at)).copied().unwrap_or_default();
        let shown = sketch::quote(text, PHRASE_CHARS);
        list.iter().copied().filter(move |(_, of)| sketch::quote(&of.text, PHRASE_CHARS) == shown)
    }
}

impl AsRef<Prompt> for ValuesPrompt<'_> {
    fn as_ref(&self) -> &Prompt {
        &self.prompt
    }
}

fn list(id: usize, entries: &[ListedWording]) -> String {
    let Some((list, _)) = entries.first() else { return String::new() };
    let quoted = |text: &String| sketch::quote(text, PHRASE_CHARS);
    let (object_type, property) = (sketch::name(&list.object_type), sketch::name(&list.property));
    let kind = if list.are_periods() { "periods" } else { "labels" };
    let mut lines =
        vec![format!("l{id} {kind} in {object_type}.{property} {}", quoted(&list.about))];
    let mut new = entries.iter().map(|(_, wording)| quoted(&wording.text));
    if list.are_periods() {
        lines.extend(
            new.zip(entries).map(|(text, (_, wording))| format!("{text}: {}", readings(wording))),
        );
    } else {
        let known = list.known.iter().take(KNOWN).map(quoted).join(", ");
        lines.extend((!known.is_empty()).then(|| format!("known: {known}")));
        lines.push(format!("new: {}", new.join(", ")));
    }
    lines.join("\n  ")
}

/// `date 2024-07-01, months 0 or 12`.
fn readings(wording: &Wording) -> String {
    let said = wording.readings.iter().map(|(field, values)| {
        let values = values.iter().take(READINGS).map(|value| value.as_deref().unwrap_or("none"));
        format!("{} {}", field.word(), values.format(" or "))
    });
    Some(said.format(", ").to_string()).filter(|said| !said.is_empty()).unwrap_or("nothing".into())
}
