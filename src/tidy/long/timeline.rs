//! The periods of one table, placed relative to commencement, and the columns that carry them.

use std::collections::HashMap;

use chrono::NaiveDate;
use itertools::Itertools;

use super::period::{Offset, Period};
use crate::model::address::Address;
use crate::model::table::{PERIOD, PERIOD_DATE, PERIOD_MONTHS};
use crate::tidy::Context;
use crate::tidy::draft::{Field, Origin};
use crate::tidy::values::Kind;
use crate::tidy::values::date::Order;

/// `period_months` of a period that is only known to come before commencement.
const SOME_TIME_BEFORE: i32 = -1;
const DAYS_PER_MONTH: f64 = 30.44;
/// More distinct labels than this are no list of periods.
const MAX_STATED: usize = 240;

/// Distinct texts in printed order, each with the period that it names.
pub struct Timeline<'t> {
    texts: Vec<&'t str>,
    periods: Vec<Option<Period>>,
}

impl<'t> Timeline<'t> {
    pub fn new(periods: impl Iterator<Item = (&'t str, Option<Period>)>) -> Self {
        let (texts, periods) = periods.unique_by(|&(text, _)| text).unzip();
        Self { texts, periods }
    }

    /// The timeline of labels or a caption, if most name periods and one does so beyond doubt.
    pub fn stated(texts: impl Iterator<Item = &'t str>, order: Order) -> Option<Self> {
        let texts = texts.unique().take(MAX_STATED + 1).collect_vec();
        let timeline = Self::new(texts.iter().map(|&text| (text, Period::parse(text, order))));
        let mut named = timeline.periods.iter().flatten();
        // Down the rows, `Year 2` is a year of service. In a caption, it dates the table.
        let certain = |period: &Period| {
            period.firm || texts.len() == 1 && matches!(period.offset, Some(Offset::Year(_)))
        };
        let prevail = named.clone().count() * 2 > texts.len();
        (texts.len() <= MAX_STATED && prevail && named.any(certain)).then_some(timeline)
    }

    /// The three period columns, for rows whose periods are printed as `texts`, at those addresses.
    pub fn fields<'r>(
        &self,
        texts: impl Iterator<Item = (&'r str, Option<Address>)>,
        context: &mut Context,
    ) -> [Field; 3] {
        let placed = self.periods.iter().zip(months(&self.periods)).map(|(period, months)| {
            let date = period.and_then(|period| period.date).map(|date| date.to_string());
            [date, months.map(|months| months.to_string())].map(Option::unwrap_or_default)
        });
        let placed: HashMap<_, _> = self.texts.iter().copied().zip(placed).collect();
        let mut fields =
            [(PERIOD, Kind::Text), (PERIOD_DATE, Kind::Date), (PERIOD_MONTHS, Kind::Text)]
                .map(|(name, kind)| Field { kind, ..Field::derived(name, name, Origin::Derived) });
        for (text, address) in texts {
            let [date, months] = placed.get(text).map_or(["", ""], |[date, months]| [date, months]);
            fields
                .iter_mut()
                .zip([text, date, months])
                .for_each(|(field, v)| field.push(v, v, address));
        }
        let open = self.periods.iter().position(|period| period.is_some_and(|p| p.ambiguous));
        if let Some(index) = open.filter(|_| context.habits.order().is_none()) {
            context.warn(format!(
                "period {:?} {}",
                self.texts[index],
                context.habits.period_order().assumption()
            ));
        }
        fields
    }
}

/// Months from commencement. A period that cannot be placed gets none, and only one gets 0, since
/// a wrong answer is worse than a missing one.
fn months(periods: &[Option<Period>]) -> Vec<Option<i32>> {
    let periods = &without_rival_starts(periods)[..];
    let offsets = periods.iter().map(|period| period.and_then(|p| p.offset)).collect_vec();
    // Of two columns for that day, the later has the rise applied.
    let stated = offsets.iter().rposition(|&offset| offset == Some(Offset::Months(0)));
    let first =
        |offset: &Option<Offset>| matches!(offset, Some(Offset::FirstEvent | Offset::Year(1)));
    let start =
        stated.or_else(|| offsets.iter().position(first)).or_else(|| after_current(periods));
    let start_date = start.and_then(|index| periods[index]).filter(|p| p.firm).and_then(|p| p.date);
    // After a column for commencement, `Year 1` is the end of that year.
    let years_end = stated.is_some() && offsets.contains(&Some(Offset::Year(1)));
    let place = |(index, period): (usize, &Option<Period>)| {
        let period = (*period)?;
        let since = period.date.zip(start_date).map(|(date, start)| months_between(start, date));
        let months = match period.offset {
            _ if Some(index) == start => return Some(0),
            Some(Offset::Months(months)) => Some(months),
            Some(Offset::Before) => Some(since.unwrap_or(0).min(SOME_TIME_BEFORE)),
            Some(Offset::Year(year)) => Some(12 * (year - i32::from(!years_end))),
            _ => since.or(start.filter(|&start| index < start).map(|_| SOME_TIME_BEFORE)),
        };
        months.filter(|&months| months != 0)
    };
    periods.iter().enumerate().map(place).collect()
}

/// If several columns each give their own `Date of effect`, those words only introduce a date.
fn without_rival_starts(periods: &[Option<Period>]) -> Vec<Option<Period>> {
    let is_dated_start = |p: &Period| p.offset == Some(Offset::Months(0)) && p.date.is_some();
    let rivals =
        !periods.iter().flatten().filter(|p| is_dated_start(p)).map(|p| p.date).all_equal();
    let plain =
        |p: Period| if rivals && is_dated_start(&p) { Period { offset: None, ..p } } else { p };
    periods.iter().map(|period| period.map(plain)).collect()
}

/// In `Current`, `1 July 2019`, `1 July 2020`, the first date is when the new rates commence.
fn after_current(periods: &[Option<Period>]) -> Option<usize> {
    let turns = |[before, after]: &[Option<Period>; 2]| {
        before.is_some_and(|p| p.offset == Some(Offset::Before))
            && after.is_some_and(|p| p.firm && p.offset.is_none())
    };
    periods.array_windows().position(turns).map(|index| index + 1)
}

/// Rounded, but never to 0 for another day, which would then pass for commencement.
fn months_between(start: NaiveDate, date: NaiveDate) -> i32 {
    let days = (date - start).num_days() as f64;
    let months = (days / DAYS_PER_MONTH).round();
    (if months == 0.0 { days.clamp(-1.0, 1.0) } else { months }) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(headers: &[&str]) -> Vec<Option<i32>> {
        months(&headers.iter().map(|header| Period::parse(header, Order::DayFirst)).collect_vec())
    }

    #[test]
    fn wordings_are_placed_relative_to_commencement() {
        for (header, months) in [
            ("Rate prior to the commencement date", -1),
            ("pre-lodgement", -1),
            ("Existing rates", -1),
            ("After a 3% rise on commencement", 0),
            ("From the start of the deal", 0),
            ("+12 months 2.0%", 12),
            ("18mths post", 18),
            ("twenty-four months from commencement", 24),
            ("Two years after commencement", 24),
            ("First anniversary of commencement", 12),
            ("52 weeks from commencement", 12),
            ("Year 3 rise", 24),
        ] {
            assert_eq!(placed(&[header]), [Some(months)], "{header}");
        }
    }

    #[test]
    fn lengths_of_time_are_no_periods() {
        for header in ["Over 2 years", "12 months of service", "Starting salary", "Before tax"] {
            assert_eq!(Period::parse(header, Order::DayFirst), None, "{header}");
        }
    }

    #[test]
    fn dates_are_placed_only_when_commencement_is_known() {
        assert_eq!(placed(&["Current", "2/4/2012", "1 July 2013"]), [Some(-1), Some(0), Some(15)]);
        assert_eq!(placed(&["1/7/13", "Commencement", "July 2017"]), [Some(-1), Some(0), None]);
        assert_eq!(
            placed(&["Date of effect 1 July 2012", "Date of effect 1 July 2013"]),
            [None, None]
        );
    }

    #[test]
    fn only_one_period_is_commencement() {
        assert_eq!(
            placed(&["On approval", "Commencement", "Year 1"]),
            [Some(-1), Some(0), Some(12)]
        );
        assert_eq!(placed(&["Old", "On approval", "Year 2"]), [Some(-1), Some(0), Some(12)]);
    }
}
