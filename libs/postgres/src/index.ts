export { PrivatePostgresError } from './error.js';
export { startPrivatePostgres, type PrivatePostgres } from './private-postgres.js';
export { reachPrivatePostgres } from './reach.js';
