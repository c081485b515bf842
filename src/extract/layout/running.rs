//! Recognises running heads and feet: the same text at the same height on the pages around.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::page::{Page, Rect};
use super::rules::RulingLines;
use super::text::{Line, Phrase};
use crate::extract::glance::Glance;
use crate::vocabulary::{self, Term};

/// Within this share of the page's height from its edge, a line may run though those outside it
/// do not.
const MARGIN: f32 = 0.13;
/// A head or a foot has at most so many lines, and its page number is in the first so many.
const MOST_LINES: usize = 8;
const NUMBERED_LINES: usize = 3;
/// A head has a left, a middle and a right.
const MOST_PHRASES: usize = 3;
/// Left and right pages may have different heads.
const REACH: usize = 2;
/// Text on one page in so many runs through the document.
const RUNNING_SHARE: usize = 4;
/// A head that stands so many ems clear of the text is no tier of a table's header.
const CLEARANCE: f32 = 1.0;
/// Edges or middles within so many ems of each other are aligned.
const IN_LINE: f32 = 0.3;

/// What one page has to compare with others.
#[derive(Clone, Copy)]
pub(super) struct Leaf<'a> {
    pub page: &'a Page,
    pub lines: &'a [Line<'a>],
    pub rules: &'a RulingLines,
}

/// Whether a line runs, and at which edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Recurrence {
    /// It says something that the pages before did not.
    #[default]
    Fresh,
    Head,
    Foot,
}

/// What a line is to its page.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PageRole {
    pub recurrence: Recurrence,
    /// It is certainly no part of a table, as a repeated row of headers is.
    pub apart: bool,
    /// It holds the page's number.
    pub paged: bool,
}

/// The role of each line of each page.
pub(super) fn roles(leaves: &[Leaf<'_>]) -> Vec<Vec<PageRole>> {
    let mut roles =
        leaves.iter().map(|leaf| vec![PageRole::default(); leaf.lines.len()]).collect_vec();
    for side in [Recurrence::Head, Recurrence::Foot] {
        // Pages with no text, such as scans of prose, stand between none of the others.
        let printed = leaves.iter().zip(&mut roles).filter(|(leaf, _)| !leaf.lines.is_empty());
        let (edges, roles): (Vec<_>, Vec<_>) =
            printed.map(|(leaf, roles)| (Edge::new(*leaf, side), roles)).unzip();
        let wordings = edges.iter().flat_map(|edge| &edge.lines).map(|line| line.wording.as_str());
        let margins = Margins { edges: &edges, counts: wordings.counts(), side };
        for (index, roles) in roles.into_iter().enumerate() {
            margins.roles(index).into_iter().for_each(|(line, role)| roles[line] = role);
        }
    }
    roles
}

/// The lines of a page's upper or lower half that are nearest its edge, from the edge inwards.
struct Edge<'a> {
    leaf: Leaf<'a>,
    lines: Vec<EdgeLine<'a>>,
}

struct EdgeLine<'a> {
    line: &'a Line<'a>,
    /// Among its page's lines.
    index: usize,
    /// From the edge, in points.
    depth: f32,
    /// Its text without its numbers and the time of printing.
    wording: String,
    numbers: Vec<i64>,
}

impl<'a> Edge<'a> {
    fn new(leaf: Leaf<'a>, side: Recurrence) -> Self {
        let (count, height) = (leaf.lines.len(), leaf.page.height);
        let lines = (0..count.min(MOST_LINES)).filter_map(|rank| {
            let index = if side == Recurrence::Head { rank } else { count - 1 - rank };
            let line = &leaf.lines[index];
            let depth =
                if side == Recurrence::Head { line.rect.top } else { height - line.rect.bottom };
            (depth < height / 2.0).then(|| EdgeLine::new(line, index, depth))
        });
        Self { leaf, lines: lines.collect() }
    }
}

impl<'a> EdgeLine<'a> {
    fn new(line: &'a Line<'a>, index: usize, depth: f32) -> Self {
        let (mut wording, mut numbers) = (String::new(), Vec::new());
        let words = line.words().filter(|word| !is_time(&word.text));
        for word in words.flat_map(|word| vocabulary::words(&word.text)) {
            match word.parse::<u32>() {
                Ok(number) => numbers.push(number.into()),
                Err(_) if word.chars().all(|c| "ivx".contains(c)) => {}
                Err(_) => wording.push_str(word),
            }
        }
        Self { line, index, depth, wording, numbers }
    }

    fn is_level_with(&self, other: &Self) -> bool {
        (self.depth - other.depth).abs() < self.line.rect.height()
    }

