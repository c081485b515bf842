//! Where a property's values can come from, if not from a column.

use crate::console::context::UiContext;
use crate::console::dialogs::PickerChoice;
use crate::console::phrases::count;
use crate::model::shaping::ValueSource;

/// Where a property's values can come from, besides a constant.
pub fn sources(ui: UiContext) -> Vec<PickerChoice> {
    let choice = |name: String, remark: String| PickerChoice { name, remark };
    let facts = ui.state.model.facts.iter();
    let facts = facts.map(|(name, documents)| {
        choice(format!("fact:{name}"), format!("in {}", count(*documents, "document")))
    });
    let titles = [("caption", "the table's title"), ("section", "the heading above it")];
    titles
        .into_iter()
        .map(|(name, remark)| choice(name.to_owned(), remark.to_owned()))
        .chain(facts)
        .collect()
}

/// One of [`sources`], or else a constant.
pub fn source(text: String) -> ValueSource {
    ValueSource::named(&text).unwrap_or(ValueSource::Constant(text))
}
