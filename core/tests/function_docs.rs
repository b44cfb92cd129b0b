//! Keeps the tables of `docs/functions.md` in step with the table of functions.
//!
//! `UPDATE_DOCS=1 cargo test --test function_docs` rewrites them. The examples in them are run by
//! `tests/docs`, where there are time zones.

use std::{env, fs};

use tumblehop_expr::{Description, functions};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/functions.md");
const HEADER: &str = "| Function | Meaning | Example | Result |\n|---|---|---|---|\n";

fn row(function: &Description) -> String {
    let Description { signature, summary, example, result, .. } = function;
    let aliases: Vec<_> =
        function.names.split(',').skip(1).map(|name| format!("`{name}`")).collect();
    let also =
        if aliases.is_empty() { String::new() } else { format!(" Also {}.", aliases.join(", ")) };
    let mark = if function.keeps_watermark { " ↗" } else { "" };
    let cells = [
        format!("`{signature}`{mark}"),
        format!("{summary}{also}"),
        format!("`{example}`"),
        result.to_string(),
    ];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

/// The page, with the first table under each group's heading made afresh.
fn updated(mut page: String) -> String {
    let mut groups: Vec<_> = functions().map(|function| function.group).collect();
    groups.dedup();
    for group in groups {
        let heading = page.find(&format!("\n## {group}\n")).expect(group);
        let start = heading + page[heading..].find(HEADER).expect(group) + HEADER.len();
        let old = page[start..].split_inclusive('\n').take_while(|line| line.starts_with('|'));
        let end = start + old.map(str::len).sum::<usize>();
        let rows = functions().filter(|function| function.group == group);
        page.replace_range(start..end, &rows.map(|function| row(&function)).collect::<String>());
    }
    page
}

#[test]
fn the_page_lists_every_function() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let updated = updated(page.clone());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, updated).unwrap();
    } else {
        assert!(page == updated, "Run UPDATE_DOCS=1 cargo test --test function_docs.");
    }
}
