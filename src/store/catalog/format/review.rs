//! Review items and stewards' decisions.

use std::collections::BTreeMap;

use super::convert::stored;
use super::correction::Correction;
use super::ontology::{Placement, Selection, ValueSource};
use crate::model::{drift, review, value, wording};

stored! {
    struct Drift for drift::Drift {
        family: String,
        kind: DriftKind,
        reason: String,
        proposed: Placement,
    }

    enum DriftKind for drift::DriftKind {
        Renamed,
        Missing,
        Retyped,
        Moved,
        Retired,
        Remapped,
        Reread,
        Lapsed,
        Reworded,
    }

    enum Action for review::Action {
        Settle { item: i64, verdict: Settlement },
        Retire {
            family: String,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            selection: Option<Selection>,
        },
        Reassign {
            family: String,
            to: String,
            mapping: BTreeMap<String, String>,
            #[serde(default, skip_serializing_if = "Extras::is_empty")]
            extras: Extras,
        },
        RenameType { from: String, to: String },
        RenameProperty { object_type: String, from: String, to: String },
        Alias { object_type: String, property: String, from: String, to: String },
        Reword(rewording: Rewording),
        Dismiss { finding: String },
        Correct { document: String, correction: Correction },
        MergeTypes { from: String, into: String },
        MergeProperties { object_type: String, from: String, into: String },
        Retype { object_type: String, property: String, to: TypeChoice },
        RetireType { name: String },
        Fill { object_type: String, property: String, source: Option<ValueSource> },
    }

    #[derive(Default)]
    #[serde(default)]
    struct Extras for review::Extras {
        selection: Option<Selection>,
        spread: Option<SpreadChoice>,
        sources: BTreeMap<String, ValueSource>,
    }

    struct SpreadChoice for review::SpreadChoice {
        columns: Vec<String>,
        label: String,
        amount: String,
    }

    enum Settlement for review::Settlement { Accept, Retire, Keep }

    struct Rewording for wording::Rewording {
        object_type: String,
        property: String,
        by: Option<String>,
        wordings: Vec<String>,
        value: String,
    }

    enum TypeChoice for value::TypeChoice { Text, Integer, Decimal, Date, Timestamp }
}

impl Extras {
    fn is_empty(&self) -> bool {
        self.selection.is_none() && self.spread.is_none() && self.sources.is_empty()
    }
}
