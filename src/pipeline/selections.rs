//! A steward's placement of one table stays with that table, though a correction that splits or joins
//! others changes its id, or one of its header changes its family.

use itertools::Itertools;

use crate::model::ontology::Ontology;
use crate::model::selection::Selection;
use crate::model::succession::heirs::Heir;
use crate::store::Result;
use crate::store::catalog::{StoredReading, StoredTable, Tx};

pub fn follow(
    tx: &Tx<'_>,
    ontology: &mut Ontology,
    old: &StoredReading,
    new: &StoredReading,
) -> Result<()> {
    let part = |table: &StoredTable| Selection::Table(table.id.clone()).id_in(&table.family);
    // All are taken out first, since one table may now have another's id.
    let placed = old.tables.iter().map(part).map(|id| {
        ontology.selections.remove(&id)?;
        ontology.pinned.remove(&id);
        ontology.placements.remove(&id)
    });
    let placed = placed.collect_vec();
    for (table, at) in new.tables.iter().zip(forebears(&old.tables, &new.tables)) {
        let Some((was, placement)) =
            at.and_then(|at| Some((&old.tables[at], placed[at].as_ref()?)))
        else {
            continue;
        };
        let Some(family) = tx.family(&part(table))? else { continue };
        let placement = match was.family == table.family {
            true => Some(placement.clone()),
            false => Heir::by_name(&family, part(was)).adapt(placement, ontology, &family),
        };
        if let Some(placement) = placement {
            ontology.selections.insert(family.id.clone(), Selection::Table(table.id.clone()));
            ontology.pinned.insert(family.id.clone());
            ontology.place(&family, placement);
        }
    }
    Ok(())
}

/// For each new table, the position of the old one that it comes from. Those that are unchanged say
/// which stretches of the two lists answer to each other.
fn forebears(old: &[StoredTable], new: &[StoredTable]) -> Vec<Option<usize>> {
    let (mut found, mut next_old) = (Vec::new(), 0);
    for (at, table) in new.iter().enumerate() {
        if let Some(same) = (next_old..old.len()).find(|&of| old[of].digest == table.digest) {
            found.extend(
                changed(&old[next_old..same], &new[found.len()..at]).map(|of| Some(next_old + of?)),
            );
            found.push(Some(same));
            next_old = same + 1;
        }
    }
    found.extend(changed(&old[next_old..], &new[found.len()..]).map(|of| Some(next_old + of?)));
    found
}

/// As many pair in order. Otherwise some were split or joined, which keeps their rows in order.
fn changed<'t>(
    old: &'t [StoredTable],
    new: &'t [StoredTable],
) -> impl Iterator<Item = Option<usize>> + 't {
    let starts = |tables: &'t [StoredTable]| {
        tables.iter().scan(0, |rows, table| Some(std::mem::replace(rows, *rows + table.rows)))
    };
    new.iter().zip(starts(new)).enumerate().map(move |(at, (table, start))| {
        let of = if old.len() == new.len() {
            at
        } else {
            starts(old).positions(|old| old <= start).last()?
        };
        old[of].pages.iter().any(|page| table.pages.contains(page)).then_some(of)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is its digest, which is one letter, its rows and its page.
    fn tables(all: &[(char, u64, u32)]) -> Vec<StoredTable> {
        let table = |&(digest, rows, page): &(char, u64, u32)| StoredTable {
            load: Default::default(),
            id: Default::default(),
            family: Default::default(),
            pages: vec![page],
            rows,
            digest: Some(digest.into()),
            held: false,
        };
        all.iter().map(table).collect()
    }

    #[test]
    fn both_halves_of_a_split_come_from_the_whole_and_later_tables_from_themselves() {
        let old = tables(&[('a', 4, 1), ('b', 6, 1), ('c', 2, 2)]);
        let new = tables(&[('w', 1, 1), ('x', 3, 1), ('y', 2, 1), ('z', 4, 1), ('c', 2, 2)]);
        assert_eq!(forebears(&old, &new), [0, 0, 1, 1, 2].map(Some));
        assert_eq!(forebears(&new, &old), [0, 2, 4].map(Some));
    }

    #[test]
    fn a_table_from_a_page_that_had_none_comes_from_no_other() {
        let (old, new) =
            (tables(&[('a', 4, 1), ('c', 2, 3)]), tables(&[('a', 4, 1), ('n', 9, 2), ('c', 2, 3)]));
        assert_eq!(forebears(&old, &new), [Some(0), None, Some(1)]);
    }
}
