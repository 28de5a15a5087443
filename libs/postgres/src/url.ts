import { SUPERUSER } from './cluster.js';
import { PORT, socketFolder } from './run-folder.js';

/** The driver fills whatever a URL leaves out from PG* variables, which are meant for some other server. */
const DRIVER_SETTINGS = new URLSearchParams({
  sslmode: 'disable',
  sslnegotiation: 'postgres',
  replication: 'false',
  options: '--client_encoding=UTF8',
});

/** The socket's folder is the host, so that no parser of this URL can fall back to TCP. */
export const connectionUrl = (runFolder: string): string =>
  `postgres://${SUPERUSER}@${encodeURIComponent(socketFolder(runFolder))}:${PORT}/postgres?${DRIVER_SETTINGS.toString()}`;
