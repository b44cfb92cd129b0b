//! Reads the files of cases, whose format the README beside them describes.

use std::fs;

#[derive(Clone, Default)]
pub struct Case {
    /// Its file, line and title.
    pub name: String,
    pub script: String,
    pub sections: Vec<Section>,
}

/// `--- kind name`, and the lines under it.
#[derive(Clone)]
pub struct Section {
    pub kind: String,
    pub name: String,
    pub text: String,
}

const KINDS: [&str; 8] =
    ["input", "file", "param", "result", "unordered", "rejected", "diagnostics", "prelude"];

impl Case {
    pub fn all_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Section> {
        self.sections.iter().filter(move |section| section.kind == kind)
    }

    pub fn lines_of<'a>(&'a self, kind: &'a str) -> Vec<&'a str> {
        self.all_of(kind).flat_map(|section| section.text.lines()).collect()
    }

    /// Takes the prelude, and the shared inputs that the script names and it does not give itself.
    fn inherit(&mut self, shared: &Case) {
        let prelude: String = shared.all_of("prelude").map(|section| &*section.text).collect();
        let words: Vec<&str> =
            self.script.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for input in shared.all_of("input") {
            let is_named = words.iter().any(|word| word.eq_ignore_ascii_case(&input.name));
            let is_given =
                self.sections.iter().any(|own| own.kind == "input" && own.name == input.name);
            if is_named && !is_given {
                self.sections.push(input.clone());
            }
        }
        self.script.insert_str(0, &prelude);
    }
}

pub fn all() -> Vec<Case> {
    let folder = fs::read_dir(env!("CARGO_MANIFEST_DIR")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.sort();
    let read = |path: &std::path::PathBuf| {
        parse(&path.file_name().unwrap().to_string_lossy(), &fs::read_to_string(path).unwrap())
    };
    paths.iter().flat_map(read).collect()
}

pub fn parse(file: &str, text: &str) -> Vec<Case> {
    let mut cases = vec![Case::default()];
    for (line, number) in text.lines().zip(1..) {
        let case = cases.last_mut().unwrap();
        if let Some(title) = line.strip_prefix("=== ") {
            cases.push(Case { name: format!("{file}:{number} {title}"), ..Case::default() });
        } else if let Some(heading) = line.strip_prefix("--- ") {
            let (kind, name) = heading.split_once(' ').unwrap_or((heading, ""));
            assert!(KINDS.contains(&kind), "{file}:{number}: there is no section `{kind}`");
            case.sections.push(Section {
                kind: kind.into(),
                name: name.into(),
                text: String::new(),
            });
        } else if !line.is_empty() && !line.starts_with('#') {
            let text = case.sections.last_mut().map_or(&mut case.script, |last| &mut last.text);
            text.extend([line, "\n"]);
        }
    }
    let shared = cases.remove(0);
    cases.iter_mut().for_each(|case| case.inherit(&shared));
    cases
}
