//! The prompt that asks which of the batches' ObjectTypes are one concept.

use itertools::Itertools;

use super::sketch::{self, PHRASE_CHARS};
use super::{LlmTask, Prompt, PromptText, ReplySize, Room, position};
use crate::model::budget::{PromptSize, Subject};
use crate::model::ontology::Ontology;
use crate::model::proposal::ProposedType;

/// Ever shorter summaries, tried until all fit: properties listed, and characters of description.
const DETAIL: [(usize, usize); 4] = [(40, PHRASE_CHARS), (12, 40), (4, 0), (0, 0)];
/// The reply's frame, and its share for each ObjectType.
const REPLY_TOKENS: u64 = 200;
const REPLY_TOKENS_PER_TYPE: u64 = 80;

#[derive(Debug)]
pub struct Summaries {
    pub prompt: Prompt,
    pub size: PromptSize,
}

impl Summaries {
    /// Summarises `types` within `room`. If even their names do not fit, the last are left out, and
    /// so stay as proposed.
    pub fn new(types: &[ProposedType], current: &Ontology, room: Room) -> Self {
        let limit = room.prompt.saturating_sub(LlmTask::Merge.overhead());
        let (mut lines, mut items) = (PromptText::default(), 0);
        for detail in DETAIL {
            lines = PromptText::one("# Proposed ObjectTypes".to_owned());
            let summaries = types.iter().zip(1..).map(|(t, id)| summary(id, t, current, detail));
            items = summaries.take_while(|summary| lines.push_within(summary, limit)).count();
            if items == types.len() {
                break;
            }
        }
        let size = PromptSize {
            subject: Subject::ObjectTypes,
            items,
            instructions: LlmTask::Merge.overhead(),
            families: lines.tokens,
            ..PromptSize::default()
        };
        let widest = types.iter().map(|proposed| proposed.properties.len()).max().unwrap_or(0);
        let reply = ReplySize {
            tokens: room.reply.min(REPLY_TOKENS + REPLY_TOKENS_PER_TYPE * items as u64),
            outer: items,
            inner: items.max(widest),
        };
        Self { prompt: Prompt { task: LlmTask::Merge, data: lines.text, reply }, size }
    }

    /// The position of the ObjectType that a reply means by `id`.
    pub fn position(&self, id: &str) -> Option<usize> {
        position(id, 't').filter(|index| *index < self.size.items)
    }
}

fn summary(
    id: usize,
    proposed: &ProposedType,
    current: &Ontology,
    (properties, chars): (usize, usize),
) -> PromptText {
    let mut parts = vec![format!("t{id} {}", sketch::name(&proposed.name))];
    let existing = current.object_types.get(&proposed.name);
    parts.extend(existing.map(|_| "current".to_owned()));
    if chars > 0 {
        parts.push(sketch::quote(&proposed.description, chars));
    }
    if properties > 0 {
        let old = existing.into_iter().flat_map(|t| &t.properties).map(|property| &property.name);
        let names = old.chain(proposed.properties.iter().map(|property| &property.name)).unique();
        parts.push(names.take(properties).map(|name| sketch::name(name)).join(", "));
    }
    PromptText::one(parts.join(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_lose_detail_before_any_is_left_out() {
        let proposed = |n| ProposedType {
            name: format!("Rate{n}"),
            description: "What an employee is paid for each hour of some kind of work".to_owned(),
            ..ProposedType::default()
        };
        let types = (0..100).map(proposed).collect_vec();
        let within =
            |prompt| Summaries::new(&types, &Ontology::default(), Room { prompt, reply: 900 });
        let (ample, tight, tiny) = (within(9_000), within(2_000), within(1_000));
        assert!(
            ample.prompt.data.contains("each hour") && !tight.prompt.data.contains("each hour")
        );
        assert!(tight.size.items == 100 && tight.size.estimated() <= 2_000);
        assert!(tiny.size.items < 100 && tiny.size.estimated() <= 1_000);
        assert_eq!((tiny.position("t1"), tiny.position("t100")), (Some(0), None));
    }
}
