-- An update replaces its row, and a delete frees
-- a place. Neither makes the window jump.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Latest
  PRIMARY KEY DEDUCED
  KEEP EVERY 3 ROWS
  AS SELECT * FROM Bids;
