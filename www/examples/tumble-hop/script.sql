-- TUMBLE is HOP with a slide as long as its size.
-- Query B has these windows, and others between.
SELECT window_start, window_end,
       MAX(knots) AS peak
FROM TABLE(TUMBLE(TABLE gusts,
  DESCRIPTOR(seen), INTERVAL '10' MINUTE))
GROUP BY window_start, window_end;
