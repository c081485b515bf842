//! Sheet names that Excel accepts.

use std::collections::HashSet;

/// In UTF-16 units.
const LONGEST: usize = 31;
/// Excel keeps this name for itself.
const RESERVED: &str = "history";

/// The names that are taken, in any case.
#[derive(Debug, Default)]
pub struct SheetNames(HashSet<String>);

impl SheetNames {
    /// As much of `wanted` as fits, with ` (2)` or the like after it if that is taken.
    pub fn claim(&mut self, wanted: &str) -> String {
        let valid = wanted.replace(['*', '?', ':', '[', ']', '\\', '/', '\''], "_");
        let (mut name, mut number) = (shorten(&valid, LONGEST).to_owned(), 1);
        while folded(&name) == RESERVED || !self.0.insert(folded(&name)) {
            number += 1;
            let suffix = format!(" ({number})");
            name = format!("{}{suffix}", shorten(&valid, LONGEST - suffix.len()));
        }
        name
    }
}

/// Through upper case, so that letters with two lower cases meet.
fn folded(name: &str) -> String {
    name.to_uppercase().to_lowercase()
}

fn shorten(name: &str, most: usize) -> &str {
    let mut units = 0;
    let end = name.find(|c: char| {
        units += c.len_utf16();
        units > most
    });
    &name[..end.unwrap_or(name.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_valid_and_distinct_in_any_case() {
        let mut names = SheetNames::default();
        for (wanted, given) in [
            ("Contents", "Contents"),
            ("contents", "contents (2)"),
            ("history", "history (2)"),
            ("'a/b'", "_a_b_"),
            ("supplementary_pay_for_teachers_north", "supplementary_pay_for_teachers_"),
            ("supplementary_pay_for_teachers_south", "supplementary_pay_for_teach (2)"),
            (&"𠮷".repeat(16), &"𠮷".repeat(15)),
        ] {
            assert_eq!(names.claim(wanted), given);
        }
    }
}
