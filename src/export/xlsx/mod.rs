//! A workbook for Excel: its contents, a sheet per table, and what each column means.

mod cell;
mod names;
mod sheets;
mod survey;
mod table;

use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use itertools::Itertools;
use rust_xlsxwriter::{DocProperties, Url, Workbook};

use self::names::SheetNames;
use self::sheets::{ROWS_PER_SHEET, SheetShare, Sheets};
use self::survey::TableSurvey;
pub use self::table::ExportedTable;
use crate::model::rows::{ColumnType, Row, TypedColumn};
use crate::model::words::gist;
use crate::store::warehouse::Scratch;

const CONTENTS: &str = "Contents";
const COLUMNS: &str = "Columns";

/// How much of a description or a query the contents give.
const DESCRIPTION_CHARS: usize = 2_000;
/// A sheet of 4 GB needs ZIP64, which some programs cannot read. This leaves a margin for escapes.
const ZIP64_BYTES: u64 = 1 << 30;

/// A table that has been measured, and given its sheets.
struct Planned<'a> {
    table: &'a ExportedTable,
    survey: TableSurvey,
    shares: Vec<SheetShare>,
}

/// Every table is measured first, so that one that does not fit is refused before the slow work.
pub fn write(
    title: &str,
    tables: &[ExportedTable],
    workshop: &Path,
    file: &Path,
    remark: impl Fn(&str),
) -> Result<()> {
    let (scratch, mut names) = (Scratch::open(workshop)?, SheetNames::default());
    let [contents_sheet, columns_sheet] = [CONTENTS, COLUMNS].map(|name| names.claim(name));
    let plan = tables.iter().map(|table| -> Result<_> {
        let mut survey = TableSurvey::new(&table.name, scratch.columns(&table.parquet)?)?;
        scratch.each_row(&table.parquet, |row| survey.add(&row))?;
        Ok(Planned { table, shares: SheetShare::all(&table.name, survey.rows, &mut names), survey })
    });
    let plan: Vec<Planned<'_>> = plan.try_collect()?;
    require_room(workshop, plan.iter().map(|planned| planned.survey.bytes).sum())?;

    let mut book = Workbook::new();
    book.set_tempdir(workshop)?.set_properties(&DocProperties::new().set_title(title));
    book.use_zip_large_file(plan.iter().any(|planned| planned.survey.bytes > ZIP64_BYTES));
    add_contents(&mut book, contents_sheet, title, &plan, &columns_sheet)?;
    for Planned { table, survey, shares } in &plan {
        if shares.len() > 1 {
            remark(&format!(
                "{} has {} rows and a sheet holds {ROWS_PER_SHEET}, so it continues on {}",
                table.name,
                survey.rows,
                shares[1..].iter().map(|share| &share.sheet).join(", ")
            ));
        }
        let mut sheets = Sheets::add(&mut book, survey, shares)?;
        scratch.each_row(&table.parquet, |row| sheets.push(&row))?;
    }
    add_columns(&mut book, columns_sheet, &plan)?;
    Ok(book.save(file)?)
}

/// The library panics if the disk fills up under a sheet.
fn require_room(folder: &Path, bytes: u64) -> Result<()> {
    let disk = rustix::fs::statvfs(folder)?;
    // Some network file systems give no size at all.
    let has_room = disk.f_blocks == 0 || disk.f_bavail.saturating_mul(disk.f_frsize) >= bytes;
    ensure!(
        has_room,
        "making it takes about {} MB, and the disk has less",
        bytes.div_ceil(1 << 20)
    );
    Ok(())
}

fn add_contents(
    book: &mut Workbook,
    sheet: String,
    title: &str,
    plan: &[Planned<'_>],
    columns_sheet: &str,
) -> Result<()> {
    let entries = plan.iter().flat_map(|Planned { table, survey, shares }| {
        shares.iter().map(|SheetShare { sheet, before, rows }| {
            let mut about = gist(&table.description, DESCRIPTION_CHARS);
            if *rows < survey.rows {
                about =
                    format!("Rows {} to {} of {}. {about}", before + 1, before + rows, survey.rows);
            }
            [sheet.clone(), table.name.clone(), rows.to_string(), about]
        })
    });
    let columns: usize = plan.iter().map(|planned| planned.survey.columns.len()).sum();
    let last = [columns_sheet, "", &columns.to_string(), "What each column of these sheets means"];
    let entries = entries.chain([last.map(str::to_owned)]).collect_vec();

    let (text, count) = (ColumnType::Text, ColumnType::Exact { decimals: 0 });
    let header = [("Sheet", text), ("View", text), ("Rows", count), ("Holds", text)];
    add_list(book, sheet, header, &entries)?;
    let contents = book.worksheet_from_index(0)?;
    for ([sheet, ..], line) in entries.iter().zip(1..) {
        contents.write_url(line, 0, Url::new(format!("internal:'{sheet}'!A1")).set_text(sheet))?;
    }
    let made = format!("From the knowledgebase {title}");
    contents.write_string(u32::try_from(entries.len())? + 2, 0, made)?;
    Ok(())
}

fn add_columns(book: &mut Workbook, sheet: String, plan: &[Planned<'_>]) -> Result<()> {
    let entries = plan.iter().flat_map(|Planned { table, survey, .. }| {
        survey.columns.iter().map(|TypedColumn { name, column_type }| {
            [&table.name, name, column_type.word(), table.meaning(name)].map(str::to_owned)
        })
    });
    let header = ["View", "Column", "Type", "Meaning"].map(|name| (name, ColumnType::Text));
    add_list(book, sheet, header, &entries.collect_vec())
}

/// A sheet of the workbook's own, which looks like a table's.
fn add_list<const N: usize>(
    book: &mut Workbook,
    sheet: String,
    header: [(&str, ColumnType); N],
    entries: &[[String; N]],
) -> Result<()> {
    let columns = header.map(|(name, column_type)| TypedColumn { name: name.into(), column_type });
    let rows: Vec<Row> = entries.iter().map(|entry| entry.clone().map(Some).into()).collect();
    let mut survey = TableSurvey::new(&sheet, columns.into())?;
    rows.iter().try_for_each(|row| survey.add(row))?;
    let share = SheetShare { sheet, before: 0, rows: rows.len() };
    let mut sheets = Sheets::in_memory(book, &survey, share)?;
    rows.iter().try_for_each(|row| sheets.push(row))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workbook_that_the_disk_cannot_hold_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        assert!(require_room(folder.path(), 1).is_ok());
        assert!(require_room(folder.path(), u64::MAX).is_err());
    }
}
