// The package in a module worker.
import * as api from 'tumblehop';
import { exercise } from './exercise.js';

exercise(api).then(answer => postMessage(answer));
