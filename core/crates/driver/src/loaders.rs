//! Configures the [`Loader`] of each input from the bound script.

use tumblehop_data::{Field, Type, path};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::Loader;
use tumblehop_sql::{Adapter, BoundScript};

/// A loader for the columns that `input` is bound to.
pub fn new_loader(bound: &BoundScript, input: usize, is_declared: bool) -> Loader {
    let mut loader = Loader::default();
    if is_declared {
        loader.set_columns(&bound.plan.inputs[input].columns, false, bound.time_options);
        for (_, column, value) in bound.defaults.iter().filter(|default| default.0 == input) {
            loader.set_default(*column, value.clone());
        }
        // A declared column is checked though nothing reads it, unless paths are loaded in its place.
        let columns = &bound.plan.inputs[input].columns;
        for (position, usage) in bound.usage.get(input).into_iter().flatten().enumerate() {
            let starts_here = |it: &Field| {
                path::has_steps(&it.name) && path::split(&it.name).0 == columns[position].name
            };
            if !usage.is_read
                && columns.iter().rev().take_while(|it| path::has_steps(&it.name)).any(starts_here)
            {
                loader.set_usage(position, false, false);
            }
        }
        loader.set_paths(&[], &[]);
    } else {
        set_inferred_columns(&mut loader, bound, input);
    }
    loader
}

/// Updates the loader of an undeclared input to the columns that it is now bound to.
pub fn set_inferred_columns(loader: &mut Loader, bound: &BoundScript, input: usize) {
    let columns = &bound.plan.inputs[input].columns;
    if columns.is_empty() || loader.columns() != columns {
        loader.set_columns(columns, true, bound.time_options);
    }
    for (column, usage) in bound.usage.get(input).into_iter().flatten().enumerate() {
        loader.set_usage(column, usage.is_read, usage.is_key);
    }
    let untyped = bound.untyped_paths.iter().filter(|it| it.0 == input).map(|it| it.1.clone());
    loader.set_paths(&named_paths(bound, input), &untyped.collect::<Vec<_>>());
}

/// The paths that the script names in an undeclared input. Until its columns are known, a path
/// without a table's name may be any input's.
pub fn named_paths(bound: &BoundScript, input: usize) -> Vec<String> {
    let is_open = bound.plan.inputs[input].columns.iter().all(|column| column.ty == Type::Null);
    let mut paths = Vec::new();
    for (_, name) in bound.named_paths.iter().filter(|it| is_open || it.0 == input) {
        if !paths.contains(name) {
            paths.push(name.clone());
        }
    }
    paths
}

/// Makes `loader` parse times by an adapter's patterns, or without an adapter in any known format.
pub fn set_time_patterns(loader: &mut Loader, adapter: Option<&Adapter>) {
    loader.set_patterns(&|column, ty| {
        let adapter = adapter?;
        if ty == Type::Date || adapter.date_columns.contains(&column) {
            adapter.date_format.as_deref()
        } else {
            adapter.timestamp_format.as_deref()
        }
    });
}
