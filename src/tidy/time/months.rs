//! How many months after commencement each of a table's periods is.

use chrono::NaiveDate;
use itertools::Itertools;

use super::Period;
use super::commencement::{DAYS_PER_MONTH, Offset};

/// `period_months` of a period that is only known to come before commencement.
const SOME_TIME_BEFORE: i32 = -1;

/// Months from commencement. A period that cannot be placed gets none, and only one gets 0, since
/// a wrong answer is worse than a missing one.
pub fn months(periods: &[Option<Period>]) -> Vec<Option<i32>> {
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
    use crate::tidy::time::Calendar;
    use crate::tidy::values::date::Order;

    const PAY: Calendar = Calendar { order: Order::DayFirst, pay: true };

    fn placed(headers: &[&str]) -> Vec<Option<i32>> {
        months(&headers.iter().map(|header| PAY.read(header)).collect_vec())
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
            ("2 year anniversary", 24),
            ("24 month anniversary", 24),
            ("On commencement, or 12 weeks after the vote", 0),
        ] {
            assert_eq!(placed(&[header]), [Some(months)], "{header}");
        }
    }

    #[test]
    fn lengths_of_time_are_no_periods() {
        for header in
            ["Over 2 years", "12 months of service", "10-Month", "Starting salary", "Before tax"]
        {
            assert_eq!(PAY.read(header), None, "{header}");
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
