// The image's health check. It asks at the address that the server has left, so it follows the port and TLS.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const { url } = JSON.parse(readFileSync(join(process.env.KUBETIDE_DATA_DIR, 'server.json'), 'utf8'));
const { get } = await import(url.startsWith('https:') ? 'node:https' : 'node:http');
// The certificate seldom names loopback, and nothing secret is sent.
get(`${url}/readyz`, { rejectUnauthorized: false }, ({ statusCode }) =>
  process.exit(statusCode === 200 ? 0 : 1),
);
