// Fits an iframe to the example in it. Only the host can size a frame, so the frame tells it how.

const FITTED = 'iframe[data-tumblehop-fit]';
const REQUEST = 'tumblehop-measure';

interface HeightMessage {
  tumblehopHeight?: unknown;
}

/** For the page in the frame. */
export function reportHeight(): void {
  const root = document.documentElement;
  const report = () => {
    const tumblehopHeight = Math.ceil(root.getBoundingClientRect().height);
    parent.postMessage({ tumblehopHeight } satisfies HeightMessage, '*');
  };
  new ResizeObserver(report).observe(root);
  addEventListener('message', ({ data }) => data === REQUEST && report());
}

/** For the host. */
export function fitFrames(): void {
  const frames = () => [...document.querySelectorAll<HTMLIFrameElement>(FITTED)];
  addEventListener('message', ({ data, source }: MessageEvent<HeightMessage | null>) => {
    const height = data?.tumblehopHeight;
    if (typeof height !== 'number' || height <= 0) return;
    // By window and not by origin, which a sandboxed frame does not have.
    const frame = frames().find(({ contentWindow }) => contentWindow === source);
    if (frame) Object.assign(frame.style, { boxSizing: 'content-box', height: `${height}px` });
  });
  // These may have reported before this script was loaded.
  for (const frame of frames()) frame.contentWindow?.postMessage(REQUEST, '*');
}
