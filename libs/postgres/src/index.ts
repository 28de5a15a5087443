export { PrivatePostgresError } from './error.js';
export { startPrivatePostgres, type PrivatePostgres } from './private-postgres.js';
