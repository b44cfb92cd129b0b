// Nested types, paths and UNNEST.

const DOCUMENT = `'{"a": {"n": ' || CAST(id AS VARCHAR) || ', "list": ["x", "y"], "none": null}}'`;
const ORDERS = `CREATE TABLE orders (id INT, buyer ROW<name STRING, home ROW<zip INT>>,
    items ARRAY<ROW<sku STRING, cost DECIMAL(5, 2)>>, sizes MAP<STRING, INT>);
  INSERT INTO orders VALUES
    (1, '{"name": "ana", "home": {"zip": 7}}', '[{"sku": "x", "cost": 1.5}, {"sku": "y"}]', '{"s": 1, "m": 2}'),
    (2, NULL, '[]', NULL), (3, '{}', '[{"sku": "x", "cost": 2}]', '{"m": null}');`;

export const SCRIPTS = {
  'nested: paths into declared types': {
    carried: true,
    script: `${ORDERS} SELECT id, buyer.name, buyer.home.zip, items[2].sku,
    items[id].cost AS cost, sizes['m'] AS m, CARDINALITY(items) AS n FROM orders`,
  },
  'nested: UNNEST of rows and of a map': {
    carried: true,
    script: `${ORDERS} SELECT id, item.sku, item.cost, place, size, n
    FROM orders, UNNEST(items) WITH ORDINALITY AS u (item, place), UNNEST(sizes) AS s (size, n)`,
  },
  'nested: UNNEST under a window': `SELECT window_end, part, SUM(v) AS v FROM TUMBLE(
    (SELECT ts, v, part FROM t CROSS JOIN UNNEST(ARRAY[id % 2, 5]) AS u (part)), ts, INTERVAL '1' MINUTE)
    GROUP BY window_start, window_end, part`,
  'nested: functions': `SELECT id, SPLIT(k || ',,z', ',')[3] AS third, CARDINALITY(SPLIT(k, ',')) AS n,
    ARRAY_CONTAINS(ARRAY[v, NULL], id) AS has, MAP['a', v]['a'] AS v, ROW(id, k).k AS k FROM t`,
  'nested: JSON text': `SELECT doc.a.n + 1 AS n, doc.a.list[2] AS second, doc.a.list AS list, doc.a.none AS nothing,
    JSON_VALUE(doc, '$.a.n') AS text, JSON_QUERY(doc, '$.a.list') AS part FROM (SELECT ${DOCUMENT} AS doc FROM t)`,
};
