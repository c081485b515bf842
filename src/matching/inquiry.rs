//! An open question, cut down to what the advisor needs to see, and the check of its answer.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::content::{Content, ContentKind};
use crate::model::family::{ColumnRef, Family};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Members, Question};
use crate::model::stats::ColumnStats;

/// The same-named newcomers that are shown. It takes two to ask whether namesakes agree, and a
/// third lets one of them differ.
const SHOWN_NAMESAKES: usize = 3;
/// Where none stands for another, so many are shown, and the rest stay unconfirmed.
const MOST_NAMESAKES: usize = 6;

/// How far an advisor's word on a column reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It judges by names and values, and so speaks for the namesakes that have like values.
    Namesakes,
    /// It judges by meaning, and speaks only for the printed columns that it is shown.
    Shown,
}

#[derive(Debug)]
pub struct Inquiry {
    /// What the advisor is shown. Its size does not grow with the number of families.
    pub question: Question,
    known: Vec<Match>,
    /// The newcomers that are not shown, under the one that stands for them.
    followers: HashMap<ColumnRef, Vec<ColumnRef>>,
}

impl Inquiry {
    pub fn new(whole: Question, families: &BTreeMap<FamilyId, Family>, reach: Reach) -> Self {
        let mut cohorts = BTreeMap::<&str, Vec<(&ColumnRef, &ColumnStats)>>::new();
        for member in &whole.newcomers {
            let Some(family) = families.get(&member.family) else { continue };
            let column = family.column(&member.column);
            if let Some(column) =
                column.filter(|of| reach != Reach::Shown || !family.is_derived(of))
            {
                cohorts.entry(&member.column).or_default().push((member, &column.stats));
            }
        }
        let followers: HashMap<_, _> =
            cohorts.into_values().flat_map(|cohort| represent(cohort, reach)).collect();
        let question = Question {
            known: whole.known.iter().map(one_per_name).collect(),
            newcomers: followers.keys().cloned().collect(),
        };
        Self { question, known: whole.known, followers }
    }

    /// Whether it has a column to join to one of another name. Namesakes need no match to share a property.
    pub fn has_rival_names(&self) -> bool {
        let Question { known, newcomers } = &self.question;
        let all = known.iter().flat_map(|found| &found.members).chain(newcomers);
        !newcomers.is_empty() && !all.map(|member| &member.column).all_equal()
    }

    /// The group's matches, given the advisor's answer. Known matches stand whatever it says. A
    /// column that was not asked about, is already matched, or is a second one of its family is
    /// ignored.
    pub fn settle(mut self, answer: Vec<Match>) -> Vec<Match> {
        for Match { members, name, score } in answer {
            let extended = self.known.iter().position(|old| !old.members.is_disjoint(&members));
            let present = extended.iter().flat_map(|position| &self.known[*position].members);
            let mut taken: HashSet<FamilyId> = present.map(|old| old.family.clone()).collect();
            let mut joining = members;
            joining
                .retain(|new| self.followers.contains_key(new) && taken.insert(new.family.clone()));
            if extended.is_none() && joining.len() < 2 {
                continue;
            }
            let followers = joining.iter().filter_map(|new| self.followers.remove(new)).flatten();
            let followers = followers.filter(|new| taken.insert(new.family.clone())).collect_vec();
            joining.extend(followers);
            match extended {
                Some(position) => self.known[position].members.extend(joining),
                None => {
                    let score = if score.is_nan() { 0.0 } else { score.clamp(0.0, 1.0) };
                    self.known.push(Match { members: joining, name, score });
                }
            }
        }
        self.known
    }
}

