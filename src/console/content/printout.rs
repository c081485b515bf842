//! A printed table, fetched for a pointer and drawn with what each row was taken for.

use std::sync::Arc;

use ratatui::layout::{Alignment, Position};
use ratatui::text::Span;
use strata_widgets::text::grouped;
use strata_widgets::{Facsimile, Motion, PrintCell, PrintRow, Prose, Theme};

use super::pane::PaneContent;
use crate::console::canvas::PaneCanvas;
use crate::console::context::UiContext;
use crate::model::correction::RowRole;
use crate::model::grid::SourceKind;
use crate::model::ids::Version;
use crate::model::printout::{Pointer, PrintedRow, Printout, Traced};
use crate::model::words::word;

/// Cells of indent for each em.
const INDENT: u16 = 2;

#[derive(Default)]
pub struct PrintoutViewer {
    /// What is sought, and the version of the views when that was last asked for.
    asked: Option<(Pointer, Option<Version>)>,
    answer: Option<Result<Arc<Traced>, String>>,
    /// Made of the answer when that is first seen, with the number of rows that it has above the grid's.
    drawn: Option<(Facsimile, usize)>,
}

impl PrintoutViewer {
    /// What was shown for another pointer is dropped at once.
    pub fn point(&mut self, pointer: Option<Pointer>) {
        if self.asked.as_ref().map(|(asked, _)| asked) != pointer.as_ref() {
            *self = Self { asked: pointer.map(|pointer| (pointer, None)), ..Self::default() };
        }
    }

    /// As [`Self::point`], but what is shown stays until the answer comes.
    pub fn turn_to(&mut self, pointer: Pointer) {
        self.asked = Some((pointer, None));
    }

    /// The pointer to ask for, at first and whenever the views have changed.
    pub fn sync(&mut self, ui: UiContext) -> Option<Pointer> {
        if let (None, Some(Ok(traced))) = (&self.drawn, &self.answer) {
            self.drawn = Some(facsimile(&traced.printout, ui.theme));
        }
        let (pointer, then) = self.asked.as_mut()?;
        let now = Some(ui.state.kb.published);
        (std::mem::replace(then, now) != now).then(|| pointer.clone())
    }

    /// Whether it has been answered, and the views have changed since.
    pub fn is_outdated(&self, ui: UiContext) -> bool {
        self.asked
            .as_ref()
            .is_some_and(|(_, then)| then.is_some_and(|then| then != ui.state.kb.published))
    }

    pub fn receive(&mut self, pointer: &Pointer, answer: &Result<Arc<Traced>, String>) {
        if self.asked.as_ref().is_some_and(|(asked, _)| asked == pointer)
            && self.answer.as_ref() != Some(answer)
        {
            (self.answer, self.drawn) = (Some(answer.clone()), None);
        }
    }

    /// Its printout has the cursor where it is now.
    pub fn traced(&self) -> Option<&Traced> {
        self.answer.as_ref()?.as_deref().ok()
    }

    /// Leads to the cell under the cursor.
    pub fn pointer(&self) -> Option<Pointer> {
        self.traced().map(|traced| Pointer::Within(traced.document.clone(), traced.printout.spot()))
    }

    /// The cells that it would take across and down, if it has arrived.
    pub fn size(&self) -> Option<(u16, u16)> {
        self.drawn.as_ref().map(|(facsimile, _)| facsimile.size())
    }

    /// Such as `pay.pdf, page 4`.
    pub fn title(&self) -> String {
        let place = |traced: &Traced| {
            traced.printout.place().map(|place| format!(", {place}")).unwrap_or_default()
        };
        self.traced().map(|traced| format!("{}{}", traced.name, place(traced))).unwrap_or_default()
    }

    pub fn draw(&mut self, canvas: &mut PaneCanvas) {
        let theme = canvas.ui.theme;
        match (&self.answer, &mut self.drawn) {
            (Some(Ok(traced)), _) if traced.printout.rows.is_empty() => {
                canvas.explain("No text is printed outside its tables.")
            }
            (Some(Ok(traced)), Some((facsimile, _))) => {
                if let Some(caption) = &traced.printout.caption {
                    canvas.lead(Prose::default().line(theme.strong(caption)));
                }
                facsimile.draw(
                    theme,
                    canvas.focused || traced.printout.marked,
                    canvas.area,
                    canvas.buf,
                );
            }
            (Some(Err(cause)), _) => canvas.explain(cause),
            _ => canvas.explain(if self.asked.is_some() {
                "Loading…"
            } else {
                "Nothing is selected."
            }),
        }
    }

    fn move_cursor(&mut self, change: impl FnOnce(&mut Facsimile)) {
        let (Some((facsimile, above)), Some(Ok(traced))) = (&mut self.drawn, &mut self.answer)
        else {
            return;
        };
        change(facsimile);
        while facsimile.selected().0 < *above {
            facsimile.step(Motion::Down);
        }
        let (printout, (row, column)) = (&mut Arc::make_mut(traced).printout, facsimile.selected());
        printout.marked &= printout.cursor == (row - *above, column);
        printout.cursor = (row - *above, column);
    }
}

