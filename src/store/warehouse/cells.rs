//! A result's cells as text. Lists, structs, maps and unions are written as JSON.

use duckdb::arrow::array::{Array, ArrayRef, AsArray, RecordBatch, make_array};
use duckdb::arrow::datatypes::DataType;
use duckdb::arrow::error::ArrowError;
use duckdb::arrow::util::display::{ArrayFormatter, FormatOptions};
use itertools::Itertools;

use crate::model::rows::{CellKind, Row};

const OPTIONS: FormatOptions<'_> = FormatOptions::new().with_timestamp_format(Some("%F %T%.f"));

pub fn kind_of(data_type: &DataType) -> CellKind {
    match data_type {
        DataType::Boolean => CellKind::Boolean,
        numeric if numeric.is_numeric() => CellKind::Number,
        nested if nested.is_nested() => CellKind::Nested,
        _ => CellKind::Text,
    }
}

pub fn rows(batch: &RecordBatch) -> Result<Vec<Row>, ArrowError> {
    let mut rows = vec![Row::new(); batch.num_rows()];
    for array in batch.columns() {
        rows.iter_mut().zip(texts(array)?).for_each(|(row, cell)| row.push(cell));
    }
    Ok(rows)
}

pub fn texts(array: &ArrayRef) -> Result<Vec<Option<String>>, ArrowError> {
    // A zoned time is an instant in UTC; without a zone it needs no time zone database.
    if let DataType::Timestamp(unit, Some(_)) = array.data_type() {
        let unzoned = array.to_data().into_builder().data_type(DataType::Timestamp(*unit, None));
        return texts(&make_array(unzoned.build()?));
    }
    let is_nested = array.data_type().is_nested();
    let formatter = (!is_nested).then(|| ArrayFormatter::try_new(array, &OPTIONS)).transpose()?;
    let nulls = array.logical_nulls();
    let text = |index| match &formatter {
        _ if nulls.as_ref().is_some_and(|nulls| nulls.is_null(index)) => Ok(None),
        Some(formatter) => formatter.value(index).try_to_string().map(Some),
        None => nested(array, index).map(Some),
    };
    (0..array.len()).map(text).collect()
}

fn nested(array: &ArrayRef, index: usize) -> Result<String, ArrowError> {
    let list = |items: ArrayRef| Ok(format!("[{}]", values(&items)?.join(", ")));
    let members: Vec<(String, String)> = match array.data_type() {
        DataType::List(_) => return list(array.as_list::<i32>().value(index)),
        DataType::FixedSizeList(..) => return list(array.as_fixed_size_list().value(index)),
        DataType::Struct(fields) => {
            let cells = array.as_struct().columns().iter().map(|column| column.slice(index, 1));
            let cells: Vec<String> = cells.map(|cell| values(&cell)).flatten_ok().try_collect()?;
            fields.iter().map(|field| field.name().clone()).zip(cells).collect()
        }
        DataType::Map(..) => {
            let entries = array.as_map().value(index);
            let keys = texts(entries.column(0))?.into_iter().map(Option::unwrap_or_default);
            keys.zip(values(entries.column(1))?).collect()
        }
        DataType::Union(fields, _) => {
            let union = array.as_union();
            let tags = fields.iter().filter(|(id, _)| *id == union.type_id(index));
            tags.map(|(_, field)| field.name().clone()).zip(values(&union.value(index))?).collect()
        }
        other => return Err(ArrowError::NotYetImplemented(format!("showing a {other}"))),
    };
    let mut members =
        members.iter().map(|(key, value)| format!("{}: {value}", CellKind::Text.json(Some(key))));
    Ok(format!("{{{}}}", members.join(", ")))
}

/// Each of an array's values as JSON.
fn values(array: &ArrayRef) -> Result<Vec<String>, ArrowError> {
    let kind = kind_of(array.data_type());
    Ok(texts(array)?.iter().map(|text| kind.json(text.as_deref()).into_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_values_are_json_at_any_depth() {
        let db = duckdb::Connection::open_in_memory().unwrap();
        for (value, json) in [
            ("['a, b', NULL, 'NULL', '\"']", r#"["a, b", null, "NULL", "\""]"#),
            ("[12345678901234567890.10]", "[12345678901234567890.10]"),
            ("['nan'::DOUBLE, 1]::DOUBLE[2]", r#"["NaN", 1.0]"#),
            ("{a: [[true], []], b: {c: NULL}}", r#"{"a": [[true], []], "b": {"c": null}}"#),
            ("MAP {1: DATE '2020-03-01'}", r#"{"1": "2020-03-01"}"#),
            ("[TIMESTAMPTZ '2020-03-01 10:00:00+01']", r#"["2020-03-01 09:00:00"]"#),
            ("union_value(n := 2)", r#"{"n": 2}"#),
        ] {
            let mut statement = db.prepare(&format!("SELECT {value} FROM range(2)")).unwrap();
            let batch = statement.query_arrow([]).unwrap().next().unwrap();
            assert_eq!(rows(&batch).unwrap()[1], [Some(json.to_owned())]);
        }
    }
}
