//! Rows that have the same few labels under each of several others, with no indent to show it:
//! `Clerk`, `Daily`, `Weekly`, `Porter`, `Daily`, `Weekly`. Only the row above tells them apart.

use std::ops::Range;

use itertools::Itertools;

use super::totals::REPORT_LINES;
use crate::tidy::apply::Body;
use crate::tidy::layout::{Layout, LineRole};
use crate::tidy::values::FormatKind;

/// Fewer runs may be two entries of a list that happen to have one name.
const FEWEST_RUNS: usize = 3;

/// Each row that heads such a run, with the run's lines.
pub fn parents(layout: &Layout, body: &Body) -> Vec<(usize, Range<usize>)> {
    let mut fields = body.draft.fields.iter().filter(|field| field.kind() != FormatKind::Number);
    let (Some(field), None) = (fields.next(), fields.next()) else { return Vec::new() };
    if layout.lines.len() > REPORT_LINES || field.kind() != FormatKind::Text {
        return Vec::new();
    }
    let label = |line: usize| &field.values[line];
    let uses = layout.data_lines().map(label).counts();
    let recurs = |line: usize| {
        layout.lines[line].role == LineRole::Data
            && label(line).contains(char::is_alphabetic)
            && uses[label(line)] >= FEWEST_RUNS
    };
    let lines = (0..layout.lines.len()).collect_vec();
    let groups = lines.chunk_by(|_, &next| recurs(next)).filter(|group| group.len() > 1);
    let is_headed = |group: &[usize]| {
        matches!(layout.lines[group[0]].role, LineRole::Data | LineRole::Total)
            && !recurs(group[0])
            && group[1..].iter().map(|&line| label(line)).all_unique()
    };
    // One `Other` at the end of each block is a row like the rest.
    let grouped = groups.clone().map(<[usize]>::len).sum::<usize>();
    let is_pattern = !recurs(0)
        && 4 * grouped >= 3 * layout.data_lines().count()
        && groups.clone().all(is_headed)
        && groups.clone().map(|group| label(group[1])).all_equal();
    let parent = |group: &[usize]| (group[0], group[1]..group[1] + group.len() - 1);
    groups.filter(|_| is_pattern).map(parent).collect()
}
