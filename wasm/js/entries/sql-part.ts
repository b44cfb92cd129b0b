// The half of the ES module `tumblehop` that runs SQL, with the full wasm. See `scripts/parts.ts`.
import base64 from '../../generated/base64.js';
import { provideInlineWasm } from '../inline.js';

export { check, columns, explain, open, query, queryAsync, text } from '../api.js';

provideInlineWasm(base64);
