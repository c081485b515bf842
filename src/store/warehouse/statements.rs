//! Tells the statements that only read from all others, before DuckDB runs any of them.
//!
//! DuckDB runs all but the last statement of a text while it prepares it, and its parser cannot be
//! asked about `PIVOT` or `EXPLAIN`. So each statement is judged here, by its opening words.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

/// `CALL f()` is another spelling of `FROM f()`.
const QUERIES: &str = "select from with values table pivot pivot_wider unpivot pivot_longer \
    describe desc summarize show call";
const LOOKING_PRAGMAS: &str = "table_info show show_tables show_tables_expanded show_databases \
    database_list database_size storage_info metadata_info functions collations version platform";
/// The statements that can stand in a `WITH` clause, or after it.
const WRITES: &str = "copy insert update delete merge truncate";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SqlRefusal {
    #[error("only statements that read may run, such as SELECT, PIVOT or DESCRIBE, and not {0}")]
    Writes(String),
    #[error("there is no SQL to run")]
    Empty,
}

pub fn check(sql: &str) -> Result<(), SqlRefusal> {
    let tokens = tokens(sql).collect_vec();
    match tokens.split(|token| *token == ";").find_map(refused_word) {
        Some(word) => Err(SqlRefusal::Writes(word.to_uppercase())),
        None if tokens.iter().all(|token| *token == ";") => Err(SqlRefusal::Empty),
        None => Ok(()),
    }
}

/// The word that makes one statement something other than a query.
fn refused_word<'s>(statement: &[&'s str]) -> Option<&'s str> {
    match statement {
        [] => None,
        ["(", rest @ ..] => refused_word(rest),
        [first, rest @ ..] if is(first, "explain") => refused_word(explained(rest)),
        [first, name, ..] if is(first, "pragma") && is(name, LOOKING_PRAGMAS) => None,
        [first, ..] if !is(first, QUERIES) => Some(first),
        _ => statement.windows(4).find_map(|run| match *run {
            [named, "(", word, _] if is(named, "as materialized") && is(word, WRITES) => Some(word),
            [")", word, next, _] if is(word, WRITES) && is(next, "into") => Some(word),
            _ => None,
        }),
    }
}

/// What follows `EXPLAIN`, without its options.
fn explained<'t, 's>(rest: &'t [&'s str]) -> &'t [&'s str] {
    const OPTIONS: &str = "analyze analyse verbose format";
    match rest {
        ["(", option, ..] if is(option, OPTIONS) => {
            rest.splitn(2, |token| *token == ")").nth(1).unwrap_or_default()
        }
        [option, rest @ ..] if is(option, OPTIONS) => explained(rest),
        _ => rest,
    }
}

fn is(token: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| token.eq_ignore_ascii_case(word))
}

/// Words, signs and whole quoted texts, without the comments.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#"[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*""#;
        // To DuckDB, anything beyond ASCII is a letter or a space.
        let space = r"\s\u{200b}-\u{200d}\u{2060}\u{feff}";
        let letter = format!(r"[A-Za-z_[^\x00-\x7f{space}]]");
        let (tag, word) =
            (format!(r"\$(?:{letter}[{letter}0-9]*)?\$"), format!("{letter}[{letter}0-9$]*"));
        Regex::new(&format!(r"(?s)^[{space}]*(--[^\r\n]*|/\*|{quoted}|{tag}|{word}|[^{space}])"))
            .expect("the pattern is valid")
    });
    let every = std::iter::from_fn(move || {
        let found = TOKEN.captures(rest)?.get(1)?;
        let start = found.as_str();
        rest = &rest[found.start()..];
        let length = match start.as_bytes() {
            b"/*" => comment_length(rest),
            [b'$', .., b'$'] => rest[start.len()..].find(start).map(|at| at + 2 * start.len()),
            _ => Some(start.len()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    });
    every.filter(|token| !token.starts_with("--") && !token.starts_with("/*"))
}

/// Comments nest, so `/* a /* b */ c */` is one.
fn comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_reading_passes() {
        for sql in [
            "select 1; FROM t;",
            "-- a; drop\n(SELECT 1) UNION (SELECT 2)",
            "/* a /* ; copy */ ; drop */ WITH a AS (SELECT copy FROM t) PIVOT a ON b USING sum(c)",
            r#"SELECT ';drop', 'it''s; copy', E'\';drop', $$;drop$$, $a$ $$;drop $a$, "a;""b""#,
            "SELECT count(*) copy FROM t",
            "EXPLAIN ANALYZE FROM t; EXPLAIN (FORMAT json) SUMMARIZE t; EXPLAIN (SELECT 1)",
            "PRAGMA table_info('t'); DESCRIBE t; SHOW TABLES",
        ] {
            assert_eq!(check(sql), Ok(()), "{sql}");
        }
    }

    #[test]
    fn comments_alone_are_no_statement() {
        for sql in ["", " ;", "-- FROM t\n/* FROM t */"] {
            assert_eq!(check(sql), Err(SqlRefusal::Empty), "{sql}");
        }
    }

    #[test]
    fn anything_else_is_refused_by_name_wherever_it_stands() {
        for (sql, word) in [
            ("copy t to 'x'", "COPY"),
            ("SELECT 1; DETACH warehouse; SELECT 2", "DETACH"),
            (r"SELECT '\'; USE memory; --'", "USE"),
            ("SELECT a$$; RESET threads; --$$", "RESET"),
            ("SELECT 1 AS €$a$; USE memory; --$a$", "USE"),
            ("SELECT 1$a$'$a$;\u{a0}USE memory; --'", "USE"),
            ("SELECT 1 --\r; CHECKPOINT", "CHECKPOINT"),
            ("EXPLAIN ANALYZE COPY t TO 'x'", "COPY"),
            ("EXPLAIN (ANALYZE) DELETE FROM t", "DELETE"),
            ("WITH a AS (COPY t TO 'x') FROM a", "COPY"),
            ("WITH a AS (SELECT 1) INSERT INTO t FROM a", "INSERT"),
            ("PRAGMA import_database('x')", "PRAGMA"),
        ] {
            assert_eq!(check(sql), Err(SqlRefusal::Writes(word.to_owned())), "{sql}");
        }
    }
}
