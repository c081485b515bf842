//! Strata turns documents into a governed, versioned SQL model, and shows the work live in a
//! terminal console.
//!
//! The product is the `strata` program, whose commands and JSON are its stable interface. This
//! library only lends it its entry point.

mod advisor;
mod child;
mod cli;
mod config;
mod console;
mod coord;
mod demo;
mod export;
mod extract;
mod matching;
mod model;
mod monitor;
mod pipeline;
mod store;
mod tidy;
mod vocabulary;

pub use cli::main;
