-- Once full, it always holds 3 rows.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Latest
  PRIMARY KEY DEDUCED
  KEEP 3 ROWS
  AS SELECT * FROM Bids;
