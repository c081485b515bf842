//! A filtered, sorted view of shared rows, whose selection follows identity and not position.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use ratatui::layout::Position;
use ratatui::text::{Line, Span};
use ratatui::widgets::StatefulWidget;
use strata_widgets::text::grouped;
use strata_widgets::{Cursor, Highlight, ListColumn, ListTable, Motion, Sort};

use super::arrangement::ListArrangement;
use super::pane::{PaneContent, RowDetails};
use crate::console::canvas::PaneCanvas;
use crate::console::context::UiContext;

/// How one kind of row is listed.
pub trait ListSpec {
    type Source: Default;
    type Row;
    type Key: PartialEq;

    const COLUMNS: &'static [ListColumn];
    /// Another pane shows the selected row, so the selection stays marked without the focus.
    const LEADS: bool = false;
    /// The newest row is first, and a selection on the first row stays there as others arrive.
    const LOG: bool = false;
    /// The value by which a column sorts a row. None if the list has one fixed order.
    const SORT_KEY: Option<SortKeyFn<Self::Row>> = None;
    /// The column that it is sorted by at first.
    const SORTED_BY: Option<usize> = None;

    fn rows(source: &Self::Source) -> &[Self::Row];

    fn includes(_row: &Self::Row) -> bool {
        true
    }

    fn key(row: &Self::Row) -> Self::Key;

    /// What the filter searches besides the row's cells.
    fn keywords(_row: &Self::Row) -> &str {
        ""
    }

    fn cells<'a>(row: &'a Self::Row, source: &'a Self::Source, ui: UiContext<'a>) -> Vec<Span<'a>>;
}

type SortKeyFn<Row> = for<'a> fn(&'a Row, usize) -> SortKey<'a>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey<'a> {
    Text(&'a str),
    /// Smallest first.
    Order(u64),
    /// Largest first.
    Size(Reverse<u64>),
}

impl SortKey<'_> {
    pub fn size(size: u64) -> Self {
        Self::Size(Reverse(size))
    }
}

/// The rows that a key marks or unmarks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkScope {
    Selected,
    /// All that are shown.
    All,
}

pub struct RowList<L: ListSpec> {
    source: Arc<L::Source>,
    /// Indexes of the rows shown.
    order: Vec<usize>,
    /// Indexes of the rows that are marked, shown or not.
    marks: BTreeSet<usize>,
    cursor: Cursor,
    wanted: ListArrangement,
    applied: ListArrangement,
    brief: bool,
}

impl<L: ListSpec> Default for RowList<L> {
    fn default() -> Self {
        let sortable = if L::SORT_KEY.is_some() { L::COLUMNS.len() } else { 0 };
        let wanted = ListArrangement::new(sortable, L::SORTED_BY);
        let applied = wanted.clone();
        Self {
            source: Arc::default(),
            order: Vec::new(),
            marks: BTreeSet::new(),
            cursor: Cursor::default(),
            wanted,
            applied,
            brief: false,
        }
    }
}

impl<L: ListSpec> RowList<L> {
    /// As a summary shows it: leading no other pane, and staying at the top as rows arrive.
    pub fn brief() -> Self {
        Self { brief: true, ..Self::default() }
    }

    /// Does nothing unless the rows or the arrangement have changed.
    pub fn update(&mut self, source: &Arc<L::Source>, ui: UiContext) {
        if Arc::ptr_eq(&self.source, source) && self.wanted == self.applied {
            return;
        }
        let follows_newest = (L::LOG || self.brief) && self.cursor.selected() == Some(0);
        let selected = self.selected().filter(|_| !follows_newest).map(L::key);
        let marked = self.marked().map(L::key).collect_vec();
        let rows = L::rows(source).iter().take_while(|_| !marked.is_empty());
        self.marks = rows.positions(|row| marked.contains(&L::key(row))).collect();
        (self.source, self.applied) = (source.clone(), self.wanted.clone());
        self.order = self.arrange(ui);
        self.cursor.resize(self.order.len());
        if let Some(key) = selected {
            self.select(|row| L::key(row) == key);
        }
    }

    fn arrange(&self, ui: UiContext) -> Vec<usize> {
        let rows = L::rows(&self.source);
        let filter = self.applied.filter.to_lowercase();
        let mut order: Vec<usize> = rows.iter().positions(L::includes).collect();
        if !filter.is_empty() {
            order.retain(|index| {
                let cells = L::cells(&rows[*index], &self.source, ui);
                let texts = cells.iter().map(|cell| cell.content.as_ref());
                let text = texts.chain([L::keywords(&rows[*index])]).join(" ").to_lowercase();
                filter.split_whitespace().all(|word| text.contains(word))
            });
        }
        if let Some((rank, column)) = L::SORT_KEY.zip(self.applied.column) {
            order.sort_by_key(|index| rank(&rows[*index], column));
        }
        if self.applied.reversed {
            order.reverse();
        }
        order
    }

    fn sort(&self) -> Option<Sort> {
        let column = self.applied.column?;
        let largest_first = matches!(L::SORT_KEY?(self.selected()?, column), SortKey::Size(_));
        Some(Sort { column, descending: largest_first != self.applied.reversed })
    }

