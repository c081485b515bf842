//! What tables have in common that are printed alike, so that one correction can serve them all.

use itertools::Itertools;

use super::header::flatten;
use super::sample::RowSample;
use super::zones::Zones;
use crate::model::correction::Likeness;
use crate::model::headers::undated_words;
use crate::model::ids::digest;
use crate::tidy::Audience;
use crate::tidy::frame::Frame;

/// The words over each column, without the figures and dates that change from one edition to the
/// next. Where there are none, the title and the kinds of column stand in, and so does the table
/// `before` one that may be its continuation.
pub fn of(
    frame: &Frame<'_>,
    zones: Zones<'_>,
    before: Option<&Likeness>,
    audience: Audience,
) -> Likeness {
    let words = |text: &str| undated_words(text).join(" ");
    // A header that was missed is the first row.
    let missed =
        zones.body.get(..1).filter(|first| zones.header.is_empty() && !frame.has_values(first[0]));
    let headers = flatten(frame, missed.unwrap_or(zones.header), audience);
    let mut marks = frame.columns.iter().map(|&col| words(&headers[col].text())).collect_vec();
    if marks.iter().all(String::is_empty) {
        let sample = RowSample::new(frame, zones.body);
        marks.extend(frame.columns.iter().map(|&col| sample.holds_values(col).to_string()));
        let titles = zones.titles.iter().flat_map(|&row| frame.filled(row)).map(|(_, text)| text);
        marks.extend(titles.chain(frame.grid.caption.as_deref()).map(words));
        marks.extend(before.filter(|_| zones.header.is_empty()).map(|before| before.0.clone()));
    }
    Likeness(digest(marks))
}
