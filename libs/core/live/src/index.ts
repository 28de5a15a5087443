export { LiveModule } from './live.module.js';
export { LogLine } from './logs/log-types.js';
export { LiveLimits } from './reading/limits.js';
export { fieldsEqual, toListRequest } from './reading/selection.js';
export { EventType, firstSeenAt, lastSeenAt } from './schema/event.js';
export { kubeletMessage, toTime } from './schema/fields.js';
export { ClusterNode } from './schema/node.js';
export { Resources } from './schema/resources.js';
export { Workload } from './schema/workload.js';
