//! The first part of a layout: where a table's rows and columns are, and its titles and headers.

use std::rc::Rc;

use itertools::Itertools;

use super::columns;
use super::joins;
use super::roles::{SegmentStanding, roles};
use super::sample::RowSample;
use super::segments::{Segment, is_period};
use super::split::split;
use super::zones::Zones;
use crate::model::correction::RowRole;
use crate::model::grid::SourceKind;
use crate::tidy::frame::Frame;
use crate::tidy::layout::{
    ColumnLayout, Fill, Header, Layout, LayoutLine, LineRole, Stretch, TableText,
};
use crate::tidy::text::{is_sentence, opens_note};
use crate::tidy::values::Look;
use crate::tidy::{Audience, DocumentState, pay};
use crate::vocabulary::Term;

/// In points, which is near enough to choose between a table's indents.
const USUAL_EM: f32 = 10.0;

/// What a table may take from the one before it.
#[derive(Default)]
struct Before {
    headers: Vec<Header>,
    page: u32,
    title: Option<String>,
}

/// One for each table that has rows, in reading order.
pub fn outlines(frames: &[Frame<'_>], document: &mut DocumentState) -> Vec<Layout> {
    let DocumentState { kind, audience, ref mut findings, ref mut corrections, .. } = *document;
    let (mut layouts, mut before, cuts) =
        (Vec::new(), Before::default(), corrections.cuts(frames, audience));
    for mut segments in joins::tables(frames, audience, &cuts) {
        // Neither a box with a single row nor the few lines of a cover sheet have a header.
        let is_box =
            kind.is_prose() && segments.iter().all(|segment| segment.zones.body.is_empty());
        let is_cover = kind == SourceKind::Sheet
            && frames.len() > 1
            && segments.iter().all(|segment| segment.frame.is_few_lines());
        if (is_box || is_cover) && !cuts.heads.contains_key(&segments[0].start()) {
            segments.iter_mut().for_each(Segment::drop_header);
        }
        let first = &mut segments[0];
        if first.complete_header(&before.headers) {
            let page = first.frame.grid.page;
            findings.remark(format!("page {page}: blank headers were taken from the table before"));
        }
        before.headers.clone_from(&first.headers);
        let corner = take_corner(first);
        // Blocks that their corners tell apart have one title between them.
        if first.caption.is_none() && corner.is_some() && before.page == first.frame.grid.page {
            first.caption = before.title.take();
        }
        (before.page, before.title) = (first.frame.grid.page, first.caption.clone());
        let mut layout = outline(&segments, corner, audience);
        corrections.set_roles(&mut layout, frames);
        keep_rows(&mut layout);
        if layout.lines.is_empty() {
            let header = layout
                .caption
                .iter()
                .chain(before.headers.iter().flat_map(|header| &header.tiers))
                .join(", ");
            findings.remark(format!("the table headed {header:?} has no rows"));
        } else {
            columns::settle(&mut layout, frames, &segments[0], audience);
            for mut layout in split(layout, &cuts.splits) {
                keep_rows(&mut layout);
                corrections.choose_for_columns(&mut layout);
                layout.fills = merged_labels(&layout, frames);
                layouts.extend(Some(layout).filter(|layout| !layout.lines.is_empty()));
            }
        }
    }
    layouts
}

/// What would all be set apart is better kept as rows, unless a steward did that.
fn keep_rows(layout: &mut Layout) {
    if layout.data_lines().next().is_some() {
        return;
    }
    if layout.lines.iter().any(|line| line.pinned) {
        layout.lines.clear();
    }
    layout.lines.iter_mut().for_each(|line| line.role = LineRole::Data);
}

fn outline(segments: &[Segment<'_>], corner: Option<TableText>, audience: Audience) -> Layout {
    let first = &segments[0];
    let caption = first.caption.iter().chain(corner.iter().map(|(text, _)| text)).join(" ");
    let (caption, section) =
        (Some(caption).filter(|text| !text.is_empty()), first.frame.grid.section.clone());
    let pay = shows_pay(first, caption.iter().chain(&section));
    let (mut lines, mut stretches) = (Vec::<LayoutLine>::new(), Vec::new());
    for (index, segment) in segments.iter().enumerate() {
        let standing = SegmentStanding {
            opens: index == 0,
            closes: index + 1 == segments.len(),
            pay,
            audience,
        };
        lines.extend(
            segment.heading.as_ref().map(|_| LayoutLine::new(index, None, LineRole::Heading)),
        );
        let roles = roles(segment, standing);
        stretches.push(stretch(segment, first, &roles));
        for (row, role) in roles {
            let is_stray = role == LineRole::Tail
                && lines.last().is_none_or(|line| line.role != LineRole::Data);
            lines.push(LayoutLine::new(
                index,
                Some(row),
                if is_stray { LineRole::Note } else { role },
            ));
        }
    }
    // It is checked against all the rows, so it goes after them.
    let above = first.total_above.filter(|_| !lines.is_empty());
    lines.extend(above.map(|row| LayoutLine::new(0, Some(row), LineRole::Total)));
    Layout {
        caption,
        section,
        corner,
        headerless: first.zones.header.is_empty(),
        pay,
        columns: first
            .headers
            .iter()
            .cloned()
            .map(|header| ColumnLayout { header, ..ColumnLayout::default() })
            .collect(),
        stretches,
        lines,
        likeness: first.likeness.clone(),
        ..Layout::default()
    }
}

/// `lines` are the rows of its body but for those that repeat its header.
fn stretch(segment: &Segment<'_>, first: &Segment<'_>, lines: &[(usize, LineRole)]) -> Stretch {
    let (frame, Zones { titles, header, body }) = (segment.frame, segment.zones);
    let body = if body.len() == lines.len() { &[] } else { body };
    let repeats =
        body.iter().filter(|row| lines.binary_search_by_key(row, |(row, _)| row).is_err());
    let titles = titles
        .iter()
        .filter(|&&row| Some(row) != segment.total_above)
        .map(|&row| (row, RowRole::Title));
    let head = titles.chain(header.iter().chain(repeats).map(|&row| (row, RowRole::Header)));
    let [top, bottom] = [0, segment.rows.len() - 1].map(|at| frame.printed_row(segment.rows[at]));
    Stretch {
        grid: frame.index,
        heading: segment.heading.clone(),
        inset: inset(segment, first),
        columns: segment.columns.clone(),
        own: top..bottom + 1,
        head: head.map(|(row, role)| (frame.printed_row(row), role)).collect(),
        mended: Rc::clone(frame.moves),
    }
}

/// A page may hold only the children of a parent on the page before. Its labels then start further
/// from the amounts than the table's first do, by one of the indents that the table has.
fn inset(segment: &Segment<'_>, first: &Segment<'_>) -> f32 {
    let reach = |segment: &Segment<'_>| {
        let [(labels, _), .., (left, right)] = segment.frame.grid.edges[..] else { return None };
        Some([left - labels, right - labels])
    };
    let Some((own, usual)) = reach(segment).zip(reach(first)) else { return 0.0 };
    // Amounts keep one of their edges from page to page, and that is the one that moves least.
    let shifts = [usual[0] - own[0], usual[1] - own[1]];
    let ems =
        shifts.into_iter().min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0) / USUAL_EM;
    let indents = first.zones.body.iter().map(|&row| first.frame.style(row).indent);
    let nearest = indents.min_by(|a, b| (a - ems).abs().total_cmp(&(b - ems).abs()));
    nearest.filter(|indent| (indent - ems).abs() < indent / 2.0).unwrap_or(0.0)
}

