//! Each row's context: what its cells, headers, labels and titles state of its amounts.
//!
//! The nearest statement wins. Where one might not be meant, there is none.

mod units;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use self::units::{TextPlace, Units};
use super::draft::{Draft, Field, Origin, distinct_names};
use super::layout::Layout;
use super::summable::names_codes;
use super::time::{Calendar, dated_part, year_of_title};
use super::values::FormatKind;
use super::values::number::Amount;
use super::{Audience, DocumentState};
use crate::model::context::{Aspect, Context, Contexts};
use crate::model::long_form::{PERIOD, PERIOD_DATE, PERIOD_GROUP, PERIOD_YEAR};
use crate::model::stats::Unit;
use crate::vocabulary::{Term, currency, stem, words};

/// What so many amounts all share is said once, for the row.
const FEWEST_SHARING: usize = 4;
/// Rows enough to see which signs a column's cells have. Mixed ones have a column of their own.
const SAMPLE_ROWS: usize = 200;
/// A longer label is a name or a sentence, in which `Annual` may be about anything.
const LONGEST_BARE_LABEL: usize = 2;

/// Also notes on each field what is stated of it.
pub fn read(layout: &Layout, draft: &mut Draft, document: &DocumentState) -> Contexts {
    let mut contexts = Contexts::default();
    let table = Statements::new(layout, draft, document);
    if table.amounts.is_empty() {
        return contexts;
    }
    // A data file's labels are its own business, and it may have a million.
    let is_plain = document.audience == Audience::Data && layout.caption.is_none();
    let rows = if is_plain && layout.across.is_empty() { 1 } else { draft.rows() };
    let (mut labels, mut years, mut texts) = (HashMap::new(), HashMap::new(), HashMap::new());
    let mut stated = HashSet::new();
    for row in 0..rows {
        let own = if is_plain { RowStatement::default() } else { table.row(row, &mut labels) };
        let year = table
            .period_text(row)
            .and_then(|text| *years.entry(text).or_insert_with_key(|text| table.fiscal_year(text)));
        let text = texts.entry((own, year)).or_insert_with_key(|(own, year)| {
            let units = table.amounts.iter().map(|amounts| table.units(amounts, own)).collect_vec();
            for (amounts, units) in table.amounts.iter().zip(&units) {
                stated.extend(units.clone().into_iter().map(|one| (amounts.index, one)));
            }
            Contexts::text(&table.context(&units, *year))
        });
        contexts.set(row, text);
    }
    for (index, one) in stated {
        draft.fields[index].stated.insert(one);
    }
    contexts
}

/// A column of amounts.
struct AmountColumn {
    index: usize,
    name: String,
    /// From its header and its cells.
    own: Units,
    is_money: bool,
    is_gathered: bool,
    /// A price per share or an average is not in millions, whatever the title says.
    is_ratio: bool,
}

/// What a row's labels state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct RowStatement {
    units: Units,
    /// From the header that the row stood under, and so only of the amounts that were gathered.
    headed: Units,
    /// The title's scale and currency are not for it.
    is_exempt: bool,
}

struct Statements<'d> {
    draft: &'d Draft,
    amounts: Vec<AmountColumn>,
    titled: Units,
    exceptions: Vec<String>,
    calendar: Calendar,
    /// From the titles, for a table that has no columns for its period.
    period: Context,
}

impl<'d> Statements<'d> {
    fn new(layout: &Layout, draft: &'d Draft, document: &DocumentState) -> Self {
        let names = distinct_names(&draft.fields);
        let fields = draft.fields.iter().zip(names).enumerate();
        let amounts = fields.filter(|(index, (field, _))| holds_amounts(field, *index));
        let amounts =
            amounts.map(|(index, (field, name))| AmountColumn::new(index, name, field, layout));

        let stub = draft.fields.iter().find(|field| field.origin == Origin::Column);
        let stub =
            stub.filter(|field| field.kind() == FormatKind::Text).map(|field| field.header.text());
        let corner = layout.corner.as_ref().map(|(text, _)| text.clone());
        let titles = [layout.caption.clone(), corner, stub].into_iter().flatten().collect_vec();
        let calendar = Calendar { order: document.habits.period_order(), pay: false };
        let is_dated = |field: &Field| field.name == PERIOD || field.kind() == FormatKind::Date;
        let period = (!draft.fields.iter().any(is_dated)).then(|| titled_period(layout, calendar));
        Self {
            draft,
            amounts: amounts.collect(),
            titled: titles.iter().flat_map(|title| units::read(title, TextPlace::Title)).collect(),
            exceptions: titles.iter().flat_map(|title| units::exceptions(title)).collect(),
            calendar,
            period: period.flatten().unwrap_or_default(),
        }
    }

