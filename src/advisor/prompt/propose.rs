//! `propose` prompts: each family once, in batches that keep to the budget.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use super::listing::{self, Listing};
use super::ontology::OntologySection;
use super::{LlmTask, Prompt, PromptText, Room, position, sketch};
use crate::config::TokenLimits;
use crate::model::budget::{BudgetReport, PromptSize};
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::matches::Match;
use crate::model::proposal::Brief;

/// When all do not fit, the current ontology gets this fraction of a prompt's data, and the
/// matches at least that one.
const ONTOLOGY_SHARE: u64 = 3;
const MATCHES_SHARE: u64 = 8;

/// What an LLM would be sent for `brief`, before any second asking or merge.
pub fn estimate(brief: Brief, limits: TokenLimits) -> BudgetReport {
    let planner = Planner::new(brief, limits);
    let batches = planner.batches(brief.novel, Asking::First);
    planner.report(batches.into_iter().map(|batch| batch.size).collect())
}

#[derive(Clone, Copy, Debug)]
pub enum Asking {
    First,
    /// At temperature 0 the same request gets the same reply, so this one is worded differently.
    Again,
    /// Only to see that the server takes the request.
    Probe,
}

impl Asking {
    fn heading(self) -> PromptText {
        PromptText::one(String::from(match self {
            Self::First => "# Families to place",
            Self::Again => "# Families that your last reply left out. Place every one.",
            Self::Probe => {
                "# This only tests the connection. Place none, and reply with empty lists."
            }
        }))
    }
}

/// One `propose` prompt.
#[derive(Debug)]
pub struct Batch<'a> {
    pub prompt: Prompt,
    pub size: PromptSize,
    /// The prompt calls them `f1`, `f2` and so on.
    pub families: Vec<&'a Family>,
    asking: Asking,
}

#[derive(Debug)]
pub struct Planner<'a> {
    brief: Brief<'a>,
    limits: TokenLimits,
    outline: OntologySection<'a>,
    /// Each family's matches, by position in the brief.
    matches: HashMap<&'a FamilyId, Vec<usize>>,
}

impl<'a> Planner<'a> {
    pub fn new(brief: Brief<'a>, limits: TokenLimits) -> Self {
        let members = brief.matches.iter().enumerate().flat_map(|(index, found)| {
            found.members.iter().map(move |member| (&member.family, index))
        });
        Self {
            brief,
            limits,
            outline: OntologySection::new(brief),
            matches: members.into_group_map(),
        }
    }