/// Takes the top of the first header out, if it is a period, such as `2020/21 Proj.`, over labels,
/// or is what tells this table from its neighbour.
fn take_corner(segment: &mut Segment<'_>) -> Option<TableText> {
    let headers = &mut segment.headers;
    let (col, _) = segment.frame.filled(*segment.zones.header.first()?).next()?;
    let (address, text) = headers[col].cells.first()?.clone();
    let sample = RowSample::new(segment.frame, segment.zones.body);
    let is_stub = segment.frame.columns.first() == Some(&col)
        && sample.value_columns.iter().any(|&(other, _)| other > col);
    let is_own = |header: &Header| header.cells.first().is_some_and(|(at, _)| *at == address);
    let over_labels = headers.iter().positions(is_own).all(|col| {
        !sample.holds_values(col)
            || segment.zones.body.first().is_some_and(|&row| segment.frame.text(row, col) == "1")
            || headers[col].cells.len() > 1
                && segment.frame.reach(segment.zones.header[0], col) == 1
    });
    let is_sole = !headers
        .iter()
        .filter(|header| !is_own(header))
        .flat_map(|header| header.cells.first())
        .any(|(_, text)| is_period(text));
    if !is_stub || !over_labels || !(segment.titled_in_corner || is_period(&text) && is_sole) {
        return None;
    }
    for header in headers.iter_mut().filter(|header| is_own(header)) {
        header.cells.remove(0);
        header.tiers = header.cells.iter().map(|(_, text)| text.clone()).collect();
    }
    Some((text, Some(address)))
}

