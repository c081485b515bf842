//! The format of each column. A column is surveyed whole before any cell of it is read, because the
//! decimal mark and the order of day and month belong to the column.

use std::collections::BTreeSet;

use chrono::NaiveTime;
use itertools::Itertools;

use crate::model::stats::Unit;
use crate::tidy::draft::{Draft, Field};
use crate::tidy::layout::Layout;
use crate::tidy::text::narrow;
use crate::tidy::values::date::{CENTURY_PIVOT, Moment};
use crate::tidy::values::number::{self, Amount, DecimalMark, Side};
use crate::tidy::values::{Assumption, ColumnFormat, FormatKind, Habits, StrayPoints, Votes};
use crate::tidy::{Audience, DocumentState};
use crate::vocabulary::{Term, is_currency_sign, is_dashes, is_missing, words};

/// A column needs this many amounts in one format before another format counts as a slip.
const FORMAT_QUORUM: usize = 4;
/// Two-digit years up to the first are always in this century, and up to the second unless others lead
/// back into the last. A reading must not depend on its day, so both are fixed.
const RECENT: u32 = 26;
const NEAR_FUTURE: u32 = 35;
/// Numbers that are made from one month's dates are often identifiers.
const FEWEST_MONTHS: usize = 3;
/// If one in so many cells has the form of a date and names no day, the others are dates by chance.
const CELLS_PER_FALSE_DATE: usize = 5;

/// One pass over a column.
#[derive(Debug, Default)]
pub struct ColumnSurvey {
    kind: FormatKind,
    habits: Habits,
    numbers: usize,
    /// Numbers only if there are others; see [`Amount::loose`].
    loose: usize,
    dates: usize,
    texts: usize,
    /// Such as `2,3,4` and `1.2.3`, beside which `1,2` is no decimal.
    lists: usize,
    /// For money, and for percentages.
    units: Votes,
    /// Small numbers in brackets, which are clause numbers if there are no others.
    bracketed: usize,
    /// The first of the sides that amounts are marked with, and how many have a mark.
    side: Option<Side>,
    sided: usize,
    /// Amounts such as `1,200` and `1.200`, which either mark can read.
    open_commas: usize,
    open_points: usize,
    /// Amounts that only a decimal point can read, and that have one.
    fractions: usize,
    open_dates: usize,
    short_years: BTreeSet<u32>,
    has_time: bool,
}

/// Where a column's own cells leave a choice open, the habits of its table decide, then those of the
/// document, and failing both a finding says what was assumed.
pub fn formats(
    layout: &mut Layout,
    draft: &Draft,
    surveys: &[ColumnSurvey],
    document: &mut DocumentState,
) {
    let mut table = Habits::default();
    surveys.iter().for_each(|survey| table.add(survey.habits()));
    for (column, field, survey) in itertools::izip!(&mut layout.columns, &draft.fields, surveys) {
        let evidence = [survey.habits, table, document.habits];
        let chosen = column.chosen;
        let mark = chosen.mark.or_else(|| evidence.iter().find_map(Habits::mark));
        let shown = chosen.order.or_else(|| evidence.iter().find_map(Habits::shown_order));
        let order = shown.or_else(|| evidence.iter().find_map(Habits::order));
        let header = field.header.text();
        let format = ColumnFormat {
            kind: match survey.kind {
                FormatKind::Code if chosen.mark.is_some() => FormatKind::Number,
                FormatKind::Code if chosen.order.is_some() => FormatKind::Date,
                judged => judged,
            },
            unit: survey.unit(&header).filter(|_| survey.kind == FormatKind::Number),
            mark: mark.unwrap_or_default(),
            stray_points: match chosen.mark {
                Some(_) => StrayPoints::Decimal,
                None => survey.stray_points(document.audience, draft.scanned),
            },
            scale: chosen.scale,
            negative: survey.negative(),
            order: order.unwrap_or_default(),
            century_from: survey.century_from(),
            has_time: survey.has_time,
            money_in_text: document.audience == Audience::Page,
            scanned: draft.scanned,
        };
        // A page of amounts such as `61,200` leaves no reader in doubt.
        let open =
            survey.open_points > 0 || survey.open_commas > 0 && document.audience == Audience::Data;
        // By itself, `▲` is a minus sign where the header is in an East Asian script.
        let lone_side = format
            .negative
            .filter(|&side| side == Side::Credit || side == Side::Up && header.is_ascii());
        let unsure_years =
            survey.short_years.range(NEAR_FUTURE + 1..CENTURY_PIVOT).next().is_some();
        let has_serials = || {
            survey.numbers > 0
                && field.printed.iter().any(|cell| Moment::parse_serial(cell).is_some())
        };
        let assumed = match survey.kind {
            FormatKind::Number => [
                (mark.is_none() && open).then_some(Assumption::DecimalPoint),
                lone_side.map(|_| Assumption::Negative),
            ],
            FormatKind::Date => [
                (order.is_none() && survey.open_dates > 0)
                    .then_some(Assumption::Order(format.order)),
                (unsure_years.then_some(Assumption::Century))
                    .or_else(|| has_serials().then_some(Assumption::Serial)),
            ],
            FormatKind::Text | FormatKind::Code => [None, None],
        };
        for assumption in assumed.into_iter().flatten() {
            let name = if header.is_empty() { &field.name } else { &header };
            document.findings.assume(assumption, format!("column {name:?}"));
        }
        column.format = format;
    }
}

