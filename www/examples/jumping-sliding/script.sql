-- This one empties all at once. Query B, without
-- EVERY, lets one row go at a time.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Latest
  PRIMARY KEY DEDUCED
  KEEP EVERY 3 ROWS
  AS SELECT * FROM Bids;
