export { prometheusErrors } from './http/error-form.js';
export { PromqlModule } from './promql.module.js';
