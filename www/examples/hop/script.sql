-- A window of 15 minutes starts every 5,
-- so each row is in three of them.
SELECT window_start, window_end,
       MAX(knots) AS peak
FROM TABLE(HOP(TABLE gusts, DESCRIPTOR(seen),
  INTERVAL '5' MINUTE, INTERVAL '15' MINUTE))
GROUP BY window_start, window_end;
