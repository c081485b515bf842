//! Arguments, and parsers of them, that several commands have.

use clap::Args;

use crate::model::shaping::ValueSource;

#[derive(Debug, Args)]
pub struct Note {
    /// Why, for the decision log
    #[arg(long = "note", default_value = "", hide_default_value = true, value_name = "TEXT")]
    pub text: String,
}

pub(super) fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.rsplit_once('=')
        .map(|(column, property)| (column.to_owned(), property.to_owned()))
        .ok_or("write it as COLUMN=PROPERTY")
}

pub fn property(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('.')
        .map(|(owner, name)| (owner.to_owned(), name.to_owned()))
        .ok_or("write it as TYPE.PROPERTY")
}

pub fn source(text: &str) -> Result<ValueSource, &'static str> {
    ValueSource::named(text).ok_or("give caption, section or fact:NAME")
}
