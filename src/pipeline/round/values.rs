//! The part of a round that asks an LLM about the wordings that it has not seen.

use std::collections::{BTreeSet, HashSet};

use color_eyre::eyre::Result;
use itertools::Itertools;

use super::RunningRound;
use super::input::Input;
use crate::model::activity::Severity;
use crate::model::budget::BudgetReport;
use crate::model::drift::Drift;
use crate::model::long_form::PERIOD;
use crate::model::ontology::Ontology;
use crate::model::wording::{
    self, MOST_PER_PROPERTY, PeriodReadings, Rewording, WordingSurvey, Wordings,
};
use crate::model::words::count;
use crate::pipeline::describer::FAMILIES_PER_HOLD;
use crate::store::catalog::Tx;
use crate::store::warehouse::{HoldStage, Purpose};

/// What is left to record of it.
#[derive(Default)]
pub struct Reworded {
    parked: Vec<(Drift, Rewording)>,
    /// The marks of the wordings that were shown.
    seen: Vec<String>,
}

impl RunningRound<'_> {
    /// Puts into `next` what only new rows would show. A round that has asked for no proposal asks nothing.
    pub(super) async fn reword(
        &self,
        input: &Input,
        next: &mut Ontology,
        costed: &BudgetReport,
    ) -> Result<Reworded> {
        let kb = &self.shared.kb;
        let is_due = costed.sent || input.is_afresh;
        let Some(llm) = self.shared.advisors.llm.as_ref().filter(|_| is_due) else {
            return Ok(Reworded::default());
        };
        let (seen, spoken) =
            kb.catalog.read(|tx| Ok((tx.seen_wordings()?, tx.spoken_wordings()?)))?;
        // A draft is made anew in each round, and has served nothing that must stay.
        let (served, seen) = match input.counters.draft {
            true => (&Ontology::default(), HashSet::new()),
            false => (&input.active.ontology, seen),
        };
        let (families, periods) = (&input.families, &self.read_periods(input, next)?);
        let lists = WordingSurvey { next, served, families, periods }.unseen(&seen);
        let (suggestions, sizes) = llm.values(&lists).await?;
        if !sizes.is_empty() {
            let limits = kb.config.tokens;
            let mut report = BudgetReport {
                budget: limits.budget,
                ceiling: limits.ceiling,
                sent: true,
                ..costed.clone()
            };
            report.prompts.extend(sizes);
            kb.catalog.write(|tx| tx.record_budget(self.id, &report))?;
        }
        Ok(Reworded {
            parked: wording::apply(next, families, (&lists, &suggestions), &spoken),
            seen: lists.iter().flat_map(Wordings::marks).collect(),
        })
    }

    fn read_periods(&self, input: &Input, next: &Ontology) -> Result<PeriodReadings> {
        let placed = next.placements.iter().filter(|(_, placement)| placement.backing().is_some());
        let wholes: BTreeSet<_> = placed.map(|(id, _)| id.whole()).collect();
        let families = wholes.iter().filter_map(|id| input.families.get(id));
        let dated = families.filter(|family| match family.column(PERIOD) {
            Some(column) => column.stats.sample.distinct() <= MOST_PER_PROPERTY as u64,
            None => family.stated.contains(PERIOD),
        });
        let mut periods = PeriodReadings::new();
        for some in dated.collect_vec().chunks(FAMILIES_PER_HOLD) {
            let about = format!("the periods of {}", count(some.len(), "family", "families"));
            let purpose = Purpose::new(HoldStage::Snapshot, about, self.cancel);
            let read: Vec<_> = self.shared.kb.gatekeeper.read_patiently(&purpose, |warehouse| {
                some.iter()
                    .map(|family| warehouse.periods(family, input.counters.last_load))
                    .collect()
            })?;
            for (family, readings) in some.iter().zip(read) {
                for (topic, reading) in readings {
                    let part = topic.map(|topic| family.id.with_topic(&topic));
                    let holder = part.filter(|id| next.placements.contains_key(id));
                    periods
                        .entry(holder.unwrap_or_else(|| family.id.clone()))
                        .or_default()
                        .push(reading);
                }
            }
        }
        Ok(periods)
    }
}

impl Reworded {
    /// Returns whether it has parked anything.
    pub fn record(&self, tx: &Tx<'_>) -> crate::store::Result<bool> {
        tx.see_wordings(&self.seen)?;
        for (drift, rewording) in &self.parked {
            tx.park_rewording(drift, rewording)?;
            tx.log(Severity::Warning, "review", &format!("parked a change that {}", drift.reason))?;
        }
        Ok(!self.parked.is_empty())
    }
}
