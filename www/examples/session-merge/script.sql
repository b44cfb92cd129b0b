-- Each reader has sessions of their own. The last
-- row comes out of order, and joins two of Ada's.
SELECT reader, window_start, window_end,
       COUNT(*) AS pages
FROM TABLE(SESSION(TABLE visits, DESCRIPTOR(opened),
  DESCRIPTOR(reader), INTERVAL '10' MINUTE))
GROUP BY reader, window_start, window_end;
