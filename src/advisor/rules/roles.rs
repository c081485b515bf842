//! What each column does in its table.

use crate::matching::{ContentKind, Name};
use crate::model::description::ColumnRole;
use crate::model::family::{Family, FamilyColumn};
use crate::model::headers::is_placeholder;
use crate::model::long_form::{PERIOD_MONTHS, POINT};
use crate::model::names::is_made;
use crate::model::stats::ColumnStats;
use crate::vocabulary::Term;

/// Text whose values average more characters is prose.
const LONGEST_LABEL: f64 = 60.0;
/// Ranks stay below this, so larger numbers under `grade` or `point` are amounts.
const LARGEST_ORDINAL: f64 = 200.0;
/// A few small numbers may be a run by chance.
const SHORTEST_COUNT: f64 = 10.0;
/// Numbering may skip a few. Counts fill much less of their range.
const RUN_SHARE: f64 = 0.75;

pub fn is_amount(column: &FamilyColumn, family: &Family) -> bool {
    role(column, family) == ColumnRole::Measure
}

pub fn role(column: &FamilyColumn, family: &Family) -> ColumnRole {
    let has_key =
        family.column(&format!("{}_key", column.name)).and_then(|key| family.lead_of(key));
    match family.lead_of(column) {
        _ if family.is_period(column) => ColumnRole::Temporal,
        Some((_, "_pct" | "_high")) => ColumnRole::Measure,
        Some(_) => ColumnRole::Label,
        None if has_key.is_some() || is_unnamed_rank(column, family) => ColumnRole::Label,
        None if column.name == POINT && family.columns.iter().any(FamilyColumn::is_gathered) => {
            ColumnRole::Label
        }
        None if counts_rows(column, family) => ColumnRole::Label,
        None if is_answer(column, family) => ColumnRole::Measure,
        None if is_made(&column.name) && ContentKind::of(&column.stats) == ContentKind::Number => {
            ColumnRole::Measure
        }
        None => plain_role(column),
    }
}

/// A first column that runs 1, 2, 3 and on numbers days, steps or the like.
fn counts_rows(column: &FamilyColumn, family: &Family) -> bool {
    let stats = &column.stats;
    family.names().find(|name| !name.starts_with("heading")) == Some(&column.name)
        && stats.range.is_some_and(|(least, most)| least == 1.0 && most >= SHORTEST_COUNT)
        && (stats.scale, stats.unit) == (0, None)
        && is_small(stats)
        && is_run(stats)
        && plain_role(column) == ColumnRole::Measure
        && family.columns.len() > 1
}

/// Beside `Motion yes`, `Motion no` counts votes and is no number of a motion.
fn is_answer(column: &FamilyColumn, family: &Family) -> bool {
    let question = column.name.strip_suffix("no");
    question.is_some_and(|question| family.column(&format!("{question}yes")).is_some())
        && ContentKind::of(&column.stats) == ContentKind::Number
}

/// Long form and spreads name their measures, so small numbers that they leave unnamed are steps or the like.
fn is_unnamed_rank(column: &FamilyColumn, family: &Family) -> bool {
    is_placeholder(&column.name)
        && is_small(&column.stats)
        && (family.column(PERIOD_MONTHS).is_some() || family.names().any(is_made))
}

pub fn is_small(stats: &ColumnStats) -> bool {
    stats.range.is_some_and(|(_, most)| most < LARGEST_ORDINAL)
}

/// Whether its whole numbers leave few gaps, as 1, 2, 3 and 5 do.
fn is_run(stats: &ColumnStats) -> bool {
    let fills = |(least, most)| stats.sample.distinct() as f64 >= (most - least + 1.0) * RUN_SHARE;
    stats.range.is_some_and(fills)
}

/// Whether its numbers all have as many digits, as years and issued numbers do.
fn is_of_one_width(stats: &ColumnStats) -> bool {
    stats.range.is_some_and(|(least, _)| least >= 10_f64.powi(i32::from(stats.digits) - 1))
}

/// `Point` over 3, 9 and 14 ranks, and so does `Points` over 1, 2 and 3. `Points` over 3, 9 and 14 counts.
fn could_rank(FamilyColumn { name, stats, .. }: &FamilyColumn) -> bool {
    is_small(stats) && (!is_count(name) || is_run(stats))
}

/// `Number of keys` counts, and so does a `No. of` that was cut short. A bare `Number` counts over
/// 150, 40 and 8, but not over 1, 2 and 3, or over 4711 and 5120.
fn is_tally(column: &FamilyColumn, name: &Name) -> bool {
    let mut terms = name.terms().skip_while(|term| Term::Total.is(term));
    if !terms.next().is_some_and(|first| Term::Number.is(first)) {
        return false;
    }
    let stats = &column.stats;
    let is_issued = is_run(stats) || is_of_one_width(stats) && !is_small(stats);
    match terms.next() {
        Some(_) => is_count(&column.name),
        None => !is_issued || column.name.split('_').any(|word| Term::Link.is(word)),
    }
}

