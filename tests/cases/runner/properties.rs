//! What the binder derives besides the plan's relations: keys, column names and unknown tables.

use tumblehop_plan::Key;
use tumblehop_sql::{BoundScript, Environment, syntax};

/// The table is node 0 of every plan.
const TABLE: &str = "CREATE TABLE t (a INT, b INT, ts TIMESTAMP, PRIMARY KEY (a, b));";

fn bind(query: &str) -> BoundScript {
    let script = format!("{TABLE} {query}");
    tumblehop_sql::bind(&syntax::parse(&script).0, &script, &Environment::default())
}

fn result(query: &str) -> tumblehop_plan::Node {
    let bound = bind(query);
    assert_eq!(bound.diagnostics, [], "{query}");
    bound.plan.nodes[bound.plan.outputs.last().unwrap().node].clone()
}

#[test]
fn a_key_keeps_its_declarer_through_projections_and_table_functions() {
    assert_eq!(result("SELECT b, ts, a FROM t").key, Some(Key::declared(0, vec![2, 0])));

    let dropped = Key { dropped: Some("a".into()), ..Key::declared(0, vec![1]) };
    assert_eq!(result("SELECT ts, b FROM t").key, Some(dropped));

    let hop = "SELECT * FROM HOP(t, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)";
    assert_eq!(
        result(hop).key,
        Some(Key { is_implied: true, ..Key::declared(0, vec![0, 1, 3, 4]) })
    );
}

#[test]
fn a_join_implies_a_key_and_a_union_has_none() {
    let key = result("SELECT l.a, l.b FROM t l JOIN t r ON l.a = r.a AND l.a = r.b").key.unwrap();
    assert_eq!((key.complete_columns(), key.declared_by), (Some(&[0, 1][..]), None));
    assert_eq!(result("SELECT * FROM t UNION ALL SELECT * FROM t").key, None);
}

#[test]
fn a_repeated_column_name_gets_the_first_free_number() {
    let columns = result(r#"SELECT a, a, b AS a_2, a AS "", b AS "" FROM t"#).columns;
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["a", "a_3", "a_2", "", "_2"]);
}

#[test]
fn unknown_tables_are_listed_once_in_order_of_first_use() {
    let bound = bind(r#"WITH w AS (SELECT * FROM z) SELECT q.a FROM w, t, "x y", Z"#);
    assert_eq!(bound.unknown_tables, ["z", "x y"]);
}
