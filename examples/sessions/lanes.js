// Draws a lane for each visitor, with sessions as bars and clicks as ticks.

const MOST_LANES = 40;
const MOST_MARKS = 200;

function element(className, { text = '', title = '', style = {} }, children = []) {
  const made = Object.assign(document.createElement('div'), {
    className,
    textContent: text,
    title,
  });
  Object.assign(made.style, style);
  made.append(...children);
  return made;
}

const clock = time => new Date(time).toISOString().slice(0, 16).replace('T', ' ');

/** `visitors` maps a name to its sessions, and `time` is the property that has a click's time. */
export function drawLanes(lanes, axis, visitors, time) {
  const shown = [...visitors]
    .slice(0, MOST_LANES)
    .map(([name, all]) => [name, all.slice(0, MOST_MARKS)]);
  const from = Math.min(...shown.map(([, sessions]) => sessions[0].start));
  const to = Math.max(...shown.map(([, sessions]) => sessions.at(-1).end));
  const share = length => `${(100 * length) / (to - from)}%`;

  const bar = ({ start, end, rows }) =>
    element('session', {
      title: `${rows.length} clicks from ${clock(start)}`,
      style: { left: share(start - from), width: share(end - start) },
    });
  const tick = click => element('click', { style: { left: share(click[time] - from) } });
  const lane = ([name, sessions]) => {
    const clicks = sessions.flatMap(({ rows }) => rows).slice(0, MOST_MARKS);
    const track = element('track', {}, [...sessions.map(bar), ...clicks.map(tick)]);
    return [element('name', { text: name, title: name }), track];
  };
  lanes.replaceChildren(...shown.flatMap(lane));

  const note = `At most ${MOST_LANES} visitors, and ${MOST_MARKS} clicks of each, are drawn.`;
  const labels = shown.length ? [clock(from), note, clock(to)] : [];
  axis.replaceChildren(...labels.map(text => element('label', { text })));
}
