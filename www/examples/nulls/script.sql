-- A NULL reader is a key like any other.
-- A row with no time is in no window.
SELECT reader, window_start, window_end,
       COUNT(*) AS pages
FROM TABLE(SESSION(TABLE visits, DESCRIPTOR(opened),
  DESCRIPTOR(reader), INTERVAL '10' MINUTE))
GROUP BY reader, window_start, window_end;