    /// `known` keeps what each label says, since long form repeats them.
    fn row(&self, row: usize, known: &mut HashMap<(usize, &'d str), RowStatement>) -> RowStatement {
        let mut own = RowStatement::default();
        for (index, field) in self.draft.fields.iter().enumerate() {
            let text = &field.printed[row];
            if field.kind() == FormatKind::Text && !text.is_empty() {
                let said = known.entry((index, text)).or_insert_with(|| self.label(text, field));
                own.units.extend(said.units.clone());
                own.headed.extend(said.headed.clone());
                own.is_exempt |= said.is_exempt;
            } else {
                own.is_exempt |= field.format.unit != Some(Unit::Percent) && text.ends_with('%');
            }
        }
        own
    }

    fn label(&self, text: &str, field: &Field) -> RowStatement {
        let is_header = matches!(field.origin, Origin::Labels | Origin::Points)
            || field.name == PERIOD && self.draft.fields.iter().any(is_gathered);
        let last = words(text).next_back().unwrap_or_default();
        let is_bare = words(text).count() <= LONGEST_BARE_LABEL
            && units::read(last, TextPlace::Header).contains_key(&Aspect::Per);
        let mut units = units::read(
            text,
            if is_header || is_bare { TextPlace::Header } else { TextPlace::Title },
        );
        // A supplier may be called `Million Ltd (USD)`.
        let is_heading = is_header || field.origin == Origin::Headings;
        units.retain(|aspect, _| is_heading || *aspect == Aspect::Per);
        let is_exempt = text.contains('%')
            || words(text).any(|word| Term::Per.is(word) || self.exceptions.contains(&stem(word)));
        let headed = if is_header { std::mem::take(&mut units) } else { Units::new() };
        RowStatement { units, headed, is_exempt }
    }

    fn units(&self, amounts: &AmountColumn, row: &RowStatement) -> Units {
        let others_have = |aspect| self.amounts.iter().any(|other| other.own.contains_key(&aspect));
        let from_title = self.titled.iter().filter(|&(&aspect, _)| match aspect {
            Aspect::Per => amounts.is_money,
            Aspect::Currency => !row.is_exempt && !others_have(aspect),
            Aspect::Scale => !row.is_exempt && !amounts.is_ratio,
        });
        let headed = row.headed.iter().filter(|_| amounts.is_gathered);
        let from_row = row.units.iter().chain(headed).filter(|&(&aspect, _)| match aspect {
            Aspect::Per => amounts.is_money,
            Aspect::Currency | Aspect::Scale => !row.is_exempt,
        });
        let all = from_title.chain(from_row).chain(&amounts.own);
        let mut units: Units = all.map(|(&aspect, value)| (aspect, value.clone())).collect();
        match self.draft.fields[amounts.index].format.scale {
            Some(1) => drop(units.remove(&Aspect::Scale)),
            chosen => units.extend(chosen.map(|scale| (Aspect::Scale, scale.to_string()))),
        }
        units
    }

    fn context(&self, units: &[Units], year: Option<i32>) -> Context {
        let mut context = self.period.clone();
        context.extend(year.map(|year| (PERIOD_YEAR.to_owned(), year.to_string())));
        for aspect in Aspect::ALL {
            let values = units.iter().map(|units| units.get(&aspect));
            if let Ok(Some(shared)) = values.clone().all_equal_value()
                && units.len() >= FEWEST_SHARING
            {
                context.insert(aspect.word().to_owned(), shared.clone());
                continue;
            }
            for (amounts, value) in self.amounts.iter().zip(values) {
                context.extend(value.map(|value| (aspect.of(&amounts.name), value.clone())));
            }
        }
        context
    }

    /// The row's period and what stands over it, unless it has a date.
    fn period_text(&self, row: usize) -> Option<[&'d str; 2]> {
        let cell = |name: &str| {
            let mut derived = self.draft.fields.iter().filter(|f| f.origin == Origin::Derived);
            Some(&derived.find(|field| field.name == name)?.values[row])
        };
        let is_undated = cell(PERIOD_DATE)?.is_empty();
        is_undated.then_some([cell(PERIOD_GROUP).unwrap_or_default(), cell(PERIOD)?])
    }

    fn fiscal_year(&self, [group, period]: &[&str; 2]) -> Option<i32> {
        self.calendar.read(&format!("{period} {group}"))?.year()
    }
}

impl AmountColumn {
    fn new(index: usize, name: String, field: &Field, layout: &Layout) -> Self {
        let header = field.header.text();
        // Gathered amounts have all their headers, and only what each of those says holds for all.
        let headers = header.split("; ").map(|header| units::read(header, TextPlace::Header));
        let shared =
            |a: Units, b: Units| a.into_iter().filter(|(k, v)| b.get(k) == Some(v)).collect();
        let mut own = headers.reduce(shared).unwrap_or_default();
        let is_signed = field.format.unit == Some(Unit::Money);
        let cells = field.printed.iter().take(if is_signed { SAMPLE_ROWS } else { 0 });
        let cells = cells.filter_map(Amount::parse).collect_vec();
        if let Ok(sign) = cells.iter().filter_map(|cell| cell.currency).all_equal_value() {
            let code = currency(sign).unwrap_or_else(|| sign.to_owned());
            own.entry(Aspect::Currency).or_insert(code);
        }
        if let Ok(Some(per)) = cells.iter().map(|cell| cell.per).all_equal_value() {
            own.extend(units::read(&format!("per {per}"), TextPlace::Header));
        }
        let counts_units =
            !is_gathered(field) && words(&header).all(|word| Term::Unit.is(&stem(word)));
        let is_pay = layout.pay && field.is_measure() && !counts_units;
        let is_money = is_signed || own.contains_key(&Aspect::Currency) || is_pay;
        if !is_money {
            own.remove(&Aspect::Per);
        }
        let is_ratio = Term::Per.is_in(&header) || Term::Rate.is_in(&header) && !is_gathered(field);
        Self { index, name, own, is_money, is_gathered: is_gathered(field), is_ratio }
    }
}

fn holds_amounts(field: &Field, index: usize) -> bool {
    let header = field.header.text();
    let is_share = field.format.unit == Some(Unit::Percent)
        || field.format.unit.is_none() && header.ends_with(['%']);
    let ranks = index == 0 || words(&header).any(|word| Term::Position.is(&stem(word)));
    field.kind() == FormatKind::Number
        && !is_share
        && !names_codes(field)
        && (field.is_measure() || !ranks)
        || field.kind() == FormatKind::Number && field.format.scale.is_some()
}

fn is_gathered(field: &Field) -> bool {
    field.origin == Origin::Derived && field.kind() == FormatKind::Number
}

/// A date in the caption, or else one that the section says it holds from, or else a year.
fn titled_period(layout: &Layout, calendar: Calendar) -> Option<Context> {
    let section = layout.section.iter().filter(|section| Term::AsOf.is_in(section));
    let mut titles = layout.caption.iter().chain(section).map(|title| dated_part(title));
    let dated = titles.find_map(|title| Some((calendar.read(&title).filter(|p| p.firm)?, title)));
    let (period, text) = dated.or_else(|| {
        let year = year_of_title(layout.caption.as_deref()?)?;
        Some((calendar.read(year)?, year.to_owned()))
    })?;
    let (key, when) = match period.start().filter(|_| period.firm) {
        Some(day) => (PERIOD_DATE, day.to_string()),
        None => (PERIOD_YEAR, period.year()?.to_string()),
    };
    Some([(PERIOD.to_owned(), text), (key.to_owned(), when)].into())
}
