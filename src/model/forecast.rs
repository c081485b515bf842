//! Whether a family could be forecast, judged from its snapshot alone.

use itertools::Itertools;

use super::description::{ColumnRole, Description, Forecast};
use super::snapshot::Snapshot;
use super::value::parse_date;

/// With fewer points than a year of months, no trend or season can be told from noise.
const FEWEST_POINTS: usize = 12;
/// The share of gaps that must be the typical one for the series to have a cadence.
const REGULAR_SHARE: f64 = 0.7;
/// Each cadence, with the gaps in days that count as it.
const CADENCES: [(&str, std::ops::RangeInclusive<i64>); 6] = [
    ("daily", 1..=1),
    ("weekly", 7..=7),
    ("fortnightly", 14..=14),
    ("monthly", 28..=31),
    ("quarterly", 89..=92),
    ("yearly", 365..=366),
];

pub fn assess(snapshot: &Snapshot, description: &Description) -> Forecast {
    let with_role = |role| {
        description.columns.iter().filter(move |(_, note)| note.role == role).map(|(name, _)| name)
    };
    let not_ready = |reason: String| Forecast::NotReady { reason };
    if with_role(ColumnRole::Measure).next().is_none() {
        return not_ready("it has no measure".to_owned());
    }
    let series = with_role(ColumnRole::Temporal)
        .filter_map(|name| Some((name, days(snapshot.series.get(name)?))));
    let Some((column, days)) =
        series.filter(|(_, days)| !days.is_empty()).max_by_key(|(_, days)| days.len())
    else {
        return not_ready("no column holds dates".to_owned());
    };
    if days.len() < FEWEST_POINTS {
        return not_ready(format!(
            "{column} has {} of the {FEWEST_POINTS} points in time that it needs",
            days.len()
        ));
    }
    let gaps = days.iter().tuple_windows().map(|(a, b)| (*b - *a).num_days()).collect_vec();
    let regular = |range: &std::ops::RangeInclusive<i64>| {
        gaps.iter().filter(|gap| range.contains(gap)).count() as f64
            >= gaps.len() as f64 * REGULAR_SHARE
    };
    match CADENCES.iter().find(|(_, range)| regular(range)) {
        Some((cadence, _)) => Forecast::Ready {
            column: column.clone(),
            points: days.len(),
            cadence: (*cadence).to_owned(),
        },
        None => not_ready(format!("{column} has no regular cadence")),
    }
}

/// The distinct days in a series of dates, months (`2020-03`, `March 2020`) or years.
fn days(values: &[String]) -> Vec<chrono::NaiveDate> {
    let day = |text: &String| {
        let named_month =
            || chrono::NaiveDate::parse_from_str(&format!("1 {text}"), "%d %B %Y").ok();
        ["", "-01", "-01-01"]
            .iter()
            .find_map(|rest| parse_date(&format!("{text}{rest}")))
            .or_else(named_month)
    };
    values.iter().filter_map(day).sorted().dedup().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::description::ColumnNote;

    fn judged(series: impl Iterator<Item = String>) -> Forecast {
        let note = |role| ColumnNote { role, meaning: String::new() };
        let columns = [
            ("when".to_owned(), note(ColumnRole::Temporal)),
            ("sales".to_owned(), note(ColumnRole::Measure)),
        ]
        .into();
        let snapshot = Snapshot {
            series: [("when".to_owned(), series.collect())].into(),
            ..Default::default()
        };
        assess(&snapshot, &Description { columns, ..Default::default() })
    }

    #[test]
    fn a_text_column_of_months_is_a_monthly_series() {
        let forecast = judged((1..=12).map(|month| format!("2020-{month:02}")));
        assert_eq!(
            forecast,
            Forecast::Ready { column: "when".into(), points: 12, cadence: "monthly".into() }
        );
    }

    #[test]
    fn short_and_irregular_series_say_what_they_lack() {
        let reason = |forecast| match forecast {
            Forecast::NotReady { reason } => reason,
            ready => panic!("{ready:?}"),
        };
        assert!(reason(judged((2020..2023).map(|year| year.to_string()))).contains("3 of the 12"));
        assert!(
            reason(judged((1..20).map(|n| format!("{}-01-01", 1500 + n * n))))
                .contains("no regular cadence")
        );
    }
}
