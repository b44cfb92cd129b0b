-- Every 4 seconds all rows go, whether a row
-- comes or not. Try running the clock on.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Latest
  PRIMARY KEY DEDUCED
  KEEP EVERY 4 SECONDS
  AS SELECT * FROM Bids;
