-- The offset starts each shift at 06:00, 14:00
-- or 22:00. Named arguments follow DATA.
SELECT window_start, window_end,
       SUM(loaves) AS baked
FROM TABLE(TUMBLE(
  DATA    => TABLE batches,
  TIMECOL => DESCRIPTOR(done),
  SIZE    => INTERVAL '8' HOUR,
  OFFSET  => INTERVAL '6' HOUR))
GROUP BY window_start, window_end;
