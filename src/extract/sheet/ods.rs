//! The merged cells of an OpenDocument spreadsheet, which calamine does not give.

use quick_xml::events::Event;

use crate::extract::ExtractError;
use crate::extract::package::{self, Source, count_attribute};
use crate::model::grid::Span;

/// The merged cells of each sheet, in order.
pub fn spans(source: Source) -> Result<Vec<Vec<Span>>, ExtractError> {
    let sheets = package::parse_part(source, "content.xml", |mut xml| {
        let mut sheets: Vec<Vec<Span>> = Vec::new();
        let (mut row, mut next_row, mut col) = (0, 0, 0);
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            let element = match xml.read_event_into(&mut buffer).map_err(super::corrupt)? {
                Event::Start(element) => element,
                Event::Eof => return Ok(sheets),
                _ => continue,
            };
            let count = |name| count_attribute(&element, name).unwrap_or(1);
            match element.local_name().as_ref() {
                "table" => {
                    sheets.push(Vec::new());
                    next_row = 0;
                }
                "table-row" => {
                    (row, col) = (next_row, 0);
                    next_row += count("number-rows-repeated");
                }
                "table-cell" | "covered-table-cell" => {
                    let (rows, cols) =
                        (count("number-rows-spanned"), count("number-columns-spanned"));
                    if let Some(spans) = sheets.last_mut().filter(|_| rows > 1 || cols > 1) {
                        spans.push(Span { row, col, rows, cols });
                    }
                    col += count("number-columns-repeated");
                }
                _ => {}
            }
        }
    })?;
    Ok(sheets.unwrap_or_default())
}
