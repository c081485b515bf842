//! The live state that the console and `status` share, and the alerts drawn from it.

pub mod detail;
pub mod state;
