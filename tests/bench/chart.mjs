// Draws the jobs' times as the chart in docs/performance.md.

const SERIES = [
  ['ours', 'tumblehop', '#0072b2'],
  ['byHand', 'hand-written loops', '#e69f00'],
  ['duck', 'DuckDB-Wasm', '#8a929c'],
];
const [PANEL, LEFT, TOP, BAR, GROUP] = [250, 70, 62, 13, 56];
const HEADINGS = { objects: 'From objects', columns: 'From columns', csv: 'From CSV text' };

export function chart(times) {
  const distinct = field => [...new Set(times.map(time => time[field]))];
  const [forms, jobs] = [distinct('form'), distinct('job')];
  const scale =
    (PANEL - 45) / Math.max(...times.flatMap(time => SERIES.map(([series]) => time[series])));
  const text = (x, y, words, more = '') =>
    `<text x="${x.toFixed(0)}" y="${y}"${more}>${words}</text>`;
  const bar = (x, y, width, colour) =>
    `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR - 2}" fill="${colour}"/>`;
  const marks = [
    ...SERIES.map(
      ([, name, colour], n) =>
        bar(LEFT + n * 150, 12, 11, colour) + text(LEFT + 16 + n * 150, 22, name),
    ),
    text(LEFT + 470, 22, 'milliseconds for a million rows; shorter is faster'),
    ...forms.map((form, n) =>
      text(LEFT + n * PANEL, TOP - 10, HEADINGS[form], ' font-weight="bold"'),
    ),
    ...jobs.map((job, n) => text(8, TOP + n * GROUP + 23, job.toUpperCase())),
    ...times.flatMap(time =>
      SERIES.map(([series, , colour], n) => {
        const [x, y] = [
          LEFT + forms.indexOf(time.form) * PANEL,
          TOP + jobs.indexOf(time.job) * GROUP + n * BAR,
        ];
        return (
          bar(x, y, time[series] * scale, colour) +
          text(x + time[series] * scale + 4, y + 10, time[series].toFixed(0))
        );
      }),
    ),
  ];
  const [width, height] = [LEFT + forms.length * PANEL + 20, TOP + jobs.length * GROUP];
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="system-ui, sans-serif" font-size="12" fill="#1c2430">
<rect width="${width}" height="${height}" rx="6" fill="#fff"/>
${marks.join('\n')}
</svg>
`;
}
