// `tumblehop/flink`: carries a wasm of its own, so that the exporter adds nothing to `tumblehop`.
import base64 from '../../generated/flink/base64.js';
import { provideInlineWasm } from '../inline.js';

export { toFlinkSQL, type FlinkExport, type FlinkOptions } from '../flink/export.js';

provideInlineWasm(base64);