    /// Whether a number in it goes up with the pages, to `other` which is `ahead` by so many.
    fn counts_to(&self, other: &Self, ahead: i64) -> bool {
        let steps = self.numbers.iter().zip(&other.numbers).map(|(own, other)| other - own);
        self.numbers.len() == other.numbers.len()
            && steps.filter(|&step| step != 0).all_equal_value().is_ok_and(|step| step == ahead)
    }
}

/// One side of every page.
struct Margins<'a> {
    edges: &'a [Edge<'a>],
    counts: HashMap<&'a str, usize>,
    side: Recurrence,
}

impl<'a> Margins<'a> {
    /// The lines of one page that are not simply its own, each by its index.
    fn roles(&self, page: usize) -> Vec<(usize, PageRole)> {
        let Edge { leaf, lines } = &self.edges[page];
        let mut roles = Vec::new();
        // How many lines are apart so far, and whether all so far have run and can be in no table.
        let (mut apart, mut unbroken, mut untabled) = (0, true, true);
        for (rank, line) in lines.iter().enumerate() {
            if !unbroken && line.depth > MARGIN * leaf.page.height {
                break;
            }
            let paged = self.is_paged(page, line, rank);
            let twins = self.twins(page, line, paged).collect_vec();
            let is_named = paged && rank < NUMBERED_LINES && names_page(line.line);
            let inner = self.inner(leaf, line);
            unbroken &= paged || !twins.is_empty();
            untabled = is_named || (untabled && unbroken && !may_head(leaf, line.line, &inner));
            let goes_on = rank > 0 && apart == rank && goes_on(lines[rank - 1].line, line.line);
            if is_named || (untabled && (goes_on || stands_clear(line.line, &inner))) {
                apart = rank + 1;
            }
            let recurs =
                (paged && line.wording.is_empty()) || self.recurs(page, line, &twins, paged);
            let recurrence = if recurs { self.side } else { Recurrence::Fresh };
            roles.push((line.index, PageRole { recurrence, apart: false, paged }));
        }
        let apart = lines[..apart].iter().take_while(|line| !line.line.has_amounts()).count();
        roles[..apart].iter_mut().for_each(|(_, role)| role.apart = true);
        roles
    }

    /// The next few lines from `line` towards the middle of its page.
    fn inner(&self, leaf: &Leaf<'a>, line: &EdgeLine<'_>) -> Vec<&'a Line<'a>> {
        match self.side {
            Recurrence::Head => leaf.lines[line.index + 1..].iter().take(MOST_LINES).collect(),
            _ => leaf.lines[..line.index].iter().rev().take(MOST_LINES).collect(),
        }
    }

    /// The lines of the pages around, each with how many pages ahead it is.
    fn around(&self, page: usize) -> impl Iterator<Item = (i64, &'a EdgeLine<'a>)> {
        let number = |edge: &Edge<'_>| i64::from(edge.leaf.page.number);
        let own = number(&self.edges[page]);
        let near = &self.edges[page.saturating_sub(REACH)..self.edges.len().min(page + REACH + 1)];
        let others = near.iter().filter(move |edge| number(edge) != own);
        others.flat_map(move |edge| edge.lines.iter().map(move |line| (number(edge) - own, line)))
    }

    /// Whether the line gives its page's number. At the top `District 4` may count up by chance,
    /// so there the number must stand by itself or be called a page's.
    fn is_paged(&self, page: usize, line: &EdgeLine<'_>, rank: usize) -> bool {
        let outermost = |phrase: &Phrase<'_>| rank == 0 && is_page_number(&phrase.text);
        if let [only] = &line.line.phrases[..]
            && outermost(only)
            && (self.side == Recurrence::Foot
                || line.depth < MARGIN * self.edges[page].leaf.page.height)
        {
            return true;
        }
        let counts = |(ahead, other): (i64, &EdgeLine<'_>)| {
            line.counts_to(other, ahead)
                && (line.wording == other.wording
                    || names_page(line.line) && names_page(other.line))
        };
        let stands_alone = || line.line.phrases.iter().any(|phrase| is_page_number(&phrase.text));
        self.around(page).any(counts)
            && (self.side == Recurrence::Foot || names_page(line.line) || stands_alone())
    }

    /// How far ahead each page is that has the same line. A foot may follow the text up the page.
    fn twins(&self, page: usize, line: &EdgeLine<'_>, paged: bool) -> impl Iterator<Item = i64> {
        let is_twin = move |&(ahead, other): &(i64, &EdgeLine<'_>)| {
            let (level, same) = (line.is_level_with(other), line.numbers == other.numbers);
            line.wording == other.wording
                && (level && (same || self.side == Recurrence::Foot)
                    || paged && line.counts_to(other, ahead))
        };
        self.around(page).filter(is_twin).map(|(ahead, _)| ahead)
    }

