-- Totals for 5 minutes, then the best of those
-- in each quarter of an hour.
CREATE VIEW fives AS
SELECT window_start AS began, SUM(steps) AS steps
FROM TABLE(TUMBLE(TABLE walk,
  DESCRIPTOR(logged), INTERVAL '5' MINUTE))
GROUP BY window_start;

SELECT window_start, MAX(steps) AS best
FROM TABLE(TUMBLE(TABLE fives,
  DESCRIPTOR(began), INTERVAL '15' MINUTE))
GROUP BY window_start;
