//! Families with their statistics and descriptions, and the verdicts on their columns.

use std::collections::BTreeMap;

use super::convert::stored;
use crate::model::{context, description, family, matches, stats};

stored! {
    struct Family for family::Family {
        id: String,
        columns: Vec<FamilyColumn>,
        headerless: bool,
        from_data: bool,
        tables: u64,
        documents: u64,
        rows: u64,
        captions: Vec<String>,
        #[serde(default)]
        untitled: u64,
        sections: Vec<String>,
        #[serde(default)]
        brought_by: Vec<String>,
        #[serde(default)]
        stated: Vec<String>,
        #[serde(default)]
        topics: BTreeMap<String, Family>,
        #[serde(rename = "profile")]
        described: Option<Described>,
    }

    struct FamilyColumn for family::FamilyColumn {
        name: String,
        header: String,
        stats: ColumnStats,
    }

    struct ColumnRef for family::ColumnRef {
        family: String,
        column: String,
    }

    struct ColumnStats for stats::ColumnStats {
        empty: u64,
        numbers: u64,
        codes: u64,
        dates: u64,
        timestamps: u64,
        texts: u64,
        chars: u64,
        digits: u8,
        scale: u8,
        range: Option<(f64, f64)>,
        magnitudes: BTreeMap<i16, u64>,
        unit: Option<Unit>,
        #[serde(default)]
        stated: Vec<(Aspect, String)>,
        sample: Vec<String>,
    }

    enum Unit for stats::Unit { Money, Percent }

    enum Aspect for context::Aspect { Per, Currency, Scale }

    struct Described for description::Described {
        description: Description,
        advisor: String,
        forecast: Forecast,
    }

    struct Description for description::Description {
        label: String,
        meaning: String,
        tags: Vec<String>,
        columns: BTreeMap<String, ColumnNote>,
    }

    struct ColumnNote for description::ColumnNote {
        role: ColumnRole,
        meaning: String,
    }

    enum ColumnRole for description::ColumnRole { Identifier, Label, Measure, Temporal, Note }

    enum Forecast for description::Forecast {
        Ready { column: String, points: usize, cadence: String },
        NotReady { reason: String },
    }

    struct Verdict for matches::Verdict {
        group: Vec<ColumnRef>,
        matches: Vec<Match>,
    }

    struct Match for matches::Match {
        members: Vec<ColumnRef>,
        name: String,
        score: f64,
    }
}
