//! Long form: time and labels move out of the headers into columns with the same names in every
//! document, so that tables worded differently can be queried together.

mod keys;
pub mod period;
mod plan;
mod unpivot;

use itertools::Itertools;

use self::period::Period;
use super::draft::{Draft, Field, LABEL, Origin};
use super::values::Kind;
use super::values::date::Order;
use super::{Context, Style};
use crate::model::table::{PERIOD, PERIOD_DATE, PERIOD_MONTHS};

pub fn reshape(draft: &mut Draft, context: &mut Context) {
    if draft.headerless {
        return;
    }
    let order = context.habits.order().unwrap_or(Order::DayFirst);
    let facets = plan::facets(draft, context.style, order);
    let long = !facets.is_empty();
    if long {
        unpivot::unpivot(draft, &facets, context);
    }
    let has_amounts = draft.fields.iter().any(Field::is_measure);
    // A title above a data file must not change its columns, or it would change its family.
    let may_date = long || has_amounts && context.style == Style::Page;
    let dated = facets.iter().any(|facet| facet.period.is_some())
        || may_date && add_stated_period(draft, long, order, context);
    if context.style == Style::Page {
        name_stub(draft);
    }
    if has_amounts && (long || dated || context.kind.is_prose()) {
        keys::add(draft);
    }
}

/// Names a first column of labels that has no header.
fn name_stub(draft: &mut Draft) {
    let taken = draft.fields.iter().any(|field| field.name == LABEL);
    let stub = draft.fields.iter_mut().find(|field| field.origin == Origin::Column);
    if let Some(stub) = stub.filter(|f| !taken && f.tiers.is_empty() && f.kind == Kind::Text) {
        LABEL.clone_into(&mut stub.name);
    }
}

/// Adds the periods that the rows' headings state, or the labels of a `transposed` table, or the
/// caption. Returns whether any do.
fn add_stated_period(
    draft: &mut Draft,
    transposed: bool,
    order: Order,
    context: &mut Context,
) -> bool {
    let may_state = |field: &&Field| {
        field.origin == Origin::Headings || transposed && field.origin == Origin::Column
    };
    let from_rows = draft.fields.iter().filter(may_state).find_map(|field| {
        let timeline = Timeline::of(field.printed.iter().unique().collect(), order)?;
        let places =
            field.printed.iter().filter_map(|text| timeline.texts.iter().position(|t| *t == text));
        Some(timeline.fields(places, context))
    });
    let fields = from_rows.or_else(|| {
        let shared = draft
            .fields
            .iter()
            .filter(|field| field.origin == Origin::Column)
            .find_map(|f| f.tiers.first().filter(|_| f.tiers.len() > 1));
        let mut texts = draft.caption.iter().chain(shared);
        let timeline = texts.find_map(|text| Timeline::of(vec![text], order))?;
        Some(timeline.fields(std::iter::repeat_n(0, draft.rows()), context))
    });
    let Some(fields) = fields else { return false };
    let first_amount =
        draft.fields.iter().position(Field::is_measure).unwrap_or(draft.fields.len());
    draft.fields.splice(first_amount..first_amount, fields);
    true
}

/// The periods of one table, in printed order.
struct Timeline<'t> {
    texts: Vec<&'t str>,
    periods: Vec<Option<Period>>,
    months: Vec<Option<i32>>,
}

impl<'t> Timeline<'t> {
    /// More distinct texts than this are no list of periods.
    const MAX_PERIODS: usize = 240;

    /// The timeline of `texts`, if most of them name periods and one does so beyond doubt.
    fn of(texts: Vec<&'t str>, order: Order) -> Option<Self> {
        if texts.len() > Self::MAX_PERIODS {
            return None;
        }
        let periods = texts.iter().map(|text| Period::parse(text, order)).collect_vec();
        let named = periods.iter().flatten();
        // Down the rows, `Year 2` is a year of service.
        let certain = |period: &Period| period.firm || texts.len() == 1 && period.dates_a_table();
        (named.clone().count() * 2 > texts.len() && named.clone().any(certain)).then(|| Self {
            months: period::months(&periods),
            texts,
            periods,
        })
    }

    /// The three period columns, for rows that have the periods at `places`.
    fn fields(&self, places: impl Iterator<Item = usize>, context: &mut Context) -> [Field; 3] {
        let field = |name, kind| Field { kind, ..Field::derived(name, name, Origin::Derived) };
        let mut fields = [
            field(PERIOD, Kind::Text),
            field(PERIOD_DATE, Kind::Date),
            field(PERIOD_MONTHS, Kind::Text),
        ];
        let values = (0..self.texts.len()).map(|place| {
            let date =
                self.periods[place].and_then(|period| period.date).map(|date| date.to_string());
            let months = self.months[place].map(|months| months.to_string());
            [Some(self.texts[place].to_owned()), date, months].map(Option::unwrap_or_default)
        });
        let values = values.collect_vec();
        for place in places {
            fields
                .iter_mut()
                .zip(&values[place])
                .for_each(|(field, value)| field.push(value, value));
        }
        let open = self.periods.iter().position(|period| period.is_some_and(|p| p.ambiguous));
        if let Some(place) = open.filter(|_| context.habits.order().is_none()) {
            let text = self.texts[place];
            context.warn(format!(
                "the period {text:?} could have the day or the month first; day first was assumed"
            ));
        }
        fields
    }
}
