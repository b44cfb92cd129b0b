-- Without EVERY, the oldest row makes way for
-- each new one: a moving average of three.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Going
  PRIMARY KEY DEDUCED
  AS SELECT Lot, ROUND(AVG(Amount), 1) AS Mean
     FROM Bids KEEP 3 ROWS PER (Lot)
     GROUP BY Lot;
