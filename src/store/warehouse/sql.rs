//! Names and literals in DuckDB's SQL. Users' text reaches a statement only through these.

use crate::model::ids::FamilyId;
use crate::model::names::view_name;
use crate::store::relations::raw_table;

/// The columns that say where a row came from, with their types.
pub const PROVENANCE: [(&str, &str); 8] = [
    ("_document", "VARCHAR"),
    ("_page", "INTEGER"),
    ("_table", "VARCHAR"),
    ("_row", "INTEGER"),
    ("_caption", "VARCHAR"),
    ("_section", "VARCHAR"),
    (DOUBTFUL, "VARCHAR"),
    (CORRECTED, "VARCHAR"),
];

/// These list some of a row's columns, parted by `, `.
pub const DOUBTFUL: &str = "_doubtful";
pub const CORRECTED: &str = "_corrected";

/// What raw rows have besides: their table's topic, and their context as JSON.
pub const CONTEXT: [&str; 2] = ["_topic", "_context"];

/// In a view that spreads, the raw column of each row's amount.
pub const SPREAD_COLUMN: &str = "_column";

/// Words that cannot name a view without quotes.
const RESERVED: &str = "all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by \
    case cast check collate collation column concurrently constraint create cross default deferrable desc describe \
    distinct do else end except false fetch for foreign freeze from full glob grant group having ilike in initially \
    inner intersect into is isnull join lambda lateral leading left like limit natural not notnull null offset on only \
    or order outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning \
    right select semi show similar some summarize symmetric table tablesample then to trailing true union unique \
    unpack unpivot using variadic verbose when where window with";

pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''").replace('\0', " "))
}

/// A name as a person would type it in a query.
pub fn quote_if_needed(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if plain && !RESERVED.split(' ').any(|word| word == name) {
        name.to_owned()
    } else {
        identifier(name)
    }
}

pub fn view_sql_name(object_type: &str) -> String {
    quote_if_needed(&view_name(object_type))
}

/// Where a family's rows are while they are out of sight. It exists only while it has any.
pub fn held_relation(family: &FamilyId) -> String {
    format!("held.{}", raw_table(family))
}

/// The raw column that holds a column's text as printed.
pub fn printed(column: &str) -> String {
    format!("_printed_{column}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_keyword_of_the_linked_duckdb_works_as_a_view_name() {
        let db = duckdb::Connection::open_in_memory().unwrap();
        let mut keywords = db.prepare("SELECT keyword_name FROM duckdb_keywords()").unwrap();
        let keywords: Vec<String> =
            keywords.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
        let unusable = keywords.iter().filter(|word| {
            let sql = format!(
                "WITH {} AS (SELECT 1) SELECT * FROM {}",
                identifier(word),
                quote_if_needed(word)
            );
            db.execute_batch(&sql).is_err()
        });
        assert_eq!(unusable.collect::<Vec<_>>(), [] as [&String; 0]);
        assert!(keywords.len() > 100);
    }
}
