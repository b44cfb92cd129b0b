//! Finds the known name that is nearest to a misspelt one, for "Did you mean".

use tumblehop_diagnostics::prelude::*;

use crate::case::folded;

/// The candidate that `name` most looks like a misspelling of, if any does.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    suggest_among(name, &mut candidates.into_iter())
}

fn suggest_among<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    // Truncating keeps the quadratic edit distance cheap, however long the name is.
    let letters = |name| folded(name).filter(|c| !"_ -".contains(*c)).take(64).collect::<Vec<_>>();
    let name = letters(name);
    let scored = candidates.map(|candidate| (edit_distance(&name, &letters(candidate)), candidate));
    let (distance, nearest) = scored.min_by_key(|&(distance, _)| distance)?;
    (distance <= (name.len() + 1) / 3).then_some(nearest)
}

/// How many letters must be added, dropped, replaced or swapped with a neighbour.
fn edit_distance(a: &[char], b: &[char]) -> usize {
    let width = b.len() + 1;
    let mut table = vec![0; (a.len() + 1) * width];
    for at in 0..table.len() {
        let (i, j) = (at / width, at % width);
        table[at] = if i == 0 || j == 0 {
            i + j
        } else {
            let replaced = table[at - width - 1] + usize::from(a[i - 1] != b[j - 1]);
            let best = replaced.min(table[at - 1] + 1).min(table[at - width] + 1);
            let swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if swapped { best.min(table[at - 2 * width - 2] + 1) } else { best }
        };
    }
    table[table.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_misses_are_suggested() {
        let names = ["amount", "Lot", "window_start", "k"];
        assert_eq!(suggest("amont", names), Some("amount"));
        assert_eq!(suggest("Lto", names), Some("Lot"));
        assert_eq!(suggest("windowStart", names), Some("window_start"));
        assert_eq!(suggest("x", names), None);
        assert_eq!(suggest("price", names), None);
    }
}
