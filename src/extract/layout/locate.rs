//! Decides where a page's tables are, from its frames and its runs of aligned lines.

use std::ops::Range;

use super::frames::frames;
use super::judge::{is_framed_table, is_open_table};
use super::page::{Rect, Word};
use super::prose::paragraphs;
use super::region::Region;
use super::rules::Rules;
use super::runs::Field;
use super::table::Table;
use super::text::Line;

/// What is printed on one page.
pub(super) struct Print<'p> {
    pub words: &'p [&'p Word],
    pub lines: &'p [Line<'p>],
    pub rules: &'p Rules,
    pub drawings: &'p [Rect],
}

impl Print<'_> {
    /// In reading order.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = self.framed_tables();
        let paragraphs = paragraphs(self.lines);
        let is_prose = |rect: &Rect| paragraphs.iter().any(|area| area.holds(rect));
        let lines: Vec<Line<'_>> =
            self.lines.iter().filter_map(|line| line.filtered(|p| !is_prose(&p.rect))).collect();
        let field = Field { lines: &lines, rules: self.rules, paragraphs: &paragraphs };
        self.add_open_tables(&field, &mut tables, Line::has_numbers);
        self.add_open_tables(&field, &mut tables, |line| line.is_divided());
        tables.sort_by(|a, b| a.area.top.total_cmp(&b.area.top));
        tables
    }

    fn read(&self, bounds: Rect, framed: bool) -> Option<Table> {
        Region::new(bounds, self.words, self.rules, framed).map(Table::read)
    }

    fn framed_tables(&self) -> Vec<Table> {
        let mut frames = frames(self.rules, self.lines);
        frames.sort_by(|a, b| (a.width() * a.height()).total_cmp(&(b.width() * b.height())));
        let mut tables: Vec<Table> = Vec::new();
        for frame in frames {
            if !tables.iter().any(|inner| frame.holds(&inner.area)) {
                tables.extend(
                    self.read(frame, true).filter(|table| is_framed_table(table, self.drawings)),
                );
            }
        }
        tables
    }

    /// Grows a run from each line that passes `is_seed` and lies outside the tables found so far.
    fn add_open_tables<'f>(
        &self,
        field: &Field<'f>,
        tables: &mut Vec<Table>,
        is_seed: fn(&Line<'f>) -> bool,
    ) {
        let (mut seed, mut floor) = (0, 0);
        while let Some(line) = field.lines.get(seed) {
            let run = is_seed(line).then(|| field.run(seed, floor)).flatten();
            seed += 1;
            let Some(run) = run else { continue };
            if self.claim(field, run.clone(), tables) {
                (seed, floor) = (run.end, run.end);
            } else {
                // A later row may start a better run, but trying every one would be quadratic.
                seed = seed.max(run.start + run.len() / 3);
            }
        }
    }

    /// Adds the run as a table, in place of any that are only parts of it. Says whether its lines
    /// are now accounted for.
    fn claim(&self, field: &Field<'_>, run: Range<usize>, tables: &mut Vec<Table>) -> bool {
        let lines = &field.lines[run];
        let area = Rect::around(lines.iter().map(|line| line.rect));
        let parts: Vec<Rect> =
            tables.iter().map(|table| table.area).filter(|part| part.meets(&area)).collect();
        if !parts.is_empty() && !extends(lines, &parts) {
            return true;
        }
        let area = parts.iter().copied().fold(area, Rect::union);
        let table = self
            .read(area, !parts.is_empty())
            .filter(|table| is_open_table(table, self.rules, self.drawings));
        let Some(table) = table else { return false };
        tables.retain(|part| !parts.contains(&part.area));
        tables.push(table);
        true
    }
}

/// Whether the lines add rows, labels or a missing header to the tables at `parts`.
fn extends(lines: &[Line<'_>], parts: &[Rect]) -> bool {
    let whole = Rect::around(parts.iter().copied());
    let inside = |rect: &Rect| parts.iter().any(|part| part.holds(rect));
    let (within, without): (Vec<&Line<'_>>, Vec<&Line<'_>>) =
        lines.iter().partition(|line| line.phrases.iter().any(|phrase| inside(&phrase.rect)));
    let in_width = |line: &Line<'_>| {
        line.phrases[1..].iter().all(|phrase| phrase.rect.overlap_x(&whole) > 0.0)
    };
    let rows = without.iter().filter(|line| line.has_numbers() && in_width(line)).count();
    let labelled = within
        .iter()
        .filter(|line| {
            !inside(&line.phrases[0].rect) && line.phrases[1..].iter().all(|p| inside(&p.rect))
        })
        .count();
    let headless = within.first().is_some_and(|first| {
        first.has_numbers() && first.phrases.iter().any(|p| p.kind == super::lexicon::Kind::Amount)
    });
    let header = without
        .iter()
        .any(|line| line.rect.bottom < whole.top && line.is_divided() && in_width(line));
    rows > 1 || 3 * labelled > 2 * within.len() || (headless && header)
}
