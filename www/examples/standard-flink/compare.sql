-- Flink still counts a row behind the watermark
-- if its window is open.
SET semantics = 'flink';
CREATE TABLE parcels (
  scanned TIMESTAMP LATENESS INTERVAL '5' MINUTE,
  depot   VARCHAR);

SELECT window_start, window_end,
       COUNT(*) AS parcels
FROM TABLE(TUMBLE(TABLE parcels,
  DESCRIPTOR(scanned), INTERVAL '10' MINUTE))
GROUP BY window_start, window_end;
