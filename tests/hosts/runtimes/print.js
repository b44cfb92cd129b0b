// For runtimes that run a file.
import * as api from 'tumblehop';
import { exercise } from './exercise.js';

console.log(await exercise(api));
