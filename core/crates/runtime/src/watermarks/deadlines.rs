//! When the clock will bring a watermark to where an operator waits for it.
//!
//! Operators say which values they await. Each is taken back through the watermark's rule, from the
//! last watermark to the first, until it is a time on the clock. That time is never too late. It is
//! too early only where something else then still holds the watermark back.

use tumblehop_data::Pool;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr as expr;
use tumblehop_plan::physical::{PhysicalPlan, WatermarkId, WatermarkRule};
use tumblehop_windows::time::{EARLIEST, LATEST, ZoneOffsets};

use super::Mapping;
use crate::context::{Context, UNSET};

const NEVER: i64 = i64::MAX;

/// By watermark, the least value at which something happens.
pub struct AwaitedWatermarks(Vec<i64>);

impl AwaitedWatermarks {
    /// Something happens once the watermark is at `value`.
    pub fn reach(&mut self, id: WatermarkId, value: i64) {
        self.0[id.0] = self.0[id.0].min(value);
    }

    /// Something happens once the watermark, if there is one, is past `value`, if there is one.
    pub fn pass(&mut self, id: Option<WatermarkId>, value: Option<i64>) {
        if let Some((id, value)) = id.zip(value) {
            self.reach(id, value.saturating_add(1));
        }
    }
}

/// What a watermark needs in order to rise.
enum Needs {
    /// Rows, or the host.
    Input,
    Clock,
    /// All of these, each with a length of time added.
    All(Vec<(WatermarkId, i64)>),
    /// With the last value that was awaited, and what that needs of `of`.
    Mapped {
        of: WatermarkId,
        mapping: Mapping,
        cached: (i64, i64),
    },
}

/// It holds only parameters, caches and scratch space.
pub struct ClockDeadlines {
    needs: Vec<Needs>,
    values: expr::Context,
    awaited: AwaitedWatermarks,
}

pub struct Deadline {
    /// The next time on the clock at which an awaited value may be reached.
    pub next: Option<i64>,
    /// Whether one has been reached already.
    pub is_overdue: bool,
}

impl ClockDeadlines {
    /// `None` if no watermark follows the clock.
    pub fn new(plan: &PhysicalPlan, zones: Option<ZoneOffsets>) -> Option<Self> {
        plan.watermarks.iter().find(|watermark| watermark.follows_clock)?;
        let mut values = expr::Context::new(Pool::default(), zones);
        let needs = plan.watermarks.iter().map(|watermark| match &watermark.rule {
            _ if !watermark.follows_clock => Needs::Input,
            WatermarkRule::Clock => Needs::Clock,
            rule => match Mapping::of(rule, &mut values) {
                Some((of, mapping)) => Needs::Mapped { of, mapping, cached: (NEVER, NEVER) },
                None => Needs::All(rule.sources()),
            },
        });
        let needs: Vec<Needs> = needs.collect();
        Some(Self { awaited: AwaitedWatermarks(vec![NEVER; needs.len()]), needs, values })
    }

    /// For the values that `report` gives.
    pub fn find(&mut self, report: &dyn Fn(&mut AwaitedWatermarks), cx: &Context) -> Deadline {
        self.awaited.0.fill(NEVER);
        report(&mut self.awaited);
        let (mut next, mut is_overdue) = (NEVER, false);
        for (id, needs) in self.needs.iter_mut().enumerate().rev() {
            let value = self.awaited.0[id];
            match needs {
                Needs::Input => {}
                _ if value == NEVER => {}
                _ if value <= cx.watermarks[id] => is_overdue = true,
                Needs::Clock if value > cx.clock => next = next.min(value),
                Needs::Clock => {}
                Needs::All(all) => {
                    let shifted = |&&(of, shift): &&(WatermarkId, i64)| {
                        cx.watermark(of).saturating_add(shift)
                    };
                    // An operator that holds a watermark back awaits what makes it let go.
                    if let Some(slowest) = all.iter().min_by_key(shifted)
                        && shifted(&slowest) < value
                    {
                        self.awaited.reach(slowest.0, value.saturating_sub(slowest.1));
                    }
                }
                Needs::Mapped { of, mapping, cached } => {
                    if cached.0 != value {
                        let from = cx.watermark(*of);
                        *cached = (value, invert(mapping, value, from, &mut self.values));
                    }
                    self.awaited.reach(*of, cached.1);
                }
            }
        }
        Deadline { next: (next <= LATEST).then_some(next), is_overdue }
    }
}

/// The least watermark after `from` that `mapping` takes to `value` or beyond.
fn invert(mapping: &mut Mapping, value: i64, from: i64, values: &mut expr::Context) -> i64 {
    // Only the cells of a DOUBLE are beyond the range of time.
    let last = if from > LATEST { NEVER - 1 } else { LATEST };
    let mut falls_short = |watermark| {
        watermark <= last && (UNSET + 1..value).contains(&mapping.apply(watermark, values))
    };
    // Steps that double and then halve, since the answer is mostly near.
    let (mut before, mut step) = (if from == UNSET { EARLIEST } else { from }, 1i64);
    while falls_short(before.saturating_add(step)) {
        (before, step) = (before + step, step.saturating_mul(2));
    }
    while step > 1 {
        step /= 2;
        if falls_short(before.saturating_add(step)) {
            before += step;
        }
    }
    before + 1
}
