//! Splits delimited text into records.
//!
//! The `csv` crate lets a quote that is never closed swallow the rest of a file without a word,
//! and does not see a quote that follows a space. Both are common in files that people have edited.

use std::borrow::Cow;

/// How a file writes its fields. The separator and the quote are ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CsvDialect {
    /// `None` for a file of one column.
    pub separator: Option<u8>,
    pub quote: u8,
    /// A backslash takes the meaning from a separator, a quote or another backslash.
    pub escapes: bool,
}

#[derive(Debug)]
pub struct Records<'a> {
    text: &'a str,
    at: usize,
    dialect: CsvDialect,
    fields: Vec<Cow<'a, str>>,
    /// The offsets of the quotes that opened a field and never closed it, and so were read as text.
    pub strays: Vec<usize>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, dialect: CsvDialect) -> Self {
        Self { text, at: 0, dialect, fields: Vec::new(), strays: Vec::new() }
    }

    /// Where the next record starts.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// Those of the record that was read last.
    pub fn fields(&self) -> &[Cow<'a, str>] {
        &self.fields
    }

    /// The next record's fields. An empty line has one empty field.
    pub fn read(&mut self) -> Option<&[Cow<'a, str>]> {
        if self.at >= self.text.len() {
            return None;
        }
        self.fields.clear();
        loop {
            let field = self.field();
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
            return Some(&self.fields);
        }
    }

    /// Reads up to the next separator or line ending.
    fn field(&mut self) -> Cow<'a, str> {
        let rest = &self.text.as_bytes()[self.at..];
        let padding = rest.iter().take_while(|&&byte| self.is_padding(byte)).count();
        // `="007"` is how exporters stop a spreadsheet from dropping the zeros.
        let opening = padding + usize::from(rest.get(padding) == Some(&b'='));
        if rest.get(opening) == Some(&self.dialect.quote)
            && let Some(field) = self.quoted(self.at + opening + 1)
        {
            return field;
        }
        let end = self.find(self.at, |byte| self.ends_field(byte)).unwrap_or(self.text.len());
        let field = &self.text[std::mem::replace(&mut self.at, end)..end];
        if self.dialect.escapes { self.unescape(field) } else { field.into() }
    }

    /// The field whose text begins at `start`, or `None` if its quote is only part of its text,
    /// as in `"Bud" Jones`.
    fn quoted(&mut self, start: usize) -> Option<Cow<'a, str>> {
        let (bytes, quote) = (self.text.as_bytes(), self.dialect.quote);
        let mut from = start;
        while let Some(close) = self.find(from, |byte| byte == quote) {
            if bytes.get(close + 1) == Some(&quote) {
                from = close + 2;
                continue;
            }
            let inner = &self.text[start..close];
            let end =
                close + 1 + bytes[close + 1..].iter().take_while(|&&b| self.is_padding(b)).count();
            if bytes.get(end).is_none_or(|&byte| self.ends_field(byte)) {
                if self.lies_between_dittos(inner.as_bytes()) {
                    return None;
                }
                self.at = end;
                return Some(self.unescape(inner));
            } else if inner.ends_with('\\')
                || quote == b'\''
                    && bytes[end].is_ascii_alphabetic()
                    && !self.ends_field(bytes[close - 1])
            {
                from = close + 1;
            } else if inner.contains(['\n', '\r']) {
                break;
            } else {
                return None;
            }
        }
        let stands_alone = bytes.get(start).is_none_or(|&byte| self.ends_field(byte));
        self.strays.extend((!stands_alone).then_some(start));
        None
    }

    /// Whether this is no field's text, but the rest of two rows that each have a lone `"`.
    fn lies_between_dittos(&self, inner: &[u8]) -> bool {
        let [first, .., last] = *inner else { return false };
        self.ends_field(first)
            && self.ends_field(last)
            && [Some(first), Some(last)].contains(&self.dialect.separator)
            && inner.iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    /// The first byte from `from` on that is `wanted` and not escaped.
    fn find(&self, mut from: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
        let (bytes, escapes) = (self.text.as_bytes(), self.dialect.escapes);
        loop {
            from += bytes.get(from..)?.iter().position(|&b| wanted(b) || escapes && b == b'\\')?;
            if bytes[from] != b'\\' {
                return Some(from);
            }
            from += 1 + usize::from(bytes.get(from + 1).is_some_and(|&next| self.is_special(next)));
        }
    }

    fn ends_field(&self, byte: u8) -> bool {
        matches!(byte, b'\n' | b'\r') || Some(byte) == self.dialect.separator
    }

    fn is_padding(&self, byte: u8) -> bool {
        byte == b' ' && !self.ends_field(byte)
    }

    fn is_special(&self, byte: u8) -> bool {
        byte == b'\\' || byte == self.dialect.quote || Some(byte) == self.dialect.separator
    }

    fn unescape(&self, field: &'a str) -> Cow<'a, str> {
        let CsvDialect { quote, escapes, .. } = self.dialect;
        if !field.bytes().any(|byte| byte == quote || byte == b'\r' || escapes && byte == b'\\') {
            return field.into();
        }
        let (mut text, mut letters) =
            (String::with_capacity(field.len()), field.chars().peekable());
        let quote = char::from(quote);
        // A file that otherwise has no escapes may still have a `\"`.
        let is_doubled = field.contains(&String::from_iter([quote; 2]));
        while let Some(letter) = letters.next() {
            let meant = letters.next_if(|&next| match letter {
                '\\' if escapes => u8::try_from(next).is_ok_and(|next| self.is_special(next)),
                '\\' => next == quote && !is_doubled,
                '\r' => next == '\n',
                _ => letter == quote && next == quote,
            });
            text.push(meant.unwrap_or(if letter == '\r' { '\n' } else { letter }));
        }
        text.into()
    }
}
