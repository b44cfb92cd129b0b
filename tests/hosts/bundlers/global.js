// Uses the global that the script-tag build defines.
import { exercise } from './exercise.js';

exercise(globalThis.tumblehop).then(
  answer => (document.title = answer),
  error => (document.title = error.message),
);