impl ColumnSurvey {
    pub fn of(field: &Field) -> Self {
        let mut survey = Self::default();
        for (row, cell) in field.printed.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            survey.count(&narrow(cell), field.typed.get(row) == Some(&true));
        }
        survey.kind = survey.judge(field);
        survey
    }

    fn count(&mut self, cell: &str, typed: bool) {
        if cell.ends_with('/') || !cell.bytes().any(|b| b.is_ascii_digit()) {
            self.texts += usize::from(!is_missing(cell));
        } else if let Some(amount) = Amount::parse(cell) {
            self.bracketed += usize::from(cell.starts_with('(') && cell.len() <= "(99)".len());
            self.count_amount(amount, typed);
        } else if let Some(moment) = Moment::parse(cell) {
            self.count_date(moment);
        } else if let Some((first, _)) = number::range(cell).or_else(|| number::with_share(cell)) {
            self.count(first, typed);
        } else {
            self.texts += 1;
            self.lists += usize::from(is_list(cell));
        }
    }

    fn count_amount(&mut self, amount: Amount<'_>, typed: bool) {
        *(if amount.loose { &mut self.loose } else { &mut self.numbers }) += 1;
        if let Some(unit) = amount.unit {
            self.units.cast(unit == Unit::Money);
        }
        self.side = self.side.into_iter().chain(amount.side).min();
        self.sided += usize::from(amount.side.is_some());
        let (comma, point) = (amount.figures.contains(','), amount.figures.contains('.'));
        if typed || !comma && !point {
            return;
        }
        if !amount.fits(DecimalMark::Comma) {
            self.habits.note_mark(DecimalMark::Point);
            self.fractions += usize::from(point);
        } else if !amount.fits(DecimalMark::Point) {
            self.habits.note_mark(DecimalMark::Comma);
        } else {
            if amount.implies_point() {
                self.habits.note_mark(DecimalMark::Point);
            }
            self.open_commas += usize::from(comma);
            self.open_points += usize::from(point);
        }
    }

    fn count_date(&mut self, moment: Moment) {
        self.dates += 1;
        self.open_dates += usize::from(moment.is_ambiguous());
        self.short_years.extend(moment.short_year);
        self.has_time |= moment.time.is_some_and(|time| time != NaiveTime::MIN);
        if let Some(order) = moment.requires() {
            self.habits.note_order(order);
        }
    }

    fn judge(&self, field: &Field) -> FormatKind {
        let header = field.header.text();
        let cells = || field.printed.iter().filter(|cell| !cell.is_empty() && !is_missing(cell));
        let numbers = self.numbers + self.loose;
        if self.numbers > self.bracketed && numbers >= self.dates + self.texts {
            let is_coded = Term::Code.is_in(&header);
            // With no header to say so, eight digits are dates if they all could be, in several months.
            let months =
                || cells().map(|cell| cell.get(..6)).unique().nth(FEWEST_MONTHS - 1).is_some();
            if cells().all(|cell| Moment::parse_compact(cell).is_some())
                && (Term::Date.is_in(&header) || !is_coded && months())
                || names_date(&header) && cells().all(|cell| Moment::parse_serial(cell).is_some())
            {
                FormatKind::Date
            } else if self.lists > 0 && self.lists == self.texts && cells().all(is_list)
                || is_outline(cells(), is_coded)
            {
                FormatKind::Code
            } else {
                FormatKind::Number
            }
        } else if self.dates > 0 && self.dates >= numbers + self.texts {
            // `20-11-08` may as well be a bank's sort code.
            let is_code = cells().all(is_list)
                && (Term::Code.is_in(&header) && !Term::Date.is_in(&header)
                    || self.lists * CELLS_PER_FALSE_DATE >= self.dates + self.lists);
            if is_code { FormatKind::Code } else { FormatKind::Date }
        } else if self.texts + numbers == 0 && field.printed.iter().any(is_dashes) {
            // Amounts, of which this edition has none.
            FormatKind::Number
        } else {
            FormatKind::Text
        }
    }

    /// The evidence that this column offers to others. Figures that stray into text offer none.
    pub fn habits(&self) -> Habits {
        if matches!(self.kind, FormatKind::Number | FormatKind::Date) {
            self.habits
        } else {
            Habits::default()
        }
    }

    fn unit(&self, header: &str) -> Option<Unit> {
        // A header may give the size of a rise, as in `Salary (2%)`, over amounts of money.
        let percent_sign = header
            .match_indices('%')
            .any(|(at, _)| !header[..at].trim_end().ends_with(|c: char| c.is_ascii_digit()));
        self.units
            .winner(Unit::Money, Unit::Percent)
            .or_else(|| header.contains(is_currency_sign).then_some(Unit::Money))
            .or_else(|| percent_sign.then_some(Unit::Percent))
    }

    fn stray_points(&self, audience: Audience, scanned: bool) -> StrayPoints {
        let grouped = self.open_commas >= FORMAT_QUORUM * self.open_points.max(1);
        if audience == Audience::Data || !grouped || self.fractions > 0 {
            StrayPoints::Decimal
        } else if scanned {
            StrayPoints::Comma
        } else {
            StrayPoints::Unreadable
        }
    }

    /// A credit or a `▲` is negative only as the opposite of amounts that have no mark.
    fn negative(&self) -> Option<Side> {
        self.side.filter(|&side| side <= Side::Down || self.sided < self.numbers)
    }

    /// The centuries part at the widest gap between the years, unless all are recent.
    fn century_from(&self) -> u32 {
        let (Some(&first), Some(&last)) = (self.short_years.first(), self.short_years.last())
        else {
            return CENTURY_PIVOT;
        };
        let gaps =
            self.short_years.iter().tuple_windows().map(|(before, &after)| (after - before, after));
        let (_, start) = gaps.chain([(100 + first - last, first)]).max().unwrap_or_default();
        if last > NEAR_FUTURE && (RECENT + 1..CENTURY_PIVOT).contains(&start) {
            start
        } else {
            CENTURY_PIVOT
        }
    }
}

