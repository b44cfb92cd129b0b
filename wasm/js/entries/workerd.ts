// `tumblehop` on Cloudflare Workers, which compile wasm only when it is imported.
// @ts-expect-error The file is beside the bundle, and workerd makes a module of it.
import module from './tumblehop.wasm';
import { provideWasm } from '../engine.js';

export * from '../api.js';

provideWasm(() => module);
