//! The wording and the table shapes that documents are made of, as `content.toml` gives them.

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DemoContent {
    /// An employer's name is a place and a trade.
    pub places: Vec<String>,
    pub trades: Vec<String>,
    pub opening: Vec<Clause>,
    pub closing: Vec<Clause>,
    pub salaries: Clause,
    pub scales: Vec<Scale>,
    pub topics: Vec<Topic>,
    pub drifted_scale: Scale,
    pub drifted_topics: Vec<Topic>,
    pub reports: Vec<DemoReport>,
}

#[derive(Debug, Deserialize)]
pub struct DemoReport {
    pub title: String,
    pub topics: Vec<Topic>,
}

#[derive(Debug, Deserialize)]
pub struct Clause {
    pub heading: String,
    pub text: Vec<String>,
}

/// One wording of the salary scale.
#[derive(Debug, Deserialize)]
pub struct Scale {
    pub caption: String,
    /// The header of the first column, and the words that start each of its cells.
    pub label: String,
    pub ladder: String,
    /// A `strftime` format for the dates in `periods`.
    pub dates: String,
    pub periods: Vec<String>,
}

/// A clause with a table of fixed shape.
#[derive(Debug, Deserialize)]
pub struct Topic {
    pub clause: Clause,
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl DemoContent {
    pub fn load() -> Self {
        toml::from_str(include_str!("content.toml")).expect("the embedded content is valid")
    }
}
