// A dependency that is still CommonJS.
// eslint-disable-next-line @typescript-eslint/no-require-imports
require('tumblehop').check('SELECT 1');
