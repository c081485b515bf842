//! How the user has filtered and sorted a pane's rows.

/// A list's filter and sort, as the user has set them.
#[derive(Clone, Default, PartialEq)]
pub struct ListArrangement {
    pub filter: String,
    pub(super) column: Option<usize>,
    pub(super) reversed: bool,
    /// How many columns can sort.
    sortable: usize,
}

impl ListArrangement {
    /// With no filter, and sorted by `column` if there is one.
    pub(super) fn new(sortable: usize, column: Option<usize>) -> Self {
        Self { sortable, column, ..Self::default() }
    }

    pub fn can_sort(&self) -> bool {
        self.sortable > 0
    }

    /// After the last column comes the list's own order.
    pub fn sort_by_next(&mut self) {
        let next = self.column.map_or(0, |column| column + 1);
        (self.column, self.reversed) = ((next < self.sortable).then_some(next), false);
    }

    pub fn reverse(&mut self) {
        self.reversed = !self.reversed;
    }
}
