//! The terminal console.

pub mod link;
