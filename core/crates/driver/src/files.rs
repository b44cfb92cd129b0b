//! Finds the files that an adapter reads.

use core::convert::identity;

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Wildcards;
use tumblehop_formats::Data;
use tumblehop_sql::Adapter;

/// Where a host keeps the files that adapters name.
pub trait Files {
    /// The names of the files in a folder.
    fn list(&self, dir: &str) -> Vec<String>;

    fn open(&self, dir: &str, name: &str) -> Option<Data<'static>>;
}

/// A file's content, which can be read any number of times.
pub trait File {
    fn open(&self) -> Data<'static>;
}

impl File for String {
    fn open(&self) -> Data<'static> {
        Data::Text(self.clone().into())
    }
}

/// The components of a path, without empty ones and `.`.
fn components(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|source| !matches!(*source, "" | ".")).collect()
}

/// Contents by `dir/file`, or by the file's name alone.
impl<F: File> Files for Vec<(String, F)> {
    fn list(&self, dir: &str) -> Vec<String> {
        let names = self.iter().filter_map(|(path, _)| {
            let mut folder = components(path);
            let name = folder.pop()?;
            (folder.is_empty() || folder == components(dir)).then(|| name.to_string())
        });
        names.collect()
    }

    fn open(&self, dir: &str, name: &str) -> Option<Data<'static>> {
        let path = [components(dir), components(name)].concat();
        let find = |wanted: &[&str]| self.iter().find(|(known, _)| components(known) == wanted);
        let (_, file) = find(&path).or_else(|| find(&path[path.len().saturating_sub(1)..]))?;
        Some(file.open())
    }
}

/// An adapter's files by name, in the order in which it reads them.
pub fn open_all(
    adapter: &Adapter,
    input: &str,
    files: Option<&dyn Files>,
) -> Result<Vec<(String, Data<'static>)>> {
    let dir = adapter.dir.as_deref().unwrap_or_default();
    let mut names: Vec<String> = adapter.file.iter().cloned().collect();
    if let (None, Some(pattern), Some(files)) = (&adapter.file, &adapter.file_pattern, files)
        && let Some(pattern) = Wildcards::new(pattern, ['*', '?'], None, identity)
    {
        for name in files.list(dir).into_iter().filter(|name| pattern.matches(name)) {
            if let Err(position) = names.binary_search(&name) {
                names.insert(position, name);
            }
        }
    }
    let opened = names.into_iter().map(|name| Some((name.clone(), files?.open(dir, &name)?)));
    opened.collect::<Option<Vec<_>>>().filter(|opened| !opened.is_empty()).ok_or_else(|| {
        let slash = if dir.is_empty() || dir.ends_with('/') { "" } else { "/" };
        let problem = match adapter.file.as_ref().or(adapter.file_pattern.as_ref()) {
            Some(file) => format!("finds no file {dir}{slash}{file}"),
            None => "has neither a file nor a filePattern".to_string(),
        };
        Diagnostic::error(Code::Adapter, format!("The adapter {} {problem}.", adapter.name))
            .with_hint(format!("Supply the file, or supply rows under the name {input}."))
            .at(adapter.span)
    })
}
