//! The layout of one table: everything that had to be judged in order to read it, as a plain value.
//! `infer` makes it from evidence, and `apply` follows it and guesses nothing.

use std::ops::Range;
use std::rc::Rc;

use super::mend::Moves;
use super::time::Period;
use super::values::ColumnFormat;
use crate::model::address::Address;
use crate::model::correction::{Likeness, Notation, RowRole};
use crate::model::table::SetApartKind;
use crate::model::value::{DecimalMark, Order};

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub caption: Option<String>,
    pub section: Option<String>,
    /// The corner cell, if it says what the table is of and not what its first column holds.
    pub corner: Option<TableText>,
    pub headerless: bool,
    /// It shows the signs of a pay table, so the rules of that trade apply.
    pub pay: bool,
    pub columns: Vec<ColumnLayout>,
    pub stretches: Vec<Stretch>,
    /// Every printed row but those of its titles and headers.
    pub lines: Vec<LayoutLine>,
    pub fills: Vec<Fill>,
    /// The columns whose headers become values.
    pub across: Vec<Facet>,
    /// Those that a steward has named for that, which may be none.
    pub unpivoted: Option<Vec<usize>>,
    pub likeness: Likeness,
}

/// A text that holds for a whole table, and its cell if it has one.
pub type TableText = (String, Option<Address>);

#[derive(Clone, Debug, Default)]
pub struct ColumnLayout {
    pub header: Header,
    pub format: ColumnFormat,
    pub chosen: Chosen,
}

/// What a steward has settled of a column.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chosen {
    pub fill_down: Option<bool>,
    pub mark: Option<DecimalMark>,
    pub order: Option<Order>,
    pub scale: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Header {
    /// From the top down. Lines that only this column has are one tier; a cell that stands over
    /// several columns is a tier of its own.
    pub tiers: Vec<String>,
    /// The printed cells that they are made of.
    pub cells: Vec<(Address, String)>,
}

/// The part of a table that is in one grid.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub grid: usize,
    /// A title above the grid that heads its rows.
    pub heading: Option<String>,
    /// The indent, in ems, of its least indented label.
    pub inset: f32,
    /// For each of the table's columns, the grid's columns that hold it: mostly one.
    pub columns: Vec<Vec<usize>>,
    /// As printed: the rows that are its own, and those of its titles and headers.
    pub own: Range<usize>,
    pub head: Vec<(usize, RowRole)>,
    pub mended: Rc<Moves>,
}

#[derive(Clone, Copy, Debug)]
pub struct LayoutLine {
    pub stretch: u32,
    /// In the stretch's grid. None for the stretch's heading.
    pub row: Option<u32>,
    pub role: LineRole,
    /// The heading or parent row that it stands directly under.
    pub under: Option<u32>,
    /// A steward chose its role.
    pub pinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineRole {
    Data,
    /// The end of the row before it, cut off by a page break.
    Tail,
    Heading,
    Note,
    /// A step of a reckoning under the rows, such as an invoice's tax.
    Foot,
    Total,
    Average,
    Carried,
}

/// A label that is printed once and stands for other lines.
#[derive(Clone, Debug)]
pub struct Fill {
    pub column: usize,
    /// The lines on which it is printed: two if it wraps.
    pub label: Range<usize>,
    pub over: Range<usize>,
}

/// What the header of one column of amounts says. An empty text says nothing.
#[derive(Clone, Debug, Default)]
pub struct Facet {
    pub field: usize,
    /// The tiers that stand over its period and tell time too: `Three months ended`.
    pub period_group: String,
    /// As printed.
    pub period_text: String,
    pub period: Option<Period>,
    pub label: String,
    /// Its place in an ordered series.
    pub point: String,
    /// Empty for the table's main measure.
    pub measure: String,
}

impl Layout {
    /// The lines that become rows.
    pub fn data_lines(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.lines.len()).filter(|&line| self.lines[line].role == LineRole::Data)
    }

    /// The lines that head `line`, the nearest first.
    pub fn heads(&self, line: usize) -> impl Iterator<Item = usize> + Clone {
        let under = |&line: &usize| self.lines[line].under.map(|head| head as usize);
        std::iter::successors(under(&line), under)
    }

    /// A line's grid, and its row there.
    pub fn row_of(&self, line: usize) -> Option<(usize, usize)> {
        let LayoutLine { stretch, row, .. } = self.lines[line];
        Some((self.stretches[stretch as usize].grid, row? as usize))
    }
}

impl Chosen {
    pub fn take(&mut self, notation: Notation) {
        match notation {
            Notation::Mark(mark) => self.mark = Some(mark),
            Notation::Order(order) => self.order = Some(order),
            Notation::Scale(scale) => self.scale = Some(scale),
        }
    }
}

impl Stretch {
    pub fn printed_row(&self, row: usize) -> usize {
        self.mended.printed_row(row)
    }
}

impl LayoutLine {
    pub fn new(stretch: usize, row: Option<usize>, role: LineRole) -> Self {
        Self {
            stretch: stretch as u32,
            row: row.map(|row| row as u32),
            role,
            under: None,
            pinned: false,
        }
    }
}

impl Header {
    pub fn text(&self) -> String {
        self.tiers.join(" ")
    }

    /// Where `text` is printed. Of a text over several cells, such as `Six months ended` above
    /// `2022`, the lowest with a figure tells the column from its neighbours.
    pub fn address(&self, text: &str) -> Option<Address> {
        let fit = |(_, cell): &&(Address, String)| {
            let is_part = text.contains(cell);
            (cell == text, cell.contains(text), is_part, cell.contains(char::is_numeric))
        };
        self.cells.iter().filter(|_| !text.is_empty()).max_by_key(fit).map(|(address, _)| *address)
    }
}

impl LineRole {
    /// None for the lines that are stored as rows.
    pub fn set_apart_as(self) -> Option<SetApartKind> {
        match self {
            Self::Data | Self::Tail => None,
            Self::Heading => Some(SetApartKind::Heading),
            Self::Note | Self::Foot => Some(SetApartKind::Note),
            Self::Total => Some(SetApartKind::Total),
            Self::Average => Some(SetApartKind::Average),
            Self::Carried => Some(SetApartKind::Carried),
        }
    }
}