/// Whether a header is the likes of `Date` or `Invoice date`, and not `Year to date`.
fn names_date(header: &str) -> bool {
    Term::Date.is_in(header) && !words(header).any(|word| Term::Link.is(word))
}

/// Whether it is only numbers of one or two digits, with commas, points or dashes between any.
fn is_list(cell: &str) -> bool {
    let is_small =
        |part: &str| (1..=2).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit());
    cell.split([',', '.', '-']).all(|part| is_small(part.trim_start()))
}

/// Whether the cells number the items of an outline, in which `1.10` is not `1.1`: they rise as such
/// items do and decimals do not, or their header `is_coded` and they have both forms.
fn is_outline<'c>(cells: impl Iterator<Item = &'c str> + Clone, is_coded: bool) -> bool {
    let item = |cell: &'c str| {
        let (section, item) = cell.split_once('.').unwrap_or((cell, "0"));
        let is_padded = item.len() > 1 && item.starts_with('0');
        Some((
            (section.parse::<u16>().ok()?, item.parse::<u8>().ok().filter(|_| !is_padded)?),
            cell.parse::<f64>().ok()?,
        ))
    };
    let Some(items) = cells.map(item).collect::<Option<Vec<_>>>() else { return false };
    let falls =
        items.array_windows().any(|[(before, was), (after, is)]| is <= was && before != after);
    let has_item = |test: fn(u8) -> bool| items.iter().any(|&((_, item), _)| test(item));
    falls && items.is_sorted_by_key(|&(place, _)| place)
        || is_coded && has_item(|item| (1..10).contains(&item)) && has_item(|item| item >= 10)
}
