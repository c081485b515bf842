//! Whether two concepts are one.
//!
//! Records are one concept when their columns pair. Editions of a report are when they list the
//! same things, come from different documents, and some of their amounts pair. Tables of one amount have too few columns for either,
//! and word them freely, so they go by role: their amounts agree in size, and their labels or titles
//! agree. A period is no evidence either way.

use itertools::Itertools;

use super::concept::Concept;
use super::pairing::{
    Both, CorpusEvidence, LEAST_SAME_SIZE, RELATED_LABELS, SAME_LABELS, SlotPair,
};
use super::slot::Slot;
use super::title::Agreement;
use crate::matching::ContentKind;
use crate::model::description::ColumnRole;

/// The shares of the narrower and of the wider table that must pair. Publishers add columns over
/// time, so the wider one may have many more.
const NARROWER_SHARE: f64 = 0.65;
const WIDER_SHARE: f64 = 0.35;
/// The share of the amounts of the table with fewer that must pair: of records, of editions, and
/// of editions under one title.
const AMOUNTS_SHARE: f64 = 0.5;
const EDITION_SHARE: f64 = 0.3;
const SAME_TITLE_SHARE: f64 = 0.1;
/// With fewer paired columns than this, names can agree by chance and the values must too.
const FEWEST_TELLING: usize = 4;
/// The share of numbers of the same size, times the share of words that the main labels have in common. The less of one there
/// is, the more of the other is needed.
const LEAST_AGREEMENT: f64 = 0.1;
/// Two measures of one name are plainly the same when this share is of the same size.
const PLAINLY_SAME: f64 = 0.7;
/// What it counts for that two side labels of one header have the same values.
const NAMESAKE_WEIGHT: f64 = 0.4;
/// What a host gains for each e-fold of its rows.
const ATTESTED: f64 = 0.12;
/// An edition restates earlier figures. So many of them do not recur by chance.
const RESTATED: f64 = 0.1;

#[derive(Debug)]
pub struct Fit {
    /// The slots that are one.
    pub pairs: Vec<SlotPair>,
    /// Ranks the hosts that a guest fits.
    pub strength: f64,
}

pub fn fit(host: &Concept, guest: &Concept, corpus: &CorpusEvidence) -> Option<Fit> {
    let both = Both { host, guest, corpus };
    let (labels, vocabulary) = both.closest_labels().unzip();
    let evidence = FitEvidence {
        labels,
        vocabulary: vocabulary.unwrap_or(0.0),
        titles: host.titles.agreement(&guest.titles),
    };
    let fit = both.by_role(evidence).or_else(|| both.by_columns(evidence));
    let fit = fit.filter(|fit| !both.are_told_apart(&fit.pairs, evidence.titles))?;
    // Of two hosts that fit, one with two rows is the odd one out.
    let rows: u64 = host.families.iter().map(|family| family.rows).sum();
    Some(Fit { strength: fit.strength + ATTESTED * (rows as f64).ln_1p(), ..fit })
}

/// For tables with no header: their titles or their labels agree, or they are records from data
/// files with the same kinds of value throughout.
pub fn are_kin(a: &Concept, b: &Concept) -> bool {
    let kinds =
        |of: &Concept| of.slots.iter().map(|slot| slot.signature.content.kind).collect_vec();
    let is_record = |of: &Concept| {
        of.families.iter().all(|family| family.from_data) && kinds(of).contains(&ContentKind::Time)
    };
    let mut slots =
        a.slots.iter().zip(&b.slots).map(|(a, b)| (&a.signature.content, &b.signature.content));
    match a.titles.agreement(&b.titles) {
        Agreement::Same => true,
        Agreement::Differ => false,
        Agreement::Related | Agreement::Unknown => {
            slots.any(|(a, b)| a.vocabulary(b) >= RELATED_LABELS)
                || is_record(a) && kinds(a) == kinds(b)
        }
    }
}

/// What two concepts' rows and titles show.
#[derive(Clone, Copy)]
struct FitEvidence {
    labels: Option<SlotPair>,
    vocabulary: f64,
    titles: Agreement,
}

