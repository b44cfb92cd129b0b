// `tumblehop`: carries its wasm inline, so it needs no fetch, no file system and no await.
import base64 from '../../generated/base64.js';
import { provideInlineWasm } from '../inline.js';

export * from '../api.js';

provideInlineWasm(base64);