    /// The rows shown, in order.
    pub fn iter(&self) -> impl Iterator<Item = &L::Row> {
        self.order.iter().map(|index| &L::rows(&self.source)[*index])
    }

    pub fn selected(&self) -> Option<&L::Row> {
        Some(&L::rows(&self.source)[self.order[self.cursor.selected()?]])
    }

    pub fn marked(&self) -> impl ExactSizeIterator<Item = &L::Row> {
        self.marks.iter().map(|index| &L::rows(&self.source)[*index])
    }

    /// The marked rows, or else the selected one.
    pub fn chosen(&self) -> Vec<&L::Row> {
        if self.marks.is_empty() {
            self.selected().into_iter().collect()
        } else {
            self.marked().collect()
        }
    }

    /// Marks the rows shown that go `with` the selected one, or unmarks them if all are marked.
    pub fn mark(&mut self, with: impl Fn(&L::Row, &L::Row) -> bool) {
        let Some(selected) = self.selected() else { return };
        let rows = L::rows(&self.source);
        let set: BTreeSet<usize> =
            self.order.iter().copied().filter(|&at| with(selected, &rows[at])).collect();
        self.marks =
            if set.is_subset(&self.marks) { &self.marks - &set } else { &self.marks | &set };
    }

    /// After marking the selected row alone, it moves on to the next.
    pub fn mark_by(&mut self, scope: MarkScope) {
        self.mark(|selected, row| scope == MarkScope::All || std::ptr::eq(selected, row));
        if scope == MarkScope::Selected {
            self.cursor.step(Motion::Down);
        }
    }

    /// Says whether there were any marks.
    pub fn unmark(&mut self) -> bool {
        !std::mem::take(&mut self.marks).is_empty()
    }

    /// For a pane's border: how many rows are marked, or else `otherwise`.
    pub fn note(&self, ui: UiContext, otherwise: Line<'static>) -> Line<'static> {
        match self.marks.len() {
            0 => otherwise,
            marked => {
                ui.theme.key(format!("{marked} of {} marked", L::rows(&self.source).len())).into()
            }
        }
    }

    /// Selects the first row that is `wanted`, if one is shown.
    pub fn select(&mut self, wanted: impl Fn(&L::Row) -> bool) {
        let found = self.iter().position(wanted);
        if let Some(row) = found {
            self.cursor.select(row);
        }
    }

    /// As `select`, after dropping any filter that might hide the row.
    pub fn reveal(
        &mut self,
        source: &Arc<L::Source>,
        ui: UiContext,
        wanted: impl Fn(&L::Row) -> bool,
    ) {
        self.wanted.filter.clear();
        self.update(source, ui);
        self.select(wanted);
    }

    /// `empty` is what to say when there are no rows at all.
    pub fn draw(&mut self, canvas: &mut PaneCanvas, empty: &str) {
        self.draw_marked(canvas, empty, |_| false);
    }

    /// A marked row has a dot at its start. So have those that are `marked` in another way.
    pub fn draw_marked(
        &mut self,
        canvas: &mut PaneCanvas,
        empty: &str,
        marked: impl Fn(&L::Row) -> bool,
    ) {
        let (ui, sort, rows) = (canvas.ui, self.sort(), L::rows(&self.source));
        if self.order.is_empty() {
            let filtered = "No row matches the filter. Esc clears it.";
            return canvas.explain(if self.applied.filter.is_empty() { empty } else { filtered });
        }
        let cells = |index: usize| {
            let row = &rows[self.order[index]];
            let mut cells = L::cells(row, &self.source, ui);
            if marked(row) || self.marks.contains(&self.order[index]) {
                cells[0] = ui.theme.key(format!("● {}", cells[0].content).trim_end().to_owned());
            }
            cells
        };
        let highlight = match (canvas.focused, L::LEADS && !self.brief) {
            (true, _) => Highlight::Active,
            (false, true) => Highlight::Idle,
            (false, false) => Highlight::Hidden,
        };
        let table = ListTable::new(ui.theme, L::COLUMNS, cells).highlight(highlight).sorted(sort);
        table.render(canvas.area, canvas.buf, &mut self.cursor);
    }
}

impl<L: ListSpec> PaneContent for RowList<L> {
    fn step(&mut self, motion: Motion) {
        self.cursor.step(motion);
    }

    fn click(&mut self, position: Position) {
        self.cursor.click(position);
    }

    fn below(&self) -> usize {
        self.cursor.below()
    }

    fn position(&self) -> String {
        let Some(row) = self.cursor.selected() else { return String::new() };
        let place = format!("{} of {}", grouped(row as u64 + 1), grouped(self.order.len() as u64));
        match self.applied.column {
            Some(column) => format!("by {} · {place}", L::COLUMNS[column].title),
            None => place,
        }
    }

    fn arrangement(&mut self) -> Option<&mut ListArrangement> {
        Some(&mut self.wanted)
    }

    fn record(&self, ui: UiContext) -> Option<RowDetails> {
        let cells = L::COLUMNS.iter().zip(L::cells(self.selected()?, &self.source, ui));
        let filled = cells.filter(|(_, cell)| !cell.content.is_empty());
        Some(filled.map(|(column, cell)| (column.title.into(), cell.content.into())).collect())
    }
}
