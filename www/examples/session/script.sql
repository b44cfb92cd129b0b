-- Rows less than 5 minutes apart share a session.
-- Rows 5 and 6 are exactly 5 apart, and do not.
SELECT window_start, window_end,
       COUNT(*) AS barks
FROM TABLE(SESSION(TABLE barks,
  DESCRIPTOR(heard), INTERVAL '5' MINUTE))
GROUP BY window_start, window_end;
