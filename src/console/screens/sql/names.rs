//! The names in a statement and in its result: completing them, and putting the useful ones first.

use itertools::Itertools;

use crate::console::content::{TextField, completion};
use crate::model::rows::Rows;
use crate::monitor::state::Model;

/// What every view has, and the relations that every knowledgebase has.
const OWN_NAMES: &str = "_document _page _table _row _caption _section _doubtful _corrected _column \
    _documents _facts _set_apart _dictionary";
/// A column with values in fewer than one in so many rows goes after the others.
const ROWS_PER_VALUE: usize = 4;
const MOST_LISTED: usize = 30;

/// Completes the word before the cursor, if there is one, and returns the names that it could be.
/// The properties are those of the views that the statement names, or else of all.
pub fn complete(editor: &mut TextField, model: &Model) -> Option<Vec<String>> {
    let (before, statement) = (editor.before_cursor(), editor.text());
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let typed = before.rsplit(is_apart).next().filter(|word| !word.is_empty())?.to_lowercase();
    let words = statement.split(is_apart).map(str::to_lowercase).collect_vec();
    let views = model
        .types
        .iter()
        .map(|row| row.view.trim_matches('"'))
        .zip(model.ontology.object_types.values());
    let is_named = |view: &str| view != typed && words.iter().any(|word| word == view);
    let names_any = views.clone().any(|(view, _)| is_named(view));
    let in_use = views.clone().filter(|(view, _)| !names_any || is_named(view));
    let properties =
        in_use.flat_map(|(_, of)| &of.properties).map(|property| property.name.as_str());
    let is_relation = before
        .split_whitespace()
        .nth_back(1)
        .is_some_and(|word| ["from", "join"].contains(&&*word.to_lowercase()));
    let names = views
        .map(|(view, _)| view)
        .filter(|_| is_relation)
        .chain(properties.filter(|_| !is_relation));
    let names = names.chain(OWN_NAMES.split(' ')).filter(|name| name.starts_with(&typed));
    let names = names.sorted().dedup().map(str::to_owned).collect_vec();
    editor.paste(&completion(&typed, &names));
    Some(names.into_iter().take(MOST_LISTED).collect())
}

/// A whole view's rows with their document and page first, and their emptiest properties last.
/// None for a result whose columns were chosen.
pub fn useful_first(rows: &Rows) -> Option<Rows> {
    rows.position("_section").and(rows.position("_doubtful"))?;
    let rank = |&at: &usize| match (rows.columns[at].name.as_str(), rows.filled(at)) {
        ("_document" | "_page", _) => 0,
        (_, 0) => 4,
        (name, _) if name.starts_with('_') => 3,
        (_, filled) if filled * ROWS_PER_VALUE < rows.rows.len() => 2,
        _ => 1,
    };
    Some(rows.select(&(0..rows.columns.len()).sorted_by_cached_key(rank).collect_vec()))
}
