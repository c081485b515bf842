//! Reads a column of labels from the top, since a label may lean on those around it.

use itertools::Itertools;

use super::Scales;
use super::grade::{self, Grade, is_acronym, is_qualifier};
use crate::tidy::draft::Field;
use crate::vocabulary::{Term, words};

/// `ID` and `NO` head columns of numbers too, so a header alone needs more letters to name a scale.
const SCALE_LETTERS: usize = 3;

/// A bare number from this one up is a quantity rather than a level.
const MAX_LEVEL: f64 = 30.0;

/// What one label names.
#[derive(Clone, Default)]
pub struct ScalePlace {
    pub grade: Option<Grade>,
    pub step: Option<String>,
    /// The label is only a number, and the name of its scale was found elsewhere.
    pub inferred: bool,
}

/// The place of each row. `outer` is the column to the left, which may name the scale. Where any
/// grades are abbreviated, those that are spelled out take the same form.
pub fn read(field: &Field, outer: Option<&Field>, scales: &Scales) -> Vec<ScalePlace> {
    let grades = own_grades(field, scales);
    let abbreviate =
        scales.has_acronyms() || grades.iter().flatten().any(|grade| grade.acronym().is_some());
    // `TO 6-1` shows that in this column a dash comes before a step.
    let dashed_steps = grades.iter().flatten().any(Grade::descends);
    // Where labels are not at the top of their groups, a bare number may belong to the one below.
    let from_top = grades.first().is_some_and(Option::is_some);
    let header = field.header.text();
    let mut above = ScalePlace::default();
    let place = |(row, grade): (usize, Option<Grade>)| {
        let label = &field.values[row];
        let beside = outer.map(|outer| &outer.values[row]).filter(|text| names_pay_scale(text));
        let scale = beside.or(Some(&*header).filter(|text| names_pay_scale(text)));
        above = match (grade, scale) {
            (Some(grade), Some(scale)) if grade.is_bare_rank() && !Term::BareRank.is(scale) => {
                ScalePlace::at(grade.on_scale(scale))
            }
            (Some(grade), _) => ScalePlace::at(grade),
            (None, _) => leaning(label, &above, scale, from_top),
        };
        if let Some(grade) = &mut above.grade {
            scales.abbreviate(grade, abbreviate);
            if !dashed_steps && grade.widen_to_band() {
                above.step = None;
            }
        }
        above.clone()
    };
    grades.into_iter().enumerate().map(place).collect()
}

impl ScalePlace {
    fn at(grade: Grade) -> Self {
        Self { step: grade.step(), grade: Some(grade), inferred: false }
    }
}

fn own_grades(field: &Field, scales: &Scales) -> Vec<Option<Grade>> {
    let mut grades = field.values.iter().map(Grade::parse).collect_vec();
    grades.iter_mut().flatten().for_each(|grade| scales.abbreviate(grade, false));
    let acronyms = grades.iter().flatten().filter_map(Grade::acronym);
    let acronyms = acronyms.unique().map(str::to_owned).collect_vec();
    let labelled = grades.into_iter().zip(field.values.iter());
    labelled.map(|(grade, label)| grade.or_else(|| misread(label, &acronyms))).collect()
}

/// `TOS` among `TO4` and `TO6`: a text layer that took the digit for a letter.
fn misread(label: &str, acronyms: &[String]) -> Option<Grade> {
    acronyms.iter().find_map(|acronym| {
        let digit = match label.strip_prefix(acronym)?.trim() {
            "l" | "I" => 1,
            "S" => 5,
            _ => return None,
        };
        Grade::parse(&format!("{acronym} {digit}"))
    })
}

/// Whether `text` is a grade without its number: `TSO`, `TSO level`, `Senior Level`, `Grade`.
fn names_pay_scale(text: &str) -> bool {
    match words(text).collect_vec()[..] {
        [name] => Term::BareRank.is(name) || is_acronym(name) && name.len() >= SCALE_LETTERS,
        [name, rank] => is_acronym(name) && Term::Rank.is(rank) || Term::Level.is(rank),
        _ => false,
    }
}

/// The place of a label that names no grade itself. A bare `6.2` continues the scale above it, a
/// bare number counts on the `scale` named beside or over it, and `Max` narrows the grade above.
fn leaning(label: &str, above: &ScalePlace, scale: Option<&str>, from_top: bool) -> ScalePlace {
    let bare = Grade::parse_bare(label).filter(|_| !label.contains(char::is_alphabetic));
    let bare = bare.filter(|_| label.parse::<f64>().ok().is_none_or(|number| number < MAX_LEVEL));
    let named_above = above.grade.as_ref().filter(|_| !above.inferred);
    match (bare, named_above, scale) {
        (Some(bare), Some(named), _) if bare.step().is_some() => {
            ScalePlace::at(bare.continuing(named))
        }
        (Some(bare), None, Some(scale)) => {
            ScalePlace { inferred: true, ..ScalePlace::at(bare.on_scale(scale)) }
        }
        (bare, ..) if bare.is_some() && from_top || is_qualifier(label) => {
            ScalePlace { step: above.grade.as_ref().map(|_| grade::step(label)), ..above.clone() }
        }
        _ => ScalePlace::default(),
    }
}
