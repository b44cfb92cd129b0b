//! Writes rows as CSV that reads back to the same values.

use tumblehop_data::{Batch, Field, Pool, Type, print};
use tumblehop_diagnostics::prelude::*;

/// Unless `raw`, text that a spreadsheet would take for a formula gets a leading `'`.
pub fn write_csv(columns: &[Field], rows: &Batch, pool: &Pool, raw: bool) -> String {
    let mut out = String::new();
    for (position, column) in columns.iter().enumerate() {
        out.push_str(if position == 0 { "" } else { "," });
        write_text(&mut out, &column.name, raw);
    }
    out.push('\n');
    for row in 0..rows.len() {
        // A row of empty cells would read as no row.
        let is_all_null = rows.row(row).take(columns.len()).all(|cell| cell.is_null());
        for (position, (column, cell)) in columns.iter().zip(rows.row(row)).enumerate() {
            out.push_str(if position == 0 { "" } else { "," });
            match column.ty {
                _ if is_all_null => out.push_str("NULL"),
                _ if cell.is_null() => {}
                Type::Varchar | Type::Nested(_) => write_text(&mut out, pool.text(cell), raw),
                ty => print::write(&mut out, cell, ty, pool),
            }
        }
        out.push('\n');
    }
    out
}

fn write_text(out: &mut String, text: &str, raw: bool) {
    let guard = if !raw && text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    // Beside what CSV itself needs: whatever could make the file look like another format.
    let needs_quotes = matches!(text, "" | "NULL")
        || text.contains(['"', ',', ';', '|', '\t', '\r', '\n'])
        || text.trim().len() < text.len()
        || (guard.is_empty() && text.starts_with(['[', '{', '<', '-', '+', '(', '`', '\u{feff}']));
    let quote = if needs_quotes { "\"" } else { "" };
    out.extend([quote, guard]);
    for part in text.split_inclusive('"') {
        out.extend([part, if part.ends_with('"') { "\"" } else { "" }]);
    }
    out.push_str(quote);
}
