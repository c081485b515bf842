//! What calamine does not give of an XLS file: number formats, fonts, indents, rich text, outlines
//! and hidden lines. The records are those of Microsoft's specification MS-XLS.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use calamine::{Data, Range};

use super::cells::{CellStyle, Markup, OutlineBand, Position};
use super::corrupt;
use super::notation::NumberFormat;
use crate::extract::ExtractError;
use crate::extract::runs::{Font, Runs};
use crate::extract::symbols::Symbols;
use crate::extract::units::BOLD_WEIGHT;

const FORMULA: u16 = 0x06;
const EOF: u16 = 0x0a;
const FONT: u16 = 0x31;
const CONTINUE: u16 = 0x3c;
const COL_INFO: u16 = 0x7d;
const BOUND_SHEET: u16 = 0x85;
const PALETTE: u16 = 0x92;
const FILTER_MODE: u16 = 0x9b;
const MUL_RK: u16 = 0xbd;
const XF: u16 = 0xe0;
const SST: u16 = 0xfc;
const LABEL_SST: u16 = 0xfd;
const COND_FMT: u16 = 0x1b0;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const ROW: u16 = 0x208;
const RK: u16 = 0x27e;
const FORMAT: u16 = 0x41e;
const BOF: u16 = 0x809;

/// The version of Excel 97 and later. Older files have no indents, and shorter strings.
const BIFF8: usize = 0x600;

/// The built-in formats `0%` and `0.00%`, which files do not spell out.
const PERCENT_FORMATS: [usize; 2] = [9, 10];

/// The index of the palette's first colour. Its second is white unless the file changes it.
const FIRST_COLOUR: usize = 8;

/// The records of a workbook, out of their container.
pub fn stream(bytes: &[u8]) -> Result<Vec<u8>, ExtractError> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(corrupt)?;
    let name = if file.is_stream("Workbook") { "Workbook" } else { "Book" };
    let mut stream = Vec::new();
    file.open_stream(name).and_then(|mut found| found.read_to_end(&mut stream)).map_err(corrupt)?;
    Ok(stream)
}

#[derive(Default)]
pub struct XlsBook<'a> {
    /// The stream from the start of each sheet.
    sheets: Vec<&'a [u8]>,
    fonts: Vec<Font>,
    styles: Vec<CellStyle>,
    /// For each shared string, where its font changes, in UTF-16 units, and the index of the new one.
    runs: Vec<Vec<(usize, usize)>>,
}

impl<'a> XlsBook<'a> {
    pub fn new(stream: &'a [u8]) -> Self {
        let mut book = Self::default();
        let mut notations: HashMap<_, _> =
            PERCENT_FORMATS.map(|id| (id, NumberFormat::Percent)).into();
        let (mut records, mut modern) = (records(stream).peekable(), true);
        // The colour of each font, and that of each style that has no fill.
        let (mut colours, mut unfilled, mut whites) =
            (Vec::new(), Vec::new(), vec![FIRST_COLOUR + 1]);
        while let Some((kind, data)) = records.next() {
            match kind {
                BOF => modern = data.word(0) >= BIFF8,
                BOUND_SHEET => book.sheets.push(stream.get(data.long(0)..).unwrap_or_default()),
                FONT => {
                    book.fonts.push(font(data, modern));
                    colours.push(data.word(4));
                }
                PALETTE => {
                    let entries = data.0.get(2..).unwrap_or_default().chunks(4).zip(FIRST_COLOUR..);
                    whites = entries
                        .filter(|(rgb, _)| rgb.starts_with(&[u8::MAX; 3]))
                        .map(|entry| entry.1)
                        .collect();
                }
                FORMAT => {
                    let code = if modern { data.text(4, data.word(2)) } else { data.latin(3) };
                    notations.insert(data.word(0), NumberFormat::of(&code));
                }
                XF => {
                    let colour = colours.get(font_position(data.word(0))).copied();
                    unfilled.push(colour.filter(|_| modern && data.byte(17) >> 2 == 0));
                    book.styles.push(CellStyle {
                        blank: false,
                        notation: notations.get(&data.word(2)).cloned().unwrap_or_default(),
                        font: book.font(data.word(0)),
                        indent: if modern { (data.byte(8) & 0xf) as f32 } else { 0.0 },
                    });
                }
                SST => {
                    let rest = std::iter::from_fn(|| records.next_if(|next| next.0 == CONTINUE));
                    let mut strings = Strings { current: data.0, rest: rest.map(|next| next.1.0) };
                    strings.take(8);
                    book.runs = std::iter::from_fn(|| strings.runs()).collect();
                }
                _ => {}
            }
        }
        for (style, colour) in book.styles.iter_mut().zip(unfilled) {
            style.blank = colour.is_some_and(|colour| whites.contains(&colour));
        }
        book
    }

