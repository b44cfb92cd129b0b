// Where every npm script starts. It is plain JavaScript because a fresh clone can't run TypeScript.
import { installPackages } from './support/npm.mjs';

installPackages('.');
const { register } = await import('tsx/esm/api');
register();
await import('./main.js');
