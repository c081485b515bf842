//! Settles candidate groups from earlier verdicts, and finds what is left to ask.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::candidates::Group;
use crate::model::family::ColumnRef;
use crate::model::matches::{Match, Members, Question, Verdict};

/// The verdicts of the last round.
#[derive(Debug)]
pub struct Cache<'a> {
    verdicts: &'a [Verdict],
    position_of: HashMap<&'a ColumnRef, usize>,
}

#[derive(Debug, PartialEq)]
pub enum GroupStanding {
    /// The group is unchanged, or has only lost members. These are its matches.
    Settled(Vec<Match>),
    Open(Question),
}

impl<'a> Cache<'a> {
    pub fn new(verdicts: &'a [Verdict]) -> Self {
        let positions = verdicts.iter().enumerate().flat_map(|(position, verdict)| {
            verdict.group.iter().map(move |member| (member, position))
        });
        Self { verdicts, position_of: positions.collect() }
    }

    pub fn standing(&self, group: &Group) -> GroupStanding {
        let Some(earlier) = self.closest(&group.members) else {
            return GroupStanding::Open(Question {
                known: vec![],
                newcomers: group.members.clone(),
            });
        };
        let known = earlier.matches.iter().filter_map(|found| within(found, &group.members));
        let known = known.collect_vec();
        if group.members.is_subset(&earlier.group) {
            return GroupStanding::Settled(known);
        }
        // A newcomer may be the partner that an unmatched column lacked, so those that it
        // resembles are put to the advisor with it.
        let resembled = with_neighbours(group, group.members.difference(&earlier.group));
        let newcomers = group.members.iter().filter(|member| {
            resembled.contains(member.column.as_str())
                && !known.iter().any(|found| found.members.contains(member))
        });
        GroupStanding::Open(Question { newcomers: newcomers.cloned().collect(), known })
    }

    /// The verdict that covers the most of `members`.
    fn closest(&self, members: &Members) -> Option<&'a Verdict> {
        let counts = members.iter().filter_map(|member| self.position_of.get(member)).counts();
        let best = counts.into_iter().max_by_key(|&(position, count)| (count, Reverse(position)));
        best.map(|(position, _)| &self.verdicts[*position])
    }
}

/// What is left of a match among `members`, if that is still a match.
fn within(found: &Match, members: &Members) -> Option<Match> {
    let members: Members = found.members.intersection(members).cloned().collect();
    (members.len() > 1).then(|| Match { members, name: found.name.clone(), score: found.score })
}

/// The names of `columns`, and the names that the group links to them.
fn with_neighbours<'a>(
    group: &'a Group,
    columns: impl Iterator<Item = &'a ColumnRef>,
) -> BTreeSet<&'a str> {
    let names: BTreeSet<&str> = columns.map(|member| member.column.as_str()).collect();
    let links = group.links.iter().map(|(a, b)| [a.as_str(), b.as_str()]);
    let touching = links.filter(|ends| ends.iter().any(|end| names.contains(end)));
    touching.flatten().chain(names.iter().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::{matched, members};

    fn standing(group: &str, links: &[(&str, &str)]) -> GroupStanding {
        let earlier = [Verdict {
            group: members("a.town b.town c.city d.port e.zone"),
            matches: vec![matched("a.town b.town c.city")],
        }];
        let links = links.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect();
        Cache::new(&earlier).standing(&Group { members: members(group), links })
    }

    #[test]
    fn an_unchanged_group_is_not_asked_again() {
        let settled = GroupStanding::Settled(vec![matched("a.town b.town c.city")]);
        assert_eq!(standing("a.town b.town c.city d.port e.zone", &[]), settled);
    }

    #[test]
    fn a_shrunken_group_inherits_what_is_left_of_its_verdict() {
        let settled = GroupStanding::Settled(vec![matched("a.town c.city")]);
        assert_eq!(standing("a.town c.city d.port", &[]), settled);
        assert_eq!(standing("a.town d.port", &[]), GroupStanding::Settled(vec![]));
    }

    #[test]
    fn a_grown_group_asks_only_about_newcomers_and_the_loose_columns_they_resemble() {
        let links = [("harbour", "port"), ("harbour", "town"), ("town", "zone")];
        let question = Question {
            known: vec![matched("a.town b.town c.city")],
            newcomers: members("d.port f.harbour"),
        };
        let grown = standing("a.town b.town c.city d.port e.zone f.harbour", &links);
        assert_eq!(grown, GroupStanding::Open(question));
    }
}
