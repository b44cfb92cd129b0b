//! Makes the column names in a header unique.

use tumblehop_diagnostics::prelude::*;

use crate::indexed::Indexed;

/// Makes a header's names distinct: an empty one is called by its position, and one that repeats
/// gets `_2`, `_3` and so on, passing over any that is taken.
pub fn distinct(written: &Indexed<String>) -> Vec<String> {
    // By the position of a name's first use, the last number that it was given.
    let (mut names, mut numbers) = (Indexed::<String>::default(), vec![1_usize; written.len()]);
    for (position, given) in written.iter().enumerate() {
        let stem = if given.is_empty() { format!("column{}", position + 1) } else { given.clone() };
        let first = written.exactly(&stem).unwrap_or(position);
        let mut name = stem.clone();
        if given.is_empty() || first < position {
            while written.exactly(&name).or(names.exactly(&name)).is_some() {
                numbers[first] += 1;
                name = format!("{stem}_{}", numbers[first]);
            }
        }
        names.push(name);
    }
    names.take()
}
