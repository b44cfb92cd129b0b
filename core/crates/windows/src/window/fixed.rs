//! Windows that are fixed in time, whatever rows there are.
//!
//! ```text
//! TUMBLE     [-----)[-----)[-----)
//! HOP        [-----)   [-----)
//!                 [-----)   [-----)
//! CUMULATE   [-)       [-)
//!            [----)    [----)
//!            [--------)[--------)
//! ```
//!
//! In all three a window ends every `step`, so window number k is the one that ends at
//! `offset + size + k·step`, and a time is in a run of consecutive numbers.

use core::ops::Range;

use tumblehop_diagnostics::prelude::*;

use super::bounds::{MAX, Window, positive};

/// TUMBLE, HOP or CUMULATE.
///
/// ```
/// use tumblehop::window::Fixed;
///
/// let of_7 = |fixed: Fixed| fixed.windows(7).map(|it| it.start..it.end).collect::<Vec<_>>();
///
/// assert_eq!(of_7(Fixed::tumble(5)?), [5..10]);
/// assert_eq!(of_7(Fixed::tumble(5)?.offset(3)), [3..8]);
/// assert_eq!(of_7(Fixed::hop(2, 5)?), [4..9, 6..11]);
/// assert_eq!(of_7(Fixed::cumulate(5, 15)?), [0..10, 0..15]);
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixed {
    step: i64,
    size: i64,
    offset: i64,
    cumulative: bool,
}

impl Fixed {
    /// Windows of `size`, end to end.
    ///
    /// # Errors
    /// `interval`, if `size` is not from 1 to [`MAX`].
    pub fn tumble(size: i64) -> Result<Self, Diagnostic> {
        Self::hop(positive("size", size)?, size)
    }

    /// Windows of `size`, one starting every `slide`. A slide past the size leaves gaps.
    ///
    /// # Errors
    /// `interval`, if a length is not from 1 to [`MAX`].
    pub fn hop(slide: i64, size: i64) -> Result<Self, Diagnostic> {
        let (step, size) = (positive("slide", slide)?, positive("size", size)?);
        Ok(Self { step, size, offset: 0, cumulative: false })
    }

    /// Windows that share a start and grow by `step`, until they reach `size` and start again.
    ///
    /// # Errors
    /// `interval`, if a length is not from 1 to [`MAX`], or `size` is no multiple of `step`.
    pub fn cumulate(step: i64, size: i64) -> Result<Self, Diagnostic> {
        let (step, size) = (positive("step", step)?, positive("size", size)?);
        if size % step != 0 {
            let message = "The size of CUMULATE must be a multiple of its step.";
            return Err(Diagnostic::error(Code::Interval, message).with_hint(
                "The step comes first, as in a step of 10 minutes and a size of 1 hour.",
            ));
        }
        Ok(Self { step, size, offset: 0, cumulative: true })
    }

    /// The same windows, aligned to `offset` in place of 0. Any offset will do.
    #[must_use]
    pub fn offset(self, offset: i64) -> Self {
        let period = if self.cumulative { self.size } else { self.step };
        Self { offset: offset.rem_euclid(period), ..self }
    }

    /// The windows that contain `time`, ascending. A time further from 0 than [`MAX`] is in none.
    pub fn windows(self, time: i64) -> impl DoubleEndedIterator<Item = Window> + Clone {
        let numbers = if (-MAX..=MAX).contains(&time) { self.numbers(time) } else { 0..0 };
        numbers.map(move |number| self.window(number))
    }
}

#[doc(hidden)]
impl Fixed {
    pub fn step(self) -> i64 {
        self.step
    }

    pub fn size(self) -> i64 {
        self.size
    }

    /// The offset, brought within one period.
    pub fn alignment(self) -> i64 {
        self.offset
    }

    pub fn is_cumulative(self) -> bool {
        self.cumulative
    }

    /// Whether a time can be in more than one window.
    pub fn overlaps(self) -> bool {
        self.size > self.step
    }

    /// The most windows that one time is in.
    pub fn most_windows(self) -> i64 {
        (self.size + self.step - 1) / self.step
    }

    /// The number of the first window that ends after `time`.
    #[inline]
    pub fn first_ending_after(self, time: i64) -> i64 {
        (time - self.offset - self.size).div_euclid(self.step) + 1
    }

    /// The numbers of the windows that contain `time`.
    #[inline]
    pub fn numbers(self, time: i64) -> Range<i64> {
        let last = if self.cumulative {
            (time - self.offset).div_euclid(self.size) * (self.size / self.step)
        } else {
            (time - self.offset).div_euclid(self.step)
        };
        self.first_ending_after(time)..last + 1
    }

    #[inline]
    pub fn window(self, number: i64) -> Window {
        let end = self.offset + self.size + number * self.step;
        let start = if self.cumulative {
            end - 1 - (end - 1 - self.offset).rem_euclid(self.size)
        } else {
            end - self.size
        };
        Window { start, end }
    }

    /// The stretch around `time` in which no window starts or ends: all of it is in the same
    /// windows.
    #[inline]
    pub fn slice(self, time: i64) -> Window {
        let past_start = (time - self.offset).rem_euclid(self.step);
        let past_end = (time - self.offset - self.size).rem_euclid(self.step);
        Window {
            start: time - past_start.min(past_end),
            end: time + self.step - past_start.max(past_end),
        }
    }

    /// Where each [`slice`](Self::slice) of some consecutive windows starts, ascending.
    pub fn slice_starts(self, numbers: Range<i64>) -> impl Iterator<Item = i64> {
        self.slice_starts_between(
            self.window(numbers.start).start,
            self.window(numbers.end - 1).end,
        )
    }

    /// The same, from one window's `start` to another's `end`.
    pub(crate) fn slice_starts_between(self, start: i64, end: i64) -> impl Iterator<Item = i64> {
        // A size that is no multiple of the step cuts each step in two.
        let cut = self.size % self.step;
        let next = move |&(at, length): &(i64, i64)| {
            Some((at + length, if cut == 0 { self.step } else { self.step - length }))
        };
        core::iter::successors(Some((start, if cut == 0 { self.step } else { cut })), next)
            .map(|(at, _)| at)
            .take_while(move |&at| at < end)
    }
}
