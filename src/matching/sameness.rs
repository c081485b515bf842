//! Whether the headers of two amounts say the same. To be alike is not enough: `Saturday rate` is
//! very like `Sunday rate`.

use std::collections::HashMap;

use itertools::Itertools;

use super::content::ContentKind;
use super::name::{Name, NameWord};
use crate::model::family::Family;
use crate::vocabulary::{self, Gloss};

/// From the closest to the farthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    /// The same words, but for spellings, synonyms and the likes of `total`.
    Same,
    /// One says more: `employees affected` and `employees`.
    Fuller,
    /// Each has words of its own.
    Other,
    /// One alone has a number, or a word that excludes others: `male earnings` and `earnings`.
    Qualified,
    /// They state different numbers or units, or take different sides of a contrast.
    Contradicts,
}

/// The words that are all that tells two amounts of one table apart, each with the sets it is in.
#[derive(Debug, Default)]
pub struct Contrasts(HashMap<String, Vec<usize>>);

impl Contrasts {
    pub fn of<'f>(families: impl IntoIterator<Item = &'f Family>) -> Self {
        let (mut contrasts, mut sets) = (Self::default(), 0..);
        for family in families {
            let amounts = family.columns.iter().filter(|column| {
                ContentKind::of(&column.stats) == ContentKind::Number
                    && family.lead_of(column).is_none()
            });
            let names = amounts.map(|column| Name::new(&column.unmarked_name())).collect_vec();
            // Each name with one word taken out, and that word.
            let blanked = names.iter().flat_map(|name| {
                let words = name.terms().collect_vec();
                (0..words.len())
                    .map(move |at| ((at, [&words[..at], &words[at + 1..]].concat()), words[at]))
            });
            let groups = blanked.into_group_map().into_values();
            for (words, set) in groups.filter(|words| !words.iter().all_equal()).zip(&mut sets) {
                for word in words {
                    contrasts.0.entry(word.to_owned()).or_default().push(set);
                }
            }
        }
        contrasts
    }

    pub fn relation(&self, a: &Name, b: &Name) -> Relation {
        if a.joined == b.joined {
            return Relation::Same;
        }
        let (only_a, only_b) = (a.beyond(b).collect_vec(), b.beyond(a).collect_vec());
        if only_a.iter().cartesian_product(&only_b).any(|(a, b)| self.exclude(a, b)) {
            return Relation::Contradicts;
        }
        let names = [a, b];
        let is_own =
            |term: &NameWord, other: &Name| !other.terms.iter().any(|of| of.stands_for(term));
        let own = [(only_a, b), (only_b, a)].map(|(terms, other)| {
            terms.into_iter().filter(|term| is_own(term, other)).collect_vec()
        });
        if own.iter().flatten().any(|term| qualifies(term)) {
            return Relation::Qualified;
        }
        let [a, b] =
            own.each_ref().map(|terms| terms.iter().filter(|term| !is_slight(term)).collect_vec());
        let (fuller, plainer) = if a.is_empty() { (&b, &own[0]) } else { (&a, &own[1]) };
        // `Total earnings` are not the `ordinary earnings`, and nor are `doses` the `Pfizer doses`.
        let is_part = plainer.iter().any(|term| vocabulary::Term::Total.is(&term.text))
            || fuller.iter().any(|term| self.0.contains_key(&term.text));
        // `Amount` is within every name, and says nothing of any.
        let is_open = names[usize::from(!a.is_empty())].terms.iter().all(is_slight);
        match (a.is_empty(), b.is_empty()) {
            (true, true) => Relation::Same,
            (true, false) | (false, true) if !is_part && !is_open => Relation::Fuller,
            _ => Relation::Other,
        }
    }

    fn exclude(&self, a: &NameWord, b: &NameWord) -> bool {
        let is_unit = |term: &NameWord| vocabulary::Term::Unit.is(&term.text) || is_currency(term);
        let learnt = self.0.get(&a.text).zip(self.0.get(&b.text));
        a.is_number() && b.is_number()
            || a.contrasts.meets(&b.contrasts)
            || is_unit(a) && is_unit(b)
            || learnt.is_some_and(|(a, b)| a.iter().any(|set| b.binary_search(set).is_ok()))
    }
}

/// A basis does not, since it goes with its amount into a property of its own.
fn qualifies(term: &NameWord) -> bool {
    let is_letter = term.text.len() == 1;
    (term.is_number() || is_letter || !term.contrasts.is_empty()) && !is_basis(term)
}

fn is_slight(term: &NameWord) -> bool {
    use vocabulary::Term::{Generic, Number, Total, Vague};
    [Generic, Number, Total, Vague].iter().any(|kind| kind.is(&term.text)) || is_basis(term)
}

fn is_basis(term: &NameWord) -> bool {
    !Gloss::Basis.find(&[&term.text]).is_empty()
}

fn is_currency(term: &NameWord) -> bool {
    vocabulary::Term::Vague.is(&term.text)
        && vocabulary::currency(&term.text.to_uppercase()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::family;

    #[test]
    fn headers_are_related_by_the_words_that_differ() {
        let learnt = Contrasts::of([&family(&[("cod_landed", "40"), ("hake_landed", "35")])]);
        for (a, b, expected) in [
            ("no_of_crew", "total_crew", Relation::Same),
            ("annual_wages", "salary", Relation::Same),
            ("männer_gesamt", "manner", Relation::Same),
            ("crew", "crew_affected", Relation::Fuller),
            ("landed", "cod_landed", Relation::Other),
            ("total_fares", "ferry_fares", Relation::Other),
            ("sales_oslo", "sales_cork", Relation::Other),
            ("earnings", "female_earnings", Relation::Qualified),
            ("ba", "ba_plus_15", Relation::Qualified),
            ("saturday_rate", "sunday_rate", Relation::Contradicts),
            ("tarif_samedi", "tarif_dimanche", Relation::Contradicts),
            ("cases_week_19", "cases_week_25", Relation::Contradicts),
            ("cost_eur", "cost_gbp", Relation::Contradicts),
            ("cod_sold", "hake_sold", Relation::Contradicts),
        ] {
            assert_eq!(learnt.relation(&Name::new(a), &Name::new(b)), expected, "{a} and {b}");
        }
    }
}
