// The half of the ES module `tumblehop` that needs no SQL, with the small wasm. See `scripts/parts.ts`.
import base64 from '../../generated/windows/base64.js';
import { provideInlineWasm } from '../inline.js';

export { cumulate, hop, tumble } from '../windows/grid.js';
export { jumping } from '../windows/jumping.js';
export { liveWindows } from '../windows/live.js';
export { session } from '../windows/session.js';

provideInlineWasm(base64);
