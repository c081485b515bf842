//! Cells that a steward has set. They are read as if they were printed so, and their tables then
//! get back what really is.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::model::address::Address;
use crate::model::grid::Grid;
use crate::model::stats::Unit;
use crate::model::table::{CellIndex, Table};
use crate::model::value::Literal;
use crate::tidy::apply::Body;
use crate::tidy::draft::Draft;
use crate::tidy::frame::GridRow;
use crate::tidy::values::number::Amount;

#[derive(Default)]
pub struct Patches(BTreeMap<Address, Patch>);

struct Patch {
    printed: String,
    text: String,
    /// It was given as a canonical number or date, and is one whatever its column's notation.
    is_typed: bool,
}

impl Patches {
    pub(super) fn add(&mut self, (grid, row): GridRow, col: usize, text: &str, grids: &[Grid]) {
        let Some(printed) = grids[grid].row(row).nth(col) else { return };
        let at = Address { grid: grid as u32, row: row as u32, col: col as u32 };
        self.0.insert(at, Patch::new(printed, text));
    }

    pub(super) fn write(&self, grids: &mut [Grid]) {
        for (grid, patches) in &self.0.iter().chunk_by(|(at, _)| at.grid) {
            let grid = &mut grids[grid as usize];
            let patches: BTreeMap<usize, &Patch> = patches
                .map(|(at, patch)| (at.row as usize * grid.width + at.col as usize, patch))
                .collect();
            let cells = grid.cells.iter().enumerate();
            grid.cells = cells
                .map(|(index, cell)| patches.get(&index).map_or(cell, |patch| &patch.text))
                .collect();
            grid.typed.resize(grid.cells.len(), false);
            for (index, patch) in patches {
                grid.typed[index] = patch.is_typed;
            }
        }
    }

    /// The draft's cells that come from them, in row order.
    pub fn cells_in(&self, draft: &Draft) -> Vec<CellIndex> {
        let rows = if self.0.is_empty() { 0 } else { draft.rows() };
        let cells = (0..rows).cartesian_product(0..draft.fields.len());
        let is_set = |&(row, column): &(usize, usize)| {
            let field = &draft.fields[column];
            field.addresses.get(row).and_then(|at| self.0.get(&at)).is_some_and(|patch| {
                // Of rows that are typed as the lines of one, the others keep theirs.
                let is_kept = |line: &str| line.trim() == &field.printed[row];
                !(patch.text.contains('\n') && patch.printed.lines().any(is_kept))
            })
        };
        cells.filter(is_set).map(|(row, column)| CellIndex { row, column }).collect()
    }

    /// Looks at the body with the amounts that are printed in the place of those that are set, if any is.
    pub fn as_printed<T>(&self, body: &mut Body, look: impl FnOnce(&Body) -> T) -> Option<T> {
        let set = self.cells_in(&body.draft).into_iter().into_group_map_by(|cell| cell.column);
        let mut corrected = Vec::new();
        for (column, cells) in set {
            let field = &mut body.draft.fields[column];
            let mut values = field.values.iter().map(str::to_owned).collect_vec();
            for (row, patch) in cells
                .iter()
                .filter_map(|cell| Some((cell.row, self.0.get(&field.addresses.get(cell.row)?)?)))
            {
                let printed = [&patch.printed].into_iter().collect();
                field.format.read_all(&printed, &[])[0].clone_into(&mut values[row]);
            }
            corrected
                .push((column, std::mem::replace(&mut field.values, values.into_iter().collect())));
        }
        let seen = (!corrected.is_empty()).then(|| look(body));
        for (column, values) in corrected {
            body.draft.fields[column].values = values;
        }
        seen
    }

    /// Gives the table's corrected cells the text that is printed in them.
    pub fn restore_print(&self, table: &mut Table) {
        for (column, cells) in table.corrected.iter().into_group_map_by(|cell| cell.column) {
            let column = &mut table.columns[column];
            let mut printed = column.printed.iter().map(str::to_owned).collect_vec();
            for &CellIndex { row, .. } in cells {
                if let Some(patch) = column.addresses.get(row).and_then(|at| self.0.get(&at)) {
                    printed[row] = patch.restore(&printed[row]);
                }
            }
            column.printed = printed.into_iter().collect();
        }
    }

    pub fn into_texts(self) -> Vec<(Address, String)> {
        self.0.into_iter().map(|(at, patch)| (at, patch.text)).collect()
    }
}

impl Patch {
    /// A bare number keeps the units that are printed with it: 11 for `£10.00` is still in pounds.
    fn new(printed: &str, text: &str) -> Self {
        let is_typed = !matches!(Literal::of(text), Literal::Text | Literal::Code);
        let amount =
            Amount::parse(printed.trim()).filter(|_| is_typed && Amount::parse(text).is_some());
        let Amount { currency, unit, per, .. } = amount.unwrap_or_default();
        let percent = (unit == Some(Unit::Percent)).then_some("%");
        let (sign, code) =
            currency.into_iter().partition::<String, _>(|of| !of.ends_with(char::is_alphabetic));
        let after = [
            (!code.is_empty()).then(|| format!(" {code}")),
            percent.map(str::to_owned),
            per.map(|per| format!(" per {per}")),
        ];
        let text = format!("{sign}{text}{}", after.iter().flatten().join(""));
        Self { printed: printed.to_owned(), text, is_typed }
    }

    /// `read` may have a sign from the next cell too, or be blank under a label that was filled down.
    fn restore(&self, read: &str) -> String {
        let mut lines = self.text.lines().zip(self.printed.lines());
        match lines.find(|(text, printed)| text != printed).filter(|_| self.text.contains('\n')) {
            Some((_, printed)) => printed.trim().to_owned(),
            None if self.text.is_empty() => self.printed.trim().to_owned(),
            None => read.replacen(self.text.trim(), self.printed.trim(), 1),
        }
    }
}
