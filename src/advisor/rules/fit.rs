//! Whether two concepts are one, and which of their slots are.
//!
//! Wide tables are one concept when their columns match. Narrow tables have too few columns for
//! that, and word them freely, so they go by role: their measures agree in kind and size, and
//! their labels share vocabulary. A period is no evidence either way.

use itertools::Itertools;

use super::align::align;
use super::concept::{Concept, Slot};
use super::roles::{Part, names_a_unit};
use crate::matching::Name;
use crate::model::profile::Role;

/// The shares of the narrower and of the wider table that must match. Publishers add columns
/// over time, so the wider one may have many more.
const NARROWER_SHARE: f64 = 0.65;
const WIDER_SHARE: f64 = 0.35;
/// With fewer matching columns than this, names can agree by chance and the values must too.
const FEWEST_TELLING: usize = 4;
/// The share of two measures' numbers that must be of the same size.
const LEAST_SAME_SIZE: f64 = 0.3;
/// That share times the share of words that the main labels have in common. The less of one
/// there is, the more of the other is needed.
const LEAST_AGREEMENT: f64 = 0.1;
/// Two measures are plainly the same when their names, and their sizes, are this much alike.
const PLAINLY_SAME: f64 = 0.7;
/// Measures whose names are less alike are different things, unless one name is vague.
const LEAST_NAME: f64 = 0.4;

/// The position of a slot in the host, and of one in the guest.
type Pair = (usize, usize);

#[derive(Debug)]
pub struct Fit {
    /// The slots that are one.
    pub pairs: Vec<Pair>,
    /// Ranks the hosts that a guest fits. From 0 to 2.
    pub strength: f64,
}

pub fn fit(host: &Concept, guest: &Concept) -> Option<Fit> {
    let both = Both { host, guest };
    let mut fit = both.by_role().or_else(|| both.by_columns())?;
    let labels_agree = both.pair_of(Part::Label).is_some_and(|pair| fit.pairs.contains(&pair));
    let of_label = [Part::Key, Part::Step].into_iter().filter(|_| labels_agree);
    let derived = of_label.chain([Part::Period, Part::PeriodDate, Part::PeriodMonths]);
    fit.pairs.extend(derived.filter_map(|part| both.pair_of(part)));
    Some(fit)
}

struct Both<'a> {
    host: &'a Concept<'a>,
    guest: &'a Concept<'a>,
}

