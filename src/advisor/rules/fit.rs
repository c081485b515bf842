//! Whether two concepts are one, and which of their slots are.
//!
//! Wide tables are one concept when their columns match. Narrow tables have too few columns for
//! that, and word them freely, so they go by role: their measures agree in kind and size, and
//! their labels share vocabulary. A period is no evidence either way.

use super::align::align;
use super::concept::{Concept, Slot};
use super::roles::Part;
use crate::model::profile::Role;

/// The shares of the narrower and of the wider table that must match. Publishers add columns
/// over time, so the wider one may have many more.
const NARROWER_SHARE: f64 = 0.65;
const WIDER_SHARE: f64 = 0.4;
/// With fewer matching columns than this, names can agree by chance and the values must too.
const FEWEST_TELLING: usize = 4;
/// The most printed columns of a table that is modelled by role.
const WIDEST_BY_ROLE: f64 = 6.0;
/// The share of two measures' numbers that must be of the same size.
const LEAST_SAME_SIZE: f64 = 0.3;
/// The share of words that two main labels must have in common.
const LEAST_VOCABULARY: f64 = 0.15;
/// Measures whose names are less alike are different things, unless one name is vague.
const LEAST_NAME: f64 = 0.4;

#[derive(Debug)]
pub struct Fit {
    /// The positions of the slots, in the host and in the guest, that are one.
    pub pairs: Vec<(usize, usize)>,
    /// Ranks the hosts that a guest fits.
    pub strength: f64,
}

pub fn fit(host: &Concept, guest: &Concept) -> Option<Fit> {
    let mut fit = by_role(host, guest).or_else(|| by_columns(host, guest))?;
    let labels = host.position_of(Part::Label).zip(guest.position_of(Part::Label));
    let labels_agree = labels.is_some_and(|labels| fit.pairs.contains(&labels));
    let of_label = [Part::Key, Part::Step].into_iter().filter(|_| labels_agree);
    for part in of_label.chain([Part::Period, Part::PeriodDate, Part::PeriodMonths]) {
        fit.pairs.extend(host.position_of(part).zip(guest.position_of(part)));
    }
    Some(fit)
}

fn by_role(host: &Concept, guest: &Concept) -> Option<Fit> {
    if host.width().max(guest.width()) > WIDEST_BY_ROLE {
        return None;
    }
    let measures = (host.main_measure()?, guest.main_measure()?);
    let labels = (host.main_label()?, guest.main_label()?);
    let (mine, theirs) = (&host.slots[measures.0], &guest.slots[measures.1]);
    let content =
        |concept: &Concept<'_>, slot: usize| concept.slots[slot].signature.content.clone();
    let vocabulary = content(host, labels.0).vocabulary(&content(guest, labels.1));
    if vocabulary < LEAST_VOCABULARY || !same_size(mine, theirs) || !same_subject(mine, theirs) {
        return None;
    }
    let size = mine.signature.content.same_size(&theirs.signature.content);
    Some(Fit { pairs: complete(host, guest, vec![measures, labels]), strength: vocabulary + size })
}

fn by_columns(host: &Concept, guest: &Concept) -> Option<Fit> {
    let pairs = complete(host, guest, Vec::new());
    let slots = pairs.iter().map(|&(mine, theirs)| (&host.slots[mine], &guest.slots[theirs]));
    let (narrower, wider) = (host.width().min(guest.width()), host.width().max(guest.width()));
    let matched = pairs.len() as f64;
    let covered = matched >= narrower * NARROWER_SHARE && matched >= wider * WIDER_SHARE;

    let mut measures =
        slots.clone().filter(|(a, b)| a.role == Role::Measure || b.role == Role::Measure);
    let telling = pairs.len() >= FEWEST_TELLING;
    let agree = if host.main_measure().or(guest.main_measure()).is_none() {
        pairs.len() > 1
    } else {
        measures.any(|(a, b)| telling || (same_size(a, b) && !(a.is_vague() && b.is_vague())))
    };
    (covered && agree).then(|| Fit { strength: 2.0 * matched / wider.max(matched), pairs })
}

/// Adds to `pairs` the alignment of the printed slots that they leave free.
fn complete(
    host: &Concept,
    guest: &Concept,
    mut pairs: Vec<(usize, usize)>,
) -> Vec<(usize, usize)> {
    let mine = host.printed().filter(|(at, _)| pairs.iter().all(|pair| pair.0 != *at));
    let theirs = guest.printed().filter(|(at, _)| pairs.iter().all(|pair| pair.1 != *at));
    let (mine, left): (Vec<_>, Vec<_>) = mine.map(|(at, slot)| (at, &slot.signature)).unzip();
    let (theirs, right): (Vec<_>, Vec<_>) = theirs.map(|(at, slot)| (at, &slot.signature)).unzip();
    pairs.extend(align(&left, &right).iter().map(|pair| (mine[pair.left], theirs[pair.right])));
    pairs
}

fn same_size(a: &Slot, b: &Slot) -> bool {
    let (a, b) = (&a.signature.content, &b.signature.content);
    !a.units_differ(b) && a.same_size(b) >= LEAST_SAME_SIZE
}

/// Revenue and cost by region are of one size too, so names that say what they measure must agree.
fn same_subject(a: &Slot, b: &Slot) -> bool {
    a.is_vague() || b.is_vague() || a.signature.compare(&b.signature).name >= LEAST_NAME
}
