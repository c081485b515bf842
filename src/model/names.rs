//! Names of columns, properties, ObjectTypes and views.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use unicode_normalization::UnicodeNormalization;

/// A header as a `snake_case` name. It is idempotent, and the result never starts with `_`, which
/// marks Strata's own columns. A header with no letters, digits or known signs gives "".
pub fn normalise(header: &str) -> String {
    let lower: String = header.nfkc().flat_map(char::to_lowercase).nfkc().collect();
    let spelled = lower.replace('%', " pct ").replace('+', " plus ");
    let words = spelled.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is not yet taken. Takes it.
pub fn claim(name: &str, taken: &mut HashSet<String>) -> String {
    let mut candidate = name.to_owned();
    for suffix in 2.. {
        if taken.insert(candidate.clone()) {
            break;
        }
        candidate = format!("{name}_{suffix}");
    }
    candidate
}

/// Free text as the name of an ObjectType, or "" if it has no letters or digits.
pub fn type_name(text: &str) -> String {
    view_name(text).to_upper_camel_case()
}

/// The name of an ObjectType's governed view.
pub fn view_name(object_type: &str) -> String {
    normalise(&object_type.to_snake_case())
}
