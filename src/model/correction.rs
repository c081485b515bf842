//! What a steward puts right in how a document is read. A correction names its place by what is
//! printed there, so it holds whatever other corrections do to the tables' numbers and rows.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::grid::Grid;
use super::ids::DecisionId;
use super::value::{DecimalMark, Order};
use super::words::{count, gist, word};

/// Of a cell that a sentence quotes.
const QUOTED_CHARS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Correction {
    /// The cell is read as if `text` were printed in it.
    Cell { row: Anchor, col: usize, text: String },
    /// `row` is the row that the change is about, or else the one that opens its table.
    Layout { row: Anchor, likeness: Likeness, like: bool, change: LayoutChange },
    /// The page's lines that are in no table are read as one.
    ReadPage(u32),
    /// An empty `value` takes the fact away. `stated` is what the document said at the time.
    Fact { name: String, value: String, stated: Option<String> },
}

/// One printed row, and what tells it from the same row of another table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub page: u32,
    /// Which of the page's grids has it, and which of that one's rows it is. Both count from 0.
    pub grid: usize,
    pub row: usize,
    pub cells: Vec<String>,
    /// Its grid's.
    pub title: String,
    /// For one cell of it, the header's texts above that cell, each with the column where it starts.
    pub heads: Vec<(usize, String)>,
}

/// The same for tables that are printed alike: a hash of a header's words, without its dates and figures.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Likeness(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LayoutChange {
    /// So many rows stand above the header.
    TitleRows(usize),
    HeaderRows(usize),
    Role(RowRole),
    /// The row starts a second table under the same header.
    SplitAt,
    /// The row is the header of a second table.
    StartAt,
    JoinPrevious,
    FillDown(ColumnKey, bool),
    /// With no columns, the table stays wide.
    Unpivot(Vec<ColumnKey>),
    Notation(Vec<ColumnKey>, Notation),
    /// These two hold for the table's whole file.
    Encoding(String),
    Separator(char),
}

/// What a printed row is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowRole {
    Title,
    Header,
    Data,
    Heading,
    Total,
    Note,
}

/// One of a table's printed columns. Its header finds it, or failing that its position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnKey {
    pub index: usize,
    pub header: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    Mark(DecimalMark),
    Order(Order),
    /// What the amounts are to be multiplied by. 1 says that they are as printed.
    Scale(u64),
}

/// A correction, as a reader is given it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offered {
    pub id: DecisionId,
    pub correction: Correction,
}

/// A correction that was not applied, because what it corrected is no longer printed as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lapse {
    pub id: DecisionId,
    pub reason: String,
    /// The same correction of what is printed now, if its place can still be told.
    pub renewed: Option<Correction>,
    pub page: Option<u32>,
    /// What has probably become of its cell, or its row.
    pub at: Option<Address>,
}

impl Anchor {
    /// `nth` is the grid's position among those of its page.
    pub fn of(grid: &Grid, nth: usize, row: usize) -> Self {
        let cells = grid.row(row).map(str::to_owned).collect();
        Self {
            page: grid.page,
            grid: nth,
            row,
            cells,
            title: grid.title().to_owned(),
            heads: Vec::new(),
        }
    }

    /// Its first text.
    pub fn label(&self) -> &str {
        self.cells.iter().map(|cell| cell.trim()).find(|cell| !cell.is_empty()).unwrap_or_default()
    }
}

impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mark(mark) => write!(f, "with a decimal {}", word(mark)),
            Self::Order(order) => f.write_str(&word(order).replace('_', " ")),
            Self::Scale(scale) => write!(f, "at a scale of {scale}"),
        }
    }
}

impl ColumnKey {
    /// Its position among these headers.
    pub fn find(&self, headers: &[String]) -> Option<usize> {
        let named = headers.iter().positions(|header| *header == self.header).exactly_one().ok();
        named.or((self.index < headers.len()).then_some(self.index))
    }

    pub fn name(&self) -> String {
        match self.header.as_str() {
            "" => format!("column {}", self.index + 1),
            header => quoted(header),
        }
    }
}

impl Correction {
    /// What it also applies to in every other document, if anything.
    pub fn like(&self) -> Option<&Likeness> {
        match self {
            Self::Layout { likeness, like: true, .. } => Some(likeness),
            _ => None,
        }
    }

