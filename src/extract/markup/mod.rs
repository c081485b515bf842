//! Reads formats in which tables stand among paragraphs and headings.

pub mod docx;
mod flow;
pub mod html;
mod table;
