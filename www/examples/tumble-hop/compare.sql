-- The same size, but a window every 5 minutes.
SELECT window_start, window_end,
       MAX(knots) AS peak
FROM TABLE(HOP(TABLE gusts, DESCRIPTOR(seen),
  INTERVAL '5' MINUTE, INTERVAL '10' MINUTE))
GROUP BY window_start, window_end;
