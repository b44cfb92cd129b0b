// For `workerd test`, which runs a worker without opening a socket.
import * as api from 'tumblehop';
import { exercise } from './exercise.js';

export default {
  async test() {
    const answer = await exercise(api);
    if (answer !== '3 7 23') throw new Error(answer);
  },
};