    /// A head is fresh where it first appears, unless it runs through the document and takes no
    /// other's place.
    fn recurs(&self, page: usize, line: &EdgeLine<'_>, twins: &[i64], paged: bool) -> bool {
        if self.side == Recurrence::Foot || twins.is_empty() || twins.contains(&-1) {
            return !twins.is_empty();
        }
        let enough = (self.edges.len() / RUNNING_SHARE).max(2);
        let runs_through = self.counts.get(line.wording.as_str()).is_some_and(|&n| n >= enough);
        (runs_through || twins.iter().any(|&ahead| ahead < 0)) && !self.replaces(page, line, paged)
    }

    /// Whether the line stands where the page before had another like it, as `March` does after
    /// `February`. The heads of left and right pages take turns, but so may the bold titles `Men`
    /// and `Women`.
    fn replaces(&self, page: usize, line: &EdgeLine<'_>, paged: bool) -> bool {
        let level = |ahead: i64| {
            let mut lines = self.around(page).filter(move |&(at, _)| at == ahead);
            lines.find(|(_, other)| line.is_level_with(other)).map(|(_, other)| other)
        };
        level(-1).is_some_and(|before| {
            let has = |ahead, own: &EdgeLine<'_>| {
                level(ahead).is_some_and(|it| it.wording == own.wording)
            };
            let take_turns = before.wording != line.wording && (has(1, before) || has(-2, line));
            (before.line.em() - line.line.em()).abs() < 1.0
                && before.line.is_bold() == line.line.is_bold()
                && before.line.phrases.len() == line.line.phrases.len()
                && (!take_turns || (line.line.is_bold() && !paged))
        })
    }
}

fn is_time(word: &str) -> bool {
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[0-9]{1,2}:[0-9]{2}").expect("the pattern is valid"));
    word.contains(':') && TIME.is_match(word)
}

/// Whether it is only the likes of `12`, `- iv -` or `3/9`.
fn is_page_number(text: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"^[-–—|\[( ]*([0-9]{1,3}( ?/ ?[0-9]{1,3})?|[ivx]{1,6})[-–—|\]) ]*$";
        Regex::new(pattern).expect("the pattern is valid")
    });
    NUMBER.is_match(text)
}

/// Whether it has the likes of `Page 3`, `Page: 3`, `3 of 9` or `3/9`.
fn calls_page(text: &str) -> bool {
    let is_number = |word: &str| word.parse::<u16>().is_ok();
    let words = vocabulary::words(text).collect_vec();
    matches!(words[..], [first, link, last] if is_number(first) && is_number(last) && Term::Link.is(link))
        || text.contains('/') && is_page_number(text)
        || words.windows(2).any(|pair| is_number(pair[1]) && Term::Reference.is(pair[0]))
}

fn names_page(line: &Line<'_>) -> bool {
    line.phrases.iter().any(|phrase| calls_page(&phrase.text)) || calls_page(&line.text())
}

/// Whether a phrase of a head says only which page it is, or when that was printed.
pub(super) fn is_stamp(phrase: &Phrase<'_>) -> bool {
    let count = |test: fn(char) -> bool| phrase.text.matches(test).count();
    count(char::is_numeric) >= count(char::is_alphabetic)
        || (phrase.words.len() <= 4 && calls_page(&phrase.text))
        || Term::Reference.is(phrase.text.trim_end_matches([':', '.']))
        || phrase.words.iter().any(|word| is_time(&word.text))
}

/// Whether a gap parts the line from the `inner` ones, or it starts out in the margin beside them.
fn stands_clear(line: &Line<'_>, inner: &[&Line<'_>]) -> bool {
    let gap = |next: &Line<'_>| -line.rect.overlap_y(&next.rect);
    let overhangs = |next: &&Line<'_>| line.phrases[0].rect.right < next.rect.left;
    inner.first().is_none_or(|next| gap(next) > CLEARANCE * line.rect.height())
        || (line.phrases.len() > 1 && inner.iter().all(overhangs))
}

/// Whether `line` is the next line of the head `outer`, with each phrase in line with one of that
/// one's: the time under the date, and the report's name under the company's.
fn goes_on(outer: &Line<'_>, line: &Line<'_>) -> bool {
    let in_line = |a: &Rect, b: &Rect| {
        let offsets = [a.left - b.left, a.mid_x() - b.mid_x(), a.right - b.right];
        offsets.iter().any(|offset| offset.abs() < IN_LINE * a.height())
    };
    line.phrases.len() > 1
        && line.phrases.iter().all(|own| outer.phrases.iter().any(|p| in_line(&p.rect, &own.rect)))
}

