//! Which headers are data: periods and ordered series become values, and measures never do.

use itertools::Itertools;

use super::series;
use crate::model::stats::Unit;
use crate::tidy::draft::{Draft, Field, Origin};
use crate::tidy::layout::{Facet, Header, Layout};
use crate::tidy::summable::is_summable;
use crate::tidy::time::{Calendar, CalendarTie, Period, Timed};
use crate::tidy::values::{FormatKind, Look};
use crate::tidy::{Audience, DocumentState, pay};
use crate::vocabulary::Term;

/// Planning compares every column with every other, so a wider table stays as it is.
const MAX_COLUMNS: usize = 2000;
/// With no year, fewer of `May`, `Q1` and the like may be other words.
const FEWEST_PARTS: usize = 3;

/// The columns to unpivot, if any.
pub fn across(layout: &Layout, draft: &Draft, document: &DocumentState) -> Vec<Facet> {
    if let Some(columns) = &layout.unpivoted {
        return chosen(draft, columns, document);
    }
    // A period in which nothing was paid is still one of the periods.
    let is_vacant = |field: &Field| {
        field.printed.iter().all(str::is_empty) && Look::of(&field.header.text()).is_value()
    };
    let holds_amounts = |field: &Field| {
        field.origin == Origin::Column && (field.kind() == FormatKind::Number || is_vacant(field))
    };
    // The days of a month number its rows.
    let first = draft.fields.iter().position(|field| field.origin == Origin::Column);
    let is_count = |&index: &usize| {
        let field = &draft.fields[index];
        Some(index) == first && field.format.unit.is_none() && !is_summable(field, true)
    };
    let numeric = draft.fields.iter().positions(holds_amounts).filter(|index| !is_count(index));
    let numeric = numeric.collect_vec();
    if layout.headerless || numeric.len() > MAX_COLUMNS {
        return Vec::new();
    }
    let (audience, order) = (document.audience, document.habits.period_order());
    let is_scale = layout.pay && pay::is_scale(draft, &numeric);
    let in_trade = || pay::facets(draft, &numeric, audience, order);
    let calendar = Calendar { order, pay: false };
    (is_scale.then(in_trade).flatten())
        .or_else(|| by_period(draft, &numeric, audience, calendar))
        .or_else(|| series::facets(draft, &numeric, audience))
        .unwrap_or_default()
}

/// The headers of the `columns` that a steward named are periods if all tell the time, and else labels.
fn chosen(draft: &Draft, columns: &[usize], document: &DocumentState) -> Vec<Facet> {
    let is_named = |field: &Field| field.columns.iter().any(|column| columns.contains(column));
    let fields = draft.fields.iter().positions(is_named).collect_vec();
    let calendar = Calendar { order: document.habits.period_order(), pay: false };
    let labelled = |&field: &usize| Facet {
        field,
        label: draft.fields[field].header.text(),
        ..Facet::default()
    };
    let periods =
        by_period(draft, &fields, Audience::Page, calendar).filter(|all| all.len() == fields.len());
    periods.unwrap_or_else(|| fields.iter().map(labelled).collect())
}

/// A column whose header tells the time.
struct Dated {
    facet: Facet,
    tie: CalendarTie,
    /// The whole of the tier that holds its period.
    tier: String,
}

