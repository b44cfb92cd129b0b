-- Windows lie end to end. Row 4 is on an edge:
-- it is in the window that starts there.
SELECT dock, window_start, window_end,
       COUNT(*) AS bikes, SUM(fare) AS fares
FROM TABLE(TUMBLE(TABLE rentals,
  DESCRIPTOR(taken), INTERVAL '10' MINUTE))
GROUP BY dock, window_start, window_end;
