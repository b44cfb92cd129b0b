// The root entry, with no set-up.
import * as api from 'tumblehop';
import { exercise } from './exercise.js';

exercise(api).then(answer => (document.title = answer));
