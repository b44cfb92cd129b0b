// The pipeline: every number on the page comes from this script.
import { open, TumblehopError } from 'tumblehop';
import { useSyncExternalStore } from 'react';
import { loadSnapshot, storeSnapshot } from './storage';

export const CANDLE_MS = 5_000;
export const HISTORY_MS = 180_000;

export const SCRIPT = `CREATE TABLE trades (
  id BIGINT, symbol VARCHAR, price DOUBLE, volume BIGINT,
  ts TIMESTAMP LATENESS INTERVAL '1' SECOND);

CREATE VIEW candles AS
SELECT symbol, window_start AS start, FIRST_VALUE(price) AS open,
  MAX(price) AS high, MIN(price) AS low, LAST_VALUE(price) AS close
FROM TUMBLE(trades, ts, INTERVAL '5' SECOND)
GROUP BY symbol, window_start, window_end;

CREATE VIEW averages AS
SELECT symbol, window_end AS ts, AVG(price) AS price
FROM HOP(trades, ts, INTERVAL '5' SECOND, INTERVAL '30' SECOND)
GROUP BY symbol, window_start, window_end EMIT FINAL;

CREATE VIEW latest AS
SELECT * FROM trades KEEP EVERY 10 ROWS PER (symbol);`;

export interface Trade {
  id: number;
  symbol: string;
  price: number;
  volume: number;
  ts: number;
}

export interface Candle {
  symbol: string;
  start: number;
  open: number;
  high: number;
  low: number;
  close: number;
}

export type Average = Pick<Trade, 'symbol' | 'price' | 'ts'>;

/** With these options it can run for weeks: old windows go, and one bad row harms no other. */
const OPTIONS = {
  timestamps: 'epochMs',
  retain: HISTORY_MS,
  maxAhead: '10 seconds',
  onBadRow: 'reject',
} as const;

function start(restore: Uint8Array | undefined) {
  try {
    return open(SCRIPT, undefined, { ...OPTIONS, restore });
  } catch (error) {
    // The script has changed since the snapshot was taken, or that is damaged.
    if (error instanceof TumblehopError && error.code === 'snapshot')
      return open(SCRIPT, undefined, OPTIONS);
    throw error;
  }
}

export const live = start(await loadSnapshot());

const save = () => storeSnapshot(live.snapshot());
setInterval(save, CANDLE_MS);
document.addEventListener('visibilitychange', save);

interface Views {
  candles: Candle;
  averages: Average;
  latest: Trade;
}

/** One symbol's rows of a view. The component renders again only when the view has changed. */
export function useView<V extends keyof Views>(view: V, symbol: string): Views[V][] {
  const table = useSyncExternalStore(live.subscribe, () => live.read<Views[V]>(view));
  return table.rows.filter(row => row.symbol === symbol);
}
