-- Step through: a window's row appears only
-- when the watermark has passed its end.
CREATE TABLE parcels (
  scanned TIMESTAMP LATENESS INTERVAL '5' MINUTE,
  depot   VARCHAR);

SELECT depot, window_start, window_end,
       COUNT(*) AS parcels
FROM TABLE(TUMBLE(TABLE parcels,
  DESCRIPTOR(scanned), INTERVAL '10' MINUTE))
GROUP BY depot, window_start, window_end
EMIT FINAL;
