//! What a round works on: one moment of the catalog.

use std::collections::{BTreeSet, HashSet};

use crate::advisor::Rules;
use crate::model::family::{Families, Family};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Verdict};
use crate::model::ontology::{Ontology, Placement, RawReason};
use crate::model::proposal::{Brief, Proposal, Specimens};
use crate::model::review::Action;
use crate::model::succession::Contender;
use crate::model::succession::heirs::{self, Heir};
use crate::pipeline::Advisors;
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
    pub describe_error: Option<String>,
    /// Some families are left to a later round, because an LLM has yet to describe them.
    pub is_partial: bool,
    /// `model --afresh` has been asked for, and no round has covered that yet.
    pub is_afresh: bool,
    pub specimens: Specimens,
    /// What the rules are to build on, if they model afresh.
    pub blank: Option<Ontology>,
    novel: BTreeSet<FamilyId>,
    /// The families that stewards' corrections bring.
    corrected: BTreeSet<FamilyId>,
    /// The verdicts came from the matcher that is in use.
    same_matcher: bool,
    bases: Families,
}

impl Input {
    pub fn read(tx: &Tx<'_>, advisors: &Advisors) -> Result<Self> {
        let (counters, active) = (tx.counters()?, tx.active()?);
        let mut base = active.ontology.clone();
        base.placements.retain(|id, _| !counters.draft || active.ontology.pinned.contains(id));
        let families = tx.families_and_parts(&base)?;
        if counters.draft {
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

        let (is_llm, undescribed) = (advisors.llm.is_some(), tx.undescribed()?);
        let is_afresh = counters.is_afresh();
        let blank =
            (is_afresh && !is_llm).then(|| stewards_only(tx, &base, &families)).transpose()?;
        let offer = PutToAdvisor { is_llm, is_afresh, reconsider: tx.to_reconsider()? };
        let mut novel = offer.novel(&families, blank.as_ref().unwrap_or(&base));
        let unready: HashSet<_> =
            undescribed.iter().filter(|_| is_llm).map(|of| &of.family).collect();
        novel.retain(|id| !unready.contains(&id.whole()));

        let matching = !novel.is_empty();
        Ok(Self {
            verdicts: if matching { tx.verdicts()? } else { Vec::new() },
            bases: if matching { tx.match_bases()? } else { Families::new() },
            same_matcher: [&*advisors.matcher, ""].contains(&tx.matcher()?.as_str()),
            specimens: novel
                .iter()
                .map(|id| Ok((id.clone(), tx.specimen(id)?)))
                .collect::<Result<_>>()?,
            is_partial: !unready.is_empty(),
            describe_error: undescribed.into_iter().find_map(|family| family.error),
            is_afresh,
            blank,
            counters,
            active,
            base,
            families,
            heirs,
            novel,
            corrected,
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

    /// The families to match and the verdicts to reuse, unless there is no family to place.
    pub fn to_match(&self) -> Option<(Families, &[Verdict])> {
        if self.novel.is_empty() {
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

    pub fn brief<'a>(&'a self, novel: &'a [&'a Family], matches: &'a [Match]) -> Brief<'a> {
        let Self { families, base, specimens, .. } = self;
        Brief { novel, families, matches, ontology: base, specimens }
    }

    pub fn is_novel(&self, family: &FamilyId) -> bool {
        self.novel.contains(family)
    }

    /// Adds the parts that a proposal makes.
    pub fn add_parts(&mut self, proposal: &Proposal) {
        let parts = proposal.selections.keys();
        let parts =
            parts.filter_map(|id| Some((id.clone(), self.families.get(&id.whole())?.part(id))));
        self.families.extend(parts.collect::<Vec<_>>());
    }

    pub fn matches_of(verdicts: &[Verdict]) -> Vec<Match> {
        verdicts.iter().flat_map(|verdict| &verdict.matches).cloned().collect()
    }

    /// Whether a proposal that was made for `then` can be gated against this input: every name that
    /// it could refer to still exists, its parts can still be made, and it accounts for every novel family.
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
        let can_part =
            |id: FamilyId| self.novel.contains(&id) && self.base.can_part(&self.families[&id]);
        let parts_stand = proposal.selections.keys().map(FamilyId::whole).all(can_part);
        names_stand && parts_stand && self.novel.iter().all(|family| named.contains(family))
    }
}

/// Which families are put to the advisor.
struct PutToAdvisor {
    is_llm: bool,
    is_afresh: bool,
    reconsider: BTreeSet<FamilyId>,
}

impl PutToAdvisor {
    fn novel(&self, families: &Families, base: &Ontology) -> BTreeSet<FamilyId> {
        let is_open = |family: &&Family| {
            // A steward who placed a whole family placed its later topics with it.
            let holder = if base.placements.contains_key(&family.id) {
                family.id.clone()
            } else {
                family.id.whole()
            };
            family.rows > 0
                && (self.is_llm || !family.headerless)
                && !base.pinned.contains(&holder)
                && !family.is_parted()
        };
        let is_asked_for = |id: &FamilyId| self.is_afresh || self.reconsider.contains(&id.whole());
        // Headerless tables that the rules passed over are no reason to call an LLM.
        let can_wait = |family: &Family| {
            let whole = family.id.whole();
            family.headerless
                && family
                    .described
                    .as_ref()
                    .is_some_and(|described| described.advisor == Rules::NAME)
                && base.placements.get(&whole) == Some(&Placement::RawOnly(RawReason::Headerless))
                && !is_asked_for(&whole)
        };
        let is_new = |family: &&Family| match base.placements.get(&family.id) {
            None | Some(Placement::RawOnly(RawReason::Headerless | RawReason::Parted)) => true,
            Some(Placement::RawOnly(RawReason::OneOff)) if family.documents > 1 => true,
            Some(Placement::RawOnly(_)) => is_asked_for(&family.id),
            Some(Placement::Backing { .. } | Placement::Parked) => self.is_afresh && self.is_llm,
        };
        let novel = families.values().filter(is_open).filter(is_new);
        let any_is_due = !novel.clone().all(can_wait);
        novel.filter(|_| any_is_due).map(|family| family.id.clone()).collect()
    }
}

/// The model with only the families that stewards have placed, or whose ObjectTypes they have renamed
/// things in. The rules would give those their old names again.
fn stewards_only(tx: &Tx<'_>, base: &Ontology, families: &Families) -> Result<Ontology> {
    let standing = tx.decisions()?.into_iter().filter(|decision| !decision.undone);
    let renamed = standing.filter_map(|decision| match decision.action {
        Action::RenameType { to: name, .. } | Action::RenameProperty { object_type: name, .. } => {
            Some(name)
        }
        _ => None,
    });
    let renamed: HashSet<String> = renamed.collect();
    let mut blank = base.clone();
    blank.placements.retain(|id, placement| {
        base.pinned.contains(id)
            || placement.backing().is_some_and(|(name, _)| renamed.contains(name))
    });
    blank.settle(families);
    Ok(blank)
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

/// Tables of a new topic that have no header go where others of their family have been put, if
/// their titles or their labels agree.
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
