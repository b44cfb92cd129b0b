// `tumblehop`: carries its wasm inline, so it needs no fetch, no file system and no await.
// This is the CommonJS and script-tag build. The ES module is joined from the two `-part` entries.
import base64 from '../../generated/base64.js';
import { provideInlineWasm } from '../inline.js';

export * from '../api.js';

provideInlineWasm(base64);
