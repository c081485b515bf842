//! Reads workbooks: XLSX, XLSB, XLS and ODS. Each sheet is a page.

mod cells;
mod excel;
mod notation;
mod ods;
mod print;
#[cfg(test)]
mod tests;
mod xls;
mod xlsx;

use self::cells::SheetCells;
use super::{ExtractError, OnProgress, PageProgress, limits};
use crate::model::diagnostic::Diagnostic;
use crate::model::grid::{Extraction, SourceKind};
use crate::vocabulary::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workbook {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

enum SheetKind {
    Shown(Box<SheetCells>),
    Hidden,
    /// A chart, a dialogue or a macro.
    Other,
}

/// Takes each sheet in turn, with its name.
type Visit<'a> = &'a mut dyn FnMut(&str, SheetKind) -> Result<(), ExtractError>;

pub fn read(
    format: Workbook,
    bytes: &[u8],
    report: OnProgress,
) -> Result<Extraction, ExtractError> {
    let mut found = Extraction { pages: 0, ..super::unpaged(SourceKind::Sheet, None, Vec::new()) };
    let mut total_cells = 0;
    let mut add = |name: &str, sheet| {
        found.pages += 1;
        limits::check(found.pages, limits::MAX_PAGES, "sheets")?;
        match sheet {
            SheetKind::Shown(cells) => {
                for mut grid in cells.into_grids(name, found.pages, &mut found.diagnostics)? {
                    total_cells += grid.cells.len();
                    grid.section = section(name);
                    found.grids.push(grid);
                }
            }
            SheetKind::Hidden => found
                .diagnostics
                .push(Diagnostic::remark(format!("sheet {name:?} is hidden and was not read"))),
            SheetKind::Other => {}
        }
        report(PageProgress::BUSY);
        limits::check(total_cells, limits::MAX_CELLS, "cells")
    };
    match format {
        Workbook::Xlsx => excel::read_xlsx(bytes, report, &mut add)?,
        Workbook::Xlsb => excel::read_xlsb(bytes, report, &mut add)?,
        Workbook::Xls => excel::read_xls(bytes, report, &mut add)?,
        Workbook::Ods => ods::read(bytes, report, &mut add)?,
    }
    Ok(found)
}

/// A sheet's name, if someone chose it.
fn section(name: &str) -> Option<String> {
    let stem = name.trim_end_matches(|c: char| !c.is_alphabetic());
    (!Term::Sheet.is(stem)).then(|| name.trim().to_owned())
}

fn corrupt(cause: impl ToString) -> ExtractError {
    ExtractError::corrupt("workbook", cause)
}
