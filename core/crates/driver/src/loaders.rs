//! Configures the [`Loader`] of each input from the bound script.

use tumblehop_data::Type;
use tumblehop_formats::Loader;
use tumblehop_sql::{Adapter, BoundScript};

/// A loader for the columns that `input` is bound to.
pub fn new_loader(bound: &BoundScript, input: usize, is_declared: bool) -> Loader {
    let mut loader = Loader::default();
    if is_declared {
        loader.set_columns(&bound.plan.inputs[input].columns, false, bound.time_options);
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