impl Both<'_> {
    fn by_role(&self) -> Option<Fit> {
        let (host, guest) = (self.host, self.guest);
        let measures = (host.main_measure()?, guest.main_measure()?);
        let labels = (host.main_label()?, guest.main_label()?);
        if !host.is_narrow() || !guest.is_narrow() {
            return None;
        }
        let (size, vocabulary) = (self.same_size(measures), self.vocabulary(labels));
        let labels_agree = vocabulary * size >= LEAST_AGREEMENT;
        let fits = size >= LEAST_SAME_SIZE
            && self.same_subject(measures)
            && (labels_agree || self.is_same_schedule(measures));
        fits.then(|| Fit {
            pairs: self.complete(vec![measures, labels]),
            strength: vocabulary + size,
        })
    }

    fn by_columns(&self) -> Option<Fit> {
        let (mine, theirs) = (self.host.width(), self.guest.width());
        let wider = mine.max(theirs);
        let needed = f64::max(mine.min(theirs) * NARROWER_SHARE, wider * WIDER_SHARE);
        if [self.host, self.guest].iter().any(|of| (of.printed().count() as f64) < needed) {
            return None;
        }
        let mut pairs = self.complete(Vec::new());
        pairs.extend(self.loose_measures(&pairs));
        let matched = pairs.len() as f64;
        let fits = matched >= needed
            && self.measure_the_same(&pairs)
            && !self.list_different_things(&pairs);
        fits.then(|| Fit { strength: 2.0 * matched / wider.max(matched), pairs })
    }

    /// The main measures, if their names did not pair them but much else is paired and their
    /// roles agree.
    fn loose_measures(&self, pairs: &[Pair]) -> Option<Pair> {
        let measures = self.host.main_measure().zip(self.guest.main_measure())?;
        let agree = pairs.len() >= FEWEST_TELLING
            && is_loose(measures, pairs)
            && self.same_size(measures) >= LEAST_SAME_SIZE
            && self.same_subject(measures);
        agree.then_some(measures)
    }

    /// Customers and suppliers both have names and addresses, but their identifiers differ.
    fn list_different_things(&self, pairs: &[Pair]) -> bool {
        self.host.identifier().and(self.guest.identifier()).is_some() && is_loose((0, 0), pairs)
    }

    /// Tables can match in their labels and yet report different things about them.
    fn measure_the_same(&self, pairs: &[Pair]) -> bool {
        let is_measure = |pair: &Pair| self.slots(*pair).iter().any(|of| of.role == Role::Measure);
        let measures = pairs.iter().copied().filter(is_measure).collect_vec();
        let main = self.guest.main_measure();
        // In long form the columns are largely tidying's, so their names tell less.
        let as_printed = [self.host, self.guest].iter().all(|of| !of.is_long_form());
        if self.host.main_measure().or(main).is_none() {
            pairs.len() > 1
        } else if pairs.len() >= FEWEST_TELLING && as_printed {
            !measures.is_empty()
        } else {
            let is_told = |pair: &Pair| !self.slots(*pair).iter().all(|of| of.is_vague());
            measures.iter().any(|pair| Some(pair.1) == main)
                && measures.iter().all(|pair| self.same_size(*pair) >= LEAST_SAME_SIZE)
                && (measures.iter().any(is_told) || pairs.len() >= FEWEST_TELLING)
        }
    }

    /// Adds to `pairs` the alignment of the printed slots that they leave free.
    fn complete(&self, mut pairs: Vec<Pair>) -> Vec<Pair> {
        let mine = self.host.printed().filter(|(at, _)| pairs.iter().all(|pair| pair.0 != *at));
        let theirs = self.guest.printed().filter(|(at, _)| pairs.iter().all(|pair| pair.1 != *at));
        let (mine, left): (Vec<_>, Vec<_>) = mine.map(|(at, of)| (at, &of.signature)).unzip();
        let (theirs, right): (Vec<_>, Vec<_>) = theirs.map(|(at, of)| (at, &of.signature)).unzip();
        pairs.extend(align(&left, &right).iter().map(|pair| (mine[pair.left], theirs[pair.right])));
        pairs
    }

    fn same_size(&self, measures: Pair) -> f64 {
        let [mine, theirs] = self.slots(measures).map(|slot| &slot.signature.content);
        if mine.units_differ(theirs) { 0.0 } else { mine.same_size(theirs) }
    }

    /// Two schedules of one named amount over time are one concept even if each publisher has
    /// labels of its own.
    fn is_same_schedule(&self, measures: Pair) -> bool {
        let [mine, theirs] = self.slots(measures);
        let is_named = !mine.is_vague() && !theirs.is_vague();
        let name = mine.signature.compare(&theirs.signature).name;
        self.host.is_long_form()
            && self.guest.is_long_form()
            && is_named
            && name.min(self.same_size(measures)) >= PLAINLY_SAME
    }

    /// Of the labels as printed or of their keys, whichever share more.
    fn vocabulary(&self, labels: Pair) -> f64 {
        let pairs = std::iter::once(labels).chain(self.pair_of(Part::Key));
        let contents = pairs.map(|pair| self.slots(pair).map(|slot| &slot.signature.content));
        contents.map(|[mine, theirs]| mine.vocabulary(theirs)).fold(0.0, f64::max)
    }

    /// Revenue and cost by region are of one size too, so names that say what they measure must
    /// agree, unless the guest's captions use the host's name.
    fn same_subject(&self, measures: Pair) -> bool {
        let [mine, theirs] = self.slots(measures);
        let captioned = || {
            let name = Name::new(&mine.name());
            let mut captions = self.guest.families.iter().flat_map(|of| of.captions.values());
            captions.any(|caption| name.is_within(&Name::new(caption)))
        };
        // `Amount` in dollars could be any money, but not `weeks`.
        let could_be = |vague: &Slot, other: &Slot| {
            let counts_units = other.signature.names.iter().all(names_a_unit);
            vague.is_vague() && !(vague.stats.unit > other.stats.unit && counts_units)
        };
        could_be(mine, theirs)
            || could_be(theirs, mine)
            || mine.signature.compare(&theirs.signature).name >= LEAST_NAME
            || captioned()
    }

    fn pair_of(&self, part: Part) -> Option<Pair> {
        self.host.position_of(part).zip(self.guest.position_of(part))
    }

    fn slots(&self, (mine, theirs): Pair) -> [&Slot<'_>; 2] {
        [&self.host.slots[mine], &self.guest.slots[theirs]]
    }
}

/// Whether neither slot is in any of `pairs`.
fn is_loose((mine, theirs): Pair, pairs: &[Pair]) -> bool {
    pairs.iter().all(|pair| pair.0 != mine && pair.1 != theirs)
}
