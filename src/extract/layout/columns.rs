//! Divides a region into columns: at its upright rules, and at the gutters between them.

use std::ops::Range;

use itertools::Itertools;

use super::lexicon::is_marker;
use super::page::{Rect, Word};
use super::region::Region;
use super::text::{Line, Phrase, gap, is_ideograph, one_typed_space};
use crate::extract::glance::Glance;

/// A gutter survives one phrase across it for every so many lines that leave it open.
const OPEN_PER_CROSSING: usize = 3;
/// A gap of this many ems that falls in a gutter parts two cells.
const GUTTER_GAP: f32 = 0.38;
/// Text may overhang a ruling line by this many points.
const OVERHANG: f32 = 1.5;
/// Text with more words may be justified, with gaps that are no gutter.
const LABEL_WORDS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct PageColumn {
    /// The extent of its text, or of its ruling lines where it has them.
    pub left: f32,
    pub right: f32,
    /// A ruling line, somewhere in the table, is its left edge.
    pub ruled: bool,
}

impl PageColumn {
    fn of(rect: Rect) -> Self {
        Self { left: rect.left, right: rect.right, ruled: false }
    }

    pub fn middle(&self) -> f32 {
        self.left.midpoint(self.right)
    }

    fn overlap(&self, rect: &Rect) -> f32 {
        self.right.min(rect.right) - self.left.max(rect.left)
    }
}

/// From left to right, and never empty.
pub(super) struct PageColumns(pub Vec<PageColumn>);

impl PageColumns {
    pub fn find(region: &Region<'_>) -> Self {
        let walls = walls(region);
        let edges =
            [region.area.left].into_iter().chain(walls.iter().copied()).chain([region.area.right]);
        let mut columns = Vec::new();
        for (left, right) in edges.tuple_windows() {
            let strip = Strip::new(region, left, right);
            let mut inner = strip.columns();
            // Labels may stand outside the frame.
            let boxed = region.is_framed()
                && region.rules.upright.iter().any(|rule| rule.at <= left + OVERHANG);
            if inner.is_empty()
                || (boxed
                    && !(strip.is_divided(&inner, walls.len())
                        || (columns.is_empty() && strip.has_labelled_amounts())))
            {
                inner = vec![PageColumn { left, right, ruled: false }];
            }
            inner[0].ruled = !columns.is_empty();
            columns.extend(inner);
        }
        Self(columns)
    }

    /// The columns that `rect` reaches into, or else the nearest.
    pub fn under(&self, rect: &Rect) -> Range<usize> {
        let start = self.0.partition_point(|column| column.right <= rect.left + OVERHANG);
        let end = self.0.partition_point(|column| column.left < rect.right - OVERHANG);
        if start < end {
            return start..end;
        }
        let nearest =
            self.0.iter().position_max_by(|a, b| a.overlap(rect).total_cmp(&b.overlap(rect)));
        nearest.map_or(0..1, |index| index..index + 1)
    }

    /// Splits the phrases that are really neighbouring cells, set close together.
    pub fn split(&self, line: &mut Line<'_>) {
        let mut phrases = Vec::with_capacity(line.phrases.len());
        for phrase in line.phrases.drain(..) {
            if self.under(&phrase.rect).len() == 1 {
                phrases.push(phrase);
                continue;
            }
            let gaps = phrase.words.iter().tuple_windows().map(|(a, b)| gap(a, b));
            let space = gaps.fold(f32::MAX, f32::min);
            let parted = |a: &Word, b: &Word| {
                let stands_out = phrase.words.len() == 2 || gap(a, b) > 1.3 * space;
                let wide = gap(a, b) >= GUTTER_GAP && stands_out && !one_typed_space(a, b);
                let numbers = [a, b].iter().all(|word| Glance::of(&word.text).is_number());
                // A sum set to the right may nearly touch a code set to the left.
                let coded = Glance::of(&a.text) == Glance::Amount
                    && a.text.ends_with(char::is_numeric)
                    && (b.text.contains(char::is_numeric)
                        || phrase.kind.is_wording() && b.text.chars().all(char::is_uppercase));
                (wide || numbers || coded || a.text == b.text)
                    && self.under(&a.rect).end <= self.under(&b.rect).start
            };
            phrases.extend(phrase.words.chunk_by(|a, b| !parted(a, b)).map(Phrase::new));
        }
        line.phrases = phrases;
    }
}

