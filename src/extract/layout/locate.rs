//! Decides where a page's tables are, from its frames, its ladders and its runs of aligned lines.

use itertools::Itertools;

use super::frames::frames;
use super::judge::{Verdict, judge};
use super::ladders::ladders;
use super::lexicon::Kind;
use super::page::{Rect, Word};
use super::prose::paragraphs;
use super::region::{Region, Ruling};
use super::rules::Rules;
use super::runs::Field;
use super::table::Table;
use super::text::{Line, Phrase, median};

/// What is printed on one page.
pub(super) struct Print<'p> {
    pub words: &'p [&'p Word],
    pub lines: &'p [Line<'p>],
    pub rules: &'p Rules,
    pub drawings: &'p [Rect],
    pub plots: &'p [Rect],
}

impl Print<'_> {
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        self.add_ruled(frames(self.rules, self.lines), Ruling::Frame, &mut tables);
        self.add_ruled(ladders(self.rules, self.lines), Ruling::Ladder, &mut tables);

        let mut obstacles = paragraphs(self.lines);
        obstacles.extend(self.plots);
        let is_free = |phrase: &Phrase<'_>| !obstacles.iter().any(|area| area.holds(&phrase.rect));
        let lines = self.lines.iter().filter_map(|line| line.filtered(is_free)).collect_vec();
        let field = Field { lines: &lines, rules: self.rules, obstacles: &obstacles };
        self.add_runs(&field, &mut tables, Line::has_numbers);
        self.add_runs(&field, &mut tables, Line::is_divided);
        tables.into_iter().flat_map(Table::unfold).collect()
    }

    fn read(&self, bounds: Rect, ruling: Ruling) -> Result<Table, Verdict> {
        let table = Table::read(
            Region::new(bounds, self.words, self.rules, ruling).ok_or(Verdict::Unproven)?,
        );
        match judge(&table, self.rules, self.drawings) {
            Verdict::Table => Ok(table),
            verdict => Err(verdict),
        }
    }

    /// Of nested frames the inner is the table; of nested ladders, the outer.
    fn add_ruled(&self, mut areas: Vec<Rect>, ruling: Ruling, tables: &mut Vec<Table>) {
        areas.sort_by(|a, b| (a.width() * a.height()).total_cmp(&(b.width() * b.height())));
        if ruling == Ruling::Ladder {
            areas.reverse();
        }
        for area in areas {
            let is_plot = self.plots.iter().any(|plot| plot.holds(&area) || area.holds(plot));
            if !is_plot && !tables.iter().any(|table| table.area.meets(&area)) {
                tables.extend(self.read(area, ruling));
            }
        }
    }

    /// Grows a run from each line that passes `is_seed` and lies outside the tables found so far.
    fn add_runs<'f>(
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
            if self.claim(&field.lines[run.clone()], tables) {
                (seed, floor) = (run.end, run.end);
            } else {
                // A later row may start a better run, but trying every one would be quadratic.
                seed = seed.max(run.start + run.len() / 3);
            }
        }
    }

    /// Adds the run as a table, in place of any that are only parts of it. Says whether its lines
    /// are now accounted for.
    fn claim(&self, lines: &[Line<'_>], tables: &mut Vec<Table>) -> bool {
        let run = bounds(lines);
        let met = || tables.iter().filter(|table| table.area.meets(&run));
        let parts = met().map(|table| table.area).collect_vec();
        let (area, ruling) = match met().map(|table| table.ruling).max() {
            Some(ruling) => (extended(lines, &parts, ruling), ruling),
            None => (Some(run), Ruling::Open),
        };
        let is_clear =
            |area: &Rect| tables.iter().all(|t| parts.contains(&t.area) || !t.area.meets(area));
        let Some(area) = area.filter(is_clear) else { return true };
        match self.read(area, ruling) {
            Ok(table) => {
                tables.retain(|part| !parts.contains(&part.area));
                tables.push(table);
                true
            }
            Err(verdict) => verdict == Verdict::Other,
        }
    }
}

fn bounds<'l>(lines: impl IntoIterator<Item = &'l Line<'l>>) -> Rect {
    Rect::around(lines.into_iter().map(|line| line.rect))
}

/// The area of the tables at `parts`, with the rows, the columns and the missing header that a run
/// of `lines` adds to them; `None` if it adds nothing.
fn extended(lines: &[Line<'_>], parts: &[Rect], ruling: Ruling) -> Option<Rect> {
    let whole = Rect::around(parts.iter().copied());
    let inside = |phrase: &Phrase<'_>| parts.iter().any(|part| part.holds(&phrase.rect));
    let (within, without): (Vec<_>, Vec<_>) =
        lines.iter().partition(|line| line.phrases.iter().any(inside));
    let within: Vec<_> = within.into_iter().filter(|line| line.is_divided()).collect();
    let mut area = whole;

    let overhanging = within.iter().filter(|line| !line.phrases.iter().all(inside)).count();
    if 3 * overhanging > 2 * within.len() {
        let beside = lines.iter().filter(|line| line.rect.overlap_y(&whole) > 0.0);
        area = area.union(bounds(beside));
    }
    let cells = median(within.iter().map(|line| line.phrases.len() as f32))?;
    let in_width =
        |line: &Line<'_>| line.phrases[1..].iter().all(|p| p.rect.overlap_x(&area) > 0.0);
    let is_full = |line: &Line<'_>| {
        line.is_divided() && line.phrases.len() as f32 >= 0.6 * cells && in_width(line)
    };
    let (above, below): (Vec<&Line<'_>>, Vec<_>) =
        without.into_iter().partition(|line| line.rect.top < whole.top);
    let has_amounts = |line: &Line<'_>| line.phrases[1..].iter().any(|p| p.kind == Kind::Amount);
    let headless = within.iter().take(2).any(|line| has_amounts(line))
        && within.first().is_some_and(|first| {
            has_amounts(first) || first.phrases.iter().map(|p| &p.text).all_equal()
        });
    // A frame closes its table. A ladder may lack its top and bottom rungs.
    let open = ruling == Ruling::Ladder;
    let header = above
        .iter()
        .any(|line| line.is_divided() && in_width(line) && (open || headless || has_amounts(line)));
    let rows = below.iter().filter(|line| is_full(line) && line.has_numbers()).count();
    for (lines, belong) in [(above, header), (below, rows > usize::from(!open))] {
        if belong {
            area = area.union(bounds(lines));
        }
    }
    (area != whole).then_some(area)
}
