//! Strata turns documents into a governed, versioned SQL model.

mod config;
mod model;
mod store;
