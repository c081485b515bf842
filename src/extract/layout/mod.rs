//! Finds tables in the geometry of pages.

pub mod page;
