// A made-up day of clicks, to show until a file is dropped.

const VISITORS = ['ana', 'bilal', 'chen', 'dagny', 'emeka', 'freya', 'goran', 'hana', 'ivo', 'jun'];
const MINUTE = 60_000;

export function sampleLog() {
  const lines = VISITORS.flatMap(visitor => {
    let time = Date.UTC(2026, 2, 4, 8) + Math.random() * 90 * MINUTE;
    return Array.from({ length: 28 }, () => {
      time += Math.random() * (Math.random() < 0.15 ? 170 : 9) * MINUTE;
      return `${new Date(time).toISOString()},${visitor}`;
    });
  });
  return new File([['time,visitor', ...lines.sort()].join('\n')], 'sample.csv');
}
