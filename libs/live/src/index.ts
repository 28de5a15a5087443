export { LiveModule } from './live.module.js';
export { LiveLimits } from './reading/limits.js';
