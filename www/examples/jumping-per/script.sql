-- KEEP in FROM makes an unnamed window.
-- With PER, each lot jumps on its own.
CREATE INPUT WINDOW Bids
  SCHEMA (Id integer, Lot string, Amount integer)
  PRIMARY KEY (Id);

CREATE OUTPUT WINDOW Latest
  PRIMARY KEY DEDUCED
  AS SELECT * FROM Bids
     KEEP EVERY 3 ROWS PER (Lot);
