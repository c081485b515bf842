//! Decides where a page's tables are, from its frames, its ladders and its runs of aligned lines.

use itertools::Itertools;

use super::abreast::{entitle, unfold};
use super::frames::frames;
use super::judge::{RegionVerdict, judge};
use super::ladders::ladders;
use super::overhang::extended;
use super::page::{Rect, Word};
use super::panes::panes;
use super::prose::paragraphs;
use super::region::{Region, RuledBy};
use super::rules::RulingLines;
use super::runs::SearchArea;
use super::stacked;
use super::table::PageTable;
use super::text::{self, Line, Phrase};

/// Panes lie within panes no deeper than this.
const MOST_CUTS: usize = 3;

/// What is printed on one page.
pub(super) struct PagePrint<'p> {
    pub words: &'p [&'p Word],
    pub lines: &'p [Line<'p>],
    pub rules: &'p RulingLines,
    pub drawings: &'p [Rect],
    pub plots: &'p [Rect],
}

impl PagePrint<'_> {
    pub fn tables(&self) -> Vec<PageTable> {
        let mut tables = self.tables_by_pane(MOST_CUTS);
        entitle(&mut tables, self.lines);
        tables
    }

    /// Reads as a table, with no judging, each stretch of lines with several cells that `tables` leave.
    pub fn add_the_rest(&self, tables: &mut Vec<PageTable>) {
        let is_free = |line: &Line<'_>| !tables.iter().any(|table| table.area.meets(&line.rect));
        let stretches = self.lines.split(|line| !is_free(line)).filter_map(|lines| {
            let (first, last) = lines.iter().positions(Line::is_divided).minmax().into_option()?;
            let words = lines[first..=last].iter().flat_map(Line::words).collect_vec();
            Region::new(Line::around(&lines[first..=last]), &words, self.rules, RuledBy::Open)
        });
        let read = stretches.map(PageTable::read).filter(|table| table.width > 1).collect_vec();
        tables.extend(read);
    }

    fn tables_by_pane(&self, cuts: usize) -> Vec<PageTable> {
        let Some(panes) = (cuts > 0).then(|| panes(self.lines, self.rules)).flatten() else {
            return self.tables_of_one_pane();
        };
        let tables = |pane: &Rect| {
            let words = self.words.iter().copied().filter(|w| pane.holds(&w.rect)).collect_vec();
            let rules = self.rules.within(*pane);
            let lines = text::lines(words.iter().copied(), &rules);
            PagePrint { words: &words, lines: &lines, rules: &rules, ..*self }
                .tables_by_pane(cuts - 1)
        };
        panes.iter().flat_map(tables).collect()
    }

    fn tables_of_one_pane(&self) -> Vec<PageTable> {
        let mut tables = Vec::new();
        let ladders = ladders(self.rules, self.lines);
        self.add_ruled(frames(self.rules, self.lines, &ladders), RuledBy::Frame, &mut tables);
        self.add_ruled(ladders, RuledBy::Ladder, &mut tables);

        let mut obstacles = paragraphs(self.lines);
        obstacles.extend(self.plots);
        let is_free = |phrase: &Phrase<'_>| !obstacles.iter().any(|area| area.holds(&phrase.rect));
        let lines = self.lines.iter().filter_map(|line| line.filtered(is_free)).collect_vec();
        let field = SearchArea { lines: &lines, rules: self.rules, obstacles: &obstacles };
        self.add_runs(&field, &mut tables, Line::has_numbers);
        self.add_runs(&field, &mut tables, Line::is_divided);
        tables.into_iter().flat_map(unfold).collect()
    }

    /// The tables in `bounds`: mostly one.
    fn read(&self, bounds: Rect, ruled_by: RuledBy) -> Result<Vec<PageTable>, RegionVerdict> {
        let region = Region::new(bounds, self.words, self.rules, ruled_by);
        let region = region.ok_or(RegionVerdict::Unproven)?;
        if let Some([first, rest]) = stacked::cut(&region) {
            let first = self.read(Rect { bottom: first.bottom, ..bounds }, ruled_by);
            let rest = first.is_ok().then(|| self.read(Rect { top: rest.top, ..bounds }, ruled_by));
            if let (Ok(first), Some(Ok(rest))) = (first, rest) {
                return Ok([first, rest].concat());
            }
        }
        let table = PageTable::read(region);
        match judge(&table, self.rules, self.drawings) {
            RegionVerdict::Table => Ok(vec![table]),
            verdict => Err(verdict),
        }
    }

    /// Of nested frames the inner is the table; of nested ladders, the outer.
    fn add_ruled(&self, mut areas: Vec<Rect>, ruled_by: RuledBy, tables: &mut Vec<PageTable>) {
        areas.sort_by(|a, b| (a.width() * a.height()).total_cmp(&(b.width() * b.height())));
        if ruled_by == RuledBy::Ladder {
            areas.reverse();
        }
        for area in areas {
            let is_plot = self.plots.iter().any(|plot| plot.holds(&area) || area.holds(plot));
            if !is_plot && !tables.iter().any(|table| table.area.meets(&area)) {
                tables.extend(self.read(area, ruled_by).unwrap_or_default());
            }
        }
    }

    /// Grows runs from the lines that pass `is_seed`, down the page.
    fn add_runs<'f>(
        &self,
        field: &SearchArea<'f>,
        tables: &mut Vec<PageTable>,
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
    fn claim(&self, lines: &[Line<'_>], tables: &mut Vec<PageTable>) -> bool {
        let run = Line::around(lines);
        let met = || tables.iter().filter(|table| table.area.meets(&run));
        let parts = met().map(|table| table.area).collect_vec();
        let (area, ruled_by) = match met().map(|table| table.ruled_by).max() {
            Some(ruled_by) => (extended(lines, &parts, ruled_by), ruled_by),
            None => (Some(run), RuledBy::Open),
        };
        let is_clear =
            |area: &Rect| tables.iter().all(|t| parts.contains(&t.area) || !t.area.meets(area));
        let Some(area) = area.filter(is_clear) else { return true };
        match self.read(area, ruled_by) {
            Ok(read) => {
                tables.retain(|part| !parts.contains(&part.area));
                tables.extend(read);
                true
            }
            Err(verdict) => verdict == RegionVerdict::Other,
        }
    }
}
