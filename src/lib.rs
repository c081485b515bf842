//! Strata turns documents into a governed, versioned SQL model.

mod advisor;
mod child;
mod config;
mod coord;
mod extract;
mod matching;
mod model;
mod pipeline;
mod store;
mod tidy;
