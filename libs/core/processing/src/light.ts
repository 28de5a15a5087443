// The part of this library that loads neither Nest nor the Kubernetes client, so that a worker thread starts fast.
export { isOneOff } from './components.js';
export { ratio, valueAt, type Resource, type ResourceName, type SeriesField, type Values } from './fields.js';
export { Level } from './level.js';
export { cpu, memory, network, resources, status, storage } from './resources/index.js';
export { USAGE_SHARE, WHOLE, type Row, type SampledComponent, type StoredLevel } from './sample.js';
export { ShareKind } from './share-kind.js';
