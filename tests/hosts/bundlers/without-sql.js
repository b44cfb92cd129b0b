// Uses every function that needs no SQL, and no other.
import { cumulate, hop, jumping, liveWindows, session, tumble } from 'tumblehop';

const [rows, time] = [[{ at: '2026-03-04 10:00' }], 'at'];
const results = [
  tumble(rows, { time, size: '1 day', timeZone: 'Europe/Berlin' }),
  hop(rows, { time, size: '1s', slide: '1s' }),
  cumulate(rows, { time, size: '2s', step: '1s' }),
  session(rows, { time, gap: '1s' }),
  jumping(rows, { rows: 1 }),
  liveWindows('jumping', { rows: 1 }).push(rows).closed,
];
document.title = results.map(windows => windows.length).join(' ');
