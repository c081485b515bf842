//! Cuts a table in two where a steward said so. Both halves keep its header and its titles.

use std::collections::BTreeSet;

use crate::tidy::frame::GridRow;
use crate::tidy::layout::{Layout, LayoutLine};

/// The tables that `layout` becomes when each of `rows` starts another.
pub fn split(mut layout: Layout, rows: &BTreeSet<GridRow>) -> Vec<Layout> {
    let mut tables = Vec::new();
    while !rows.is_empty()
        && let Some(at) = (1..layout.lines.len())
            .find(|&at| layout.row_of(at).is_some_and(|row| rows.contains(&row)))
    {
        let lines = layout.lines.split_off(at);
        let LayoutLine { stretch: shared, row, .. } = lines[0];
        let lines = lines.into_iter().filter_map(|line| {
            Some(LayoutLine { stretch: line.stretch.checked_sub(shared)?, ..line })
        });
        let stretches = layout.stretches[shared as usize..].to_vec();
        let mut second = Layout { lines: lines.collect(), stretches, ..layout.clone() };
        let edge = second.stretches[0].printed_row(row.unwrap_or_default() as usize);
        layout.stretches.truncate(shared as usize + 1);
        (layout.stretches[shared as usize].own.end, second.stretches[0].own.start) = (edge, edge);
        tables.push(std::mem::replace(&mut layout, second));
    }
    tables.push(layout);
    tables
}
