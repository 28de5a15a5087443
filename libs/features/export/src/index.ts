export { ExportModule } from './export.module.js';
export { RemoteWriter } from './remote-write/remote-writer.js';
export { storeUrl } from './remote-write/remote-store.js';
export { encodeWriteRequest, type TimeSeries } from './remote-write/write-request.js';
export { FAMILIES, LABEL_FAMILIES, type MeasuredFamily } from './series/families.js';
export { ROUND_FAMILIES } from './series/health.js';
export { identityOf } from './series/measurement.js';
export { Streamer } from './streamer.js';
