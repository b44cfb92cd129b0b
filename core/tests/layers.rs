//! Dependencies among the crate's modules point one way.

use std::fs;
use std::path::Path;

/// Each module, and those that it may use beside [`COMMON`]. It may use only modules above it.
const LAYERS: &[(&str, &[&str])] = &[
    ("window", &[]),
    ("retention", &["window"]),
    ("data", &[]),
    ("syntax", &["data"]),
    ("expr", &["data"]),
    ("format", &["data", "syntax"]),
    ("plan", &["window", "retention", "data", "syntax", "expr"]),
    ("trace", &["window", "retention", "data", "plan"]),
    ("engine", &["window", "retention", "data", "expr", "plan", "trace"]),
    ("run", &["data", "syntax", "format", "plan", "engine"]),
];

const COMMON: &[&str] = &["diagnostic", "limits", "place", "prelude"];

/// Adds the first name of every path from the crate's root, outside comments and unit tests.
fn add_uses(path: &Path, uses: &mut Vec<(String, String)>) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|it| add_uses(&it.unwrap().path(), uses));
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    for line in lines.filter(|line| !line.trim_start().starts_with("//")) {
        for rest in line.split("crate::").skip(1) {
            let name = rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_');
            uses.push((name.collect(), format!("{}: {}", path.display(), line.trim())));
        }
    }
}

#[test]
fn a_module_uses_only_those_that_it_may() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = fs::read_dir(&source).unwrap().filter(|it| it.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.count(), LAYERS.len(), "a folder has no place among the layers");

    for (position, &(module, allowed)) in LAYERS.iter().enumerate() {
        let is_above = |name: &&str| LAYERS[..position].iter().any(|layer| layer.0 == *name);
        assert!(allowed.iter().all(is_above), "{module} could be part of a cycle");

        let mut uses = Vec::new();
        add_uses(&source.join(module), &mut uses);
        assert!(!uses.is_empty());
        for (name, place) in uses {
            let name = name.as_str();
            assert!(name == module || allowed.contains(&name) || COMMON.contains(&name), "{place}");
        }
    }
}
