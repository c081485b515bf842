//! What tidying could make of one cell.

use std::hash::{BuildHasher, Hash};

use chrono::NaiveTime;
use foldhash::fast::FixedState;

use crate::tidy::infer::{TotalSign, claim_of};
use crate::tidy::values::FormatKind;
use crate::tidy::values::date::Moment;
use crate::vocabulary::{Term, words};

/// `Balance brought forward` is a label, and `Repair of average speed cameras` is not.
const LABEL_WORDS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Seen {
    /// The same for cells of one column that no rule would tell apart.
    pub class: u64,
    pub number: Option<f64>,
    /// What its words say of its row.
    pub claim: Option<TotalSign>,
}

impl Seen {
    pub fn of(cell: &str, value: &str, kind: FormatKind, header: &str) -> Self {
        let number = (kind == FormatKind::Number).then(|| value.parse().ok()).flatten();
        let has_word =
            number.is_none() && cell.chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        let claim = has_word.then(|| claim_of(cell)).flatten();
        let class = match kind {
            _ if cell == header || has_word && Term::Ditto.is(cell) => class(cell),
            _ if claim.is_some() => class("total"),
            // A blank, a dash or a ditto mark.
            _ if !cell.contains(char::is_alphanumeric) => class(cell),
            // A sign may start a comment or a note.
            FormatKind::Text => class(cell.chars().next().filter(|first| !first.is_alphanumeric())),
            FormatKind::Number | FormatKind::Code if has_word => {
                class((cell.starts_with(char::is_numeric), value.is_empty()))
            }
            FormatKind::Number | FormatKind::Code => {
                class((form(cell), value.is_empty(), number.is_some()))
            }
            FormatKind::Date => {
                let said = Moment::parse(cell).map(|date| {
                    let has_time = date.time.is_some_and(|time| time != NaiveTime::MIN);
                    (date.requires(), date.is_ambiguous(), date.short_year, has_time, form(cell))
                });
                class((
                    said,
                    cell.starts_with(char::is_alphanumeric),
                    value.is_empty(),
                    value == cell,
                ))
            }
        };
        let is_label = |claim: &TotalSign| {
            !matches!(claim, TotalSign::Average | TotalSign::Carried)
                || words(cell).count() <= LABEL_WORDS
        };
        Self { class, number, claim: claim.filter(is_label) }
    }
}

/// Cells that differ only in their digits, but for a leading zero, have one form.
fn form(cell: &str) -> u64 {
    let masked = cell.bytes().map(|byte| if byte.is_ascii_digit() { b'9' } else { byte });
    masked.fold(u64::from(cell.starts_with('0')), |form, byte| {
        form.wrapping_mul(257).wrapping_add(byte.into())
    })
}

pub fn class(feature: impl Hash) -> u64 {
    FixedState::default().hash_one(feature)
}
