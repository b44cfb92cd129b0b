-- An adapter reads the file into an input.
CREATE SCHEMA Reading (
  Id integer, Probe string, Celsius float);
CREATE INPUT WINDOW Readings
  SCHEMA Reading PRIMARY KEY (Id);

CREATE OUTPUT WINDOW ByCount PRIMARY KEY DEDUCED
  KEEP EVERY 3 ROWS AS SELECT * FROM Readings;
CREATE OUTPUT WINDOW ByTime PRIMARY KEY DEDUCED
  KEEP EVERY 2 SECONDS AS SELECT * FROM Readings;

ATTACH INPUT ADAPTER kiln TYPE xml_in TO Readings
  PROPERTIES file = 'kiln.xml', blockSize = 1,
    safeOps = false, skipDels = false;
