//! Window arithmetic and retention as a Rust program uses them, without SQL.

use std::collections::BTreeSet;

use tumblehop_diagnostics::Code;
use tumblehop_windows::retention::{Policy, Retainer};
use tumblehop_windows::window::{Fixed, MAX, Session, Window};

use crate::harness::each_seed;
use crate::model::session_window;

#[test]
fn a_time_is_in_exactly_the_fixed_windows_that_contain_it() {
    each_seed(500, |rng| {
        let (step, size, offset) = (rng.i64(1..9), rng.i64(1..20), rng.i64(-40..40));
        let starts = |period: i64| (-100..100).map(move |k| offset + k * period);
        let spans = |period, size| {
            starts(period).map(|start| Window { start, end: start + size }).collect::<Vec<_>>()
        };
        let growing = starts(step * size)
            .flat_map(|start| (1..=size).map(move |n| Window { start, end: start + n * step }));
        let kinds = [
            (Fixed::tumble(size), spans(size, size)),
            (Fixed::hop(step, size), spans(step, size)),
            (Fixed::cumulate(step, step * size), growing.collect()),
        ];
        let time = rng.i64(-30..30);
        for (fixed, mut all) in kinds {
            all.retain(|window| window.start <= time && time < window.end);
            assert_eq!(fixed.unwrap().offset(offset).windows(time).collect::<Vec<_>>(), all);
        }
    });
}

#[test]
fn slices_lie_between_the_bounds_of_fixed_windows() {
    each_seed(300, |rng| {
        let (step, size, time) = (rng.i64(1..9), rng.i64(1..20), rng.i64(-30..30));
        let kinds = [Fixed::hop(step, size), Fixed::cumulate(step, step * size)];
        for fixed in kinds.map(|fixed| fixed.unwrap().offset(rng.i64(-40..40))) {
            let most = (-200..200).map(|time| fixed.windows(time).count()).max().unwrap();
            assert_eq!((fixed.most_windows(), fixed.overlaps()), (most as i64, most > 1));

            let windows = (-200..200).map(|number| fixed.window(number));
            let bounds: BTreeSet<i64> =
                windows.flat_map(|window| [window.start, window.end]).collect();
            let (start, end) = (bounds.range(..=time).next_back(), bounds.range(time + 1..).next());
            assert_eq!(fixed.slice(time), Window { start: *start.unwrap(), end: *end.unwrap() });
            if fixed.overlaps() {
                let covered = fixed.window(time).start..fixed.window(time + 2).end;
                assert!(fixed.slice_starts(time..time + 3).eq(bounds.range(covered).copied()));
            }
        }
    });
}

#[test]
fn a_window_contains_its_start_and_not_its_end() {
    let window = Window { start: -1, end: 2 };
    assert!((-5..5).filter(|&time| window.contains(time)).eq(-1..2));
}

#[test]
fn sessions_are_the_runs_of_times_less_than_a_gap_apart() {
    each_seed(300, |rng| {
        let (gap, times): (_, Vec<i64>) =
            (rng.i64(1..6), (0..rng.u8(..20)).map(|_| rng.i64(-30..30)).collect());
        for (session, reach) in
            [(Session::new(gap).unwrap(), gap), (Session::new(gap).unwrap().inclusive(), gap + 1)]
        {
            let window = |&time: &i64| session_window(reach, &times, time);
            let mut expected: Vec<_> = times
                .iter()
                .map(window)
                .map(|(start, end)| Window { start, end: end - reach + gap })
                .collect();
            expected.sort();
            expected.dedup();
            assert_eq!((session.gap(), session.is_inclusive()), (gap, reach > gap));
            assert_eq!(session.windows(times.iter().copied()), expected);
        }
    });
}

#[test]
fn lengths_out_of_range_are_errors_and_those_in_range_never_overflow() {
    for length in [i64::MIN, -1, 0, MAX + 1] {
        let errors = [
            Fixed::tumble(length).err(),
            Fixed::hop(length, 1).err(),
            Fixed::cumulate(1, length).err(),
            Session::new(length).err(),
        ];
        let message_end = if length > 0 { "is too long." } else { "must be more than zero." };
        for error in errors.map(Option::unwrap) {
            assert!(
                error.code() == Code::Interval && error.message().ends_with(message_end),
                "{error}"
            );
        }
    }
    assert_eq!(Fixed::cumulate(2, 5).unwrap_err().code(), Code::Interval);
    for time in [-MAX, MAX] {
        let window = Fixed::tumble(MAX).unwrap().offset(i64::MAX).windows(time).next().unwrap();
        assert!(window.contains(time));
    }
    assert_eq!(Fixed::tumble(1).unwrap().windows(i64::MAX).count(), 0);
}

#[test]
fn a_policy_that_keeps_nothing_is_an_error() {
    let code = |policy| Retainer::<()>::new(policy).unwrap_err().code();
    assert_eq!(code(Policy::EveryRows { count: 0 }), Code::Retention);
    assert_eq!(code(Policy::Rows { count: 0, slack: 1 }), Code::Retention);
    assert_eq!(code(Policy::Rows { count: 1, slack: 0 }), Code::Retention);
    assert_eq!(code(Policy::Time { age: 0 }), Code::Interval);
    assert_eq!(code(Policy::EveryTime { interval: -1, offset: 0 }), Code::Interval);
}

#[test]
fn the_handle_of_an_evicted_row_does_not_refer_to_the_row_that_reuses_its_slot() {
    let mut window = Retainer::new(Policy::Rows { count: 1, slack: 1 }).unwrap();
    let evicted = window.insert(0, "old", drop);
    let held = window.insert(0, "new", drop);
    assert_eq!(window.delete(evicted), None);
    assert_eq!(window.update(Some(evicted), 0, "no room"), None);
    assert_eq!(window.delete(held), Some("new"));
    assert_eq!(window.delete(held), None);
}

#[test]
fn a_retainer_lists_a_groups_rows_oldest_first_until_they_expire() {
    let mut window = Retainer::new(Policy::Time { age: 5 }).unwrap();
    for (now, group, row) in [(0, 1, "a"), (1, 0, "b"), (2, 1, "c")] {
        window.advance(now, |row| panic!("{row} is not that old"));
        window.insert(group, row, drop);
    }
    assert!(window.rows(1).eq(&["a", "c"]));
    let mut evicted = Vec::new();
    window.advance(6, |row| evicted.push(row));
    assert_eq!((evicted, window.next_expiry()), (vec!["a", "b"], Some(7)));
    assert!(window.rows(1).eq(&["c"]) && window.rows(0).chain(window.rows(9)).count() == 0);
}
