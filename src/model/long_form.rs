//! The names of the columns that Strata gives a table when its headers are data.

/// The columns that every long-form table has.
pub const PERIOD: &str = "period";

pub const PERIOD_DATE: &str = "period_date";

pub const PERIOD_MONTHS: &str = "period_months";

/// The column for the tiers that stand over a period's own.
pub const PERIOD_GROUP: &str = "period_group";

/// The column for headers that are steps, and for the ends of ranges.
pub const POINT: &str = "point";

/// The name of amounts that nothing else names.
pub const AMOUNT: &str = "amount";

/// Whether it names one of the columns that carry a row's period.
pub fn is_period_column(name: &str) -> bool {
    [PERIOD, PERIOD_DATE, PERIOD_MONTHS, PERIOD_GROUP].contains(&name)
}

/// The year by which a period is named, where no date says it.
pub const PERIOD_YEAR: &str = "period_year";

/// What a context can say about time, each under the name of its property.
pub const PERIOD_KEYS: [&str; 3] = [PERIOD, PERIOD_DATE, PERIOD_YEAR];
