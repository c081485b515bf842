//! The lanes of a salary grid: the degree, and the credits beyond it, for which a column pays.

use itertools::Itertools;

use super::names::normalise;
use crate::vocabulary::Gloss;

/// The name of the column or property that holds a lane as printed.
pub const LANE: &str = "lane";
/// In running text, `MA` is a state and `BS` anything.
const SHORTEST_IN_TITLE: usize = 4;

/// `BA` for `Bachelor's or Equivalent`, and `MA+30` for `M + 30`. Of `BA+36 or MA` it is the first.
pub fn key(header: &str) -> Option<String> {
    let name = normalise(header);
    let words = name.split('_').collect_vec();
    Gloss::Lane.find(&words).into_iter().find_map(|(span, degree)| {
        let credits = match words[span.end..] {
            ["plus", credits, ..] => credits.parse::<u8>().ok(),
            _ => None,
        };
        // The `M` of `10-M Bachelors` is a month.
        let is_meant = words[span.start].len() > 1 || credits.is_some() || words.len() == 1;
        is_meant.then(|| credits.map_or(degree.clone(), |credits| format!("{degree}+{credits}")))
    })
}

/// The key of the one lane that a title spells out, with the title from there on.
pub fn in_title(title: &str) -> Option<(String, &str)> {
    let starts = title.char_indices().filter(|&(at, _)| at == 0 || title[..at].ends_with(' '));
    let named = starts.map(|(at, _)| &title[at..]).filter_map(|rest| {
        let word = rest.split(' ').next().filter(|word| normalise(word).len() >= SHORTEST_IN_TITLE);
        key(word?).and(Some((key(rest)?, rest)))
    });
    named.exactly_one().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_lane_has_one_key() {
        for (header, expected) in [
            ("B", Some("BA")),
            ("Bachelor’s or Equivalent", Some("BA")),
            ("M + 30", Some("MA+30")),
            ("(7) MA+30", Some("MA+30")),
            ("B Masters", Some("MA")),
            ("Doctorate (indexed to BA)", Some("DOC")),
            ("Plan B", None),
        ] {
            assert_eq!(key(header).as_deref(), expected, "{header}");
        }
    }

    #[test]
    fn a_title_names_a_lane_only_in_full_and_only_one() {
        assert_eq!(in_title("10-M Master’s + 15"), Some(("MA+15".into(), "Master’s + 15")));
        assert_eq!(in_title("Salaries in Salem, MA"), None);
        assert_eq!(in_title("Bachelors and Masters"), None);
    }
}
