//! A table's main label gets a key and a step, so that one filter finds a grade however each
//! author spells it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::SAMPLE_ROWS;
use super::grade::{self, Grade};
use super::places::{self, ScalePlace};
use crate::model::lane::{self, LANE};
use crate::tidy::draft::{Draft, Field, LABEL, Origin};
use crate::tidy::layout::Layout;
use crate::tidy::text::strip_marks;
use crate::tidy::values::{FormatKind, Look};
use crate::vocabulary::{Term, words};

/// The share of a column's rows that must name a grade, unless its header says that it classifies.
const MIN_GRADED: f64 = 0.3;
/// This many numbered names make a scale, whatever the name.
const MIN_RUNGS: usize = 3;
/// A step is named in no more words than this.
const STEP_LENGTH: usize = 4;

/// The scales of a document.
#[derive(Default)]
pub struct Scales {
    /// Each abbreviated one, with the number of tables that use it.
    acronyms: HashMap<String, usize>,
    /// The names that are spelled out, by their initials.
    spelled: HashMap<String, HashSet<String>>,
}

impl Scales {
    pub fn note(&mut self, draft: &Draft) {
        let cells = draft.fields.iter().flat_map(|field| field.printed.iter().take(SAMPLE_ROWS));
        let grades =
            cells.filter(|text| text.starts_with(char::is_alphabetic)).filter_map(Grade::parse);
        let grades = grades.collect_vec();
        for acronym in grades.iter().filter_map(Grade::acronym).unique() {
            *self.acronyms.entry(acronym.to_owned()).or_default() += 1;
        }
        for (name, initials) in grades.iter().filter_map(|grade| grade.initials(true)) {
            self.spelled.entry(initials).or_default().insert(name);
        }
    }

    pub(super) fn has_acronyms(&self) -> bool {
        !self.acronyms.is_empty()
    }

    /// Names a grade by its initials, unless another name in the document has the same.
    pub(super) fn abbreviate(&self, grade: &mut Grade, short_names: bool) {
        if let Some((_, initials)) = grade.initials(short_names)
            && self.spelled.get(&initials).is_none_or(|names| names.len() == 1)
        {
            grade.rename(initials);
        }
    }

    /// How widely the scale is used, as a share of the most used one.
    fn reach(&self, acronym: &str) -> f64 {
        let most = self.acronyms.values().max().copied().unwrap_or(1);
        self.acronyms.get(acronym).map_or(0.0, |&tables| tables as f64 / most as f64)
    }
}

/// Adds `X_key` and `X_step` after the main label column `X`, if the table has one.
pub fn add_keys(layout: &Layout, draft: &mut Draft, scales: &Scales) {
    let found = main_label(draft, scales).or_else(|| {
        draft.fields.insert(0, label_from_caption(layout, draft.rows())?);
        main_label(draft, scales)
    });
    let Some((main, places)) = found else { return };
    let label = &draft.fields[main];
    let derived = |suffix| {
        Field::derived(&format!("{}_{suffix}", label.name), &label.header.text(), Origin::Derived)
    };
    let (mut keys, mut steps) = (derived("key"), derived("step"));
    let beside = step_field(draft, main);
    let points = draft.fields.iter().find(|field| field.origin == Origin::Points);
    for (row, ScalePlace { grade, step, .. }) in places.into_iter().enumerate() {
        let (printed, address) = (&label.printed[row], label.addresses.get(row));
        keys.push(
            printed,
            &grade.map_or_else(|| strip_marks(&label.values[row]).to_owned(), |g| g.key()),
            address,
        );
        let step = step.or_else(|| Some(step_within(&beside?.values[row])));
        let point = points.map(|points| grade::step(&points.values[row]));
        steps.push(
            printed,
            &step.into_iter().chain(point).filter(|s| !s.is_empty()).join(" "),
            address,
        );
    }
    draft.fields.splice(main + 1..main + 1, [keys, steps]);
}

/// A document may give each lane a table of steps, under the lane's name. Adds `lane` and `lane_key`.
pub fn add_lane(layout: &Layout, draft: &mut Draft) {
    let has_steps = draft.fields.iter().any(|field| Term::Step.opens(&field.header.text()));
    let has_lanes = draft.fields.iter().any(|field| lane::key(&field.header.text()).is_some());
    let named = layout.caption.as_deref().and_then(lane::in_title);
    let Some((key, printed)) = named.filter(|_| has_steps && !has_lanes) else { return };
    let constant = |name: &str, value: &str| {
        let mut field = Field::derived(name, "Caption", Origin::Derived);
        (0..draft.rows()).for_each(|_| field.push(printed, value, None));
        field
    };
    let fields = [constant(LANE, printed), constant(&format!("{LANE}_key"), &key)];
    draft.fields.splice(..0, fields);
}

