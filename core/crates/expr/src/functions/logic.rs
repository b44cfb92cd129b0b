//! Comparisons, three-valued logic, and choosing between values.

use core::cmp::Ordering;

use super::prelude::*;

const COMPARISON: &str = "SAME, SAME -> BOOLEAN";

table! { "Comparison and logic"
    /// Equal. Like every comparison, it is NULL if either side is.
    "=" as "a = b", "1 = 1.0" returns "true" { COMPARISON => Compare([false, true, false]); }
    /// Not equal. Also written `!=`.
    "<>" as "a <> b", "'a' <> 'A'" returns "true" { COMPARISON => Compare([true, false, true]); }
    /// Less. Text is ordered by code point.
    "<" as "a < b", "'Z' < 'a'" returns "true" { COMPARISON => Compare([true, false, false]); }
    /// Less or equal.
    "<=" as "a <= b", "2 <= 2" returns "true" { COMPARISON => Compare([true, true, false]); }
    /// Greater.
    ">" as "a > b", "DATE '2026-03-14' > '2026-03-01'" returns "true" {
        COMPARISON => Compare([false, false, true]);
    }
    /// Greater or equal.
    ">=" as "a >= b", "1 >= NULL" returns "NULL" { COMPARISON => Compare([false, true, true]); }
    /// Between two values, both included.
    "BETWEEN" as "x [NOT] BETWEEN low AND high", "5 BETWEEN 1 AND 5" returns "true" {
        "SAME, SAME, SAME -> BOOLEAN" => NullAware(between);
    }
    /// Equal to one of a list. With no match, a NULL in the list makes it NULL.
    "IN" as "x [NOT] IN (a, …)", "2 IN (1, 2, 3)" returns "true" {
        "SAME, SAME... -> BOOLEAN" => In;
    }
    /// Whether the value is NULL.
    "IS NULL" as "x IS [NOT] NULL", "0 IS NULL" returns "false" {
        "ANY -> BOOLEAN" => NullAware(|call| boolean(call.cells[0].is_null()));
    }
    /// Not equal, with NULL as an ordinary value.
    "IS DISTINCT FROM" as "a IS [NOT] DISTINCT FROM b", "1 IS DISTINCT FROM NULL" returns "true" {
        COMPARISON => NullAware(|call| boolean(call.cells[0] != call.cells[1]));
    }
    /// True, and not false or NULL.
    "IS TRUE" as "x IS [NOT] TRUE", "(1 = NULL) IS TRUE" returns "false" {
        "BOOLEAN -> BOOLEAN" => NullAware(|call| boolean(call.cells[0] == Cell::TRUE));
    }
    /// False, and not true or NULL.
    "IS FALSE" as "x IS [NOT] FALSE", "(1 = 2) IS FALSE" returns "true" {
        "BOOLEAN -> BOOLEAN" => NullAware(|call| boolean(call.cells[0] == Cell::FALSE));
    }
    /// Both hold. `b` is not computed where `a` is false.
    "AND" as "a AND b", "NULL AND FALSE" returns "false" {
        "BOOLEAN... -> BOOLEAN" => ShortCircuit(Cell::FALSE);
    }
    /// One holds. `b` is not computed where `a` is true.
    "OR" as "a OR b", "NULL OR TRUE" returns "true" {
        "BOOLEAN... -> BOOLEAN" => ShortCircuit(Cell::TRUE);
    }
    /// The opposite. NULL stays NULL.
    "NOT" as "NOT x", "NOT FALSE" returns "true" {
        "BOOLEAN -> BOOLEAN" => Strict(|call| boolean(call.cells[0] == Cell::FALSE));
    }
    /// The value of the first branch that holds. Only that one is computed.
    "CASE" as "CASE [x] WHEN … THEN … [ELSE …] END",
    "CASE WHEN 2 > 1 THEN 'yes' ELSE 'no' END" returns "yes" {
        "BOOLEAN, SAME... -> SAME" => Case;
    }
    /// A `CASE` with one condition.
    "IF,IIF" as "IF(condition, a, b)", "IF(1 > 2, 'a', 'b')" returns "b" {
        "BOOLEAN, SAME, SAME -> SAME" => Case;
    }
    /// The first value that is not NULL.
    "COALESCE,IFNULL,NVL,FIRSTNONNULL" as "COALESCE(a, …)", "COALESCE(NULL, 2, 3)" returns "2" {
        "SAME... -> SAME" => Coalesce;
    }
    /// `a`, or NULL if it equals `b`.
    "NULLIF" as "NULLIF(a, b)", "NULLIF(0, 0)" returns "NULL" {
        "SAME, SAME -> SAME" => NullAware(null_if);
    }
    /// The largest value. NULLs are skipped.
    "GREATEST" as "GREATEST(a, …)", "GREATEST(1, NULL, 3)" returns "3" {
        "SAME... -> SAME" => NullAware(|call| extremum(call, Ordering::Greater));
    }
    /// The smallest value. NULLs are skipped.
    "LEAST" as "LEAST(a, …)", "LEAST(1, NULL, 3)" returns "1" {
        "SAME... -> SAME" => NullAware(|call| extremum(call, Ordering::Less));
    }
}

fn between(call: &mut Call) -> KernelResult {
    let is_ordered =
        |a: Cell, b: Cell| (!a.is_null() && !b.is_null()).then(|| call.pool.compare(a, b).is_le());
    match (is_ordered(call.cells[1], call.cells[0]), is_ordered(call.cells[0], call.cells[2])) {
        (Some(false), _) | (_, Some(false)) => boolean(false),
        (Some(true), Some(true)) => boolean(true),
        _ => NULL,
    }
}

fn null_if(call: &mut Call) -> KernelResult {
    if call.cells[0] == call.cells[1] { NULL } else { Ok(KernelValue::Cell(call.cells[0])) }
}

fn extremum(call: &Call, wanted: Ordering) -> KernelResult {
    let values = call.cells.iter().copied().filter(|cell| !cell.is_null());
    let best = values.reduce(|a, b| if call.pool.compare(b, a) == wanted { b } else { a });
    Ok(KernelValue::Cell(best.unwrap_or(Cell::NULL)))
}
