import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';

/** Tells this run of the server from all others: in the tables, and as the `application_name` of its connections. */
export class ServerName {
  // PostgreSQL keeps 63 characters of it, and only plain ones.
  readonly name = `kubetide ${hostname()
    .replace(/[^\w.-]/g, '')
    .slice(-40)} ${randomBytes(6).toString('hex')}`;
}
