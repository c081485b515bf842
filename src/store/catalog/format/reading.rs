//! What is known of a reading and its tables besides their rows.

use std::collections::BTreeMap;

use super::convert::stored;
use super::correction::Address;
use crate::model::{context, diagnostic, listing, recipe, succession, summary, table, tally};

stored! {
    struct Recipe for recipe::Recipe {
        reader: u32,
        ocr: Ocr,
        #[serde(default)]
        vocabulary: Option<String>,
        #[serde(default)]
        offered: Vec<i64>,
        #[serde(default)]
        corrections: Vec<i64>,
    }

    enum Ocr for recipe::Ocr { Unneeded, Ran, Absent, Failed }

    struct Fact for context::Fact {
        name: String,
        value: String,
        page: Option<u32>,
        origin: FactOrigin,
    }

    enum FactOrigin for context::FactOrigin { Field, Cover, Clause, Steward }

    struct Diagnostic for diagnostic::Diagnostic {
        kind: Option<FindingKind>,
        page: Option<u32>,
        table: Option<usize>,
        #[serde(default)]
        cell: Option<Address>,
        message: String,
    }

    enum FindingKind for diagnostic::FindingKind {
        TotalDiffers,
        UnreadPage,
        RaggedRow,
        Misfit,
        Renamed,
        Doubtful,
        Assumed,
        Concern,
        Unplaced,
        KeptApart,
    }

    struct SetApart for table::SetApart {
        kind: SetApartKind,
        page: u32,
        text: String,
        #[serde(default)]
        label: String,
        #[serde(default)]
        cells: Vec<(String, String)>,
    }

    enum SetApartKind for table::SetApartKind { Total, Average, Carried, Note, Heading }

    enum Totals for table::Totals { Agree, Differ }

    struct ColumnSummary for summary::ColumnSummary {
        name: String,
        amounts: bool,
        tallies: Vec<Tally>,
    }

    struct Tally for tally::Tally {
        kind: ValueKind,
        cells: u64,
        page: u32,
        #[serde(default)]
        row: usize,
        example: String,
    }

    enum ValueKind for tally::ValueKind { Number, Date, Timestamp, Text }

    struct Succession for succession::Succession {
        before: i64,
        fates: Vec<TableFate>,
        #[serde(default)]
        corrects: bool,
    }

    struct TableFate for succession::TableFate {
        family: String,
        #[serde(default)]
        topic: Option<String>,
        rows: u64,
        successors: Vec<Successor>,
        lost: u64,
        changed: u64,
        examples: Vec<String>,
    }

    struct Successor for succession::Successor {
        family: String,
        #[serde(default)]
        topic: Option<String>,
        columns: BTreeMap<String, String>,
    }

    enum Ruling for succession::Ruling { Parked, Admitted, Kept }

    enum Stage for listing::Stage {
        Queued,
        Extract,
        Ocr,
        Tidy,
        Load,
        #[serde(rename = "profile")]
        Describe,
        Model,
        Done,
        Duplicate,
        Failed,
    }
}
