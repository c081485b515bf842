//! Which families have a block of like amounts under headers that are data.
//!
//! The vocabulary shows that of a salary grid's lanes. Otherwise only the corpus can: several tables
//! list the same things, and each has headers of its own, as the contests of an election do.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::concept::Concept;
use super::pairing::{LEAST_SAME_SIZE, RELATED_LABELS, SAME_LABELS};
use super::roles::is_amount;
use crate::matching::{Content, ContentKind, Index};
use crate::model::family::{Family, FamilyColumn};
use crate::model::headers::{is_dated, is_placeholder};
use crate::model::ids::FamilyId;
use crate::model::lane::{self, LANE};
use crate::model::long_form::AMOUNT;
use crate::model::shaping::Spread;
use crate::model::stats::{ColumnStats, Unit};
use crate::vocabulary::{Term, contrasts, measure, stem, words};

/// The names of a spread's columns, where nothing gives better ones.
const CATEGORY: &str = "category";
const SHARE: &str = "pct";
const FEWEST_LANES: usize = 2;
/// Other amounts would be repeated on each of the block's rows, so it must be most of them.
const BLOCK_SHARE: f64 = 0.6;
/// So many of its columns must agree on having decimals. The rest may have a misprint.
const ALIKE_SHARE: f64 = 0.9;
/// Tables with this share of their headers in common are editions, and their headers are stable.
const STABLE_SHARE: f64 = 0.5;
/// Two tables of one subject may just measure different things, unless both are so wide.
const WIDE_BLOCK: usize = 5;
const SHORTLIST: usize = 24;

/// A family's like amounts, under headers that name no measure.
struct AmountBlock<'f> {
    family: &'f Family,
    columns: Vec<&'f FamilyColumn>,
    amounts: Content,
    labels: Content,
    /// How the active ontology spreads it.
    settled: Option<&'f Spread>,
}

/// `placed` has the families that are in a view, each with its spread.
pub fn spreads<'f>(
    novel: &[&'f Family],
    placed: &[(&'f Family, Option<&'f Spread>)],
) -> BTreeMap<&'f FamilyId, Spread> {
    let mut spreads: BTreeMap<_, _> =
        novel.iter().filter_map(|family| Some((&family.id, lanes(family)?))).collect();
    let open = novel.iter().filter(|family| !spreads.contains_key(&family.id));
    let open = open.filter_map(|family| AmountBlock::of(family, None)).collect_vec();
    let count = open.len();
    let known = placed
        .iter()
        .filter(|_| count > 0)
        .filter_map(|&(family, spread)| AmountBlock::of(family, spread));
    let blocks = open.into_iter().chain(known).collect_vec();

    let index = Index::new(blocks.iter().map(|block| block.labels.keys()));
    let relatives = |at: usize| {
        let near = index.neighbours(at).take(SHORTLIST);
        near.filter(|&other| blocks[at].is_related(&blocks[other])).collect_vec()
    };
    let relatives = (0..count).map(relatives).collect_vec();
    let is_shown = |at: usize| {
        let (block, mut others) = (&blocks[at], relatives[at].iter().map(|&other| &blocks[other]));
        let is_stable =
            block.family.documents > 1 || others.clone().any(|of| block.shares_headers(of));
        let mut several = others.clone().filter(|other| other.columns.len() > 1);
        !is_stable
            && block.columns.len() > 1
            && (several.clone().count() > 1 || block.is_wide() && several.any(AmountBlock::is_wide))
            && others.all(|other| other.family.documents < 2 || other.settled.is_some())
    };
    let shown: HashSet<usize> = (0..count).filter(|&at| is_shown(at)).collect();
    for (at, block) in blocks[..count].iter().enumerate() {
        let settled = relatives[at].iter().find_map(|&other| blocks[other].settled);
        if let Some(like) = settled {
            let Spread { slices, .. } = block.spread();
            spreads.insert(&block.family.id, Spread { slices, ..like.clone() });
        } else if shown.contains(&at) || relatives[at].iter().any(|other| shown.contains(other)) {
            spreads.insert(&block.family.id, block.spread());
        }
    }
    spreads
}

/// The columns that lanes head, and any of their size beside them, such as `Non-degree`.
pub fn lanes(family: &Family) -> Option<Spread> {
    let is_lane = |column: &FamilyColumn| {
        matches!(ContentKind::of(&column.stats), ContentKind::Number | ContentKind::Empty)
            && family.lead_of(column).is_none()
            && is_printed(column)
            && lane::key(&column.header).is_some()
    };
    let known = family.columns.iter().filter(|column| is_lane(column)).collect_vec();
    let keys = known.iter().filter_map(|column| lane::key(&column.header)).unique().count();
    // `B` and `M` head other things too, so a grid must count steps or be titled as one.
    let is_grid = family.names().any(|name| Term::Step.is_in(name) || Term::Pay.is_in(name))
        || family
            .captions
            .values()
            .any(|title| Term::PaySign.is_in(title) || Term::Division.is_in(title));
    if keys < FEWEST_LANES || !is_grid {
        return None;
    }
    let amounts = together(&known);
    let is_sibling = |column: &FamilyColumn| {
        let own = Content::new(&column.stats);
        is_amount(column, family)
            && is_printed(column)
            && !is_summary(column)
            && !own.units_differ(&amounts)
            && own.same_size(&amounts) >= LEAST_SAME_SIZE
    };
    let block = family.columns.iter().filter(|column| is_lane(column) || is_sibling(column));
    Some(Spread::new(block, LANE, &amount_name(family, &amounts)))
}

