// One symbol's candles, with its moving average over them.
import { CANDLE_MS, HISTORY_MS, useView } from './market';

const [WIDTH, HEIGHT, AXIS, MARGIN] = [760, 360, 60, 14];

export function Chart({ symbol }: { symbol: string }) {
  const all = useView('candles', symbol);
  const end = Math.max(...all.map(candle => candle.start)) + CANDLE_MS;
  const start = end - HISTORY_MS;
  const candles = all.filter(candle => candle.start >= start);
  const averages = useView('averages', symbol).filter(({ ts }) => ts >= start);

  const prices = [...candles.flatMap(c => [c.low, c.high]), ...averages.map(({ price }) => price)];
  const [low, high] = [Math.min(...prices), Math.max(...prices)];
  const x = (time: number) => ((time - start) / HISTORY_MS) * (WIDTH - AXIS);
  const y = (price: number) =>
    MARGIN + ((high - price) / (high - low || 1)) * (HEIGHT - 2 * MARGIN);
  const slot = x(start + CANDLE_MS);
  const levels = [0, 1, 2, 3, 4].map(step => low + ((high - low) * step) / 4);

  return (
    <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`The price of ${symbol}`}>
      {levels.map((price, step) => (
        <g key={step} className="level">
          <line x2={WIDTH - AXIS} y1={y(price)} y2={y(price)} />
          <text x={WIDTH} y={y(price)}>
            {price.toFixed(2)}
          </text>
        </g>
      ))}
      {candles.map(({ start, open, high, low, close }) => (
        <g key={start} className={`candle ${close < open ? 'down' : 'up'}`}>
          <line x1={x(start) + slot / 2} x2={x(start) + slot / 2} y1={y(high)} y2={y(low)} />
          <rect
            x={x(start) + slot * 0.2}
            width={slot * 0.6}
            y={y(Math.max(open, close))}
            height={Math.max(1, Math.abs(y(open) - y(close)))}
          />
        </g>
      ))}
      <polyline
        className="average"
        points={averages.map(a => `${x(a.ts)},${y(a.price)}`).join(' ')}
      />
    </svg>
  );
}
