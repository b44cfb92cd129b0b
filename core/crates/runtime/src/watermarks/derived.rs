//! Computes the watermarks that are a function of the clock or of other watermarks.

use tumblehop_data::{Batch, Cell, Op, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Evaluator};
use tumblehop_plan::physical::{WatermarkId, WatermarkRule};
use tumblehop_windows::grid::WindowFinder;
use tumblehop_windows::time::{EARLIEST, LATEST};

use crate::context::{Context, UNSET};

/// A function of one watermark that never falls as that rises.
pub enum Mapping {
    /// With the type of the column that it reads.
    Expression(Evaluator, Type),
    WindowEnd {
        windows: Box<WindowFinder>,
        margin: i64,
    },
    WindowStart(Box<WindowFinder>),
}

impl Mapping {
    /// The watermark that `rule` maps, and how. `None` for a rule of another kind.
    pub fn of(rule: &WatermarkRule, values: &mut expr::Context) -> Option<(WatermarkId, Self)> {
        Some(match *rule {
            WatermarkRule::Expression { of, ty, ref expr } => {
                (of, Self::Expression(Evaluator::new(expr, &mut values.pool), ty))
            }
            WatermarkRule::WindowEnd { of, grid, margin } => {
                (of, Self::WindowEnd { windows: WindowFinder::new(grid).into(), margin })
            }
            WatermarkRule::WindowStart { of, grid } => {
                (of, Self::WindowStart(WindowFinder::new(grid).into()))
            }
            _ => return None,
        })
    }

    /// [`UNSET`] if the expression has no value there.
    pub fn apply(&mut self, watermark: i64, values: &mut expr::Context) -> i64 {
        match self {
            Self::Expression(evaluator, ty) => {
                // No row is outside the range of time, but a watermark may be.
                let watermark = match ty {
                    Type::Timestamp => watermark.clamp(EARLIEST, LATEST),
                    _ => watermark,
                };
                let (mut row, mut result) = (Batch::new(1), Vec::new());
                row.push(Op::Insert, [Cell(watermark)]);
                evaluator.evaluate(&row, &mut result, values);
                result.first().filter(|cell| cell.is_inline()).map_or(UNSET, |cell| cell.0)
            }
            Self::WindowEnd { windows, margin } => {
                windows.first_ending_after(watermark + *margin).end
            }
            Self::WindowStart(windows) => windows.first_ending_after(watermark - 1).start,
        }
    }

    /// The least watermark after `watermark` for which the result may differ from `result`.
    fn next_change(&self, watermark: i64, result: i64) -> i64 {
        match self {
            Self::WindowEnd { margin, .. } => result - margin,
            _ => watermark + 1,
        }
    }
}

enum Rule {
    Clock,
    Least(Vec<(WatermarkId, i64)>),
    Mapped { of: WatermarkId, mapping: Mapping, next_change: i64 },
}

/// Those that one node sets.
#[derive(Default)]
pub struct DerivedWatermarks {
    rules: Vec<(WatermarkId, Rule)>,
    /// Whether the node's operator sets a watermark during its flush, which those here may follow.
    pub follows_operator: bool,
}

impl DerivedWatermarks {
    /// A rule by which a source or an operator sets the watermark itself is ignored.
    pub fn add(&mut self, id: WatermarkId, rule: &WatermarkRule, cx: &mut Context) {
        self.follows_operator |= matches!(rule, WatermarkRule::SessionStart { .. });
        if let WatermarkRule::Clock = rule {
            self.rules.push((id, Rule::Clock));
        } else if let WatermarkRule::Least(all) = rule {
            self.rules.push((id, Rule::Least(all.clone())));
        } else if let Some((of, mapping)) = Mapping::of(rule, &mut cx.watermark_values) {
            self.rules.push((id, Rule::Mapped { of, mapping, next_change: UNSET + 1 }));
        }
    }

    #[inline]
    pub fn update(&mut self, cx: &mut Context) {
        for (id, rule) in &mut self.rules {
            let value = match rule {
                Rule::Clock => cx.clock,
                Rule::Least(all) => {
                    let shifted = |&(of, shift): &(WatermarkId, i64)| match cx.watermark(of) {
                        UNSET => UNSET,
                        watermark => watermark.saturating_add(shift),
                    };
                    all.iter().map(shifted).min().unwrap_or(UNSET)
                }
                Rule::Mapped { of, mapping, next_change } => {
                    let watermark = cx.watermark(*of);
                    if watermark < *next_change {
                        continue;
                    }
                    let value = mapping.apply(watermark, &mut cx.watermark_values);
                    *next_change = mapping.next_change(watermark, value);
                    value
                }
            };
            cx.raise_watermark(*id, value);
        }
    }
}
