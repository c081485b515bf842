//! Cells that say more than one amount: a range gives its two ends, and a rate what it is paid for.

use super::draft::{Draft, Field, Origin};
use super::values::number::{ANNUM, Amount, range};
use super::values::{Kind, Survey};
use super::{Context, Style};
use crate::model::stats::Unit;

/// The low and the high ends of a field that holds any ranges. A single amount is its own low end.
pub fn ends(field: &Field, context: &mut Context) -> Option<(Field, Field)> {
    let unread = |row: usize| field.number(row).is_none() && range(&field.printed[row]).is_some();
    // In a data file, figures around a dash are more often a specification than a range.
    let eligible = context.style == Style::Page || field.unit == Some(Unit::Money);
    if field.kind != Kind::Number || !eligible || !(0..field.values.len()).any(unread) {
        return None;
    }
    let split = field.printed.iter().map(|text| range(text).unwrap_or((text, "")));
    let mut low = Field { printed: split.clone().map(|(low, _)| low).collect(), ..field.clone() };
    let mut high = Field { printed: split.map(|(_, high)| high).collect(), ..field.clone() };
    let habits = Survey::of(&field.printed).habits();
    for end in [&mut low, &mut high] {
        Survey::of(&end.printed).read(end, habits, false, context);
        (end.kind, end.unit) = (field.kind, field.unit);
    }
    low.printed = field.printed.clone();
    Some((low, high))
}

/// Puts a `_high` column beside each column that holds ranges. If it holds little else, it becomes
/// the `_low` column.
pub fn widen(draft: &mut Draft, context: &mut Context) {
    for index in (0..draft.fields.len()).rev() {
        let Some((mut low, mut high)) = ends(&draft.fields[index], context) else { continue };
        let filled = |field: &Field| field.values.iter().filter(|value| !value.is_empty()).count();
        if filled(&high) * 2 > filled(&low) {
            low.name.push_str("_low");
        }
        high.name.push_str("_high");
        draft.fields.splice(index..=index, [low, high]);
    }
}

/// Puts a `_per` column beside each column of rates such as `$22 per day`, so that a daily rate is
/// not taken for a yearly one.
pub fn add_bases(draft: &mut Draft) {
    for index in (0..draft.fields.len()).rev() {
        let field = &draft.fields[index];
        let basis = |row: usize| {
            let printed = Some(&field.printed[row]).filter(|text| text.contains(['p', '/']));
            printed.and_then(Amount::parse).filter(|_| field.number(row).is_some())?.per
        };
        let bases = (0..draft.rows()).map(basis);
        if bases.clone().flatten().any(|per| per != ANNUM) {
            let name = format!("{}_per", field.name);
            let mut beside = Field::derived(&name, &field.header(), Origin::Derived);
            for (row, per) in bases.map(Option::unwrap_or_default).enumerate() {
                beside.push(per, per, field.addresses.get(row));
            }
            draft.fields.insert(index + 1, beside);
        }
    }
}
