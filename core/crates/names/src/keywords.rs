//! The words of the language. Few are reserved, because people name columns `end`, `order` or
//! `key`.

use tumblehop_diagnostics::prelude::*;

/// A name only if quoted, or where nothing else could stand.
pub const RESERVED: &str = "AND AS BETWEEN CASE CREATE DISTINCT ELSE FALSE FROM HAVING IN \
    INTERSECT IS JOIN LIKE NOT NULL ON OR SELECT THEN TRUE UNION WHEN WHERE WITH";

/// A name anywhere but as an alias without `AS`, where each starts the next clause.
pub const CLAUSE_WORDS: &str = "ANTI ASOF ATTACH CROSS EMIT EXCEPT FETCH FOR FULL GROUP \
    INNER INSERT INTO KEEP LEFT LIMIT MATCHING MATCH_RECOGNIZE MINUS NATURAL OFFSET ORDER OUTER \
    PIVOT QUALIFY RIGHT SEMI SET TABLESAMPLE UNPIVOT USING WINDOW";

/// Names that mean something else at the start of a select list or a `FROM`.
const LEADING_WORDS: &str = "ALL LATERAL STREAM TABLE VALUES";

/// For highlighting, completion and "did you mean". Functions have their own table.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "ADAPTER", "ALL", "ALLOWED", "AND", "AS", "ASC", "ASOF", "ATTACH", "BETWEEN", "BIGINT", "BOOLEAN", "BY", "CASE",
    "CAST", "CHANGES", "CREATE", "CROSS", "CUBE", "CUMULATE", "DATE", "DAY", "DECIMAL", "DEDUCED", "DELTA",
    "DESC", "DESCRIPTOR", "DISTINCT", "DOUBLE", "ELSE", "EMIT", "END", "EVERY", "EXCEPT", "FALSE",
    "FETCH", "FILL", "FILTER", "FINAL", "FIRST", "FOLLOWING", "FOR", "FROM", "FULL", "GROUP", "GROUPING", "HAVING", "HOP", "HOUR",
    "IDLE", "ILIKE", "IN", "INNER", "INPUT", "INSERT", "INTEGER", "INTERSECT", "INTERVAL", "INTO", "IS",
    "JOIN", "KEEP", "KEY", "LAST", "LATENESS", "LEFT", "LIKE", "LIMIT", "LOCAL", "MILLISECOND",
    "MINUTE", "NOT", "NULL", "NULLS", "OFFSET", "ON", "OR", "ORDER", "OUTER", "OUTPUT", "OVER",
    "PARTITION", "PARTITIONS", "PER", "PRECEDING", "PREVIOUS", "PRIMARY", "PROPERTIES", "QUALIFY", "RANGE", "RIGHT", "ROLLUP", "ROWS", "SCHEMA", "SECOND",
    "SELECT", "SESSION", "SET", "SETS", "SLACK", "STREAM", "TABLE", "THEN", "TIMESTAMP", "TO", "TRUE",
    "TUMBLE", "TYPE", "UNBOUNDED", "UNION", "USING", "VALUES", "VARCHAR", "VIEW", "WATERMARK", "WEEK", "WHEN",
    "WHERE", "WINDOW", "WITH",
];

/// Whether `word` is in a list of words separated by spaces, ignoring case.
pub fn is_among(word: &str, list: &str) -> bool {
    crate::is_listed(word, list, b' ')
}

/// A name as a script must write it, wherever it stands: in quotes, unless it is a plain word.
pub fn quoted(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && ![RESERVED, CLAUSE_WORDS, LEADING_WORDS].iter().any(|words| is_among(name, words));
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}