impl Both<'_> {
    /// Of the main labels and the keyed ones, or of any two that have one header. A spread label
    /// meets every label, since one publisher's rows are another's columns.
    fn closest_labels(&self) -> Option<(SlotPair, f64)> {
        let sides = [(self.host, self.guest), (self.guest, self.host)];
        let [mine, theirs] = sides.map(|(concept, other)| {
            let faces_spread = other.slots.iter().any(Slot::is_spread_label);
            let leads = |slot: &Slot| {
                let is_label = slot.role == ColumnRole::Label && slot.is_telling();
                slot.keys().is_some() || slot.is_spread_label() || faces_spread && is_label
            };
            concept
                .main_label()
                .into_iter()
                .chain(concept.slots.iter().positions(leads))
                .unique()
                .collect_vec()
        });
        let leading =
            mine.into_iter().cartesian_product(theirs).map(|pair| (pair, self.vocabulary(pair)));
        let [mine, theirs] = [self.host, self.guest].map(|concept| {
            let is_label = |of: &Slot| {
                matches!(of.role, ColumnRole::Label | ColumnRole::Identifier) && of.is_telling()
            };
            concept.slots.iter().positions(is_label).collect_vec()
        });
        let namesakes =
            mine.into_iter().cartesian_product(theirs).filter(|&pair| self.share_a_name(pair));
        // Steps and precincts may be numbers, which have no words, and which any list could share.
        let numbered = namesakes.map(|pair| {
            let [mine, theirs] = self.slots(pair).map(|slot| &slot.stats.sample);
            let is_list = mine.distinct().min(theirs.distinct()) >= FEWEST_TELLING as u64;
            (pair, if is_list { mine.share_in(theirs) * NAMESAKE_WEIGHT } else { 0.0 })
        });
        leading.chain(numbered).min_by(|a, b| b.1.total_cmp(&a.1))
    }

    fn by_role(&self, FitEvidence { labels, vocabulary, titles }: FitEvidence) -> Option<Fit> {
        let measures = (self.host.main_measure()?, self.guest.main_measure()?);
        let is_narrow =
            |of: &Concept| of.is_narrow() && (of.has_one_measure() || of.is_long_form());
        if !is_narrow(self.host) || !is_narrow(self.guest) || !self.say_the_same(measures) {
            return None;
        }
        let (labels, size) = (labels?, self.same_size(measures));
        let ([mine, theirs], amounts) = (self.slots(labels), self.slots(measures));
        let are_graded =
            mine.keys().and(theirs.keys()).is_some() && mine.is_lane() == theirs.is_lane();
        let are_namesakes =
            !theirs.is_unheaded && mine.signature.compare(&theirs.signature).name >= 1.0;
        let is_alike = size >= LEAST_SAME_SIZE && vocabulary * size >= LEAST_AGREEMENT;
        let fits = match amounts.map(Slot::is_vague) {
            // A rise in pay may be as large as a week's pay.
            _ if self.guest.titles.tell_of_rises() != self.host.titles.tell_of_rises()
                && !self.have_one_name(measures) =>
            {
                self.guest.titles.tell_of_rises() && is_alike && size >= PLAINLY_SAME
            }
            _ if amounts.iter().all(|slot| slot.is_made()) && vocabulary >= RELATED_LABELS => {
                size >= LEAST_SAME_SIZE
            }
            [true, true] if !are_graded => self.have_one_subject(measures, vocabulary, titles),
            // Two schedules of one named amount are one, even if each publisher has its own grades.
            [false, false] => is_alike || (are_graded || are_namesakes) && size >= PLAINLY_SAME,
            _ if are_graded => is_alike,
            _ if self.host.stands_beside(self.guest) && !are_namesakes => {
                is_alike
                    && (titles == Agreement::Same
                        || titles != Agreement::Differ && vocabulary >= SAME_LABELS)
            }
            _ => is_alike && titles != Agreement::Differ,
        };
        let likely = (vocabulary >= RELATED_LABELS).then_some(labels);
        let given = [measures].into_iter().chain(are_graded.then_some(labels));
        fits.then(|| Fit {
            pairs: self.complete(given.collect(), likely),
            strength: vocabulary + size + titles.weight(),
        })
    }

    /// A report that words two tables' titles, labels and amounts all differently means two things,
    /// such as districts and their towns. Grades are one list under any header.
    fn are_told_apart(&self, pairs: &[SlotPair], titles: Agreement) -> bool {
        let printed = pairs.iter().filter(|&&pair| !self.slots(pair)[0].is_period).collect_vec();
        let differs = |&&pair: &&SlotPair| {
            let is_graded = self.slots(pair).iter().all(|slot| slot.keys().is_some());
            self.have_one_name(pair) && !self.share_a_name(pair) && !is_graded
        };
        self.host.stands_beside(self.guest)
            && matches!(titles, Agreement::Related | Agreement::Differ)
            && printed.len() > 1
            && printed.iter().all(differs)
    }

    fn have_one_name(&self, measures: SlotPair) -> bool {
        !self.slots(measures).iter().any(|slot| slot.is_vague())
    }

    /// Where no header names the amounts, only titles and labels say what they are. Revenue and
    /// costs by region have the same labels, so under other titles some figures must recur too.
    fn have_one_subject(&self, measures: SlotPair, vocabulary: f64, titles: Agreement) -> bool {
        let [mine, theirs] = self.slots(measures).map(|slot| &slot.signature.content);
        let is_of_one_size = self.same_size(measures) >= LEAST_SAME_SIZE;
        let has_one_stub = || {
            let labels = self.host.main_label().zip(self.guest.main_label());
            labels.is_none_or(|labels| self.share_a_name(labels))
        };
        match titles {
            _ if mine.units_differ(theirs) => false,
            Agreement::Same => {
                is_of_one_size && (vocabulary > 0.0 || has_one_stub()) || vocabulary >= SAME_LABELS
            }
            _ if self.host.stands_beside(self.guest) => {
                titles != Agreement::Differ && is_of_one_size && vocabulary >= PLAINLY_SAME
            }
            Agreement::Related => {
                vocabulary >= if is_of_one_size { RELATED_LABELS } else { SAME_LABELS }
            }
            Agreement::Unknown => is_of_one_size && vocabulary >= RELATED_LABELS,
            Agreement::Differ => vocabulary >= SAME_LABELS && mine.overlap(theirs) >= RESTATED,
        }
    }

    fn by_columns(&self, FitEvidence { labels, vocabulary, titles }: FitEvidence) -> Option<Fit> {
        let same_rows = labels.filter(|_| vocabulary >= SAME_LABELS);
        let pairs = self.complete(Vec::new(), same_rows);
        let telling =
            pairs.iter().copied().filter(|pair| self.slots(*pair).iter().any(|of| of.is_telling()));
        let telling = telling.collect_vec();
        let (narrower, wider) = self.usual(|slot| slot.is_telling());
        let matched = telling.len() as f64;
        let is_record = matched >= f64::max(narrower * NARROWER_SHARE, wider * WIDER_SHARE);
        let lists_the_same =
            same_rows.is_some() || titles == Agreement::Same && vocabulary >= RELATED_LABELS;
        let is_edition = lists_the_same && !self.host.stands_beside(self.guest);
        let needed = match (is_edition, titles) {
            (true, Agreement::Same) => SAME_TITLE_SHARE,
            (true, _) => EDITION_SHARE,
            (false, _) => AMOUNTS_SHARE,
        };
        let fits = (is_record || is_edition)
            && self.measure_the_same(&telling, needed, vocabulary, titles)
            && !self.list_different_things(&pairs);
        fits.then(|| Fit {
            strength: 2.0 * matched / wider.max(matched) + vocabulary + titles.weight(),
            pairs,
        })
    }

    /// Customers and suppliers both have names and addresses, but their identifiers differ.
    fn list_different_things(&self, pairs: &[SlotPair]) -> bool {
        let is_paired = pairs.iter().any(|pair| pair.0 == 0 || pair.1 == 0);
        self.host.identifier().and(self.guest.identifier()).is_some() && !is_paired
    }

    /// Tables can have the same labels and yet report different things about them.
    fn measure_the_same(
        &self,
        pairs: &[SlotPair],
        needed: f64,
        vocabulary: f64,
        titles: Agreement,
    ) -> bool {
        let is_measure = |slot: &Slot| slot.role == ColumnRole::Measure && slot.is_telling();
        let measures =
            pairs.iter().copied().filter(|pair| self.slots(*pair).into_iter().any(is_measure));
        let measures = measures.collect_vec();
        let (fewer, more) = self.usual(is_measure);
        let Some(&first) = measures.first() else { return more == 0.0 && pairs.len() > 1 };
        let named = measures.iter().filter(|pair| self.have_one_name(**pair));
        // In long form the columns are largely tidying's, so their names tell less.
        let as_printed = [self.host, self.guest].iter().all(|of| !of.is_long_form());
        let is_sized = |pair: &SlotPair| self.same_size(*pair) >= LEAST_SAME_SIZE;
        let is_told = match named.count() {
            // One report may give the output of eggs and milk in one table, and their prices in the next.
            _ if self.host.stands_beside(self.guest)
                && matches!(titles, Agreement::Related | Agreement::Differ)
                && 2 * measures.iter().filter(|pair| is_sized(pair)).count() < measures.len() =>
            {
                false
            }
            _ if pairs.len() >= FEWEST_TELLING && as_printed => true,
            0 => self.have_one_subject(first, vocabulary, titles),
            1 => measures.iter().all(is_sized) && (more < 2.0 || titles != Agreement::Differ),
            _ => {
                vocabulary >= RELATED_LABELS
                    || pairs.len() >= FEWEST_TELLING
                    || measures.iter().all(is_sized)
            }
        };
        is_told && measures.len() as f64 >= fewer * needed
    }

    /// How many such slots the two usual tables have, the fewer first.
    fn usual(&self, count: impl Fn(&Slot) -> bool) -> (f64, f64) {
        let (mine, theirs) = (self.host.usual(&count), self.guest.usual(&count));
        (mine.min(theirs), mine.max(theirs))
    }

    fn same_size(&self, measures: SlotPair) -> f64 {
        let [mine, theirs] = self.slots(measures).map(|slot| &slot.signature.content);
        if mine.units_differ(theirs) { 0.0 } else { mine.same_size(theirs) }
    }
}
