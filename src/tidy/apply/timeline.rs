//! The periods of one table, and the columns that carry them.

use std::collections::HashMap;

use chrono::{Months, NaiveDate};
use itertools::{Itertools, izip};

use crate::model::address::Address;
use crate::model::long_form::{PERIOD, PERIOD_DATE, PERIOD_MONTHS};
use crate::tidy::DocumentState;
use crate::tidy::draft::{Field, Origin};
use crate::tidy::time::{self, Calendar, Offset, Period};
use crate::tidy::values::{Assumption, FormatKind};
use crate::vocabulary::Term;

/// More distinct labels than this are no list of periods.
const MAX_STATED: usize = 240;

/// A period as printed: the tiers that stand over it, and its own text.
type PeriodName<'t> = (&'t str, &'t str);

/// Distinct names in printed order, each with its period.
pub struct Periods<'t> {
    names: Vec<PeriodName<'t>>,
    periods: Vec<Option<Period>>,
}

impl<'t> Periods<'t> {
    pub fn new(periods: impl Iterator<Item = (PeriodName<'t>, Option<Period>)>) -> Self {
        let (names, periods) = periods.unique_by(|&(name, _)| name).unzip();
        Self { names, periods }
    }

    /// The timeline of labels or a caption, if most name periods and one does so beyond doubt.
    pub fn stated(texts: impl Iterator<Item = &'t str>, calendar: Calendar) -> Option<Self> {
        let texts = texts.unique().take(MAX_STATED + 1).collect_vec();
        let timeline = Self::new(texts.iter().map(|&text| (("", text), calendar.read(text))));
        let mut named = timeline.periods.iter().flatten();
        // Down the rows, `Year 2` is a year of service. In a caption, it dates the table.
        let certain = |period: &Period| {
            period.firm || texts.len() == 1 && matches!(period.offset, Some(Offset::Year(_)))
        };
        let prevail = named.clone().count() * 2 > texts.len();
        (texts.len() <= MAX_STATED && prevail && named.any(certain)).then_some(timeline)
    }

    /// The three period columns, for rows whose periods have these `names`, at those addresses.
    pub fn fields(
        &self,
        names: impl Iterator<Item = (PeriodName<'t>, Option<Address>)>,
        document: &mut DocumentState,
    ) -> [Field; 3] {
        let months = time::months(&self.periods);
        let placed = izip!(&self.names, &self.periods, months).map(|(name, period, months)| {
            let date = period.and_then(|period| {
                period.start().or_else(|| counted_date(name.1, &period, document.commencement?))
            });
            [date.map(|date| date.to_string()), months.map(|months| months.to_string())]
                .map(Option::unwrap_or_default)
        });
        let placed: HashMap<_, _> = self.names.iter().copied().zip(placed).collect();
        let mut fields = [PERIOD, PERIOD_DATE, PERIOD_MONTHS]
            .map(|name| Field::derived(name, name, Origin::Derived));
        fields[1].format.kind = FormatKind::Date;
        for (name, address) in names {
            let [date, months] =
                placed.get(&name).map_or(["", ""], |[date, months]| [date, months]);
            fields
                .iter_mut()
                .zip([name.1, date, months])
                .for_each(|(field, v)| field.push(v, v, address));
        }
        let open = self.periods.iter().position(|period| period.is_some_and(|p| p.ambiguous));
        if let Some(index) = open.filter(|_| document.habits.order().is_none()) {
            let assumption = Assumption::Order(document.habits.period_order());
            document.findings.assume(assumption, format!("period {:?}", self.names[index].1));
        }
        fields
    }
}

/// The day that is `12 months after commencement`. Weeks were rounded to months, and give none.
fn counted_date(text: &str, period: &Period, commencement: NaiveDate) -> Option<NaiveDate> {
    let Some(Offset::Months(months)) = period.offset else { return None };
    let months = u32::try_from(months).ok().filter(|_| !Term::Week.is_in(text))?;
    commencement.checked_add_months(Months::new(months))
}
