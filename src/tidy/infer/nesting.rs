//! What each row stands under: headings, and rows that have others indented below them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::indents::INDENT;
use super::totals::Reckoning;
use crate::tidy::apply::{Body, LabelStyle};
use crate::tidy::layout::{Fill, Layout, LineRole};
use crate::tidy::text::is_capitals;
use crate::vocabulary::{Term, words};

/// Each depth takes a column. Deeper headings are more likely a stair of indents than a tree.
const MOST_DEPTH: usize = 5;
/// The column at which a unit ranks: below every heading that has a real one.
const INNERMOST: usize = usize::MAX;
/// A shorter word in capitals is an abbreviation.
const SHOUTED_LETTERS: usize = 4;

/// Where each heading ranks, by its line.
type HeadingRanks = BTreeMap<usize, LabelStyle>;

/// A heading or a parent whose lines have not ended yet.
struct Head {
    line: usize,
    place: LabelStyle,
    /// Whether it is bold, and in capitals.
    look: (bool, bool),
    /// The look of a heading that came right after it, in the same place.
    over: Option<(bool, bool)>,
    /// Of a parent's lines. A heading's end where another heading or an indent says so.
    end: Option<usize>,
    /// Of its first row.
    inner: Option<LabelStyle>,
    /// A total has summed its rows.
    closed: bool,
}

/// Sets what each line stands under. A label that has a column of its own fills that instead.
pub fn nest(layout: &mut Layout, body: &Body, reckoning: &Reckoning) -> Vec<Fill> {
    let mut heads: Vec<Head> = Vec::new();
    let (places, gaps_part) = (heading_places(layout, body), gaps_part_blocks(layout, body));
    for line in 0..layout.lines.len() {
        let (role, label_style) = (layout.lines[line].role, body.label_styles[line]);
        if let Some(ended) = heads.iter().position(|head| head.end.is_some_and(|end| end <= line)) {
            heads.truncate(ended);
        }
        if gaps_part && label_style.after_gap && role == LineRole::Data {
            heads.pop_if(|head| {
                head.end.is_none() && head.inner.is_some_and(|inner| level(inner, label_style))
            });
        }
        let is_label =
            reckoning.closings.contains_key(&(line + 1)) && Term::Total.is_in(body.label(line).0);
        let head = match (role, reckoning.parents.get(&line)) {
            (LineRole::Heading, _) if !is_label => {
                Some(open_heading(&mut heads, &places, body, line))
            }
            (LineRole::Data, _) | (LineRole::Total, Some(_)) => {
                leave_dedented(&mut heads, label_style);
                let head = |children: &Range<usize>| Head {
                    line,
                    place: label_style,
                    look: (label_style.bold, false),
                    over: None,
                    end: Some(children.end),
                    inner: None,
                    closed: false,
                };
                reckoning.parents.get(&line).map(head)
            }
            _ => None,
        };
        layout.lines[line].under =
            heads.iter().rfind(|head| head.holds(label_style)).map(|head| head.line as u32);
        if heads.len() < MOST_DEPTH {
            heads.extend(head);
        }
        if let Some(&first) = reckoning.closings.get(&line) {
            close(&mut heads, layout, first);
        }
    }
    own_columns(layout, body)
}

impl Head {
    fn is_indented(&self) -> bool {
        self.inner.is_some_and(|inner| {
            inner.column == self.place.column && inner.indent > self.place.indent + INDENT
        })
    }

    /// After its total, a heading holds only rows that are indented as its own were. A unit goes on.
    fn holds(&self, row: LabelStyle) -> bool {
        !self.closed
            || self.place.column == INNERMOST
            || self.is_indented() && self.inner.is_some_and(|inner| level(inner, row))
    }
}

fn level(a: LabelStyle, b: LabelStyle) -> bool {
    a.column == b.column && (a.indent - b.indent).abs() <= INDENT
}

fn is_deeper(a: LabelStyle, b: LabelStyle) -> bool {
    a.column > b.column || a.column == b.column && a.indent > b.indent + INDENT
}

/// A row that is back at its heading's own indent is no longer under it.
fn leave_dedented(heads: &mut Vec<Head>, row: LabelStyle) {
    let has_left = |head: &Head| {
        head.is_indented()
            && row.column == head.place.column
            && row.indent < head.place.indent + INDENT / 2.0
    };
    if let Some(left) = heads.iter().position(has_left) {
        heads.truncate(left);
    }
    if let Some(innermost) = heads.last_mut() {
        innermost.inner.get_or_insert(row);
    }
}

/// Whether an empty row mostly comes before a heading. It then ends a block where none follows too,
/// and does not just rest the eye every few rows.
fn gaps_part_blocks(layout: &Layout, body: &Body) -> bool {
    let lines = layout.lines.iter().zip(&body.label_styles);
    let roles = lines.filter(|(_, label_style)| label_style.after_gap).map(|(line, _)| line.role);
    let count = |wanted: LineRole| roles.clone().filter(|&role| role == wanted).count();
    count(LineRole::Heading) > 2 * count(LineRole::Data)
}

