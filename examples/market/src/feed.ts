// Made-up trades, where a real dashboard would have a WebSocket.
import { HISTORY_MS, type Trade } from './market';

const TRADE_MS = 60;
const prices: Record<string, number> = { ALDER: 182, BIRCH: 64, CEDAR: 415, LARCH: 27 };

export const SYMBOLS = Object.keys(prices);

let count = 0;

function trade(ts: number): Trade {
  const symbol = SYMBOLS[++count % SYMBOLS.length];
  prices[symbol] *= 1 + (Math.random() - 0.5) / 600;
  return { id: count, symbol, price: prices[symbol], volume: Math.ceil(Math.random() * 500), ts };
}

/** Goes on after the `earlier` trades, or starts in the past, so that the chart is full at once. */
export function startFeed(earlier: Trade[], send: (trades: Trade[]) => void): void {
  let sent = 0;
  for (const { id, symbol, price, ts } of earlier) {
    [count, sent, prices[symbol]] = [Math.max(count, id), Math.max(sent, ts), price];
  }
  const catchUp = () => {
    const [now, trades] = [Date.now(), [] as Trade[]];
    sent = Math.max(sent, now - HISTORY_MS);
    while (sent + TRADE_MS <= now) trades.push(trade((sent += TRADE_MS)));
    send(trades);
  };
  catchUp();
  setInterval(catchUp, 200);
}