/// Picks the namesakes to show, one of each kind of value first, and within `reach` gives each of
/// the others to the one whose values are most like its own.
fn represent(
    mut cohort: Vec<(&ColumnRef, &ColumnStats)>,
    reach: Reach,
) -> Vec<(ColumnRef, Vec<ColumnRef>)> {
    let mut seen = HashSet::new();
    let firsts =
        cohort.extract_if(.., |(_, stats)| seen.insert(ContentKind::of(stats))).collect_vec();
    let mut columns = firsts.into_iter().chain(cohort);
    if reach == Reach::Shown {
        return columns.take(MOST_NAMESAKES).map(|(column, _)| (column.clone(), vec![])).collect();
    }
    let mut shown = (columns.by_ref().take(SHOWN_NAMESAKES))
        .map(|(column, stats)| (column, Content::new(stats), Vec::new()))
        .collect_vec();
    for (column, stats) in columns {
        let content = Content::new(stats);
        let likeness = |other: &Content| content.overlap(other) + content.form(other);
        let nearest = shown.iter_mut().max_by(|a, b| likeness(&a.1).total_cmp(&likeness(&b.1)));
        if let Some((_, _, followers)) = nearest {
            followers.push(column.clone());
        }
    }
    shown.into_iter().map(|(column, _, followers)| (column.clone(), followers)).collect()
}

fn one_per_name(found: &Match) -> Match {
    let members: Members = found.members.iter().unique_by(|of| &of.column).cloned().collect();
    Match { members, name: found.name.clone(), score: found.score }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::{by_id, family, matched, members};

    fn inquiry(known: &[&str], newcomers: &str) -> Inquiry {
        within(Reach::Namesakes, known, newcomers)
    }

    fn within(reach: Reach, known: &[&str], newcomers: &str) -> Inquiry {
        let columns = [("town", "Oslo|Cork"), ("city", "Oslo|Cork"), ("port", "Bergen")];
        let families =
            by_id(('a'..='z').map(|id| Family { id: FamilyId(id.into()), ..family(&columns) }));
        let known = known.iter().map(|found| matched(found)).collect();
        Inquiry::new(Question { known, newcomers: members(newcomers) }, &families, reach)
    }

    #[test]
    fn a_few_namesakes_stand_for_the_rest() {
        let all = ('a'..='y').map(|id| format!("{id}.town")).join(" ") + " z.city";
        let inquiry = inquiry(&[], &all);
        assert_eq!(inquiry.question.newcomers, members("a.town b.town c.town z.city"));
        assert_eq!(inquiry.settle(vec![matched("a.town b.town c.town z.city")]), [matched(&all)]);
    }

    #[test]
    fn a_word_on_what_is_shown_reaches_no_further() {
        let towns = ('a'..='y').map(|id| format!("{id}.town")).join(" ");
        assert!(!within(Reach::Shown, &[], &towns).has_rival_names());
        let inquiry = within(Reach::Shown, &[], &format!("{towns} z.city"));
        assert!(inquiry.has_rival_names());
        assert_eq!(
            inquiry.settle(vec![matched("a.town y.town z.city")]),
            [matched("a.town z.city")]
        );
    }

    #[test]
    fn a_known_match_is_shown_in_brief_and_extended_in_full() {
        let inquiry = inquiry(&["a.town b.town c.city"], "b.port d.city");
        assert_eq!(inquiry.question.known, [matched("a.town c.city")]);
        let settled = inquiry.settle(vec![matched("a.town b.port d.city")]);
        assert_eq!(settled, [matched("a.town b.town c.city d.city")]);
    }

    #[test]
    fn an_empty_answer_keeps_what_was_known() {
        let settled = inquiry(&["a.town b.town"], "c.city").settle(vec![]);
        assert_eq!(settled, [matched("a.town b.town")]);
    }

    #[test]
    fn strangers_repeats_and_second_columns_of_a_family_are_ignored() {
        let answer = ["a.city a.town b.town x.town", "c.port y.port", "a.town c.port"].map(matched);
        let settled = inquiry(&[], "a.city a.town b.town c.port").settle(answer.into());
        assert_eq!(settled, [matched("a.city b.town"), matched("a.town c.port")]);
    }
}
