//! The name of the amounts that unpivoting gathers into one column.

use itertools::Itertools;

use crate::model::long_form::AMOUNT;
use crate::model::names::normalise;
use crate::model::stats::Unit;
use crate::tidy::draft::{Draft, Field};
use crate::tidy::layout::Layout;
use crate::tidy::pay;
use crate::vocabulary::{Term, is_weekday, measure, month, words};

/// What the headers of `sources` say that the amounts are, or else the caption, or else the section.
/// Headers that are periods may also name them in the words they share, as `Rate 2019` and `Rate
/// 2020` do.
pub fn name(sources: &[&Field], are_periods: bool, layout: &Layout, draft: &Draft) -> String {
    let headers = sources.iter().map(|field| field.header.text()).collect_vec();
    // A title names sums of money. Under `Salaries and staffing`, other numbers may count people.
    let is_money = sources.iter().any(|field| field.format.unit == Some(Unit::Money))
        || layout.pay
            && pay::is_scale(draft, &layout.across.iter().map(|facet| facet.field).collect_vec());
    let titles = layout.caption.iter().chain(&layout.section).filter(|_| is_money);
    let mut texts = headers.iter().chain(titles).flat_map(|text| words(text));
    let noun = texts.clone().find_map(measure);
    let named = noun.or_else(|| texts.find(|word| Term::WeakMeasure.is(word)).map(normalise));
    let is_free = |name: &String| {
        !name.is_empty()
            && draft.fields.iter().all(|f| f.name != *name || headers.contains(&f.header.text()))
    };
    let name = named.or_else(|| shared_words(&headers).filter(|_| are_periods));
    name.filter(is_free).unwrap_or_else(|| AMOUNT.to_owned())
}

fn shared_words(headers: &[String]) -> Option<String> {
    let (first, others) = headers.split_first().filter(|(_, others)| !others.is_empty())?;
    let names_measure = |word: &&str| {
        word.chars().all(char::is_alphabetic)
            && !crate::tidy::time::words_a_period(word)
            && month(word).is_none()
            && !is_weekday(word)
            && others.iter().all(|other| words(other).any(|own| own.eq_ignore_ascii_case(word)))
    };
    Some(normalise(&words(first).filter(names_measure).join(" ")))
}