impl<'f> AmountBlock<'f> {
    fn of(family: &'f Family, settled: Option<&'f Spread>) -> Option<Self> {
        let amounts =
            family.columns.iter().filter(|column| is_amount(column, family)).collect_vec();
        let is_member = |column: &&FamilyColumn| match settled {
            Some(spread) => spread.takes(&column.name),
            None => {
                is_printed(column)
                    && column.stats.unit != Some(Unit::Percent)
                    && !names_measure(column)
            }
        };
        let columns = amounts.iter().copied().filter(is_member).collect_vec();
        let are_alike = columns.iter().map(|of| of.stats.unit).all_equal() && {
            let whole = columns.iter().filter(|column| column.stats.scale == 0).count();
            whole.max(columns.len() - whole) as f64 >= columns.len() as f64 * ALIKE_SHARE
        };
        let is_most = columns.len() as f64 >= amounts.len() as f64 * BLOCK_SHARE;
        if columns.is_empty() || settled.is_none() && !(are_alike && is_most) {
            return None;
        }
        let concept = Concept::of_family(family);
        let labels = concept.main_label().or_else(|| concept.identifier().map(|_| 0))?;
        let labels = concept.slots[labels].signature.content.clone();
        Some(Self { family, amounts: together(&columns), columns, labels, settled })
    }

    fn is_wide(&self) -> bool {
        self.columns.len() >= WIDE_BLOCK
    }

    fn is_related(&self, other: &Self) -> bool {
        let others = |of: &Self| {
            let rest =
                of.family.names().filter(|name| of.columns.iter().all(|own| own.name != *name));
            rest.filter(|name| !is_placeholder(name)).map(str::to_owned).next()
        };
        let same_stub = others(self).is_some() && others(self) == others(other);
        let needed = if same_stub || self.is_wide() && other.is_wide() {
            RELATED_LABELS
        } else {
            SAME_LABELS
        };
        self.labels.overlap(&other.labels) >= needed
            && !self.amounts.units_differ(&other.amounts)
            && self.amounts.same_size(&other.amounts) >= LEAST_SAME_SIZE
    }

    fn shares_headers(&self, other: &Self) -> bool {
        let shared =
            self.columns.iter().filter(|column| other.family.column(&column.name).is_some());
        shared.count() as f64 >= self.columns.len().max(other.columns.len()) as f64 * STABLE_SHARE
    }

    fn spread(&self) -> Spread {
        Spread::new(
            self.columns.iter().copied(),
            CATEGORY,
            &amount_name(self.family, &self.amounts),
        )
    }
}

fn together(columns: &[&FamilyColumn]) -> Content {
    Content::new(&ColumnStats::together(columns.iter().map(|column| &column.stats)))
}

/// Whether it is one printed column under a header, and not several that tidying gathered.
fn is_printed(column: &FamilyColumn) -> bool {
    !is_placeholder(&column.name) && !column.is_gathered()
}

fn is_summary(column: &FamilyColumn) -> bool {
    [Term::Total, Term::Average, Term::Change].iter().any(|term| term.is_in(&column.header))
}

/// `Male workers`, `Net cost` and `Number of beds` do. `Jane Doe` and `North Ward 2` might not.
fn names_measure(column: &FamilyColumn) -> bool {
    let stems = words(&column.header).map(stem).collect_vec();
    let is_measure = |term: &str| {
        [Term::Vague, Term::Unit, Term::Number].iter().any(|kind| kind.is(term)) && term.len() > 2
    };
    let is_side = |term: &str| !contrasts(term).is_empty();
    let is_prose = column
        .header
        .split(' ')
        .skip(1)
        .any(|word| word.starts_with(char::is_lowercase) && !Term::Link.is(word));
    is_summary(column)
        || is_dated(&column.name)
        || is_prose
        || stems.iter().any(|stem| is_measure(stem))
        || stems.iter().all(|stem| is_side(stem))
}

/// What the titles call the amounts.
fn amount_name(family: &Family, amounts: &Content) -> String {
    if amounts.unit == Some(Unit::Percent) {
        return SHARE.to_owned();
    }
    let titles = family.captions.values().sorted().chain(family.sections.values().sorted());
    // Rises in salary are no salaries.
    let levels = titles.take_while(|title| !Term::Addition.is_in(title));
    levels.flat_map(words).find_map(measure).unwrap_or_else(|| AMOUNT.to_owned())
}
