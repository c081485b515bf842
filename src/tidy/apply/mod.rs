//! Carries out a layout. Nothing here judges what a table means.

mod arrange;
mod gather;
mod long;
mod measure;
mod ranges;
mod timeline;
mod unpivot;

pub use self::gather::{Body, LabelStyle};
pub use self::long::lengthen;
