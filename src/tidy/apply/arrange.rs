//! Keeps the lines that are data, each with the headings above it, and sets the others apart.

use itertools::Itertools;

use super::Body;
use crate::model::table::{SetApart, SetApartKind};
use crate::tidy::draft::{Draft, Field, Origin, distinct_names};
use crate::tidy::layout::Layout;
use crate::tidy::values::FormatKind;

/// The name of the column that carries the outermost headings. Those of inner ones are numbered.
const HEADING: &str = "heading";

impl Body {
    pub fn arrange(mut self, layout: &Layout) -> Draft {
        let rows = layout.data_lines().collect_vec();
        // A named column stays even when empty, so that the table keeps its family.
        let is_used = |field: &Field| {
            !field.header.tiers.is_empty()
                || rows
                    .iter()
                    .any(|&row| !field.values[row].is_empty() || !field.printed[row].is_empty())
        };
        let used = self.draft.fields.iter().map(is_used).collect_vec();
        let kept = self.draft.fields.iter_mut().zip(&used).filter(|(_, used)| **used);
        for (index, (field, _)) in kept.enumerate().filter(|(_, (field, _))| field.name.is_empty())
        {
            field.name = format!("column_{}", index + 1);
        }
        let names = distinct_names(&self.draft.fields);
        let apart = layout.lines.iter().enumerate();
        let apart = apart.filter_map(|(index, line)| {
            Some(self.set_apart(index, line.role.set_apart_as()?, &names))
        });
        let (set_apart, headings) = (apart.collect(), self.headings(layout, &rows));

        let mut draft = Draft { set_apart, ..self.draft };
        let mut used = used.into_iter();
        draft.fields.retain(|_| used.next() == Some(true));
        if rows.len() < draft.rows() {
            draft.select(&rows);
        }
        draft.fields.splice(..0, headings);
        draft
    }

    /// A field for each depth of heading.
    fn headings(&self, layout: &Layout, rows: &[usize]) -> Vec<Field> {
        let above = |&row: &usize| layout.heads(row);
        let depth = rows.iter().map(|row| above(row).count()).max().unwrap_or(0);
        let field = |level: usize| {
            let name =
                if level == 0 { HEADING.to_owned() } else { format!("{HEADING}_{}", level + 1) };
            let mut field = Field::derived(&name, "Heading", Origin::Headings);
            for heads in rows.iter().map(above) {
                let head = heads
                    .clone()
                    .count()
                    .checked_sub(level + 1)
                    .and_then(|up| heads.clone().nth(up));
                let (text, address) = head.map_or(("", None), |head| self.label(head));
                field.push(text, text, address);
            }
            field
        };
        (0..depth).map(field).collect()
    }

    fn set_apart(&self, line: usize, kind: SetApartKind, names: &[String]) -> SetApart {
        let asides = self.asides.get(&line).into_iter().flat_map(|aside| &aside.cells);
        let asides = asides.map(|(column, text)| (*column, &**text, &**text));
        let fields = self.draft.fields.iter().enumerate();
        let own = fields.map(|(column, field)| (column, &field.printed[line], &field.values[line]));
        let all = asides.merge(own.filter(|(_, printed, _)| !printed.is_empty())).collect_vec();
        // Past its labels, any cell under a column of values is one of them, if only a unit.
        let is_cell = |&(index, &(column, ..)): &(usize, &(usize, &str, &str))| {
            let field = &self.draft.fields[column];
            field.number(line).is_some() && field.kind() == FormatKind::Number
                || index > 0 && matches!(field.kind(), FormatKind::Number | FormatKind::Date)
        };
        let (cells, labels): (Vec<_>, Vec<_>) = all.iter().enumerate().partition(is_cell);
        let cell = |(_, &(column, _, value)): (usize, &(usize, &str, &str))| {
            (names[column].clone(), value.to_owned())
        };
        SetApart {
            kind,
            page: self.draft.pages[line],
            text: all.iter().map(|(_, printed, _)| printed).join(" | "),
            label: labels.iter().map(|(_, (_, printed, _))| printed).dedup().join(" "),
            cells: cells.into_iter().map(cell).filter(|(_, value)| !value.is_empty()).collect(),
        }
    }
}
