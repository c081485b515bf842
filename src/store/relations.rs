//! What a family's rows are called in the warehouse.

use crate::model::ids::FamilyId;

pub fn raw_table(family: &FamilyId) -> String {
    format!("f_{family}")
}

pub fn raw_relation(family: &FamilyId) -> String {
    format!("raw.{}", raw_table(family))
}
