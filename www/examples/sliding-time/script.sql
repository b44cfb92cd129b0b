-- Each row leaves on its own, 4 seconds after
-- it came.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Latest
  PRIMARY KEY DEDUCED
  KEEP 4 SECONDS
  AS SELECT * FROM Bids;
