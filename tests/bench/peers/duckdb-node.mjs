import { createRequire } from 'node:module';
import { startDuckDB } from './duckdb.mjs';

const require = createRequire(import.meta.url);

export function duckDBInNode() {
  const library = require('@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs');
  const bundle = kind => ({
    mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${kind}.wasm`),
  });
  const bundles = { mvp: bundle('mvp'), eh: bundle('eh') };
  return startDuckDB({
    library,
    arrow: require('apache-arrow'),
    runtime: library.NODE_RUNTIME,
    bundles,
  });
}
