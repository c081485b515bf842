//! Rows of text as CSV and JSON.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

use crate::model::names::claim;
use crate::model::rows::{FORMULA_STARTS, Rows};
use crate::model::value::Literal;

/// Each batch has the columns.
pub fn write_csv(
    batches: impl Iterator<Item = io::Result<Rows>>,
    mut out: impl Write,
) -> io::Result<()> {
    for (index, batch) in batches.enumerate() {
        let Rows { columns, rows, .. } = batch?;
        let header = (index == 0).then(|| columns.iter().map(|of| of.name.as_str()).collect());
        let body = rows
            .iter()
            .map(|row| row.iter().map(|cell| cell.as_deref().unwrap_or_default()).collect());
        write_records(header.into_iter().chain(body), &mut out)?;
    }
    Ok(())
}

/// Text that a spreadsheet would run as a formula gets a `'` before it.
pub fn write_records<'a>(
    records: impl IntoIterator<Item = Vec<&'a str>>,
    out: impl Write,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for record in records {
        let cells: Vec<Cow<'_, str>> = record.into_iter().map(defuse).collect();
        writer.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(
            |error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            },
        )?;
    }
    writer.flush()
}

fn defuse(text: &str) -> Cow<'_, str> {
    let negative_number = || {
        text.starts_with('-')
            && (matches!(Literal::of(text), Literal::Number { .. }) || text.parse::<f64>().is_ok())
    };
    if text.starts_with(FORMULA_STARTS) && !negative_number() {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// An array of objects. Numbers keep every digit, and a repeated column name gets a suffix.
pub fn write_json(
    batches: impl Iterator<Item = io::Result<Rows>>,
    mut out: impl Write,
) -> io::Result<()> {
    let mut is_empty = true;
    out.write_all(b"[")?;
    for batch in batches {
        let (Rows { columns, rows, .. }, mut taken) = (batch?, HashSet::new());
        let keys =
            columns.iter().map(|column| serde_json::to_string(&claim(&column.name, &mut taken)));
        let keys: Vec<String> = keys.collect::<Result<_, _>>()?;
        for row in rows {
            out.write_all(if std::mem::take(&mut is_empty) { b"\n  {" } else { b",\n  {" })?;
            for (position, key, column, cell) in itertools::izip!(0.., &keys, &columns, &row) {
                let comma = if position == 0 { "" } else { ", " };
                write!(out, "{comma}{key}: {}", column.kind.json(cell.as_deref()))?;
            }
            out.write_all(b"}")?;
        }
    }
    out.write_all(if is_empty { b"]\n" } else { b"\n]\n" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::rows::{CellKind, Heading};

    fn rows(kind: CellKind, cells: [&str; 2]) -> impl Iterator<Item = io::Result<Rows>> {
        let columns = vec![Heading { name: "v".into(), kind }; 2];
        std::iter::once(Ok(Rows {
            columns,
            rows: vec![cells.map(|cell| Some(cell.to_owned())).into()],
            truncated: false,
        }))
    }

    #[test]
    fn a_formula_is_defused_and_a_negative_number_is_not() {
        let mut csv = Vec::new();
        write_csv(rows(CellKind::Text, ["-1+cmd()", "-1.5"]), &mut csv).unwrap();
        assert_eq!(csv, b"v,v\n'-1+cmd(),-1.5\n");
    }

    #[test]
    fn json_keeps_every_digit_and_every_column() {
        let mut json = Vec::new();
        write_json(rows(CellKind::Number, ["12345678901234567890.10", "NaN"]), &mut json).unwrap();
        assert_eq!(
            String::from_utf8(json).unwrap(),
            "[\n  {\"v\": 12345678901234567890.10, \"v_2\": \"NaN\"}\n]\n"
        );
    }
}
