//! A table's main label gets a key and a step, so that one filter finds a grade however each
//! author spells it.

use itertools::Itertools;

use crate::tidy::draft::{Draft, Field, Origin};
use crate::tidy::grade::{self, Grade, RANK_WORDS, STEP_WORDS, is_acronym, is_qualifier};
use crate::tidy::text::{is_one_of, mentions, strip_marks, words};
use crate::tidy::values::Kind;

/// The share of a column's rows that must name a grade for it to be the main label.
const MIN_GRADED: f64 = 0.3;
/// A step is named in no more words than this.
const STEP_LENGTH: usize = 4;
/// Headers of the column that gives the classification shared with other employers.
const STANDARD_WORDS: &[&str] = &["equivalent", "approved", "standard"];
/// Headers of columns that group classifications, or give them names of their own.
const LOCAL_WORDS: &[&str] = &["band", "broadband", "broadbands", "local", "title", "designation"];

/// What one label names.
#[derive(Clone, Default)]
struct Place {
    grade: Option<Grade>,
    step: Option<String>,
}

/// Adds `X_key` and `X_step` after the main label column `X`, if the table has one.
pub fn add(draft: &mut Draft) {
    let candidates = draft.fields.iter().enumerate().filter(|(_, field)| is_label(field));
    let scored = candidates.filter_map(|(index, field)| {
        let places = places(field);
        Some((score(field, &places)?, index, places))
    });
    let Some((_, main, places)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let label = &draft.fields[main];
    let derived = |suffix| {
        Field::derived(&format!("{}_{suffix}", label.name), &label.header(), Origin::Derived)
    };
    let (mut keys, mut steps) = (derived("key"), derived("step"));
    let beside = step_field(draft, main);
    let points = draft.fields.iter().find(|field| field.origin == Origin::Points);
    for (row, place) in places.iter().enumerate() {
        let printed = &label.printed[row];
        keys.push(
            printed,
            &place.grade.as_ref().map_or_else(|| strip_marks(printed).to_owned(), Grade::key),
        );
        let own = place.step.clone().or_else(|| Some(step_within(&beside?.values[row])));
        let point = points.map(|points| grade::step(&points.values[row]));
        steps
            .push(printed, &own.into_iter().chain(point).filter(|step| !step.is_empty()).join(" "));
    }
    draft.fields.splice(main + 1..main + 1, [keys, steps]);
}

fn is_label(field: &Field) -> bool {
    matches!(field.origin, Origin::Column | Origin::Headings | Origin::Labels)
        && field.kind != Kind::Date
        && !field.is_measure()
}

/// Reads a column from the top, since a label may lean on the one above it.
fn places(field: &Field) -> Vec<Place> {
    let mut grades = field.printed.iter().map(Grade::parse).collect_vec();
    let acronyms = grades
        .iter()
        .flatten()
        .filter_map(Grade::acronym)
        .map(str::to_owned)
        .unique()
        .collect_vec();
    // `TO 6-1` shows that in this column a dash comes before a step.
    let descends = |g: &Grade| {
        g.last_level().is_some_and(|last| g.level.parse().is_ok_and(|level: u8| last <= level))
    };
    let dashed_steps = grades.iter().flatten().any(descends);
    for (grade, label) in grades.iter_mut().zip(field.printed.iter()) {
        *grade = grade.take().or_else(|| misread(label, &acronyms));
    }
    let scale = scale_in(&field.header());
    let mut above = Place::default();
    let read = |(grade, label): (Option<Grade>, &str)| {
        let mut grade = grade.or_else(|| continued(label, above.grade.as_ref(), scale.as_deref()));
        if let Some(grade) = &mut grade {
            match &scale {
                Some(scale) if grade.is_bare_rank() && is_acronym(scale) => {
                    grade.stem = vec![scale.clone()]
                }
                _ if !acronyms.is_empty() || scale.is_some() => grade.abbreviate(),
                _ => {}
            }
            if !dashed_steps {
                grade.widen_to_band();
            }
        }
        above = match grade {
            Some(grade) => Place { step: grade.step(), grade: Some(grade) },
            None if above.grade.is_some()
                && (is_qualifier(label) || label.parse::<u8>().is_ok()) =>
            {
                Place { grade: above.grade.take(), step: Some(grade::step(label)) }
            }
            None => Place::default(),
        };
        above.clone()
    };
    grades.into_iter().zip(field.printed.iter()).map(read).collect()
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

/// The scale that a header such as `TO level` or `Grade` names for the bare numbers below it.
fn scale_in(header: &str) -> Option<String> {
    match words(header).collect_vec()[..] {
        [name] | [name, _]
            if is_acronym(name)
                && words(header).skip(1).all(|w| is_one_of(w, RANK_WORDS))
                && name.len() > 2 =>
        {
            Some(name.to_owned())
        }
        [rank] if is_one_of(rank, &["level", "grade", "band"]) => {
            Grade::parse(&format!("{rank} 1"))?.stem.pop()
        }
        _ => None,
    }
}

/// A bare `6.2` takes its name from the label above it, and any bare number from the header.
fn continued(label: &str, above: Option<&Grade>, scale: Option<&str>) -> Option<Grade> {
    let mut grade = Grade::parse_bare(label).filter(|_| !label.contains(char::is_alphabetic))?;
    grade.stem = match above {
        Some(above) if grade.step().is_some() => above.stem.clone(),
        Some(above) if scale.is_none_or(|scale| above.stem != [scale]) => return None,
        _ => vec![scale?.to_owned()],
    };
    Some(grade)
}

/// How well a column serves as the main label, if it does.
fn score(field: &Field, places: &[Place]) -> Option<f64> {
    let grades = places.iter().filter_map(|place| place.grade.as_ref());
    let share = |count: usize| count as f64 / places.len() as f64;
    let header = field.header();
    let says = |vocabulary: &[&str]| f64::from(u8::from(mentions(&header, vocabulary)));
    let graded = share(grades.clone().count());
    let abbreviated = share(grades.clone().filter_map(Grade::acronym).count());
    let in_header = share(
        grades.clone().filter_map(Grade::acronym).filter(|a| mentions(&header, &[a])).count(),
    );
    let variety = 1.0 - 1.0 / grades.clone().map(Grade::key).unique().count().max(1) as f64;
    let classifies = says(&["classification", "classifications"]);
    let on_a_scale = share(grades.filter(|g| g.acronym().is_some() || g.has_rank_word()).count());
    (on_a_scale >= MIN_GRADED || graded >= MIN_GRADED && says(RANK_WORDS) > 0.0).then(|| {
        graded
            + abbreviated
            + variety
            + (in_header + classifies + says(STANDARD_WORDS) - says(LOCAL_WORDS) - says(STEP_WORDS))
                / 2.0
    })
}

/// The column that tells apart the rows of one label: one headed as steps, or else the next one.
fn step_field(draft: &Draft, main: usize) -> Option<&Field> {
    let label = &draft.fields[main];
    let is_short = |field: &Field| field.values.iter().all(|v| v.split(' ').count() <= STEP_LENGTH);
    let others = draft.fields.iter().enumerate().filter(|&(index, field)| {
        index != main && field.origin == Origin::Column && is_label(field) && is_short(field)
    });
    let divides = |field: &Field| {
        let pairs = label.values.iter().zip(field.values.iter()).unique();
        pairs.count() > label.values.iter().unique().count()
    };
    let headed = others.clone().find(|(_, field)| mentions(&field.header(), STEP_WORDS));
    let inner = || {
        others.clone().find(|&(index, field)| {
            (index > main || label.origin == Origin::Labels) && divides(field)
        })
    };
    headed.or_else(inner).map(|(_, field)| field)
}

/// The step in a cell of the step column, which may repeat the grade: `TO 6.2`, `6.2`, `2`.
fn step_within(cell: &str) -> String {
    let dotted = || {
        Grade::parse_bare(cell).filter(|_| cell.matches('.').count() == 1 && !cell.contains('/'))
    };
    Grade::parse(cell).or_else(dotted).and_then(|g| g.step()).unwrap_or_else(|| grade::step(cell))
}
