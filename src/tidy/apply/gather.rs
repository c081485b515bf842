//! Copies a table's lines out of its grids, reads their values, and repeats its labels.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::model::address::Address;
use crate::tidy::Audience;
use crate::tidy::draft::{Draft, Field};
use crate::tidy::frame::Frame;
use crate::tidy::layout::{ColumnLayout, Fill, Layout, LayoutLine, LineRole};
use crate::tidy::text::{append_line, unwrap};
use crate::tidy::values::Look;

/// Every line of one table, whatever its role.
pub struct Body {
    /// It has a row for each line.
    pub draft: Draft,
    pub label_styles: Vec<LabelStyle>,
    /// By line: the words of headings, notes and feet, which are in no field.
    pub asides: BTreeMap<usize, AsideRow>,
}

/// How a line's first cell is set.
#[derive(Clone, Copy, Debug, Default)]
pub struct LabelStyle {
    pub column: usize,
    /// In ems.
    pub indent: f32,
    pub bold: bool,
    /// It reaches over several columns.
    pub spans: bool,
    /// An empty row stands above it.
    pub after_gap: bool,
    /// Its blanks lie under amounts that are merged down from a row above.
    pub under_amount: bool,
}

pub struct AsideRow {
    /// Each with its column.
    pub cells: Vec<(usize, String)>,
    /// Of the first.
    pub address: Option<Address>,
}

/// One line where it is printed.
struct Printed<'f> {
    frame: &'f Frame<'f>,
    row: usize,
    columns: &'f [Vec<usize>],
}

impl Body {
    pub fn gather(layout: &Layout, frames: &[Frame<'_>], audience: Audience) -> Self {
        let frame = |line: &LayoutLine| &frames[layout.stretches[line.stretch as usize].grid];
        let printed = |line: &LayoutLine| {
            let columns = &layout.stretches[line.stretch as usize].columns;
            Some(Printed { frame: frame(line), row: line.row? as usize, columns })
        };
        let mut grids = layout.stretches.iter().map(|stretch| frames[stretch.grid].grid);
        let has_types = grids.clone().any(|grid| !grid.typed.is_empty());
        let field = |(column, ColumnLayout { header, .. }): (usize, &ColumnLayout)| {
            let mut field = Field { columns: vec![column], ..Field::headed(header.clone()) };
            let text = |line: &LayoutLine| {
                printed(line).map(|at| at.text(column, audience)).unwrap_or_default()
            };
            for (index, line) in layout.lines.iter().enumerate() {
                let mut own = text(line);
                if line.role == LineRole::Tail || is_aside(line.role, &own) {
                    own = "".into();
                } else if let Some(tail) =
                    layout.lines.get(index + 1).filter(|next| next.role == LineRole::Tail)
                {
                    append_line(own.to_mut(), &text(tail));
                }
                let cell = printed(line).and_then(|at| Some((at.frame, at.row, at.col(column)?)));
                field.printed.push(&own);
                field.addresses.push(cell.map(|(frame, row, col)| frame.address(row, col)));
                field.typed.extend(
                    has_types
                        .then(|| cell.is_some_and(|(frame, row, col)| frame.is_typed(row, col))),
                );
            }
            field
        };
        let aside = |(index, line): (usize, &LayoutLine)| match printed(line) {
            Some(at) => Some((index, at.aside(line.role)?)),
            None => {
                let heading = layout.stretches[line.stretch as usize].heading.clone()?;
                Some((index, AsideRow { cells: vec![(0, heading)], address: None }))
            }
        };
        let draft = Draft {
            fields: layout.columns.iter().enumerate().map(field).collect(),
            pages: layout.lines.iter().map(|line| frame(line).grid.page).collect(),
            scanned: grids.any(|grid| grid.scanned),
            set_apart: Vec::new(),
        };
        let label_styles = layout.lines.iter().map(|line| {
            let inset = layout.stretches[line.stretch as usize].inset;
            printed(line).map(|at| at.label_style(inset)).unwrap_or_default()
        });
        Self {
            draft,
            label_styles: label_styles.collect(),
            asides: layout.lines.iter().enumerate().filter_map(aside).collect(),
        }
    }

    /// Gives each cell its value.
    pub fn read(&mut self, layout: &Layout) {
        for (field, column) in self.draft.fields.iter_mut().zip(&layout.columns) {
            field.values =
                column.format.read_all(&field.printed, &std::mem::take(&mut field.typed));
            field.format = column.format;
        }
        self.fill(&layout.fills);
    }

    /// Gives lines the value and the address of the label that stands for them. What is printed in
    /// them stays as it is.
    pub fn fill(&mut self, fills: &[Fill]) {
        for (column, fills) in fills.iter().into_group_map_by(|fill| fill.column) {
            let field = &self.draft.fields[column];
            let mut values = field.values.iter().map(Cow::Borrowed).collect_vec();
            let mut addresses =
                (0..values.len()).map(|line| field.addresses.get(line)).collect_vec();
            for Fill { label, over, .. } in fills {
                let (mut text, address) = match self.asides.get(&label.start) {
                    Some(aside) => (aside.cells[0].1.clone(), aside.address),
                    None => {
                        (field.values[label.start].to_owned(), field.addresses.get(label.start))
                    }
                };
                label.clone().skip(1).for_each(|line| append_line(&mut text, &field.values[line]));
                for line in over.clone() {
                    if field.printed[line].is_empty() || !text.contains(&*values[line]) {
                        addresses[line] = address;
                    }
                    values[line] = text.clone().into();
                }
            }
            let filled = (values.into_iter().collect(), addresses.into_iter().collect());
            let field = &mut self.draft.fields[column];
            (field.values, field.addresses) = filled;
        }
    }

    /// What a heading or a parent row calls the lines under it, and where.
    pub fn label(&self, line: usize) -> (&str, Option<Address>) {
        match self.asides.get(&line) {
            Some(aside) => (&aside.cells[0].1, aside.address),
            None => {
                let field = &self.draft.fields[self.label_styles[line].column];
                (&field.values[line], field.addresses.get(line))
            }
        }
    }
}

fn is_aside(role: LineRole, text: &str) -> bool {
    matches!(role, LineRole::Heading | LineRole::Note)
        || role == LineRole::Foot && Look::of(text) == Look::Text
}

impl<'f> Printed<'f> {
    /// The grid's column that has the cell's text, or failing that its place.
    fn col(&self, column: usize) -> Option<usize> {
        match &self.columns[column][..] {
            [] => None,
            [only] => Some(*only),
            cols => cols.iter().copied().max_by_key(|&col| self.frame.text(self.row, col).len()),
        }
    }

