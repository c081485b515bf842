//! Pairs the tables and columns of two readings of the same bytes by where they are printed, which
//! shows in their having the same texts on the same pages.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash, RandomState};

use itertools::Itertools;

use super::{EXAMPLES, Successor, TableFate};
use crate::model::ontology::Mapping;
use crate::model::table::{Column, Table};
use crate::model::texts::Texts;
use crate::model::words::gist;

/// Two tables or columns are in one place if the smaller has this share of its texts in the other.
const SAME_PLACE: f64 = 0.5;
/// A column that holds only what another did, no more and no less, grows or shrinks as its table
/// does, to within this share. One that has gathered two others is twice the size of each.
const SAME_SIZE: f64 = 0.75;
/// Cells enough to tell where a column is.
const SAMPLE_CELLS: usize = 10_000;
/// So many new rows may stand before the one that an old row has become.
const LOOK_AHEAD: usize = 20;
const QUOTED_CHARS: usize = 60;

/// A stored table. If its rows are lost, its pages and its columns' names are all that is known.
#[derive(Debug)]
pub struct OldTable {
    pub table: Table,
    pub pages: Vec<u32>,
}

/// Texts, each with its page.
#[derive(Default)]
struct PagedTexts<'t>(HashSet<(u32, &'t str)>);

impl<'t> PagedTexts<'t> {
    fn of(table: &Table, columns: impl IntoIterator<Item = &'t Texts>) -> Self {
        let cells = columns
            .into_iter()
            .flat_map(|texts| table.row_pages.iter().copied().zip(texts.iter()).take(SAMPLE_CELLS));
        Self(cells.filter(|(_, text)| !text.is_empty()).collect())
    }

    fn of_table(table: &'t Table) -> Self {
        Self::of(table, table.columns.iter().map(|column| &column.printed))
    }

    /// The texts that both have, as a share of the smaller's and of the larger's.
    fn shares(&self, other: &Self) -> (f64, f64) {
        let (shared, sizes) =
            (self.0.intersection(&other.0).count() as f64, [self.0.len(), other.0.len()]);
        (
            shared / sizes[0].min(sizes[1]).max(1) as f64,
            shared / sizes[0].max(sizes[1]).max(1) as f64,
        )
    }
}

pub(super) fn fates(old: &[OldTable], new: &[Table]) -> Vec<TableFate> {
    let mut digests =
        new.iter().enumerate().map(|(index, table)| (table.digest(), index)).into_group_map();
    let mut is_same =
        |old: &OldTable| digests.get_mut(&old.table.digest()).and_then(Vec::pop).is_some();
    let old = old.iter().filter(|old| !is_same(old)).collect_vec();
    let new = digests.into_values().flatten().sorted().map(|index| &new[index]).collect_vec();

    let pairs = pair_tables(&old, &new);
    let fate = |(index, old): (usize, &&OldTable)| {
        let heirs = pairs.range((index, 0)..(index + 1, 0)).map(|&(_, heir)| new[heir]);
        fate(&old.table, &heirs.map(|heir| (heir, pair_columns(&old.table, heir))).collect_vec())
    };
    old.iter().enumerate().map(fate).collect()
}

/// Each table pairs with its best fit on the other side, so one may be split, or several joined.
fn pair_tables(old: &[&OldTable], new: &[&Table]) -> BTreeSet<(usize, usize)> {
    let new =
        new.iter().map(|table| (*table, table.pages(), PagedTexts::of_table(table))).collect_vec();
    let mut fits = Vec::new();
    for (i, OldTable { table, pages }) in old.iter().enumerate() {
        let print = PagedTexts::of_table(table);
        for (j, (other, other_pages, other_print)) in new.iter().enumerate() {
            if !pages.iter().any(|page| other_pages.binary_search(page).is_ok()) {
                continue;
            }
            let (within, whole) = print.shares(other_print);
            let named =
                table.columns.iter().filter(|a| other.columns.iter().any(|b| is_namesake(a, b)));
            let named = named.count() as f64 / table.columns.len().max(1) as f64;
            if within >= SAME_PLACE || named > SAME_PLACE && (table.rows() == 0 || named == 1.0) {
                // Of tables with the same print, the one at the nearest position wins.
                fits.push(((whole, named, -(i.abs_diff(j) as f64)), i, j));
            }
        }
    }
    fits.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
    let fits = fits.iter().map(|&(_, i, j)| (i, j));
    fits.clone().unique_by(|(i, _)| *i).chain(fits.unique_by(|(_, j)| *j)).collect()
}

fn is_namesake(a: &Column, b: &Column) -> bool {
    a.name == b.name || !a.header.is_empty() && a.header == b.header
}

