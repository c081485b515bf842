//! What is too large to keep in the live state, and is fetched for the one thing selected.
//! All of it comes from the catalog, so it is there while the warehouse is locked.

use crate::model::context::Fact;
use crate::model::effect::ViewEffect;
use crate::model::family::Family;
use crate::model::ids::ItemId;
use crate::model::listing::TableRow;
use crate::model::value::ValueType;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FamilyDetail {
    pub family: Family,
    pub tables: Vec<TableRow>,
    /// In the order of the family's columns.
    pub sample_rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DocumentDetail {
    pub name: String,
    /// In reading order.
    pub tables: Vec<TableRow>,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeDetail {
    pub name: String,
    /// In the view's order.
    pub properties: Vec<PropertyDetail>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PropertyDetail {
    pub name: String,
    /// The distinct columns and other sources that feed it.
    pub columns: Vec<String>,
    /// Sorted, and all of them if there are few. Numbers are one range.
    pub samples: Vec<String>,
    /// Values that do not fit its type, and so are NULL in the view.
    pub misfits: u64,
}

/// All that a steward needs to judge one review item.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ItemDetail {
    pub item: ItemId,
    pub lines: Vec<MappingLine>,
    /// The family's tables, which give its documents and pages.
    pub tables: Vec<TableRow>,
    pub effects: Vec<ViewEffect>,
}

/// One column of the family, or one property that the family does not supply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MappingLine {
    /// None for a property that the family lacks.
    pub column: Option<MappingSide>,
    /// The property that the column feeds now.
    pub before: Option<String>,
    /// The property that it would feed. A new one has no samples yet.
    pub after: Option<MappingSide>,
    pub mark: LineMark,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MappingSide {
    pub name: String,
    pub value_type: ValueType,
    pub samples: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineMark {
    #[default]
    Same,
    /// The property is new.
    Added,
    Renamed,
    Retyped,
    Missing,
    /// The column would leave the view.
    Dropped,
}
