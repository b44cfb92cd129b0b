// One row a call: a keyed TUMBLE count with a subscriber, beside RxJS.
import { Subject, groupBy, mergeMap, scan } from 'rxjs';
import { open } from 'tumblehop';
import { figure, race } from './measure.mjs';
import { MINUTE, SCHEMA, makeTrades } from './trades.mjs';

const COUNTS = `${SCHEMA}
  SELECT window_start, symbol, COUNT(*) AS n
  FROM TABLE(TUMBLE(TABLE trades, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
  GROUP BY window_start, symbol`;

function withTumblehop(rows, hear) {
  const live = open(COUNTS, {}, { timestamps: 'epochMs' });
  live.subscribe(step => {
    for (const change of step.changes) hear(change.row);
  });
  for (const row of rows) live.insert('trades', row);
  live.close();
}

function withRxJS(rows, hear) {
  const trades = new Subject();
  const startOf = trade => Math.floor(trade.ts / MINUTE) * MINUTE;
  const count = (before, trade) => ({
    window_start: startOf(trade),
    symbol: trade.symbol,
    n: before.n + 1,
  });
  const counted = group => group.pipe(scan(count, { n: 0 }));
  trades
    .pipe(
      groupBy(trade => `${startOf(trade)} ${trade.symbol}`),
      mergeMap(counted),
    )
    .subscribe(hear);
  for (const row of rows) trades.next(row);
}

export function againstRxJS() {
  const rows = makeTrades(300_000)('objects');
  const sums = new Set();
  const run = contender => () => {
    let sum = 0;
    contender(rows, row => (sum += row.n * (row.window_start % 977) + row.symbol.length));
    sums.add(sum);
  };
  const [ours, theirs] = race([run(withTumblehop), run(withRxJS)]);
  if (sums.size > 1) throw new Error('The live counts differ.');
  const rate = time => `${(rows.length / time / 1000).toFixed(2)} million`;
  return [
    figure('Live rows a second against RxJS', theirs / ours, `${rate(ours)} to ${rate(theirs)}`, {
      least: 1 / 3,
    }),
  ];
}
