// The wasm as a classic script, which another site's page can load without CORS headers.
import base64 from 'build:wasm';
import { handOver } from './loader.js';

const binary = atob(base64);
handOver(new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at)));
