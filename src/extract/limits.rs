//! Bounds on one file, set well above real use so that only a runaway input meets them.

use super::ExtractError;

/// A scanned report of a thousand pages takes about half of this.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// Pages of a PDF, or sheets of a workbook.
pub const MAX_PAGES: u64 = 20_000;

/// Of one table. Large surveys have some thousands, and each is two columns in the warehouse.
pub const MAX_COLUMNS: u64 = 5_000;

/// Empty cells count too. A million rows of a hundred columns fit.
pub const MAX_CELLS: u64 = 100_000_000;

/// Empty cells for each filled one, in a sheet or table of more than [`SMALL_GRID_CELLS`]. Cells
/// strewn along a diagonal would otherwise cost their number squared.
pub const MAX_EMPTY_PER_FILLED: u64 = 1_000;

/// So many cells are read in a moment, however few of them are filled.
pub const SMALL_GRID_CELLS: usize = 4_000_000;

/// A workbook or Word document once unzipped. A full sheet of thirty columns takes about 1.2 GiB.
pub const MAX_UNPACKED_BYTES: u64 = 2 << 30;

/// Text in the cells of one sheet or table. Shared strings let a small workbook hold far more
/// than its unpacked size.
pub const MAX_TEXT_BYTES: u64 = 2 << 30;

/// A web page is parsed whole, into a tree some twenty times its size.
pub const MAX_HTML_BYTES: u64 = 64 << 20;

/// The time to parse a web page grows with the square of this. Browsers stop nesting at 512.
pub const MAX_NESTED_BLOCKS: u64 = 10_000;

/// Refuses `amount` of `what` if it is over `limit`.
pub fn check(
    amount: impl TryInto<u64>,
    limit: u64,
    what: &'static str,
) -> Result<(), ExtractError> {
    match amount.try_into() {
        Ok(amount) if amount <= limit => Ok(()),
        _ => Err(ExtractError::TooLarge { what, limit }),
    }
}
