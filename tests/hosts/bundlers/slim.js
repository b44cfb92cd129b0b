// The slim entry, with the wasm as a file of its own.
import * as api from 'tumblehop/slim';
import wasm from 'tumblehop/wasm?url';
import { exercise } from './exercise.js';

await api.init(wasm);
document.title = await exercise(api);
