-- Row 3 held the session together.
CREATE TABLE pings (
  id BIGINT PRIMARY KEY, sent TIMESTAMP);

SELECT window_start, window_end, COUNT(*) AS pings
FROM TABLE(SESSION(TABLE pings,
  DESCRIPTOR(sent), INTERVAL '10' MINUTE))
GROUP BY window_start, window_end;
