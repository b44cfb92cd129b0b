//! Covariance, correlation and linear regression, from exact sums of two arguments and of their
//! products. A retraction subtracts.

use tumblehop_data::{Batch, Cell, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::BivariateStatistic;

use super::accumulator::{Accumulator, Changes, sign};
use super::exact_sum;
use super::exact_sum::{ExactSum, difference_of_products};
use crate::context::Context;
use crate::state::StateVisitor;

#[derive(Clone, Default)]
struct CoMoments {
    count: i64,
    /// Σy, Σx, Σy², Σx² and Σxy.
    sums: [ExactSum; 5],
}

impl CoMoments {
    fn add(&mut self, y: f64, x: f64, sign: i64) {
        let [sum_y, sum_x, sum_yy, sum_xx, sum_xy] = &mut self.sums;
        self.count += sign;
        sum_y.add(y, sign);
        sum_x.add(x, sign);
        sum_yy.add_product(y, y, sign);
        sum_xx.add_product(x, x, sign);
        sum_xy.add_product(x, y, sign);
    }

    /// `None` where the statistic is not defined, as a slope is not while all x are equal.
    fn result(&self, statistic: BivariateStatistic) -> Option<f64> {
        let [y, x, yy, xx, xy] = self.sums.each_ref().map(ExactSum::parts);
        let count = self.count as f64;
        let spread = |products, a, b| difference_of_products([[count, 0.0, 0.0], products], [a, b]);
        let divide = |dividend: f64, divisor: f64| match divisor {
            ..=0.0 => None,
            f64::INFINITY => Some(f64::NAN),
            _ => Some(dividend / divisor),
        };
        match statistic {
            BivariateStatistic::Covariance { sample } => {
                divide(spread(xy, x, y), count * (count - f64::from(u8::from(sample))))
            }
            BivariateStatistic::Slope => divide(spread(xy, x, y), spread(xx, x, x)),
            BivariateStatistic::Intercept => {
                divide(difference_of_products([y, xx], [x, xy]), spread(xx, x, x))
            }
            BivariateStatistic::Correlation => {
                let scale = geometric_mean(spread(xx, x, x), spread(yy, y, y));
                Some(divide(spread(xy, x, y), scale)?.clamp(-1.0, 1.0))
            }
        }
    }

    fn has_finite_terms(&self) -> bool {
        self.sums[..2].iter().all(ExactSum::has_finite_terms)
    }

    fn spills(&self) -> usize {
        self.sums.iter().filter(|sum| sum.has_spilled()).count()
    }
}

fn geometric_mean(a: f64, b: f64) -> f64 {
    if a <= 0.0 || b <= 0.0 {
        0.0
    } else if (a * b).is_normal() {
        // With only one root, points on a line have a correlation of exactly 1.
        libm::sqrt(a * b)
    } else {
        libm::sqrt(a) * libm::sqrt(b)
    }
}

pub struct Bivariate {
    statistic: BivariateStatistic,
    /// Those of y and x.
    columns: [usize; 2],
    span: Span,
    states: Vec<CoMoments>,
    /// How many sums have spilled to a heap allocation.
    spills: usize,
}

impl Bivariate {
    pub fn new(statistic: BivariateStatistic, columns: [usize; 2], span: Span) -> Self {
        Self { statistic, columns, span, states: Vec::new(), spills: 0 }
    }

    fn replace(&mut self, slot: u32, state: CoMoments) {
        self.spills = self.spills + state.spills() - self.states[slot as usize].spills();
        self.states[slot as usize] = state;
    }
}

impl Accumulator for Bivariate {
    fn resize(&mut self, slots: usize) {
        (slots..self.states.len()).for_each(|slot| self.clear(slot as u32));
        self.states.resize_with(slots, CoMoments::default);
    }

    fn clear(&mut self, slot: u32) {
        self.replace(slot, CoMoments::default());
    }

    fn update(&mut self, changes: Changes, _: &Pool) {
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            let [y, x] = self.columns.map(|column| changes.batch.columns[column][row]);
            if let Some(state) = self.states.get_mut(slot as usize)
                && !y.is_null()
                && !x.is_null()
            {
                self.spills -= state.spills();
                state.add(y.as_double(), x.as_double(), sign(changes.batch.ops[row]));
                self.spills += state.spills();
            }
        }
    }

    fn combine(&mut self, steps: &[[u32; 3]], _: &Pool) {
        for &[into, one, other] in steps {
            let (mut both, other) =
                (self.states[one as usize].clone(), &self.states[other as usize]);
            both.count += other.count;
            both.sums.iter_mut().zip(&other.sums).for_each(|(sum, other)| sum.add_sum(other));
            self.replace(into, both);
        }
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, cx: &mut Context) {
        for &slot in slots {
            let state = &self.states[slot as usize];
            out.push(match state.result(self.statistic) {
                Some(result) if result.is_finite() || !state.has_finite_terms() => {
                    Cell::double(result)
                }
                Some(_) => {
                    cx.values.warn_once(self.span, "the result is too large for its type");
                    Cell::NULL
                }
                None => Cell::NULL,
            });
        }
    }

    fn save(&self, slot: u32, out: &mut Batch) {
        let CoMoments { count, sums } = &self.states[slot as usize];
        exact_sum::save(*count, &sums.each_ref(), out);
    }

    fn restore(&mut self, saved: Changes, _: &Pool) -> bool {
        for (slot, row) in saved.rows() {
            let state = &mut self.states[slot as usize];
            self.spills -= state.spills();
            state.count += saved.batch.columns[0][row].0;
            exact_sum::restore(&mut state.sums.each_mut(), saved.batch, row);
            self.spills += state.spills();
        }
        true
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        visitor.list(&self.states);
        visitor.bytes += self.spills * ExactSum::SPILL_BYTES;
    }
}
