// A server component, which hands its answer to a client one.
import { createElement } from 'react';
import * as api from 'tumblehop';
import { exercise } from '../exercise.js';
import { Client } from './client.js';

export default async function Page() {
  return createElement(Client, { fromServer: await exercise(api) });
}
