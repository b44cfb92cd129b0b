// Reads a click log with `queryAsync`, and finds its sessions with `session`.
import { queryAsync, session } from 'tumblehop';
import { drawLanes } from './lanes.js';
import { sampleLog } from './sample.js';

const find = selector => document.querySelector(selector);
let log = { name: '', clicks: [] };
let reading = new AbortController();

async function load(file) {
  reading.abort();
  const { signal } = (reading = new AbortController());
  const bar = find('progress');
  const onProgress = ({ fraction }) =>
    Object.assign(bar, { value: fraction, hidden: fraction === 1 });
  try {
    const { columns, rows } = await queryAsync(
      'SELECT * FROM log',
      { log: file },
      { signal, onProgress },
    );
    const times = columns.filter(({ type }) => type === 'TIMESTAMP');
    const others = columns.filter(({ type }) => type !== 'TIMESTAMP');
    if (!times.length || !others.length) {
      throw new Error(
        `${file.name} needs a column of times, such as 2026-03-04 10:15, and one of visitors.`,
      );
    }
    offer('#time', times, /time|date/i);
    offer('#key', others, /user|visitor|client/i);
    log = { name: file.name, clicks: rows };
    find('#error').textContent = '';
    show();
  } catch (error) {
    if (!signal.aborted) find('#error').textContent = error.message;
    bar.hidden = true;
  }
}

function offer(selector, columns, likely) {
  const chosen = columns.find(({ name }) => likely.test(name)) ?? columns[0];
  const options = columns.map(({ name }) => new Option(name, name, false, name === chosen.name));
  find(selector).replaceChildren(...options);
}

function show() {
  const [time, key, gap] = [find('#time').value, find('#key').value, `${find('#gap').value} min`];
  const sessions = session(log.clicks, { time, key, gap });

  const visitors = Map.groupBy(sessions, ({ key }) => String(key));
  const timed = sessions.reduce((sum, { rows }) => sum + rows.length, 0);
  const untimed = timed < log.clicks.length ? ` ${log.clicks.length - timed} had no time.` : '';
  find('#minutes').textContent = gap;
  find('#summary').textContent =
    `${log.name}: ${log.clicks.length} clicks by ${visitors.size} visitors make ${sessions.length} sessions.${untimed}`;
  drawLanes(find('#lanes'), find('#axis'), visitors, time);
}

find('form').addEventListener('input', show);
find('#file').addEventListener('change', ({ target }) => target.files[0] && load(target.files[0]));
addEventListener('dragover', event => event.preventDefault());
addEventListener('drop', event => {
  event.preventDefault();
  if (event.dataTransfer.files[0]) load(event.dataTransfer.files[0]);
});

load(sampleLog());