fn main_label(draft: &Draft, scales: &Scales) -> Option<(usize, Vec<ScalePlace>)> {
    let candidates = draft.fields.iter().enumerate().filter(|(_, field)| is_label(field));
    let scored = candidates.filter_map(|(index, field)| {
        let places = places::read(field, draft.fields[..index].last(), scales);
        Some((score(field, &places, scales)?, index, places))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index, places)| (index, places))
}

/// A document may give each grade a table of its own, under the grade's name.
fn label_from_caption(layout: &Layout, rows: usize) -> Option<Field> {
    let is_grade =
        |text: &&str| Grade::parse(text).is_some_and(|g| g.is_on_a_scale() && g.step().is_none());
    let corner = layout.corner.iter().map(|(text, _)| text);
    let caption = corner.chain(&layout.caption).map(String::as_str).find(is_grade)?;
    let mut field = Field::derived(LABEL, "Caption", Origin::Headings);
    (0..rows).for_each(|_| field.push(caption, caption, None));
    Some(field)
}

fn is_label(field: &Field) -> bool {
    matches!(field.origin, Origin::Column | Origin::Headings | Origin::Labels)
        && field.kind() != FormatKind::Date
        && !field.is_measure()
}

/// How well a column serves as the main label, if it does. The best names many different grades
/// outright, on a scale that the rest of the document shares. Its header's words count for half.
fn score(field: &Field, places: &[ScalePlace], scales: &Scales) -> Option<f64> {
    let header = field.header.text();
    let grades = places.iter().filter_map(|place| place.grade.as_ref());
    let share = |count: usize| count as f64 / places.len() as f64;
    let keys = grades.clone().map(Grade::key).unique().count();
    let is_rung = |grade: &Grade| {
        keys >= MIN_RUNGS && grade.step().is_none_or(|step| step.parse::<u8>().is_ok())
    };
    let graded =
        share(grades.clone().filter(|grade| grade.is_on_a_scale() || is_rung(grade)).count());
    let classifies = field.kind() == FormatKind::Text
        && words(&header).next_back().is_some_and(|word| Term::Rank.is(word))
        && !Term::LooseRank.is_in(&header);
    if graded < MIN_GRADED && !classifies {
        return None;
    }
    let acronyms = grades.clone().filter_map(Grade::acronym);
    let abbreviated = share(acronyms.clone().count());
    let inferred = share(places.iter().filter(|place| place.inferred).count());
    let reach = acronyms.clone().unique().map(|acronym| scales.reach(acronym)).fold(0.0, f64::max);
    let variety = 1.0 - 1.0 / keys.max(1) as f64;
    let says = |term: Term| f64::from(u8::from(term.is_in(&header)));
    let names_scale = acronyms
        .unique()
        .any(|acronym| words(&header).any(|word| word.eq_ignore_ascii_case(acronym)));
    let wording =
        f64::from(u8::from(names_scale)) + says(Term::Classification) + says(Term::Standard)
            - says(Term::Local)
            - says(Term::Step);
    Some(graded + abbreviated + reach + variety - inferred + wording / 2.0)
}

/// The column that tells apart the rows of one label: one headed as steps, or else the next one.
fn step_field(draft: &Draft, main: usize) -> Option<&Field> {
    let label = &draft.fields[main];
    let is_short = |field: &Field| {
        field
            .values
            .iter()
            .all(|v| v.split(' ').count() <= STEP_LENGTH && Look::of(v) != Look::Year)
    };
    let mut others = draft.fields.iter().enumerate().filter(|&(index, field)| {
        index != main && field.origin == Origin::Column && is_label(field) && is_short(field)
    });
    let divides = |field: &Field| {
        let pairs = label.values.iter().zip(field.values.iter()).unique();
        pairs.count() > label.values.iter().unique().count()
    };
    let is_inner = |index: usize| index > main || label.origin == Origin::Labels;
    let headed = others.clone().find(|(_, field)| Term::Step.is_in(&field.header.text()));
    let found = headed.or_else(|| others.find(|&(index, field)| is_inner(index) && divides(field)));
    found.map(|(_, field)| field)
}

/// The step in a cell of the step column, which may repeat the grade: `TO 6.2`, `6.2`, `2`.
fn step_within(cell: &str) -> String {
    let dotted = cell.rsplit_once('.').map(|(_, step)| step).filter(|s| s.parse::<u8>().is_ok());
    Grade::parse(cell).and_then(|g| g.step()).unwrap_or_else(|| grade::step(dotted.unwrap_or(cell)))
}
