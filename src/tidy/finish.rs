//! Makes a table of a draft, with what its layout made of each printed row and column.

use itertools::Itertools;

use super::draft::{Draft, distinct_names};
use super::layout::{Layout, LineRole, Stretch};
use crate::model::address::Address;
use crate::model::correction::{ColumnKey, RowRole};
use crate::model::outline::{GridOutline, Outline};
use crate::model::printout::PrintedColumn;
use crate::model::table::{Column, Table};

impl Draft {
    pub fn finish(self, layout: Layout) -> Table {
        let names = distinct_names(&self.fields);
        let outline = outline(&layout, &self, &names);
        let columns = self.fields.into_iter().zip(names).map(|(field, name)| Column {
            name,
            header: field.header.text(),
            stats: field.stats(),
            values: field.values,
            printed: field.printed,
            addresses: field.addresses,
        });
        Table {
            caption: layout.caption,
            section: layout.section,
            columns: columns.collect(),
            row_pages: self.pages,
            headerless: layout.headerless,
            set_apart: self.set_apart,
            likeness: layout.likeness,
            outline,
            ..Table::default()
        }
    }
}

/// `names` are those of the draft's fields.
fn outline(layout: &Layout, draft: &Draft, names: &[String]) -> Outline {
    let mut columns = layout
        .columns
        .iter()
        .enumerate()
        .map(|(index, column)| PrintedColumn {
            key: ColumnKey { index, header: column.header.text() },
            name: None,
        })
        .collect_vec();
    for (field, name) in draft.fields.iter().zip(names).rev() {
        field.columns.iter().for_each(|&index| columns[index].name = Some(name.clone()));
    }
    let mut grids: Vec<GridOutline> = Vec::new();
    for lines in layout.lines.chunk_by(|a, b| a.stretch == b.stretch) {
        let stretch = &layout.stretches[lines[0].stretch as usize];
        let printed = lines
            .iter()
            .filter_map(|line| Some((stretch.printed_row(line.row? as usize), role(line.role))));
        let rows = stretch.head.iter().copied().merge_by(printed, |a, b| a.0 <= b.0);
        let runs = rows.map(|(row, role)| (row as u32..row as u32 + 1, role));
        let runs =
            runs.coalesce(|a, b| match a.1 == b.1 && (a.0.start..=a.0.end).contains(&b.0.start) {
                true => Ok((a.0.start..b.0.end, a.1)),
                false => Err((a, b)),
            });
        let own = GridOutline {
            grid: stretch.grid as u32,
            places: places(stretch),
            roles: runs.collect(),
        };
        match grids.iter_mut().rfind(|known| known.grid == own.grid) {
            Some(known) => known.add(own),
            None => grids.push(own),
        }
    }
    let first = &layout.stretches[0];
    let header =
        first.head.iter().find(|(row, role)| *role == RowRole::Header && first.own.contains(row));
    let row = header.map_or(first.own.start, |(row, _)| *row);
    Outline {
        opening: Address { grid: first.grid as u32, row: row as u32, col: 0 },
        columns,
        grids,
    }
}

fn role(role: LineRole) -> RowRole {
    match role {
        LineRole::Data | LineRole::Tail => RowRole::Data,
        LineRole::Heading => RowRole::Heading,
        LineRole::Note | LineRole::Foot => RowRole::Note,
        LineRole::Total | LineRole::Average | LineRole::Carried => RowRole::Total,
    }
}

fn places(stretch: &Stretch) -> Vec<Option<usize>> {
    let holders = stretch
        .columns
        .iter()
        .enumerate()
        .flat_map(|(index, cols)| cols.iter().map(move |&col| (col, index)));
    let holders = holders.into_grouping_map().min();
    stretch.mended.columns.iter().map(|col| holders.get(col).copied()).collect()
}

impl GridOutline {
    /// Takes on another stretch of the same grid: a block beside this one, or more rows under it.
    fn add(&mut self, other: Self) {
        self.places.iter_mut().zip(other.places).for_each(|(own, theirs)| *own = own.or(theirs));
        self.roles.extend(other.roles);
        self.roles.sort_by_key(|(rows, _)| rows.start);
        self.roles.dedup();
    }
}