impl PaneContent for PrintoutViewer {
    fn step(&mut self, motion: Motion) {
        self.move_cursor(|facsimile| facsimile.step(motion));
    }

    fn click(&mut self, position: Position) {
        self.move_cursor(|facsimile| facsimile.click(position));
    }

    fn position(&self) -> String {
        let Some(Printout { rows, cursor, height, .. }) =
            self.traced().map(|traced| &traced.printout)
        else {
            return String::new();
        };
        let place = |row: &PrintedRow| {
            format!("row {} of {}", grouped(row.index as u64 + 1), grouped(*height as u64))
        };
        rows.get(cursor.0).map(place).unwrap_or_default()
    }
}

/// Above a sheet's rows go its letters, and above rows that have no header here their table's.
fn facsimile(printout: &Printout, theme: &Theme) -> (Facsimile, usize) {
    let columns = printout.rows.first().map_or(0, |row| row.cells.len());
    let aligns: Vec<Alignment> = (0..columns).map(|col| alignment(printout, col)).collect();
    let guide = |texts: Vec<String>| {
        let cell = |(column, text)| PrintCell {
            column,
            reach: 1,
            indent: 0,
            align: aligns[column],
            text: theme.muted(text),
        };
        PrintRow {
            cells: texts.into_iter().take(columns).enumerate().map(cell).collect(),
            is_header: true,
            ..PrintRow::default()
        }
    };
    let is_headed = printout.rows.iter().any(|row| row.role == Some(RowRole::Header));
    let headers = printout.table.as_ref().filter(|_| !is_headed).map(|table| {
        let header = |place: &Option<usize>| {
            place.map(|at| table.columns[at].key.header.clone()).unwrap_or_default()
        };
        table.places.iter().map(header).collect::<Vec<_>>()
    });
    let guides = printout
        .letters
        .clone()
        .into_iter()
        .chain(headers.filter(|all| all.iter().any(|text| !text.is_empty())));
    let mut rows: Vec<PrintRow> = guides.map(guide).collect();
    let above = rows.len();
    rows.extend(printout.rows.iter().map(|row| print_row(row, printout, &aligns, theme)));
    (Facsimile::new(rows, columns, (printout.cursor.0 + above, printout.cursor.1)), above)
}

/// Figures stand to the right of their column.
fn alignment(printout: &Printout, col: usize) -> Alignment {
    let data = printout.rows.iter().filter(|row| row.role.is_none_or(|role| role == RowRole::Data));
    let filled = data.map(|row| &row.cells[col]).filter(|cell| !cell.is_empty());
    let figures = filled.clone().filter(|cell| !cell.contains(char::is_alphabetic)).count();
    if col > 0 && 2 * figures > filled.count() { Alignment::Right } else { Alignment::Left }
}

fn print_row(
    row: &PrintedRow,
    printout: &Printout,
    aligns: &[Alignment],
    theme: &Theme,
) -> PrintRow {
    let style = match row.role {
        None if printout.table.is_some() => theme.muted,
        None | Some(RowRole::Data) => theme.text,
        Some(RowRole::Title) => theme.strong,
        Some(RowRole::Header) => theme.heading,
        Some(RowRole::Heading) => theme.accent,
        Some(RowRole::Total) => theme.warning,
        Some(RowRole::Note) => theme.muted,
    };
    let set = |col: usize| row.corrected.iter().find(|(of, _)| *of == col).map(|(_, text)| text);
    let filled: Vec<usize> = (0..row.cells.len())
        .filter(|&col| !row.cells[col].is_empty() || set(col).is_some())
        .collect();
    let runs_on = matches!(row.role, Some(RowRole::Title | RowRole::Heading | RowRole::Note));
    let cell = |(nth, &column): (usize, &usize)| {
        let free = filled.get(nth + 1).unwrap_or(&row.cells.len()) - column;
        let merged =
            row.spans.iter().find(|span| span.start == column).map(|span| span.len().min(free));
        let reach = if runs_on { free } else { merged.unwrap_or(1) };
        PrintCell {
            column,
            reach,
            indent: if nth == 0 && aligns[column] == Alignment::Left {
                u16::from(row.indent) * INDENT
            } else {
                0
            },
            align: match row.role {
                _ if reach == 1 => aligns[column],
                Some(RowRole::Header) if column > 0 => Alignment::Center,
                _ => Alignment::Left,
            },
            text: match set(column) {
                Some(text) => theme.good(format!("{} → {text}", row.cells[column])),
                None => Span::styled(row.cells[column].clone(), style),
            },
        }
    };
    let role =
        row.role.filter(|role| *role != RowRole::Data).map(|role| word(&role)).unwrap_or_default();
    let digits = printout.rows.last().map_or(0, |last| last.number.to_string().len());
    let margin = match printout.kind {
        SourceKind::Pdf => role,
        _ => format!("{:>digits$} {role}", row.number),
    };
    PrintRow {
        margin: theme.muted(margin),
        cells: filled.iter().enumerate().map(cell).collect(),
        is_header: row.role == Some(RowRole::Header),
    }
}
