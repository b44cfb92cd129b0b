//! Finds the values of several paths in a batch, so that each can be read as a field is.
//!
//! In JSON text one scan of an object serves all the paths into it, and a host finds them in its own
//! objects. Both follow only exact names through objects and arrays. They leave a value missing if
//! there is more to decide, and [`PathReader::select`] then looks for it in the general way.

use tumblehop_data::parse;
use tumblehop_data::path::{self, Step};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;

use super::json::{skip_separators, value_at};
use super::select::{Obstacle, select};
use crate::data::{Column, Kind, Kinds};
use crate::raw_batch::{BatchStorage, RawBatch, Values};
use crate::raw_value::RawValue;
use crate::text::{Form, Token};

/// A node of the tree of all paths. Those without a parent are columns.
#[derive(Clone, Debug, Default)]
struct Node {
    name: String,
    /// From 1 for an array's element, and 0 for an object's member.
    index: usize,
    children: Vec<usize>,
    /// For a column, its field in the current batch.
    field: Option<usize>,
    /// Its value in each row of the current batch.
    tokens: Vec<Token>,
}

#[derive(Clone, Debug)]
struct Entry {
    path: String,
    root: usize,
    /// `None` if it leads to more than one value.
    node: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct PathReader {
    entries: Vec<Entry>,
    nodes: Vec<Node>,
    roots: Vec<usize>,
}

impl PathReader {
    pub fn new(paths: &[String]) -> Self {
        let mut reader = Self::default();
        for path in paths {
            let root = reader.node(None, path::split(path).0, 0);
            let node = path::steps(path).try_fold(root, |parent, step| match step {
                Step::Key(name) | Step::Field(name) => Some(reader.node(Some(parent), name, 0)),
                Step::Index(index @ 1..) => Some(reader.node(Some(parent), "", index)),
                _ => None,
            });
            reader.entries.push(Entry { path: path.clone(), root, node });
        }
        reader
    }

    fn node(&mut self, parent: Option<usize>, name: &str, index: usize) -> usize {
        let siblings = parent.map_or(&self.roots, |parent| &self.nodes[parent].children);
        let is_it =
            |&&node: &&usize| self.nodes[node].name == name && self.nodes[node].index == index;
        if let Some(&known) = siblings.iter().find(is_it) {
            return known;
        }
        let node = self.nodes.len();
        self.nodes.push(Node { name: name.into(), index, ..Node::default() });
        parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children).push(node);
        node
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn path(&self, position: usize) -> &str {
        &self.entries[position].path
    }

    /// The field that a path starts from, if the current batch has it.
    pub fn field(&self, position: usize) -> Option<usize> {
        self.nodes[self.entries[position].root].field
    }

    /// Makes `batch` the current one.
    pub fn scan(&mut self, batch: &RawBatch) {
        self.nodes.iter_mut().for_each(|node| node.tokens.clear());
        for &root in &self.roots {
            let field = names::find(&self.nodes[root].name, batch.names.iter().map(String::as_str));
            self.nodes[root].field = field.position();
            let field = field
                .position()
                .filter(|_| batch.text().is_some() && !self.nodes[root].children.is_empty());
            let Some(Values::Tokens(tokens, text)) = field.map(|field| batch.values(field)) else {
                continue;
            };
            for (row, token) in tokens.iter().enumerate().take(batch.rows) {
                if token.form == Form::Nested {
                    scan_container(
                        &mut self.nodes,
                        root,
                        text.as_bytes(),
                        token.start as usize,
                        row,
                    );
                }
            }
        }
    }

    /// The values of a path that were found quickly.
    pub fn values<'p>(&'p self, position: usize, batch: &RawBatch<'p>) -> Values<'p> {
        let Entry { path, root, node } = &self.entries[position];
        match (batch.storage, self.field(position)) {
            (_, Some(field)) if *node == Some(*root) => batch.values(field),
            (BatchStorage::Text(reader, text), _) => Values::Tokens(
                node.map_or(&[], |node| &self.nodes[node].tokens),
                reader.scanned(text),
            ),
            (BatchStorage::Host(rows), _) => {
                let none =
                    Column { kinds: Kinds::All(Kind::Missing), values: &[], host_type: None };
                Values::Host(rows.path_column(path).unwrap_or(none), rows).compacted(batch.rows)
            }
        }
    }

    /// Calls `visit` with each value that `steps` lead to from a row's field.
    pub fn select(
        batch: &RawBatch,
        field: usize,
        row: usize,
        steps: &str,
        visit: &mut dyn FnMut(RawValue),
    ) -> Result<(), Obstacle> {
        let scratch = &mut String::new();
        let raw = batch.raw(field, row, scratch);
        // A host's numbers are all DOUBLE, though some look whole in the JSON that it made of them.
        let is_from_object = batch.text().is_none() && matches!(raw, RawValue::Nested(_));
        let found = select(raw, steps, &mut |raw| match raw {
            RawValue::Digits(digits) if is_from_object => {
                visit(parse::double(digits).map_or(raw, RawValue::Number));
            }
            _ => visit(raw),
        });
        found.map_err(|(cause, mut obstacle)| {
            obstacle.steps = steps[..steps.len() - obstacle.steps_left.len()].to_string();
            (cause, obstacle)
        })
    }
}

/// Notes the values of the nodes below `parent`, whose object or array is at `start`. Returns the
/// position after that.
fn scan_container(
    nodes: &mut [Node],
    parent: usize,
    bytes: &[u8],
    start: usize,
    row: usize,
) -> usize {
    let (is_object, mut index) = (bytes[start] == b'{', 0);
    let mut at = skip_separators(bytes, start + 1);
    while !matches!(bytes.get(at), None | Some(b']' | b'}')) {
        let mut name = Some(&bytes[..0]);
        if is_object {
            let (key, end) = value_at(bytes, at);
            name = (key.form == Form::Text).then(|| &bytes[key.start as usize..key.end as usize]);
            at = skip_separators(bytes, end);
        } else {
            index += 1;
        }
        let is_it = |&&child: &&usize| {
            nodes[child].index == index && Some(nodes[child].name.as_bytes()) == name
        };
        let child = nodes[parent].children.iter().find(is_it).copied();
        let (token, end) = match child {
            Some(child) if !nodes[child].children.is_empty() => {
                forget_row(nodes, child, row);
                if let Some(b'{' | b'[') = bytes.get(at) {
                    let end = scan_container(nodes, child, bytes, at, row);
                    (Token::new(at, end, Form::Nested), end)
                } else {
                    value_at(bytes, at)
                }
            }
            _ => value_at(bytes, at),
        };
        if let Some(child) = child {
            let tokens = &mut nodes[child].tokens;
            if tokens.len() != row {
                tokens.resize(row, Token::MISSING);
            }
            tokens.push(token);
        }
        at = skip_separators(bytes, end);
    }
    at + 1
}

/// Drops what an earlier member of the same name has left below `node`.
fn forget_row(nodes: &mut [Node], node: usize, row: usize) {
    if nodes[node].tokens.len() > row {
        nodes[node].tokens.truncate(row);
        for child in nodes[node].children.clone() {
            forget_row(nodes, child, row);
        }
    }
}