/// The upright rules that have text between them.
fn walls(region: &Region<'_>) -> Vec<f32> {
    let middles = region.lines.iter().flat_map(|line| &line.phrases).map(|p| p.rect.mid_x());
    let middles: Vec<f32> = middles.sorted_by(f32::total_cmp).collect();
    let text_before = |x: f32| middles.partition_point(|&middle| middle < x);
    let tracks = region.rules.upright.chunk_by(|a, b| text_before(a.at) == text_before(b.at));
    tracks
        .filter_map(|track| track.iter().max_by(|a, b| a.length().total_cmp(&b.length())))
        .map(|rule| rule.at)
        .filter(|&x| (1..middles.len()).contains(&text_before(x)))
        .collect()
}

/// The phrases between two neighbouring upright rules, line by line.
struct Strip<'r> {
    header: Vec<Vec<&'r Phrase<'r>>>,
    body: Vec<Vec<&'r Phrase<'r>>>,
}

impl<'r> Strip<'r> {
    fn new(region: &'r Region<'_>, left: f32, right: f32) -> Self {
        let inside =
            |p: &&Phrase<'_>| p.rect.left >= left - OVERHANG && p.rect.right <= right + OVERHANG;
        let pick = |lines: &'r [Line<'_>]| {
            let phrases = lines.iter().flat_map(|line| &line.phrases).filter(inside);
            phrases.sorted_by(|a, b| a.rect.left.total_cmp(&b.rect.left)).collect_vec()
        };
        let (header, body) = region.lines.split_at(region.header);
        let mut rows = Vec::new();
        let mut rest = body;
        while let Some(first) = rest.first() {
            let row;
            (row, rest) = rest.split_at(
                1 + usize::from(rest.get(1).is_some_and(|next| first.is_interleaved(next))),
            );
            if row.len() > 1 || first.phrases.len() > 1 {
                rows.push(pick(row));
            }
        }
        rows.retain(|row| !row.is_empty());
        Self { header: header.chunks(1).map(pick).collect(), body: rows }
    }

    fn columns(&self) -> Vec<PageColumn> {
        if self.body.iter().chain(&self.header).all(|row| row.len() < 2) {
            return Vec::new();
        }
        let phrases = || self.body.iter().flatten().map(|phrase| phrase.rect);
        let cores = self.cores();
        let plain = phrases()
            .filter(|rect| cores.iter().filter(|core| core.overlap(rect) > 0.0).count() < 2);
        // A long label may end where a wide total starts, a few rows down.
        let parted = |whole: PageColumn| {
            let own =
                cores.iter().filter(|core| core.left < whole.right && whole.left < core.right);
            if own.clone().nth(1).is_some() { own.copied().collect() } else { vec![whole] }
        };
        let mut columns =
            merged(plain.map(PageColumn::of)).into_iter().flat_map(parted).collect_vec();
        if columns.len() < cores.len() {
            columns = cores;
        }
        let mut columns = columns
            .into_iter()
            .coalesce(|a, b| {
                if self.tells_apart(a, b) {
                    Err((a, b))
                } else {
                    Ok(PageColumn { right: b.right, ..a })
                }
            })
            .collect_vec();
        self.add_empty(&mut columns);
        columns
    }

    /// The stretches that text covers in a fair share of the lines that reach across them.
    fn cores(&self) -> Vec<PageColumn> {
        let mut steps: Vec<(f32, isize, isize)> = Vec::new();
        // Rows of numbers show the columns best, since words may run into each other.
        let numeric =
            |row: &&Vec<&Phrase<'_>>| row[1..].iter().any(|phrase| phrase.kind.is_number());
        let mostly_numeric = 2 * self.body.iter().filter(numeric).count() > self.body.len();
        for row in self.body.iter().filter(|row| !mostly_numeric || numeric(row)) {
            steps.extend(row.iter().flat_map(|p| [(p.rect.left, 1, 0), (p.rect.right, -1, 0)]));
            let gaps = row.iter().tuple_windows();
            steps.extend(gaps.flat_map(|(a, b)| [(a.rect.right, 0, 1), (b.rect.left, 0, -1)]));
        }
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut covered, mut open) = (0, 0);
        merged(steps.iter().tuple_windows().filter_map(|(&(left, cover, gap), &(right, ..))| {
            (covered, open) = (covered + cover, open + gap);
            let core = right > left && covered > 0 && covered * OPEN_PER_CROSSING as isize > open;
            core.then_some(PageColumn { left, right, ruled: false })
        }))
    }

    /// Whether some line has a phrase in each of two neighbouring columns. The letters of a name
    /// that is spread across its cell, such as `京　都`, do not count.
    fn tells_apart(&self, a: PageColumn, b: PageColumn) -> bool {
        let is_spread = |row: &[&Phrase<'_>]| {
            let mut inside =
                row.iter().filter(|p| a.overlap(&p.rect).max(b.overlap(&p.rect)) > 0.0);
            inside.all(|phrase| phrase.text.split(' ').all(is_ideograph))
        };
        let parted = self.body.iter().filter(|row| straddles(row, a, b));
        let (spread, plain): (Vec<_>, Vec<_>) = parted.partition(|row| is_spread(row));
        plain.len() > spread.len() || self.header.iter().any(|row| straddles(row, a, b))
    }

    /// Adds the columns that have a header and nothing under it.
    fn add_empty(&self, columns: &mut Vec<PageColumn>) {
        for row in self.header.iter().rev() {
            for phrase in row {
                let at = columns.partition_point(|column| column.right <= phrase.rect.left);
                let free = columns.get(at).is_none_or(|next| next.left >= phrase.rect.right);
                let mut beside =
                    columns.iter().skip(at.saturating_sub(1)).take(if at == 0 { 1 } else { 2 });
                if free && beside.all(|column| row.iter().any(|p| column.overlap(&p.rect) > 0.0)) {
                    columns.insert(at, PageColumn::of(phrase.rect));
                }
            }
        }
    }

    /// Whether gutters inside a ruled column are real, given how many `walls` the table has.
    fn is_divided(&self, columns: &[PageColumn], walls: usize) -> bool {
        let divided = self.body.iter().filter(|row| row.len() > 1).collect_vec();
        let numeric = divided.iter().filter(|row| row[1..].iter().any(|p| p.kind.is_number()));
        let is_headed = |(&a, &b)| self.header.iter().any(|row| straddles(row, a, b));
        let headed = columns.iter().tuple_windows().any(is_headed);
        // A number in brackets qualifies the one before it, in the same cell.
        let is_figure = |p: &&Phrase<'_>| p.kind.is_number() && !p.text.starts_with('(');
        let figures = divided.iter().filter(|row| row.iter().all(is_figure));
        let few_walls = walls < 2;
        if columns.len() < 2 || divided.len() < 2 {
            false
        } else if 2 * numeric.count() >= divided.len() {
            2 * divided.len() >= self.body.len()
                && (headed
                    || few_walls
                    || columns.len() > 2
                    || 2 * figures.count() > self.body.len())
        } else {
            (headed && divided.len() == self.body.len())
                || (few_walls && self.is_short_labels(columns))
        }
    }

    /// Whether most rows are a label and an amount, as when shading leaves the labels unruled.
    fn has_labelled_amounts(&self) -> bool {
        let labelled = self.body.iter().filter(|row| {
            matches!(row[..], [.., label, sum] if label.kind.is_wording() && sum.kind.is_number())
        });
        labelled.clone().any(|row| row[row.len() - 1].kind == Glance::Amount)
            && 2 * labelled.count() > self.body.len().max(2)
    }

    /// Whether every phrase is a short label that keeps to one column, and none opens a list's item.
    fn is_short_labels(&self, columns: &[PageColumn]) -> bool {
        self.body.iter().flatten().all(|phrase| {
            let under = columns.iter().filter(|column| column.overlap(&phrase.rect) > 0.0);
            under.count() == 1 && phrase.words.len() <= LABEL_WORDS && !is_marker(&phrase.text)
        })
    }
}

