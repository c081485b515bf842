//! The default advisor: deterministic, offline, and built on general evidence about names and
//! values.
//!
//! Matching and modelling read only the fields of a family that are the same whatever order its
//! tables arrived in, and never its description.

mod align;
mod concept;
mod confirm;
mod describe;
mod fit;
mod links;
mod naming;
mod pairing;
mod propose;
mod roles;
mod scope;
mod slot;
mod spread;
mod subject;
mod title;
mod trim;
mod type_names;

use std::collections::BTreeMap;

use self::concept::Concept;
pub(super) use self::roles::is_amount;
pub(super) use self::spread::lanes;
use super::{Advice, Advisor, CostedProposal, prompt};
use crate::config::TokenLimits;
use crate::matching::Reach;
use crate::model::description::{Account, Description};
use crate::model::family::{Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Question};
use crate::model::proposal::Brief;
use crate::model::snapshot::Snapshot;
use crate::model::table::Table;

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Nothing is sent, but each proposal reports what an LLM would have been sent.
    limits: TokenLimits,
}

impl Rules {
    pub const NAME: &str = "rules";

    /// Costs nothing, and so can be asked again whenever the family's rows change.
    pub fn description(family: &Family) -> Description {
        describe::describe(family)
    }

    /// The names of a table's columns of amounts, going by that table alone.
    pub fn measures(table: &Table) -> Vec<String> {
        let family = Family::of_table(table);
        let is_measure = |column: &&FamilyColumn| is_amount(column, &family);
        family.columns.iter().filter(is_measure).map(|column| column.name.clone()).collect()
    }

    /// Whether two parts of a family that has no header are about the same thing.
    pub fn are_kin(a: &Family, b: &Family) -> bool {
        fit::are_kin(&Concept::of_family(a), &Concept::of_family(b))
    }

    pub fn new(limits: TokenLimits) -> Self {
        Self { limits }
    }
}

impl Advisor for Rules {
    fn name(&self) -> String {
        Self::NAME.to_owned()
    }

    fn reach(&self) -> Reach {
        Reach::Namesakes
    }

    fn describe<'a>(&'a self, snapshots: &'a [Snapshot]) -> Advice<'a, Vec<Account>> {
        let accounts = snapshots.iter().map(|snapshot| Self::description(&snapshot.family).into());
        Box::pin(async move { Ok(accounts.collect()) })
    }

    fn confirm<'a>(
        &'a self,
        questions: &'a [Question],
        families: &'a BTreeMap<FamilyId, Family>,
    ) -> Advice<'a, Vec<Vec<Match>>> {
        Box::pin(async move { Ok(confirm::confirm(questions, families)) })
    }

    fn propose<'a>(&'a self, brief: Brief<'a>) -> Advice<'a, CostedProposal> {
        Box::pin(async move {
            let budget = prompt::estimate(brief, self.limits);
            Ok(CostedProposal { proposal: propose::propose(brief), budget })
        })
    }
}
