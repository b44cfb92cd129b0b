-- Here a row behind the watermark is rejected.
-- Query B shows what Flink does with it.
CREATE TABLE parcels (
  scanned TIMESTAMP LATENESS INTERVAL '5' MINUTE,
  depot   VARCHAR);

SELECT window_start, window_end,
       COUNT(*) AS parcels
FROM TABLE(TUMBLE(TABLE parcels,
  DESCRIPTOR(scanned), INTERVAL '10' MINUTE))
GROUP BY window_start, window_end;