fn shows_pay<'t>(segment: &Segment<'_>, titles: impl Iterator<Item = &'t String>) -> bool {
    let frame = segment.frame;
    let headers = frame.columns.iter().map(|&col| segment.headers[col].text()).collect_vec();
    let rows = segment.zones.body.iter().take(pay::SAMPLE_ROWS);
    let labels = rows
        .filter_map(|&row| Some(frame.filled(row).next()?.1))
        .filter(|text| Look::of(text) == Look::Text);
    pay::is_shown(titles, &headers, &labels.collect_vec())
}

/// A label that is merged over several rows stands for them all. Notes and amounts do not, and a
/// number is a label only if it is a short one that opens its row, or a step of a pay scale.
fn merged_labels(layout: &Layout, frames: &[Frame<'_>]) -> Vec<Fill> {
    let mut fills = Vec::new();
    for (index, line) in layout.lines.iter().enumerate() {
        let stretch = &layout.stretches[line.stretch as usize];
        let (frame, Some(row)) = (&frames[stretch.grid], line.row.map(|row| row as usize)) else {
            continue;
        };
        let columns = stretch.columns.iter().enumerate().filter(|_| !frame.grid.spans.is_empty());
        for (column, &col) in
            columns.flat_map(|(column, cols)| cols.iter().map(move |col| (column, col)))
        {
            let Some(span) =
                frame.merge(row, col).filter(|span| (span.row, span.col) == (row, col))
            else {
                continue;
            };
            let is_covered = |other: &&LayoutLine| {
                other.stretch == line.stretch
                    && other
                        .row
                        .is_some_and(|other| (row..row + span.rows).contains(&(other as usize)))
            };
            let count = layout.lines[index..].iter().take_while(is_covered).count();
            let text = frame.text(row, col);
            let is_label = match Look::of(text) {
                Look::Number | Look::Percent => {
                    text.len() <= "9.9".len()
                        && (layout.pay
                            || frame.filled(row).next().is_some_and(|(first, _)| first == col))
                        && frame
                            .filled(row)
                            .any(|(other, text)| other > col && Look::of(text).is_value())
                }
                _ => !is_sentence(text) && !opens_note(text),
            };
            let ColumnLayout { header, chosen, .. } = &layout.columns[column];
            if count > 1
                && is_label
                && chosen.fill_down.is_none()
                && !Term::Remark.is_in(&header.text())
            {
                fills.push(Fill { column, label: index..index + 1, over: index..index + count });
            }
        }
    }
    fills
}
