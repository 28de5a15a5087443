export { PromqlModule } from './promql.module.js';
