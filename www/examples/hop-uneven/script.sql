-- 7 is no multiple of 3, so a row is in two
-- windows or in three, and comes out as often.
SELECT * FROM TABLE(HOP(
  DATA    => TABLE calls,
  TIMECOL => DESCRIPTOR(rang),
  SLIDE   => INTERVAL '3' MINUTE,
  SIZE    => INTERVAL '7' MINUTE));
