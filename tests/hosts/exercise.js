// What each host is asked to do: a query over a Blob, a live pipeline, and a time zone.

/** Gives '3 7 23', if `api` works. */
export async function exercise({ open, queryAsync, tumble }) {
  const sum = 'SELECT SUM(n) AS n FROM t';
  const table = await queryAsync(sum, { t: new Blob(['n\n1\n2\n']) });
  const live = open(sum, { t: table.rows });
  const [{ row }] = live.insert('t', { n: 4 }).changes;
  live.close();
  const options = { time: 'at', size: '1 day', timeZone: 'Europe/Berlin' };
  const [day] = tumble([{ at: new Date('2026-03-29T12:00Z') }], options);
  return `${table.rows[0].n} ${row.n} ${(day.end - day.start) / 3_600_000}`;
}