fn by_period(
    draft: &Draft,
    numeric: &[usize],
    audience: Audience,
    calendar: Calendar,
) -> Option<Vec<Facet>> {
    let read = |statuses_measure| {
        let dated = |&field: &usize| {
            Dated::of(field, &draft.fields[field].header, calendar, statuses_measure)
        };
        numeric.iter().filter_map(dated).collect_vec()
    };
    // `2020 Actual` beside `2021 Budget` are two periods, but beside `2020 Budget` two measures.
    let mut dated = read(true);
    let recurring = dated.iter().map(|column| &column.facet.measure).duplicates().count();
    if recurring < 2 || dated.iter().map(Dated::time).all_unique() {
        dated = read(false);
    }
    // A share under a bare `2020` is no more of the amounts under the other years.
    let is_share =
        |column: &Dated| draft.fields[column.facet.field].format.unit == Some(Unit::Percent);
    let amounts = dated.iter().filter(|column| !is_share(column));
    let amounts = amounts.map(|column| column.facet.measure.clone()).collect_vec();
    dated.retain(|column| !is_share(column) || !amounts.contains(&column.facet.measure));
    let periods = |measure: &str| {
        dated
            .iter()
            .filter(|column| column.facet.measure == measure)
            .map(Dated::time)
            .unique()
            .collect_vec()
    };
    let main = dated.iter().rev().max_by_key(|column| periods(&column.facet.measure).len())?;
    let times = periods(&main.facet.measure);
    let is_member =
        |column: &&Dated| periods(&column.facet.measure).iter().any(|time| times.contains(time));
    let members = dated.iter().filter(is_member).collect_vec();
    let is_firm =
        members.iter().any(|column| column.facet.period.is_some_and(|period| period.firm));
    // `Week 18` can be nothing else, so a second week is enough.
    let fewest_parts = if Term::Week.opens(&main.facet.period_text) { 2 } else { FEWEST_PARTS };
    let enough = match (times.len(), audience) {
        _ if main.tie == CalendarTie::Part && times.len() < fewest_parts => false,
        // One period over all the amounts is the table's. Over some, it is part of their names.
        (1, Audience::Page) => {
            is_firm && (members.len() == numeric.len() || main.facet.measure.is_empty())
        }
        (1, Audience::Data) => false,
        (_, Audience::Page) => true,
        // A data file must leave no doubt, since its columns are already as its author wants them.
        (_, Audience::Data) => is_firm || 2 * members.len() >= numeric.len(),
    };
    let is_distinct =
        members.iter().map(|column| (column.time(), &column.facet.measure)).all_unique();
    let one_measure = members.iter().map(|column| &column.facet.measure).all_equal();
    let facet = |column: &&Dated| Facet {
        period_text: if one_measure { &column.tier } else { &column.facet.period_text }.clone(),
        ..column.facet.clone()
    };
    (enough && is_distinct).then(|| members.iter().map(facet).collect())
}

impl Dated {
    fn of(
        field: usize,
        header: &Header,
        calendar: Calendar,
        statuses_measure: bool,
    ) -> Option<Self> {
        let tiers =
            header.tiers.iter().map(|tier| (tier, Timed::of(tier, statuses_measure))).collect_vec();
        let measure =
            tiers.iter().map(|(tier, timed)| timed.as_ref().map_or(*tier, |timed| &timed.rest));
        let timed =
            tiers.iter().filter_map(|(tier, timed)| Some((*tier, timed.as_ref()?))).collect_vec();
        let tie = timed
            .iter()
            .map(|(_, timed)| timed.tie)
            .max()
            .filter(|&tie| tie > CalendarTie::Span)?;
        let ((tier, own), outer) = timed.split_last()?;
        let group = outer.iter().map(|(_, timed)| &timed.period).join(" ");
        // `June 30,` stands over `2022`, but `2022` over `June`.
        let readings = [format!("{group} {}", own.period), format!("{} {group}", own.period)];
        let period = readings
            .iter()
            .rev()
            .filter_map(|text| calendar.read(text))
            .max_by_key(|period| period.firm);
        let facet = Facet {
            field,
            period_group: group,
            period_text: own.period.clone(),
            period: Some(period.unwrap_or(Period::default())),
            measure: measure.filter(|text| !text.is_empty()).join(" "),
            ..Facet::default()
        };
        Some(Self { facet, tie, tier: (*tier).clone() })
    }

    fn time(&self) -> (&str, &str) {
        (&self.facet.period_group, &self.facet.period_text)
    }
}