    fn font(&self, index: usize) -> Font {
        self.fonts.get(font_position(index)).copied().unwrap_or_default()
    }

    /// The markup of the sheet that has these `values`, and the style of each cell.
    pub fn sheet(
        &self,
        index: usize,
        values: &Range<Data>,
    ) -> (Markup, HashMap<Position, &CellStyle>) {
        let (mut markup, mut styles) = (Markup::default(), HashMap::new());
        for (kind, data) in records(self.sheets.get(index).copied().unwrap_or_default()) {
            let (row, col, style) = (data.word(0), data.word(2), self.styles.get(data.word(4)));
            match kind {
                ROW => markup.rows.extend(OutlineBand::of(
                    row..row + 1,
                    data.byte(12) & 0x20 != 0,
                    data.byte(12) & 7,
                )),
                COL_INFO => {
                    let cols = data.word(0)..data.word(2) + 1;
                    markup.cols.extend(OutlineBand::of(
                        cols,
                        data.byte(8) & 1 != 0,
                        data.byte(9) & 7,
                    ));
                }
                COND_FMT => markup.painted = true,
                FILTER_MODE => markup.filtered = true,
                MUL_RK => {
                    let each = (4..data.0.len().saturating_sub(2)).step_by(6).zip(col..);
                    styles.extend(each.filter_map(|(at, col)| {
                        Some(((row, col), self.styles.get(data.word(at))?))
                    }));
                }
                NUMBER | RK | FORMULA | LABEL | LABEL_SST => {
                    styles.extend(style.map(|style| ((row, col), style)));
                }
                _ => {}
            }
            if kind == LABEL_SST
                && let Some(Data::String(text)) = values.get_value((row as u32, col as u32))
                && let Some(runs) = self.runs.get(data.long(6)).filter(|runs| !runs.is_empty())
            {
                let font = style.map(|style| style.font).unwrap_or_default();
                markup.rich.insert((row, col), self.shown(text, font, runs));
            }
        }
        (markup, styles)
    }

    fn shown(&self, text: &str, mut font: Font, changes: &[(usize, usize)]) -> String {
        let (mut runs, mut changes, mut at) = (Runs::default(), changes.iter().peekable(), 0);
        for letter in text.chars() {
            while let Some(&(_, index)) = changes.next_if(|change| change.0 <= at) {
                font = self.font(index);
            }
            runs.push(letter.encode_utf8(&mut [0; 4]), font);
            at += letter.len_utf16();
        }
        runs.take()
    }
}

/// No font has the index 4.
fn font_position(index: usize) -> usize {
    index - usize::from(index > 4)
}

fn font(data: BiffRecord, modern: bool) -> Font {
    Font {
        bold: data.word(6) >= BOLD_WEIGHT,
        raised: data.word(8) == 1,
        void: data.word(2) & 8 != 0,
        symbols: Symbols::of(&if modern { data.text(15, data.byte(14)) } else { data.latin(15) }),
    }
}

/// The kind and data of each record down to the end of the book's or the sheet's own, which may
/// have those of a chart among them.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, BiffRecord<'_>)> {
    let mut depth = 0_usize;
    std::iter::from_fn(move || {
        loop {
            let (head, rest) = stream.split_at_checked(4)?;
            let (kind, data) =
                (BiffRecord(head).word(0) as u16, rest.get(..BiffRecord(head).word(2))?);
            stream = &rest[data.len()..];
            match kind {
                BOF => depth += 1,
                EOF if depth <= 1 => return None,
                EOF => depth -= 1,
                _ => {}
            }
            if depth <= 1 {
                return Some((kind, BiffRecord(data)));
            }
        }
    })
}

/// Fields by their offsets. One that is cut off reads as zero.
#[derive(Clone, Copy)]
struct BiffRecord<'a>(&'a [u8]);

impl BiffRecord<'_> {
    fn byte(self, at: usize) -> usize {
        self.0.get(at).copied().unwrap_or(0).into()
    }

    fn word(self, at: usize) -> usize {
        self.byte(at) | self.byte(at + 1) << 8
    }

    fn long(self, at: usize) -> usize {
        self.word(at) | self.word(at + 2) << 16
    }

    /// A string of `length` letters, after a flag that says whether each takes two bytes.
    fn text(self, at: usize, length: usize) -> String {
        if self.byte(at) & 1 == 0 {
            return self.latin(at + 1).chars().take(length).collect();
        }
        let units = (at + 1..self.0.len()).step_by(2).take(length).map(|at| self.word(at) as u16);
        char::decode_utf16(units).flatten().collect()
    }

    /// The rest of the record, a letter to a byte.
    fn latin(self, at: usize) -> String {
        self.0.iter().skip(at).map(|&byte| char::from(byte)).collect()
    }
}

