export { canSpin } from './can-spin.js';
export { GIB, GIB_PER_CORE } from './gib.js';
export { groupBy } from './group-by.js';
export { headStarts } from './head-start.js';
export { inClusterServerUrl, SERVICE_ACCOUNT_DIR } from './in-cluster.js';
export { isoTime } from './iso-time.js';
export { isRecord, parseJson, records, textOrNull } from './json.js';
export { exportedLabelName, isDnsName, labelKeyProblem, labelValueProblem } from './labels.js';
export { Memo } from './memo.js';
export { labelsAt, type PastLabels } from './past-labels.js';
export { orNaN } from './or-nan.js';
export { REQUEST_SLICE_MS, TimeSlice } from './time-slice.js';
export { plainText } from './plain-text.js';
export { addQuantities, bytesQuantity, coresQuantity, parseQuantity } from './quantity.js';
export {
  withPriorityOverRequests,
  currentRequest,
  hasPriorityWork,
  outsideRequest,
  withinRequest,
  withMemory,
  type Release,
  type RequestScope,
} from './request-scope.js';
export { DEFAULT_SOURCE, SOURCE_NAMES, type SourceName } from './source-names.js';
export { certificatesIn, serverNameOptions, trustContext, trustContexts } from './trust.js';
