//! Stewards' corrections, and those that an LLM suggests.

use super::convert::stored;
use crate::model::{address, concern, correction, value};

stored! {
    enum Correction for correction::Correction {
        Cell { row: Anchor, col: usize, text: String },
        Layout { row: Anchor, likeness: String, like: bool, change: LayoutChange },
        ReadPage(page: u32),
        Fact { name: String, value: String, stated: Option<String> },
    }

    struct Anchor for correction::Anchor {
        page: u32,
        grid: usize,
        row: usize,
        cells: Vec<String>,
        title: String,
        heads: Vec<(usize, String)>,
    }

    enum LayoutChange for correction::LayoutChange {
        TitleRows(rows: usize),
        HeaderRows(rows: usize),
        Role(role: RowRole),
        SplitAt,
        StartAt,
        JoinPrevious,
        FillDown(column: ColumnKey, on: bool),
        Unpivot(columns: Vec<ColumnKey>),
        Notation(columns: Vec<ColumnKey>, notation: Notation),
        Encoding(name: String),
        Separator(separator: char),
    }

    enum RowRole for correction::RowRole { Title, Header, Data, Heading, Total, Note }

    struct ColumnKey for correction::ColumnKey {
        index: usize,
        header: String,
    }

    enum Notation for correction::Notation {
        Mark(mark: DecimalMark),
        Order(order: Order),
        Scale(factor: u64),
    }

    struct Lapse for correction::Lapse {
        id: i64,
        reason: String,
        renewed: Option<Correction>,
        page: Option<u32>,
        at: Option<Address>,
    }

    enum DecimalMark for value::DecimalMark { Point, Comma }

    enum Order for value::Order { DayFirst, MonthFirst }

    struct Raised for concern::Raised {
        family: String,
        nth: usize,
        problem: String,
        correction: Option<(Correction, String)>,
    }

    struct Address for address::Address {
        grid: u32,
        row: u32,
        col: u32,
    }
}