    /// Whether both make one change to one table, whatever others they reach.
    pub fn is_as(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Layout { row: a, change: x, .. }, Self::Layout { row: b, change: y, .. }) if (a, x) == (b, y))
    }

    /// Whether both set one cell.
    pub fn sets_cell_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Cell { row: a, col: x, .. }, Self::Cell { row: b, col: y, .. }) if (a, x) == (b, y))
    }

    /// What was done, to be followed by the document's name.
    pub fn describe(&self) -> String {
        match self {
            Self::Cell { row, col, text } => {
                let printed = row.cells.get(*col).map_or("", String::as_str);
                let of = Some(row.label()).filter(|label| *label != printed.trim());
                let of = of.map(|label| format!(" for {}", quoted(label))).unwrap_or_default();
                let under = row
                    .heads
                    .last()
                    .map(|(_, head)| format!(" under {}", quoted(head)))
                    .unwrap_or_default();
                format!(
                    "set {} to {}{of}{under} on page {} of",
                    quoted(printed),
                    quoted(text),
                    row.page
                )
            }
            Self::Layout { row, like, change, .. } => {
                let reach = if *like { "in every table like that " } else { "" };
                format!("{} {reach}on page {} of", change.describe(row), row.page)
            }
            Self::ReadPage(page) => format!("read a table from page {page} of"),
            Self::Fact { name, value, .. } if value.is_empty() => {
                format!("took the fact {name} from")
            }
            Self::Fact { name, value, .. } => format!("set {name} to {} for", quoted(value)),
        }
    }
}

impl LayoutChange {
    /// Whether it is about one row, and not its whole table.
    pub fn is_of_row(&self) -> bool {
        matches!(self, Self::Role(_) | Self::SplitAt | Self::StartAt)
    }

    pub fn is_of_file(&self) -> bool {
        matches!(self, Self::Encoding(_) | Self::Separator(_))
    }

    fn describe(&self, row: &Anchor) -> String {
        let (label, names) =
            (quoted(row.label()), |of: &[ColumnKey]| of.iter().map(ColumnKey::name).join(", "));
        match self {
            Self::TitleRows(rows) => format!("took {} for titles", count(*rows, "row", "rows")),
            Self::HeaderRows(rows) => {
                format!("took {} for the header", count(*rows, "row", "rows"))
            }
            Self::Role(RowRole::Data) => format!("took {label} for data"),
            Self::Role(role) => format!("took {label} for a {}", word(role)),
            Self::SplitAt => format!("split the table before {label}"),
            Self::StartAt => format!("started a table at {label}"),
            Self::JoinPrevious => "joined a table to the one before".to_owned(),
            Self::FillDown(column, true) => format!("filled {} down", column.name()),
            Self::FillDown(column, false) => format!("left the blanks of {}", column.name()),
            Self::Unpivot(columns) if columns.is_empty() => "kept the table wide".to_owned(),
            Self::Unpivot(columns) => format!("unpivoted {}", names(columns)),
            Self::Notation(columns, notation) => format!("read {} {notation}", names(columns)),
            Self::Encoding(name) => format!("read the text as {name}"),
            Self::Separator(separator) => format!("parted the fields at {separator:?}"),
        }
    }
}

/// The pages that these corrections have read as tables, in order.
pub fn pages_to_read(corrections: &[Offered]) -> Vec<u32> {
    let pages = corrections.iter().filter_map(|offered| match offered.correction {
        Correction::ReadPage(page) => Some(page),
        _ => None,
    });
    pages.sorted().dedup().collect()
}

/// An encoding by any of its labels, such as `latin1` or `cp1251`.
pub fn encoding(label: &str) -> Result<LayoutChange, String> {
    let found = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
    let unknown =
        || format!("{} is no encoding; try windows-1250, koi8-r or shift_jis", quoted(label));
    found.map(|found| LayoutChange::Encoding(found.name().to_owned())).ok_or_else(unknown)
}

/// One sign, or `tab` or `space`.
pub fn separator(text: &str) -> Result<LayoutChange, String> {
    match (text, text.chars().exactly_one()) {
        ("tab" | r"\t", _) => Ok('\t'),
        ("space", _) => Ok(' '),
        (_, Ok(sign)) if sign.is_ascii() && !sign.is_alphanumeric() && !"\"\r\n".contains(sign) => {
            Ok(sign)
        }
        _ => Err(format!(
            "{} is no separator; give one sign such as ; or |, or tab or space",
            quoted(text)
        )),
    }
    .map(LayoutChange::Separator)
}

/// A whole number from 1 on, such as `1000` or `1,000,000`.
pub fn scale(text: &str) -> Result<Notation, String> {
    let scale = text.replace([',', '_', ' '], "").parse().ok().filter(|scale| *scale > 0);
    let wrong = || format!("{} is no scale; give 1000 for thousands, or 1 for none", quoted(text));
    scale.map(Notation::Scale).ok_or_else(wrong)
}

pub fn quoted(text: &str) -> String {
    format!("“{}”", gist(text, QUOTED_CHARS))
}