/// Whether the line could be a table's row or header, given the lines next to it.
fn may_head(leaf: &Leaf<'_>, line: &Line<'_>, inner: &[&Line<'_>]) -> bool {
    let phrases = &line.phrases;
    let is_ruled = phrases
        .iter()
        .tuple_windows()
        .any(|(a, b)| leaf.rules.parts_columns(a.rect.mid_x(), b.rect.mid_x(), line.rect.mid_y()));
    let rows = inner.iter().copied().filter(|row| row.is_divided()).collect_vec();
    let names_all = |row: &&Line<'_>| {
        let over =
            |cell: &Phrase<'_>| phrases.iter().position(|p| p.rect.overlap_x(&cell.rect) > 0.0);
        row.phrases
            .iter()
            .map(over)
            .collect::<Option<Vec<_>>>()
            .is_some_and(|at| at.iter().all_unique())
    };
    // A head starts at the margin. The upper tier of a header starts further in.
    let is_tier = |row: &&Line<'_>| line.rect.left > row.phrases[0].rect.right;
    phrases.iter().any(|phrase| phrase.kind == Glance::Amount)
        || phrases.len() > MOST_PHRASES
        || (phrases.len() > 1
            && (is_ruled || rows.iter().any(|row| names_all(row) || is_tier(row))))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use crate::extract::layout::find_tables;
    use crate::extract::layout::fixtures::{page, rows};
    use crate::model::grid::Grid;

    const HEADER: &str = "Vessel          Berth        Status        Length        Fee";

    /// A page for each of `heads`, with a table right under it.
    fn report(heads: &[impl AsRef<str>]) -> Vec<Grid> {
        let pages = heads.iter().zip(1..).map(|(head, number)| {
            let row = |length| {
                format!(
                    "Gull            North        Valid         {length}            {number},200"
                )
            };
            page(
                number,
                &format!("\n{}\n{HEADER}\n{}", head.as_ref(), (11..15).map(row).join("\n")),
            )
        });
        find_tables(&pages.collect_vec())
    }

    #[test]
    fn a_head_with_a_date_and_a_page_number_joins_no_header() {
        let heads = [1, 2, 3].map(|number| {
            format!("4 May 2024             Port of Tarn              Page {number}\n09:1{number}                  Berth permits")
        });
        let grids = report(&heads);
        for grid in &grids {
            assert_eq!(rows(grid)[0], "Vessel|Berth|Status|Length|Fee");
            assert_eq!(grid.caption.as_deref(), Some("Port of Tarn Berth permits"));
        }
        assert_eq!(grids.iter().map(|grid| grid.follows).collect_vec(), [false, true, true]);
    }

    #[test]
    fn a_title_that_changes_is_no_running_head() {
        for titles in
            [["North", "North", "South", "South"], ["Dock 1", "Dock 1", "Dock 2", "Dock 2"]]
        {
            let grids = report(&titles.map(|title| format!("Berth permits!\n{title}!\n")));
            let found = grids.iter().map(|grid| (grid.caption.clone().unwrap(), grid.follows));
            let captions = titles.iter().map(|title| format!("Berth permits {title}"));
            assert_eq!(found.collect_vec(), captions.zip([false, true, false, true]).collect_vec());
        }
    }

    #[test]
    fn titles_that_take_turns_each_start_a_table() {
        let grids = report(&["Sail!\n", "Steam!\n", "Sail!\n", "Steam!\n"]);
        assert!(grids.iter().all(|grid| !grid.follows));
        assert_eq!(grids[2].caption.as_deref(), Some("Sail"));
    }

    #[test]
    fn a_title_that_counts_up_with_the_pages_is_no_page_number() {
        let grids = report(&["Dock 1!\n", "Dock 2!\n", "Dock 3!\n"]);
        assert_eq!((grids[2].caption.as_deref(), grids[2].follows), (Some("Dock 3"), false));
    }

    #[test]
    fn a_repeated_header_stays_in_its_table_though_a_gap_follows_it() {
        let drawing = |fee| {
            format!(
                "\nVessel      Fee\n\nGull        {fee},200\nTern        {fee},400\nSkua        {fee},900"
            )
        };
        let grids = find_tables(&[page(1, &drawing(1)), page(2, &drawing(2))]);
        assert!(grids.iter().map(|grid| rows(grid).remove(0)).eq(["Vessel|Fee"; 2]));
    }
}