fn straddles(row: &[&Phrase<'_>], a: PageColumn, b: PageColumn) -> bool {
    row.iter().tuple_windows().any(|(p, q)| a.overlap(&p.rect) > 0.0 && b.overlap(&q.rect) > 0.0)
}

fn merged(stretches: impl Iterator<Item = PageColumn>) -> Vec<PageColumn> {
    let sorted = stretches.sorted_by(|a, b| a.left.total_cmp(&b.left));
    sorted
        .coalesce(|a, b| {
            if b.left <= a.right {
                Ok(PageColumn { right: a.right.max(b.right), ..a })
            } else {
                Err((a, b))
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::table;

    #[test]
    fn an_accounting_sign_stays_with_its_number() {
        let drawing = "
            Step    Now             Later
            1       $      950      $    1,000
            2       $    1,050      $   11,100
            3       $   12,000      $   12,500";
        assert_eq!(
            table(drawing),
            ["Step|Now|Later", "1|$ 950|$ 1,000", "2|$ 1,050|$ 11,100", "3|$ 12,000|$ 12,500"]
        );
    }

    #[test]
    fn a_label_that_ends_over_a_wide_total_is_not_glued_to_its_amount() {
        let drawing = "
            Jail                   Men   Other   All
            Ash                    310           310
            Elm                    250           250
            Birch Vale Works       120   1       121
            Oak                    400           400
            Fir                    200           200
            Yew                    100           100
            Bay                    150           150
            Box                    120           120
            Total          111,111,280   1       281";
        assert_eq!(table(drawing)[1], "Ash|310||310");
    }

    #[test]
    fn a_named_column_with_nothing_in_it_is_kept() {
        let drawing = "
            Grade      Now       Bonus     Later
            Clerk      40,000              41,000
            Manager    60,000              61,000";
        assert_eq!(
            table(drawing),
            ["Grade|Now|Bonus|Later", "Clerk|40,000||41,000", "Manager|60,000||61,000"]
        );
    }

    #[test]
    fn labels_that_share_a_box_with_the_first_amounts_are_a_column() {
        let drawing = "
            +--------------------+---------+---------+
            |           Now      | Soon    | Later   |
            +--------------------+---------+---------+
            | Goods     1,200    | 1,300   | 1,400   |
            | Hire      2,200    | 2,300   | 2,400   |
            +--------------------+---------+---------+";
        assert_eq!(
            table(drawing),
            ["|Now|Soon|Later", "Goods|1,200|1,300|1,400", "Hire|2,200|2,300|2,400"]
        );
    }

    #[test]
    fn a_name_spread_across_its_cell_is_one_name() {
        let drawing = "
            Place      Now       Later
            奈    良   1,200     1,300
            京    都   2,200     2,300
            山    口   3,200     3,300";
        assert_eq!(
            table(drawing),
            ["Place|Now|Later", "奈良|1,200|1,300", "京都|2,200|2,300", "山口|3,200|3,300"]
        );
    }

    #[test]
    fn a_sum_is_parted_from_a_code_that_nearly_touches_it() {
        let drawing = "
            Payee        Sum Code
            Mill    1,200.50 880123
            Yard      310.00 770456
            Dock       45.25 GB6601";
        assert_eq!(table(drawing)[2..], ["Yard|310.00|770456", "Dock|45.25|GB6601"]);
    }
}
