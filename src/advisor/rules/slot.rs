//! Columns of different families that are to be one property.

use std::collections::{BTreeMap, BTreeSet};

use super::roles::{is_vague, role};
use crate::matching::Signature;
use crate::model::description::ColumnRole;
use crate::model::family::{Family, FamilyColumn};
use crate::model::headers::{is_dated, is_placeholder};
use crate::model::lane::LANE;
use crate::model::names::{is_made, plain};
use crate::model::stats::ColumnStats;

/// A property in the making: at most one column of each family.
#[derive(Clone, Debug)]
pub struct Slot<'a> {
    /// Its name, if it is in the active ontology.
    pub settled: Option<&'a str>,
    pub columns: Vec<SlotColumn<'a>>,
    /// The columns that tidying derived from these, by their endings. They go where these go.
    pub companions: BTreeMap<&'static str, Companion<'a>>,
    /// It is one of the columns that carry a row's period.
    pub is_period: bool,
    pub role: ColumnRole,
    pub stats: ColumnStats,
    pub signature: Signature,
    /// Its header has a period, so that the next edition will not have it.
    pub is_dated: bool,
    pub is_unheaded: bool,
}

impl<'a> Slot<'a> {
    pub fn new(columns: Vec<SlotColumn<'a>>) -> Option<Self> {
        let &(family, fullest) = columns.iter().max_by_key(|(_, column)| column.stats.filled())?;
        let stats = ColumnStats::together(columns.iter().map(|(_, lead)| &lead.stats));
        let mut companions = BTreeMap::<_, Companion<'a>>::new();
        for &(family, lead) in &columns {
            let longer = family.columns.iter().filter(|column| column.name.starts_with(&lead.name));
            for column in longer.filter(|column| follows(column, family)) {
                if let Some((_, ending)) =
                    family.lead_of(column).filter(|(of, _)| of.name == lead.name)
                {
                    let companion = companions.entry(ending).or_default();
                    companion.columns.push((family, column));
                    companion.stats.merge(&column.stats);
                }
            }
        }
        let names: BTreeSet<String> =
            columns.iter().map(|&(of, column)| of.wording(column)).collect();
        Some(Self {
            settled: None,
            is_dated: columns.iter().all(|(_, column)| is_dated(&column.name)),
            is_unheaded: columns.iter().all(|(_, column)| is_placeholder(&column.name)),
            is_period: family.is_period(fullest),
            role: role(fullest, family),
            signature: Signature::new(names.iter().map(String::as_str), &stats),
            columns,
            companions,
            stats,
        })
    }

    pub fn absorb(&mut self, other: Self) {
        if other.stats.filled() > self.stats.filled() {
            self.role = other.role;
        }
        self.is_dated &= other.is_dated;
        self.is_unheaded &= other.is_unheaded;
        self.columns.extend(other.columns);
        self.stats.merge(&other.stats);
        self.signature.absorb(other.signature, &self.stats);
        for (ending, theirs) in other.companions {
            let mine = self.companions.entry(ending).or_default();
            mine.columns.extend(theirs.columns);
            mine.stats.merge(&theirs.stats);
        }
    }

    /// The standard spellings of its labels, if they have any.
    pub fn keys(&self) -> Option<&ColumnStats> {
        self.companions.get("_key").map(|keys| &keys.stats)
    }

    /// Whether none of its names says what is measured.
    pub fn is_vague(&self) -> bool {
        self.is_unheaded || self.signature.names.iter().all(is_vague)
    }

    /// Whether a spread makes any of its columns.
    pub fn is_made(&self) -> bool {
        self.columns.iter().any(|(_, column)| is_made(&column.name))
    }

    pub fn is_spread_label(&self) -> bool {
        self.role == ColumnRole::Label && self.is_made()
    }

    pub fn is_lane(&self) -> bool {
        self.columns.iter().any(|(_, column)| plain(&column.name) == LANE)
    }

    /// Whether having it says anything of what a table is about.
    pub fn is_telling(&self) -> bool {
        let is_side = self.is_unheaded && self.role != ColumnRole::Measure;
        !(self.is_period || self.is_dated || is_side) && self.stats.filled() > 0
    }

    /// Whether unpivoting made it of several printed columns.
    pub fn is_gathered(&self) -> bool {
        self.columns.iter().any(|(_, column)| column.is_gathered())
    }
}

pub type SlotColumn<'a> = (&'a Family, &'a FamilyColumn);

#[derive(Clone, Debug, Default)]
pub struct Companion<'a> {
    pub settled: Option<&'a str>,
    pub columns: Vec<SlotColumn<'a>>,
    pub stats: ColumnStats,
}

/// Whether it is a companion of a column that is none itself.
pub fn follows(column: &FamilyColumn, family: &Family) -> bool {
    family.lead_of(column).is_some_and(|(lead, _)| family.lead_of(lead).is_none())
}