/// The shared strings, which run on over several records.
struct Strings<'a, I> {
    current: &'a [u8],
    rest: I,
}

impl<'a, I: Iterator<Item = &'a [u8]>> Strings<'a, I> {
    /// Passes over some bytes, and gives the number in the first four.
    fn take(&mut self, bytes: usize) -> Option<usize> {
        (0..bytes).try_fold(0, |number, index| {
            while self.current.is_empty() {
                self.current = self.rest.next()?;
            }
            let byte = usize::from(*self.current.split_off_first()?);
            Some(if index < 4 { number | byte << (8 * index) } else { number })
        })
    }

    /// Passes over the next string, and gives its changes of font.
    fn runs(&mut self) -> Option<Vec<(usize, usize)>> {
        let (mut letters, flags) = (self.take(2)?, self.take(1)?);
        let runs = self.take(if flags & 8 == 0 { 0 } else { 2 })?;
        let phonetic = self.take(if flags & 4 == 0 { 0 } else { 4 })?;
        let mut width = 1 + (flags & 1);
        loop {
            let here = letters.min(self.current.len() / width);
            (self.current, letters) = (&self.current[here * width..], letters - here);
            if letters == 0 {
                break;
            }
            // Each record says anew how wide the letters are.
            self.current = self.rest.next()?;
            width = 1 + (self.take(1)? & 1);
        }
        let runs = (0..runs).map(|_| Some((self.take(2)?, self.take(2)?))).collect();
        self.take(phonetic).and(runs)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::extract::fixtures::{read, rows};

    fn words(words: &[u16]) -> Vec<u8> {
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn record(kind: u16, data: &[&[u8]]) -> Vec<u8> {
        let data = data.concat();
        [words(&[kind, data.len() as u16]), data].concat()
    }

    /// Style 1 is a percentage, 2 a code, 3 indented and 4 white. Font 1 is raised.
    fn workbook(cells: &[Vec<u8>]) -> Vec<u8> {
        let font =
            |colour, script| record(FONT, &[&words(&[200, 0, colour, 400, script, 0, 0, 0])]);
        let style = |font, format, indent| {
            record(XF, &[&words(&[font, format, 0, 0, indent, 0, 0, 0, 0, 0])])
        };
        let start = |kind| record(BOF, &[&words(&[0x600, kind, 0, 0, 0, 0, 0, 0])]);
        let book = |sheet_at: u16| {
            [
                start(5),
                font(8, 0),
                font(8, 1),
                font(9, 0),
                record(FORMAT, &[&words(&[164, 4]), b"\x000000"]),
                style(0, 0, 0),
                style(0, 10, 0),
                style(0, 164, 0),
                style(0, 0, 2),
                style(2, 0, 0),
                record(BOUND_SHEET, &[&words(&[sheet_at, 0, 0]), b"\x01\0S"]),
                // "Ayr", and "7501" over two records with its last digit raised.
                record(SST, &[&words(&[2, 0, 2, 0, 3]), b"\0Ayr", &words(&[4]), b"\x08\x01\x0075"]),
                record(CONTINUE, &[b"\x0001", &words(&[3, 1])]),
                record(EOF, &[]),
            ]
            .concat()
        };
        let stream = [book(book(0).len() as u16), start(0x10), cells.concat(), record(EOF, &[])];
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        file.create_stream("Workbook").unwrap().write_all(&stream.concat()).unwrap();
        file.into_inner().into_inner()
    }

    #[test]
    fn formats_indents_rich_text_and_hidden_cells_are_those_of_any_workbook() {
        let number = |col, style, value: f64| {
            record(NUMBER, &[&words(&[0, col, style]), &value.to_le_bytes()])
        };
        let shared = |col, style, index| record(LABEL_SST, &[&words(&[0, col, style, index, 0])]);
        let file = workbook(&[
            record(COL_INFO, &[&words(&[1, 1, 0, 0, 1, 0])]),
            shared(0, 3, 0),
            number(1, 0, 9.0),
            number(2, 1, 0.125),
            number(3, 2, 42.0),
            shared(4, 0, 1),
            number(5, 4, 8.0),
        ]);
        let found = read("a", file).unwrap();
        assert_eq!(rows(&found.grids[0]), ["Ayr|12.5%|0042|750¹"]);
        assert_eq!((found.grids[0].row_styles[0].indent, found.diagnostics.len()), (2.0, 2));
    }
}