/// From new names to old. What is printed counts before what a column is called, since a better
/// reader may move a header onto its right column.
fn pair_columns(old: &Table, new: &Table) -> Mapping {
    if old.family() == new.family() {
        return new
            .columns
            .iter()
            .map(|column| (column.name.clone(), column.name.clone()))
            .collect();
    }
    let (olds, news) = (column_prints(old), column_prints(new));
    let ratio = |a: usize, b: usize| a.min(b) as f64 / a.max(b).max(1) as f64;
    let (_, common) = PagedTexts::of_table(old).shares(&PagedTexts::of_table(new));
    let fits = olds.iter().cartesian_product(&news).filter_map(
        |((a, a_filled, a_printed, a_values), (b, b_filled, b_printed, b_values))| {
            let is_as_large = ratio(*a_filled, *b_filled) >= SAME_SIZE * common;
            let (within, whole) = a_printed.shares(b_printed);
            let naming = f64::from(u8::from(a.name == b.name) + u8::from(is_namesake(a, b))) / 4.0;
            (within >= SAME_PLACE && is_as_large || naming > 0.0)
                .then(|| (whole + a_values.shares(b_values).1 + naming, *a, *b))
        },
    );
    let (mut pairs, mut taken) = (Mapping::new(), HashSet::new());
    for (_, old, new) in fits.sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        if !pairs.contains_key(&new.name) && taken.insert(&old.name) {
            pairs.insert(new.name.clone(), old.name.clone());
        }
    }
    pairs
}

/// Each column, with how many of its cells are printed, and its texts as printed and as read.
fn column_prints(table: &Table) -> Vec<(&Column, usize, PagedTexts<'_>, PagedTexts<'_>)> {
    let columns = table.columns.iter();
    columns
        .map(|column| {
            let filled = column.printed.iter().filter(|text| !text.is_empty()).count();
            (
                column,
                filled,
                PagedTexts::of(table, [&column.printed]),
                PagedTexts::of(table, [&column.values]),
            )
        })
        .collect()
}

/// One row, as its values in the old table's columns.
#[derive(Clone, Copy)]
struct ComparedRow<'t> {
    columns: &'t [Option<&'t Texts>],
    index: usize,
}

impl<'t> ComparedRow<'t> {
    fn values(self) -> impl Iterator<Item = &'t str> {
        self.columns.iter().map(move |texts| texts.map_or("", |texts| &texts[self.index]))
    }
}

impl Hash for ComparedRow<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.values().for_each(|value| value.hash(state));
    }
}

fn fate(old: &Table, heirs: &[(&Table, Mapping)]) -> TableFate {
    let own = old.columns.iter().map(|column| Some(&column.values)).collect_vec();
    let theirs = heirs.iter().map(|(heir, pairs)| {
        let by_old: HashMap<_, _> =
            heir.columns.iter().filter_map(|c| Some((pairs.get(&c.name)?, &c.values))).collect();
        (
            old.columns.iter().map(|column| by_old.get(&column.name).copied()).collect_vec(),
            heir.rows(),
        )
    });
    let theirs = theirs.collect_vec();
    let before = (0..old.rows()).map(|index| ComparedRow { columns: &own, index });
    let after = theirs
        .iter()
        .flat_map(|(columns, rows)| (0..*rows).map(|index| ComparedRow { columns, index }));
    let (gone, come) = (unmatched(before.clone(), after.clone()), unmatched(after, before));

    // A row that went has changed if one that came has most of its values.
    let mut come = VecDeque::from(come);
    let (mut changed, mut examples) = (0, Vec::new());
    for row in &gone {
        let agreeing =
            |new: &ComparedRow<'_>| row.values().zip(new.values()).filter(|(a, b)| a == b).count();
        let found = come.iter().take(LOOK_AHEAD).position(|new| agreeing(new) * 2 >= own.len());
        let new = found.and_then(|index| come.drain(..=index).next_back());
        changed += u64::from(new.is_some());
        examples.extend((examples.len() < EXAMPLES).then(|| difference(old, *row, new)));
    }
    let successor = |(heir, columns): &(&Table, Mapping)| Successor {
        family: heir.family(),
        topic: heir.topic.clone(),
        columns: columns.clone(),
    };
    TableFate {
        family: old.family(),
        topic: old.topic.clone(),
        rows: old.rows() as u64,
        successors: heirs.iter().map(successor).collect(),
        lost: gone.len() as u64 - changed,
        changed,
        examples,
    }
}

/// The `rows` that are left once each of `others` has taken away one like itself.
fn unmatched<'t>(
    rows: impl Iterator<Item = ComparedRow<'t>>,
    others: impl Iterator<Item = ComparedRow<'t>>,
) -> Vec<ComparedRow<'t>> {
    let hasher = RandomState::new();
    let mut others = others.map(|row| hasher.hash_one(row)).counts();
    let mut take = |row: &ComparedRow<'_>| {
        others.get_mut(&hasher.hash_one(row)).filter(|left| **left > 0).map(|left| *left -= 1)
    };
    rows.filter(|row| take(row).is_none()).collect()
}

fn difference(old: &Table, row: ComparedRow<'_>, new: Option<ComparedRow<'_>>) -> String {
    let page = old.row_pages[row.index];
    let mut cells =
        new.into_iter().flat_map(|new| itertools::izip!(&old.columns, row.values(), new.values()));
    match cells.find(|(_, was, is)| was != is) {
        Some((column, was, is)) => {
            let [was, is] = [was, is].map(|text| gist(text, QUOTED_CHARS));
            format!("on page {page}, {} “{was}” becomes “{is}”", column.name)
        }
        None => {
            let text = row.values().filter(|value| !value.is_empty()).join(" | ");
            format!("on page {page}, the row “{}” goes", gist(&text, QUOTED_CHARS))
        }
    }
}
