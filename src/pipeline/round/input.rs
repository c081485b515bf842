//! What a round works on: one moment of the catalog.

use std::collections::{BTreeSet, HashSet};

use crate::advisor::Rules;
use crate::model::family::{Families, Family};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Verdict};
use crate::model::ontology::{Ontology, Placement, RawReason};
use crate::model::proposal::Proposal;
use crate::model::succession::Contender;
use crate::model::succession::heirs::{self, Heir};
use crate::store::Result;
use crate::store::catalog::{Active, Counters, Tx};

pub struct Input {
    pub counters: Counters,
    pub active: Active,
    /// What the round builds on: the active ontology, or in a draft only what stewards have placed.
    pub base: Ontology,
    /// With their parts.
    pub families: Families,
    /// The families that have taken their places in `base` from others.
    pub heirs: Vec<Heir>,
    pub verdicts: Vec<Verdict>,
    /// Why a family could not be described.
    pub think_error: Option<String>,
    novel: BTreeSet<FamilyId>,
    /// The families that stewards' corrections bring.
    corrected: BTreeSet<FamilyId>,
    /// The verdicts came from the matcher that is in use.
    same_matcher: bool,
    bases: Families,
}

impl Input {
    pub fn read(tx: &Tx<'_>, matcher: &str) -> Result<Self> {
        let (counters, active) = (tx.counters()?, tx.active()?);
        let families = tx.families_and_parts(&active.ontology)?;
        let mut base = active.ontology.clone();
        if counters.draft {
            base.placements.retain(|id, _| active.ontology.pinned.contains(id));
            base.settle(&families);
        }
        let is_placed = families.keys().all(|family| base.placements.contains_key(family));
        let waiting = if is_placed { Vec::new() } else { tx.waiting_readings()? };
        let waiting: Vec<Contender> =
            waiting.iter().map(|reading| tx.contender(reading)).collect::<Result<_>>()?;
        let corrected = waiting
            .iter()
            .filter(|one| one.corrects())
            .flat_map(|one| one.awaited(&base))
            .collect();
        let heirs =
            if is_placed { Vec::new() } else { place_heirs(tx, waiting, &mut base, &families)? };
        place_kin(&mut base, &families);

        let reconsider = tx.to_reconsider()?;
        let is_novel = |family: &&Family| match base.placements.get(&family.id) {
            _ if family.rows == 0 || family.headerless || base.pinned.contains(&family.id) => false,
            // A steward who placed a whole family placed its later topics with it.
            None if base.pinned.contains(&family.id.whole()) => false,
            _ if family.is_parted() => false,
            None | Some(Placement::RawOnly(RawReason::Headerless | RawReason::Parted)) => true,
            Some(Placement::RawOnly(RawReason::OneOff)) if family.documents > 1 => true,
            Some(Placement::RawOnly(_)) => reconsider.contains(&family.id.whole()),
            Some(Placement::Backing { .. } | Placement::Parked) => false,
        };
        let novel: BTreeSet<FamilyId> =
            families.values().filter(is_novel).map(|family| family.id.clone()).collect();

        let same_matcher = is_matched_by(tx, matcher)?;
        let matching = !novel.is_empty() || !same_matcher;
        Ok(Self {
            verdicts: if matching { tx.verdicts()? } else { Vec::new() },
            bases: if matching { tx.match_bases()? } else { Families::new() },
            think_error: tx.undescribed()?.into_iter().find_map(|family| family.error),
            counters,
            active,
            base,
            families,
            heirs,
            novel,
            corrected,
            same_matcher,
        })
    }

    /// Whether the gate lets a family go wherever it is proposed.
    pub fn is_exempt(&self, family: &FamilyId) -> bool {
        self.counters.draft || self.corrected.contains(&family.whole())
    }

    /// In fingerprint order.
    pub fn novel(&self) -> Vec<&Family> {
        self.novel.iter().map(|id| &self.families[id]).collect()
    }

    /// The families to match and the verdicts to reuse, unless nothing could change a match.
    pub fn to_match(&self) -> Option<(Families, &[Verdict])> {
        if self.novel.is_empty() && self.same_matcher {
            return None;
        }
        let as_first_matched = |family: &Family| {
            let basis = self.bases.get(&family.id).filter(|_| !self.novel.contains(&family.id));
            (family.id.clone(), basis.unwrap_or(family).without_topics())
        };
        Some((
            self.families
                .values()
                .filter(|of| of.id.part().is_none())
                .map(as_first_matched)
                .collect(),
            if self.same_matcher { &self.verdicts } else { &[] },
        ))
    }

    pub fn matches_of(verdicts: &[Verdict]) -> Vec<Match> {
        verdicts.iter().flat_map(|verdict| &verdict.matches).cloned().collect()
    }

    /// Whether a proposal that was made for `then` can be gated against this input: every name that
    /// it could refer to still exists, and it accounts for every novel family.
    pub fn suits(&self, then: &Ontology, proposal: &Proposal) -> bool {
        let backing = proposal.object_types.iter().flat_map(|proposed| &proposed.backing_families);
        let named: HashSet<&FamilyId> =
            backing.chain(proposal.raw_only.iter().map(|(family, _)| family)).collect();
        let names_stand = then.object_types.iter().all(|(name, was)| {
            let now = self.base.object_types.get(name);
            now.is_some_and(|now| {
                was.properties.iter().all(|property| now.property(&property.name).is_some())
            })
        });
        names_stand && self.novel.iter().all(|family| named.contains(family))
    }
}

/// Whether the cached verdicts, if there are any, are this matcher's.
pub fn is_matched_by(tx: &Tx<'_>, matcher: &str) -> Result<bool> {
    Ok([matcher, ""].contains(&tx.matcher()?.as_str()))
}

/// Gives new families the places of those whose tables they have taken over.
fn place_heirs(
    tx: &Tx<'_>,
    waiting: Vec<Contender>,
    base: &mut Ontology,
    families: &Families,
) -> Result<Vec<Heir>> {
    let successions: Vec<_> = waiting.into_iter().filter_map(|one| one.succession).collect();
    let mut heirs = heirs::find(&successions, base, families, &tx.older_families()?);
    heirs.retain(|heir| heir.inherit(base, families));
    Ok(heirs)
}

/// No advisor is asked about tables with no header. Those of a new topic go where a steward has put
/// others of their family, if their titles or their labels agree.
fn place_kin(base: &mut Ontology, families: &Families) {
    let is_new = |part: &&Family| {
        part.headerless && part.id.part().is_some() && !base.placements.contains_key(&part.id)
    };
    let placed = families.values().filter(is_new).filter_map(|part| {
        let whole = part.id.whole();
        let mut topics = base.parts_of(&whole).filter(|(id, _)| !base.selections.contains_key(id));
        let is_kin =
            |id: &FamilyId| families.get(id).is_some_and(|other| Rules::are_kin(part, other));
        Some((part, topics.find(|(id, _)| is_kin(id))?.1.clone()))
    });
    for (part, placement) in placed.collect::<Vec<_>>() {
        base.place(part, placement);
    }
}
