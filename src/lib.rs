//! Strata turns documents into a governed, versioned SQL model.

mod advisor;
mod config;
mod extract;
mod model;
