//! Cells that say more than one amount: a range gives its two ends, a rate what it is paid for, and
//! a sum of money its currency.

use itertools::Itertools;

use crate::model::stats::Unit;
use crate::tidy::Audience;
use crate::tidy::draft::{Draft, Field, Origin};
use crate::tidy::values::number::{ANNUM, Amount, range, with_share};
use crate::tidy::values::{ColumnFormat, FormatKind};
use crate::vocabulary::currency;

/// The low and the high ends of a field that holds any ranges. A single amount is its own low end.
pub fn ends(field: &Field, audience: Audience) -> Option<(Field, Field)> {
    let ends = |row: usize| field.number(row).is_none().then(|| range(&field.printed[row]))?;
    // In a data file, figures around a dash are more often a specification than a range.
    let eligible = audience == Audience::Page || field.format.unit == Some(Unit::Money);
    let rows = 0..field.values.len();
    if field.kind() != FormatKind::Number
        || !eligible
        || rows.clone().all(|row| ends(row).is_none())
    {
        return None;
    }
    let (lows, highs) = (
        rows.clone().map(|row| ends(row).map_or("", |(low, _)| low)),
        rows.map(|row| ends(row).map_or("", |(_, high)| high)),
    );
    let (lows, highs) = (field.format.read_all(&lows.collect(), &[]), highs.collect());
    let values = lows
        .iter()
        .zip(field.values.iter())
        .map(|(low, single)| if low.is_empty() { single } else { low });
    let low = Field { values: values.collect(), ..field.clone() };
    Some((
        low,
        Field { values: field.format.read_all(&highs, &[]), printed: highs, ..field.clone() },
    ))
}

/// Puts a `_high` column beside each column that holds ranges. If it holds little else, it becomes
/// the `_low` column.
pub fn widen(draft: &mut Draft, audience: Audience) {
    for index in (0..draft.fields.len()).rev() {
        let Some((mut low, mut high)) = ends(&draft.fields[index], audience) else { continue };
        let filled = |field: &Field| field.values.iter().filter(|value| !value.is_empty()).count();
        if filled(&high) * 2 > filled(&low) {
            low.name.push_str("_low");
        }
        high.name.push_str("_high");
        draft.fields.splice(index..=index, [low, high]);
    }
}

/// Puts a `_per` column beside rates such as `$22 per day`, and a `_currency` column beside sums in
/// several currencies, so that neither is added to its unlike. The percentage of `547 (70.7%)` gets
/// a `_pct` column.
pub fn add_companions(draft: &mut Draft) {
    for index in (0..draft.fields.len()).rev() {
        let field = &draft.fields[index];
        let amounts = (0..draft.rows()).map(|row| {
            let is_bare =
                field.printed[row].bytes().all(|b| b.is_ascii_digit() || b",.-".contains(&b));
            (!is_bare && field.number(row).is_some()).then(|| Amount::parse(&field.printed[row]))?
        });
        let bases = amounts.clone().map(|amount| amount?.per.map(str::to_owned));
        let signs = amounts.map(|amount| amount?.currency);
        let currencies = signs
            .clone()
            .map(|sign| sign.map(|sign| currency(sign).unwrap_or_else(|| sign.to_owned())));
        let is_mixed = !signs.flatten().all_equal() && !currencies.clone().flatten().all_equal();
        let shares = (0..draft.rows()).map(|row| {
            field.number(row).and(with_share(&field.printed[row])).map_or("", |(_, share)| share)
        });
        let has_shares = field.printed.iter().any(|text| text.ends_with(['%', ')']))
            && shares.clone().any(|share| !share.is_empty());
        let companions = [
            has_shares.then(|| {
                let format = ColumnFormat { unit: Some(Unit::Percent), ..field.format };
                let values = format.read_all(&shares.collect(), &[]);
                Field {
                    format,
                    ..companion(
                        field,
                        "pct",
                        values.iter().map(|value| (!value.is_empty()).then(|| value.to_owned())),
                    )
                }
            }),
            bases.clone().flatten().any(|per| per != ANNUM).then(|| companion(field, "per", bases)),
            is_mixed.then(|| companion(field, "currency", currencies)),
        ];
        draft.fields.splice(index + 1..index + 1, companions.into_iter().flatten());
    }
}

fn companion(field: &Field, suffix: &str, cells: impl Iterator<Item = Option<String>>) -> Field {
    let mut beside =
        Field::derived(&format!("{}_{suffix}", field.name), &field.header.text(), Origin::Derived);
    for (row, cell) in cells.enumerate() {
        let printed = if cell.is_some() { &field.printed[row] } else { "" };
        beside.push(printed, &cell.unwrap_or_default(), field.addresses.get(row));
    }
    beside
}