    /// Prompts that list each of `families` once. Only a budget too small for the instructions
    /// and one column is ever exceeded.
    pub fn batches(&self, families: &[&'a Family], asking: Asking) -> Vec<Batch<'a>> {
        let mut families = families.to_vec();
        // Families that start alike share a batch, which leaves less to the merge.
        families.sort_by(|a, b| a.names().cmp(b.names()));
        self.pack(&families, asking, Room::within(self.limits))
    }

    /// Smaller prompts for a batch that proved too large, or `None` if it can shrink no further.
    pub fn split(&self, batch: &Batch<'a>) -> Option<Vec<Batch<'a>>> {
        let (families, asking) = (&batch.families, batch.asking);
        if families.len() == 1 {
            let smaller = self.pack(families, asking, Room::half_of(&batch.prompt));
            return smaller
                .iter()
                .all(|b| b.size.estimated() < batch.size.estimated())
                .then_some(smaller);
        }
        let room = Room { prompt: batch.size.estimated(), reply: batch.prompt.reply.tokens };
        let halves = families.chunks(families.len().div_ceil(2));
        Some(halves.flat_map(|half| self.pack(half, asking, room)).collect())
    }

    /// The family, new or placed, that a reply to `batch` means by `id`.
    pub fn family(&self, batch: &Batch<'a>, id: &str) -> Option<&'a Family> {
        match position(id, 'f') {
            Some(index) => batch.families.get(index).copied(),
            None => self.brief.families.get(self.outline.placed(id)?),
        }
    }

    /// A report on `prompts`, as not sent.
    pub fn report(&self, prompts: Vec<PromptSize>) -> BudgetReport {
        let tables = |family: &Family| family.tables * listing::cost(family, self.brief);
        let tables: u64 = self.brief.families.values().map(tables).sum();
        BudgetReport {
            budget: self.limits.budget,
            ceiling: self.limits.ceiling,
            sent: false,
            prompts,
            per_table_tokens: LlmTask::Propose.overhead() + self.outline.full_tokens() + tables,
        }
    }

    fn pack(&self, mut families: &[&'a Family], asking: Asking, room: Room) -> Vec<Batch<'a>> {
        let data = room.prompt.saturating_sub(LlmTask::Propose.overhead());
        let ontology = self.outline.full_tokens().min(data / ONTOLOGY_SHARE);
        let matches = if self.matches.is_empty() { 0 } else { data / MATCHES_SHARE };
        let mut batches = Vec::new();
        while !families.is_empty() {
            let left = Room { prompt: data - ontology - matches, ..room };
            let listing = Listing::fill(asking.heading(), families, self.brief, left);
            let (listed, rest) = families.split_at(listing.families);
            let ontology = self.outline.section(listed, ontology);
            let left = data.saturating_sub(ontology.tokens + listing.lines.tokens);
            let matches = self.matches_section(listed, left);
            let size = PromptSize {
                items: listed.len(),
                instructions: LlmTask::Propose.overhead(),
                ontology: ontology.tokens,
                families: listing.lines.tokens,
                matches: matches.tokens,
                ..PromptSize::default()
            };
            let prompt = Prompt {
                task: LlmTask::Propose,
                reply: listing.reply(),
                data: [ontology.text, listing.lines.text, matches.text].concat(),
            };
            batches.push(Batch { prompt, size, families: listed.to_vec(), asking });
            families = rest;
        }
        batches
    }

    fn matches_section(&self, batch: &[&Family], limit: u64) -> PromptText {
        let ids: HashMap<&FamilyId, usize> = batch.iter().map(|f| &f.id).zip(1..).collect();
        let relevant = batch.iter().filter_map(|family| self.matches.get(&family.id)).flatten();
        let relevant: BTreeSet<usize> = relevant.copied().collect();
        let mut section = PromptText::one("# Matches".to_owned());
        let mut any = false;
        for index in relevant {
            if let Some(line) = self.match_line(&self.brief.matches[index], &ids) {
                any |= section.push_within(&line, limit);
            }
        }
        if any { section } else { PromptText::default() }
    }

    /// `pay (f1, f2) = wage (f3) = salary (Salary)`. A match of one name says nothing new.
    fn match_line(&self, found: &Match, ids: &HashMap<&FamilyId, usize>) -> Option<PromptText> {
        let mut names: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for member in &found.members {
            let placement = || self.brief.ontology.placements.get(&member.family)?.backing();
            if let Some(id) = ids.get(&member.family) {
                names.entry(&member.column).or_default().insert(format!("f{id}"));
            } else if let Some((object_type, mapping)) = placement()
                && let Some(property) = mapping.get(&member.column)
            {
                names.entry(property).or_default().insert(sketch::name(object_type).into_owned());
            }
        }
        let mut sides = names.iter().map(|(name, holders)| {
            format!("{} ({})", sketch::name(name), holders.iter().join(", "))
        });
        (names.len() > 1).then(|| PromptText::one(sides.join(" = ")))
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{self, Corpus};
    use super::*;

    fn limits(budget: u64) -> TokenLimits {
        TokenLimits { budget, ..TokenLimits::default() }
    }

    #[test]
    fn a_prompt_grows_with_shapes_and_not_with_tables() {
        let mut corpus = Corpus::of(23);
        let few = estimate(corpus.brief(&corpus.novel()), TokenLimits::default());
        corpus.families.values_mut().for_each(|family| family.tables = 900);
        let many = estimate(corpus.brief(&corpus.novel()), TokenLimits::default());
        assert_eq!((many.sent, many.prompts.len(), many.prompts[0].items), (false, 1, 23));
        assert!(many.largest() < few.largest() * 11 / 10);
        assert!(many.per_table_tokens > 100 * many.largest());
    }

    #[test]
    fn every_section_keeps_to_the_budget_and_every_family_is_listed_once() {
        let mut corpus = Corpus::of(600);
        corpus.place(300);
        corpus.match_amounts();
        let novel = corpus.novel();
        let planner = Planner::new(corpus.brief(&novel), limits(4_000));
        let batches = planner.batches(&novel, Asking::First);
        for Batch { prompt, size, .. } in &batches {
            assert!(prompt.tokens() <= size.estimated() && size.estimated() <= 4_000, "{size:?}");
            assert!(size.ontology > 0);
        }
        let listed = batches.iter().flat_map(|batch| &batch.families).map(|family| &family.id);
        assert!(listed.sorted().eq(novel.iter().map(|family| &family.id)));
    }

    #[test]
    fn a_small_context_keeps_room_for_the_reply() {
        let corpus = Corpus::of(40);
        let novel = corpus.novel();
        let limits = TokenLimits { ceiling: 4_096, ..TokenLimits::default() };
        let batches = Planner::new(corpus.brief(&novel), limits).batches(&novel, Asking::First);
        assert!(batches.len() > 1);
        assert!(batches.iter().all(|b| b.prompt.tokens() + b.prompt.reply.tokens <= 4_096));
    }

    #[test]
    fn a_very_wide_family_is_listed_by_its_first_columns() {
        let names = (0..3_000).map(|n| format!("reading_{n}")).collect_vec();
        let columns = names.iter().map(|name| (name.as_str(), "1.5")).collect_vec();
        let corpus = Corpus::with([fixtures::family(&columns)]);
        let report = estimate(corpus.brief(&corpus.novel()), limits(3_000));
        assert!(report.prompts.len() == 1 && report.largest() <= 3_000, "{report:?}");
    }

    #[test]
    fn a_cut_ontology_keeps_the_object_types_that_share_column_names() {
        let mut corpus = Corpus::of(200);
        corpus.place(200);
        let (name, last) = corpus.ontology.object_types.last_key_value().unwrap();
        let (name, column) = (name.clone(), last.properties[1].name.clone());
        let newcomer = fixtures::family(&[(&column, "7")]);
        corpus.families.insert(newcomer.id.clone(), newcomer);
        let novel = corpus.novel();
        let batches =
            Planner::new(corpus.brief(&novel), limits(3_000)).batches(&novel, Asking::First);
        assert!(batches[0].prompt.data.lines().nth(1).unwrap().starts_with(&name));
    }

    #[test]
    fn a_match_names_new_columns_and_current_properties() {
        let mut corpus = Corpus::with([
            fixtures::family(&[("grade", "A"), ("pay", "10")]),
            fixtures::family(&[("grade", "B"), ("wage", "12")]),
        ]);
        corpus.place(1);
        corpus.match_amounts();
        let novel = corpus.novel();
        let planner = Planner::new(corpus.brief(&novel), TokenLimits::default());
        let data = planner.batches(&novel, Asking::First).remove(0).prompt.data;
        let line = data.lines().last().unwrap();
        assert!(["pay (Type0) = wage (f1)", "pay (f1) = wage (Type0)"].contains(&line), "{data}");
    }
}
