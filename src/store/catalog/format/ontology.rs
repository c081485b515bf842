//! A version's ontology, and how it differs from the one before.

use std::collections::BTreeMap;

use super::convert::stored;
use super::family::Aspect;
use crate::model::{diff, ontology, selection, shaping, value};

stored! {
    struct Ontology for ontology::Ontology {
        object_types: BTreeMap<String, ObjectType>,
        links: Vec<Link>,
        placements: BTreeMap<String, Placement>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        selections: BTreeMap<String, Selection>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        unreviewed: BTreeMap<String, BTreeMap<String, CloseCall>>,
        pinned: Vec<String>,
    }

    struct ObjectType for ontology::ObjectType {
        description: String,
        properties: Vec<Property>,
    }

    struct Property for ontology::Property {
        name: String,
        value_type: ValueType,
        description: String,
        aliases: BTreeMap<String, String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stated: Option<Stated>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        source: Option<ValueSource>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        implied: Option<Implied>,
    }

    struct Implied for ontology::Implied {
        by: String,
        values: BTreeMap<String, String>,
    }

    enum CloseCall for ontology::CloseCall {
        Renamed(header: String),
        KeptApart(header: String),
    }

    enum Stated for ontology::Stated {
        Amount { property: String, aspect: Aspect },
        Row(key: String),
    }

    struct Link for ontology::Link {
        from_type: String,
        from_property: String,
        to_type: String,
        to_property: String,
    }

    enum Placement for ontology::Placement {
        Backing {
            object_type: String,
            mapping: BTreeMap<String, String>,
            #[serde(default, skip_serializing_if = "Shaping::is_empty")]
            shaping: Shaping,
        },
        Parked,
        RawOnly(reason: RawReason),
    }

    enum RawReason for ontology::RawReason {
        Headerless,
        OneOff,
        Omitted,
        Advised(reason: String),
        Retired,
        Kept,
        Parted,
    }

    enum Selection for selection::Selection {
        Table(table: String),
        Titled(text: String),
    }

    #[derive(Default)]
    #[serde(default)]
    struct Shaping for shaping::Shaping {
        spread: Option<Spread>,
        sources: BTreeMap<String, ValueSource>,
        left_out: Vec<String>,
    }

    struct Spread for shaping::Spread {
        label: String,
        amount: String,
        slices: Vec<SpreadColumn>,
    }

    struct SpreadColumn for shaping::SpreadColumn {
        column: String,
        header: String,
        key: Option<String>,
    }

    enum ValueSource for shaping::ValueSource {
        Constant(value: String),
        Caption,
        Section,
        Fact(name: String),
        Inferred { value: String, documents: Vec<String> },
    }

    enum ValueType for value::ValueType {
        Empty,
        Integer,
        Decimal { precision: u8, scale: u8 },
        Date,
        Timestamp,
        Text,
    }

    struct Change for diff::Change {
        sign: Sign,
        family: Option<String>,
        text: String,
    }

    enum Sign for diff::Sign { Added, Removed, Changed }
}

impl Shaping {
    fn is_empty(&self) -> bool {
        self.spread.is_none() && self.sources.is_empty() && self.left_out.is_empty()
    }
}
