-- Each hour's windows share a start and grow
-- by 15 minutes, for a running total.
SELECT window_start, window_end,
       SUM(seats) AS sold
FROM TABLE(CUMULATE(TABLE sales, DESCRIPTOR(paid),
  INTERVAL '15' MINUTE, INTERVAL '1' HOUR))
GROUP BY window_start, window_end;