fn plain_role(column: &FamilyColumn) -> ColumnRole {
    let (name, stats) = (Name::new(&column.unmarked_name()), &column.stats);
    let ends_in = |term: Term| name.terms().next_back().is_some_and(|last| term.is(last));
    let is_prose = stats.chars as f64 > LONGEST_LABEL * stats.filled() as f64;
    match ContentKind::of(stats) {
        ContentKind::Time => ColumnRole::Temporal,
        ContentKind::Number if stats.unit.is_some() || is_tally(column, &name) => {
            ColumnRole::Measure
        }
        _ if ends_in(Term::Identifier) || ends_in(Term::Number) => ColumnRole::Identifier,
        _ if stats.codes > stats.texts => ColumnRole::Identifier,
        ContentKind::Number
            if stats.scale == 0 && ends_in(Term::Numbered) && !is_count(&column.name) =>
        {
            ColumnRole::Identifier
        }
        ContentKind::Number if ends_in(Term::Position) && could_rank(column) => ColumnRole::Label,
        ContentKind::Number if stats.scale > 0 || is_count(&column.name) => ColumnRole::Measure,
        ContentKind::Number if !is_small(stats) && !is_of_one_width(stats) => ColumnRole::Measure,
        _ if ends_in(Term::Time) && !is_prose => ColumnRole::Temporal,
        ContentKind::Number => ColumnRole::Measure,
        _ if is_prose || ends_in(Term::Remark) || ends_in(Term::Prose) => ColumnRole::Note,
        ContentKind::Text | ContentKind::Empty => ColumnRole::Label,
    }
}

/// Whether a measure's name, such as `amount`, leaves open what is measured.
pub fn is_vague(name: &Name) -> bool {
    name.terms()
        .filter(|term| term.starts_with(char::is_alphabetic))
        .all(|term| Term::Vague.is(term))
}

/// Whether a measure's name, such as `notice_days`, says what it is counted in.
pub fn names_a_unit(name: &Name) -> bool {
    name.terms().any(|term| Term::Unit.is(term))
}

/// `Year` says when and `Invoice` which; `Years` and `Hours per week` say how many.
fn is_count(name: &str) -> bool {
    name.ends_with('s') || name.split('_').any(|word| word == "per")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::family;

    #[test]
    fn a_number_is_a_measure_only_if_it_could_be_added_up() {
        let cases = [
            ("invoice_no", "10441|10442", ColumnRole::Identifier),
            ("order", "10441|10442", ColumnRole::Identifier),
            ("orders", "10441|10442", ColumnRole::Measure),
            ("branch", "007|012", ColumnRole::Identifier),
            ("step", "1|2", ColumnRole::Label),
            ("pay_point", "51000|53000", ColumnRole::Measure),
            ("fiscal_year", "2020|2021", ColumnRole::Temporal),
            ("hours_per_week", "38|40", ColumnRole::Measure),
            ("number_of_beds", "12|40", ColumnRole::Measure),
            ("no_of", "150|8", ColumnRole::Measure),
            ("number_of_orders", "1|2", ColumnRole::Measure),
            ("number", "150|40|8", ColumnRole::Measure),
            ("no", "1|2|3|5", ColumnRole::Identifier),
            ("num", "4711|5120", ColumnRole::Identifier),
            ("points", "3|9|14", ColumnRole::Measure),
            ("pay_points", "1|2|3", ColumnRole::Label),
            ("last_year", "850|1240", ColumnRole::Measure),
            ("jahr", "2020|2021", ColumnRole::Temporal),
            ("código", "10441|20442", ColumnRole::Identifier),
            ("número_de_facturas", "1|2", ColumnRole::Measure),
            ("opened", "2020-01-31|2020-02-29", ColumnRole::Temporal),
            ("comments", "late|paid twice", ColumnRole::Note),
        ];
        let family = family(&cases.map(|(name, values, _)| (name, values)));
        for (column, (name, _, expected)) in family.columns.iter().zip(cases) {
            assert_eq!(role(column, &family), expected, "{name}");
        }
    }

    #[test]
    fn a_file_s_own_key_is_not_taken_for_a_derived_one() {
        let mut family = family(&[("buyer", "Ann"), ("buyer_key", "4711|5120")]);
        assert_eq!(role(&family.columns[1], &family), ColumnRole::Identifier);
        family.columns[1].header = family.columns[0].header.clone();
        assert_eq!(role(&family.columns[1], &family), ColumnRole::Label);
    }
}
