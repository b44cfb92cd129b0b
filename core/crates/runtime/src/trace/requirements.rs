//! Works out how far each input's watermark must move for that of some column to pass a value.

use alloc::collections::BTreeMap;

use tumblehop_data::Cell;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr as expr;
use tumblehop_plan::physical::{Watermark, WatermarkId, WatermarkRule};
use tumblehop_windows::time::{EARLIEST, LATEST, LONGEST};

use crate::context::UNSET;
use crate::watermarks::Mapping;

/// An input's watermark must be at `watermark` or after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub input: usize,
    pub watermark: i64,
}

/// The inverse of a plan's watermark rules.
pub struct Requirements {
    rules: Vec<(WatermarkRule, Option<Mapping>)>,
    /// Many rows wait for one window, and inverting a mapping takes a search.
    known: BTreeMap<(WatermarkId, i64), Vec<Requirement>>,
}

impl Requirements {
    pub fn new(watermarks: &[Watermark], values: &mut expr::Context) -> Self {
        let rules = watermarks.iter().map(|Watermark { rule, .. }| {
            (rule.clone(), Mapping::of(rule, values).map(|(_, mapping)| mapping))
        });
        Self { rules: rules.collect(), known: BTreeMap::new() }
    }

    /// All that must hold for the watermark `id` to be past `value`. Where an operator holds it
    /// behind its rows, that is not enough: those must go too.
    pub fn for_passing(
        &mut self,
        id: WatermarkId,
        value: i64,
        values: &mut expr::Context,
    ) -> Vec<Requirement> {
        if let Some(known) = self.known.get(&(id, value)) {
            return known.clone();
        }
        let mut pending = BTreeMap::from([(id, value.saturating_add(1))]);
        let mut inputs = BTreeMap::new();
        // A rule reads only earlier watermarks, so each is visited once, with all that is asked of it.
        while let Some((id, mut least)) = pending.pop_last() {
            let (rule, mapping) = &mut self.rules[id.0];
            if let WatermarkRule::Input { input, allowed_lateness } = *rule {
                require(&mut inputs, input, least.saturating_add(allowed_lateness));
            }
            if let Some(mapping) = mapping {
                least = least_reaching(least, mapping, values);
            }
            for (source, shift) in rule.sources() {
                require(&mut pending, source, least.saturating_sub(shift));
            }
        }
        let found: Vec<Requirement> =
            inputs.into_iter().map(|(input, watermark)| Requirement { input, watermark }).collect();
        self.known.insert((id, value), found.clone());
        found
    }
}

fn require<K: Ord>(all: &mut BTreeMap<K, i64>, key: K, least: i64) {
    let known = all.entry(key).or_insert(least);
    *known = least.max(*known);
}

/// The least watermark that `mapping`, which never falls, maps to `target` or more.
fn least_reaching(target: i64, mapping: &mut Mapping, values: &mut expr::Context) -> i64 {
    let (mut low, mut high) = match mapping {
        Mapping::Expression(..) => (Cell::FIRST_INLINE, i64::MAX),
        _ => (EARLIEST, LATEST + LONGEST),
    };
    while low < high {
        let middle = low.saturating_add_unsigned(high.abs_diff(low) / 2);
        let reaches = match mapping.apply(middle, values) {
            // The result is out of range, at one end or the other.
            UNSET => middle > 0,
            result => result >= target,
        };
        if reaches { high = middle } else { low = middle + 1 }
    }
    low
}
