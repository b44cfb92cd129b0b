// The dashboard.
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Chart } from './chart';
import { startFeed, SYMBOLS } from './feed';
import { live, SCRIPT, useView, type Trade } from './market';

function Quote({ symbol }: { symbol: string }) {
  const candles = useView('candles', symbol);
  const [{ open }, { close }] = [candles[0], candles[candles.length - 1]];
  return (
    <>
      <span>{symbol}</span>
      <strong>{close.toFixed(2)}</strong>
      <span className={close < open ? 'down' : 'up'}>
        {close < open ? '▼' : '▲'} {Math.abs((close / open - 1) * 100).toFixed(2)}%
      </span>
    </>
  );
}

function LatestTrades({ symbol }: { symbol: string }) {
  return (
    <table>
      <thead>
        <tr>
          <th>Time</th>
          <th>Price</th>
          <th>Volume</th>
        </tr>
      </thead>
      <tbody>
        {useView('latest', symbol).map(({ id, ts, price, volume }) => (
          <tr key={id}>
            <td>{new Date(ts).toLocaleTimeString()}</td>
            <td>{price.toFixed(2)}</td>
            <td>{volume}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Dashboard() {
  const [chosen, choose] = useState(SYMBOLS[0]);
  return (
    <>
      <h1>
        Market <small>made-up trades, windowed in this tab by tumblehop</small>
      </h1>
      <nav aria-label="Symbols">
        {SYMBOLS.map(symbol => (
          <button key={symbol} aria-pressed={symbol === chosen} onClick={() => choose(symbol)}>
            <Quote symbol={symbol} />
          </button>
        ))}
      </nav>
      <section>
        <h2>
          {chosen} <small>5-second candles, and a 30-second average</small>
        </h2>
        <Chart symbol={chosen} />
      </section>
      <section>
        <h2>
          Latest trades <small>ten at a time</small>
        </h2>
        <LatestTrades symbol={chosen} />
      </section>
      <details>
        <summary>The script behind this page</summary>
        <pre>{SCRIPT}</pre>
      </details>
    </>
  );
}

startFeed(live.read<Trade>('latest').rows, trades => live.insert('trades', trades));
createRoot(document.querySelector('main')!).render(<Dashboard />);