    /// On a page, wrapped lines are made one. Two amounts, one above the other, are not.
    fn text(&self, column: usize, audience: Audience) -> Cow<'f, str> {
        let own = |&col: &usize| {
            let text = self.frame.text(self.row, col);
            let is_stacked =
                || text.contains('\n') && text.lines().all(|line| Look::of(line) == Look::Number);
            if audience == Audience::Page && !is_stacked() { unwrap(text) } else { text.into() }
        };
        match &self.columns[column][..] {
            [only] => own(only),
            cols => cols.iter().map(own).filter(|text| !text.is_empty()).join(" ").into(),
        }
    }

    fn label_style(&self, inset: f32) -> LabelStyle {
        let Some((col, _)) = self.frame.filled(self.row).next() else {
            return LabelStyle::default();
        };
        let is_filled =
            |cols: &Vec<usize>| cols.iter().any(|&col| !self.frame.text(self.row, col).is_empty());
        let style = self.frame.style(self.row);
        LabelStyle {
            column: self.columns.iter().position(is_filled).unwrap_or_default(),
            indent: style.indent + inset,
            bold: style.bold,
            spans: self.frame.reach(self.row, col) > 1,
            after_gap: self.frame.follows_gap(self.row),
            under_amount: self.is_under_amount(col),
        }
    }

    /// `first` is the grid's column of its first text.
    fn is_under_amount(&self, first: usize) -> bool {
        let frame = self.frame;
        let later = frame.columns.iter().filter(|&&col| first < col);
        !frame.grid.spans.is_empty()
            && later
                .filter_map(|&col| frame.merge(self.row, col))
                .any(|span| span.row < self.row && frame.look(span.row, span.col) == Look::Number)
    }

    fn aside(&self, role: LineRole) -> Option<AsideRow> {
        let column_of =
            |col| self.columns.iter().position(|cols| cols.contains(&col)).unwrap_or_default();
        let cells = (role != LineRole::Data).then(|| self.frame.filled(self.row))?;
        let cells = cells.filter(|(_, text)| is_aside(role, text));
        let (first, _) = cells.clone().next()?;
        let cells = cells.map(|(col, text)| (column_of(col), unwrap(text).into_owned()));
        let cells = match role {
            LineRole::Heading => {
                vec![(column_of(first), cells.map(|(_, text)| text).dedup().join(" "))]
            }
            _ => cells.collect(),
        };
        Some(AsideRow { cells, address: Some(self.frame.address(self.row, first)) })
    }
}
