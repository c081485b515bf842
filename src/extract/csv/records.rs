//! Splits delimited text into records.
//!
//! The `csv` crate lets a quote that is never closed swallow the rest of a file without a word,
//! and does not see a quote that follows a space. Both are common in files that people have edited.

use std::borrow::Cow;

/// A quote, at this byte offset, that opens a field and never properly closes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenQuote(pub usize);

#[derive(Debug)]
pub struct Records<'a> {
    text: &'a str,
    at: usize,
    /// `None` for a file of one column.
    separator: Option<u8>,
    fields: Vec<Cow<'a, str>>,
}

impl<'a> Records<'a> {
    /// `separator` must be ASCII.
    pub fn new(text: &'a str, separator: Option<u8>) -> Self {
        Self { text, at: 0, separator, fields: Vec::new() }
    }

    /// Where the next record starts.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The next record's fields. An empty line has one empty field.
    pub fn read(&mut self) -> Result<Option<&[Cow<'a, str>]>, OpenQuote> {
        if self.at >= self.text.len() {
            return Ok(None);
        }
        self.fields.clear();
        loop {
            let field = self.field()?;
            self.fields.push(field);
            let ending = match self.text.as_bytes()[self.at..] {
                [] => 0,
                [b'\r', b'\r', b'\n', ..] => 3,
                [b'\r', b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => 1,
                _ => {
                    self.at += 1;
                    continue;
                }
            };
            self.at += ending;
            return Ok(Some(&self.fields));
        }
    }

    /// Reads up to the next separator or line ending.
    fn field(&mut self) -> Result<Cow<'a, str>, OpenQuote> {
        let rest = &self.text[self.at..];
        let padding = rest.bytes().take_while(|&byte| byte == b' ').count();
        // `="007"` is how exporters stop a spreadsheet from dropping the zeros.
        let opening = ["\"", "=\""].into_iter().find(|quote| rest[padding..].starts_with(quote));
        if let Some(opening) = opening
            && let Some(field) = self.quoted(self.at + padding + opening.len())?
        {
            return Ok(field);
        }
        let length = rest.bytes().position(|byte| self.ends_field(byte)).unwrap_or(rest.len());
        self.at += length;
        Ok(rest[..length].into())
    }

    /// The field whose text begins at `start`, or `None` if its quotes are only part of its text,
    /// as in `"Bud" Jones`.
    fn quoted(&mut self, start: usize) -> Result<Option<Cow<'a, str>>, OpenQuote> {
        let bytes = self.text.as_bytes();
        let mut from = start;
        loop {
            let close = from + self.text[from..].find('"').ok_or(OpenQuote(start))?;
            if bytes.get(close + 1) == Some(&b'"') {
                from = close + 2;
                continue;
            }
            let inner = &self.text[start..close];
            let end = close + 1 + bytes[close + 1..].iter().take_while(|&&b| b == b' ').count();
            if bytes.get(end).is_none_or(|&byte| self.ends_field(byte)) {
                self.at = end;
                return Ok(Some(unescape(inner)));
            } else if inner.ends_with('\\') {
                from = close + 1;
            } else if inner.contains(['\n', '\r']) {
                return Err(OpenQuote(start));
            } else {
                return Ok(None);
            }
        }
    }

    fn ends_field(&self, byte: u8) -> bool {
        matches!(byte, b'\n' | b'\r') || Some(byte) == self.separator
    }
}

fn unescape(inner: &str) -> Cow<'_, str> {
    if !inner.contains(['"', '\r']) {
        return inner.into();
    }
    let escaped_quote = if inner.contains("\"\"") { "\"\"" } else { "\\\"" };
    inner.replace(escaped_quote, "\"").replace("\r\n", "\n").replace('\r', "\n").into()
}
