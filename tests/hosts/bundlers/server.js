// Renders a live result to HTML, as a server would.
import { createElement, useSyncExternalStore } from 'react';
import { renderToString } from 'react-dom/server';
import { open } from 'tumblehop';

const live = open('SELECT SUM(n) AS n FROM t', { t: [{ n: 40 }, { n: 2 }] });

function Total() {
  const { rows } = useSyncExternalStore(live.subscribe, live.read, live.read);
  return createElement('p', null, rows[0].n);
}

console.log(renderToString(createElement(Total)));