/// A heading that is set further in than its rows is centred, and so over all others. But where one
/// comes right after a plain heading, as a unit does, centred ones are the innermost.
fn heading_places(layout: &Layout, body: &Body) -> HeadingRanks {
    let (mut centred, mut places, mut first_row) = (Vec::new(), HeadingRanks::new(), None);
    for (line, &own) in body.label_styles.iter().enumerate().rev() {
        match layout.lines[line].role {
            LineRole::Data => first_row = Some(own),
            LineRole::Heading if first_row.is_some_and(|row| is_deeper(own, row)) => {
                centred.push(line)
            }
            LineRole::Heading => places.extend([(line, own)]),
            _ => {}
        }
    }
    let are_inner = centred.iter().any(|&line| line > 0 && places.contains_key(&(line - 1)));
    let (column, indent) = if are_inner { (INNERMOST, 0.0) } else { (0, -1.0) };
    let place = |line: usize| (line, LabelStyle { column, indent, ..body.label_styles[line] });
    places.extend(centred.into_iter().map(place));
    places
}

/// Ends the headings that the one at `line` replaces. Of headings in one place, one that looks like
/// an earlier one replaces that; else a run of them replaces as many of the innermost.
fn open_heading(heads: &mut Vec<Head>, places: &HeadingRanks, body: &Body, line: usize) -> Head {
    let mut words = words(body.label(line).0).filter(|word| word.contains(char::is_alphabetic));
    let shouts = words.clone().any(|word| word.len() >= SHOUTED_LETTERS) && words.all(is_capitals);
    let (own, look) = (places[&line], (body.label_styles[line].bold, shouts));
    let deeper = heads.iter().position(|head| {
        is_deeper(head.place, own) || head.end.is_some() && level(head.place, own)
    });
    heads.truncate(deeper.unwrap_or(heads.len()));
    let in_run = heads.last().is_some_and(|head| head.line + 1 == line && level(head.place, own));
    if let Some(outer) = heads.last_mut().filter(|_| in_run) {
        outer.over = Some(look);
    } else {
        let run = (line..)
            .take_while(|other| places.get(other).is_some_and(|&place| level(place, own)))
            .count();
        let peers = heads.iter().position(|head| level(head.place, own)).unwrap_or(heads.len());
        let by_run = heads.len().saturating_sub(run).max(peers);
        let by_look =
            heads[peers..].iter().rposition(|head| head.look == look).map(|index| peers + index);
        // The heading that it would replace may have ended already, with its indent.
        let is_inner = run == 1 && heads.last().is_some_and(|outer| outer.over == Some(look));
        if !is_inner {
            heads.truncate(by_look.map_or(by_run, |index| index.min(by_run)));
        }
    }
    if let Some(outer) = heads.last_mut().filter(|head| !level(head.place, own)) {
        outer.inner.get_or_insert(own);
    }
    Head { line, place: own, look, over: None, end: None, inner: None, closed: false }
}

/// Closes the headings among the rows of a total, and the one directly above its `first`.
fn close(heads: &mut [Head], layout: &Layout, first: usize) {
    let among = heads.partition_point(|head| head.line < first);
    let is_above =
        |head: &Head| (head.line..first).all(|line| layout.lines[line].role != LineRole::Data);
    let from = heads[..among]
        .iter()
        .rposition(|head| !head.closed)
        .filter(|&index| is_above(&heads[index]));
    heads[from.unwrap_or(among)..].iter_mut().for_each(|head| head.closed |= head.end.is_none());
}

/// Moves into its own column each label that has one, which its rows leave blank.
fn own_columns(layout: &mut Layout, body: &Body) -> Vec<Fill> {
    let mut ends = BTreeMap::new();
    for (row, head) in
        layout.data_lines().flat_map(|row| layout.heads(row).map(move |head| (row, head)))
    {
        let LabelStyle { column, spans, .. } = body.label_styles[head];
        let field = &body.draft.fields[column];
        let is_own = field.printed[row].is_empty()
            && !spans
            && !field.header.tiers.is_empty()
            && column < body.label_styles[row].column;
        let (end, all_own) = ends.entry(head).or_insert((row, true));
        (*end, *all_own) = (row + 1, *all_own && is_own);
    }
    ends.retain(|_, (_, all_own)| *all_own);
    for line in 0..layout.lines.len() {
        if let Some(head) = layout.lines[line]
            .under
            .map(|head| head as usize)
            .filter(|head| ends.contains_key(head))
        {
            layout.lines[line].under = layout.lines[head].under;
        }
    }
    let fill = |(head, (end, _)): (usize, (usize, bool))| Fill {
        column: body.label_styles[head].column,
        label: head..head + 1,
        over: head + 1..end,
    };
    ends.into_iter().map(fill).collect()
}
