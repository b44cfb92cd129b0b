// Mounts the component of docs/getting-started.md under StrictMode, and unmounts it once it has rows.
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Highs } from './highs.tsx';

const signals = [];
globalThis.fetch = async (_, { signal }) => {
  signals.push(signal);
  return new Response('symbol,price\nA,2\nB,1\nA,3\n');
};

const container = document.body.appendChild(document.createElement('div'));
const root = createRoot(container);
const observer = new MutationObserver(() => {
  const lines = [...container.querySelectorAll('li')].map(line => line.textContent);
  if (lines.length < 2) return;
  root.unmount();
  const aborted = signals.filter(signal => signal.aborted);
  document.title = `${lines.join(', ')}; ${signals.length} requests, ${aborted.length} aborted`;
});
observer.observe(container, { childList: true, subtree: true });
root.render(
  <StrictMode>
    <Highs />
  </StrictMode>,
);
