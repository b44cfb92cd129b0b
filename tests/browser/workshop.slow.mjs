// The whole course from the single file, with the network off.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DIST, readers, takeCourse } from '../support/reader.mjs';

const { reading } = await readers();

reading(
  'every lesson can be finished offline',
  async page => {
    await page.goto(pathToFileURL(join(DIST, 'tumblehop-workshop.html')).href);
    await takeCourse(page);
  },
  { offline: true },
);
