-- The window fills to 4 rows and stays full.
-- The next insert empties it and starts again.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Latest
  PRIMARY KEY DEDUCED
  KEEP EVERY 4 ROWS
  AS SELECT * FROM Bids;
