export { ChangeKind } from './change-kind.js';
export { Change } from './schema/change.js';
export { WorkloadSpec } from './specs/entities.js';
export { Timeline } from './timeline.js';
export { TimelineModule } from './timeline.module.js';
