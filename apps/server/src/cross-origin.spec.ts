import { expect, test } from '@jest/globals';
import { mayOpenSocket } from './cross-origin.js';

const settings = { allowedOrigins: ['https://portal.example'], publicUrl: 'https://public.example/tide' };

test.each([
  [{}, true],
  [{ origin: 'http://127.0.0.1:4000' }, true],
  [{ origin: 'https://portal.example' }, true],
  [{ origin: 'https://public.example' }, true],
  [{ origin: 'https://proxy.example:8443', host: 'Proxy.example' }, true],
  [{ origin: 'https://proxy.example', host: 'proxy.example:443' }, true],
  [{ origin: 'https://proxy.example', 'x-forwarded-host': 'proxy.example, inner' }, true],
  [{ origin: 'https://proxy.example', 'sec-fetch-site': 'same-origin' }, true],
  [{ origin: 'http://127.0.0.1:4001', 'sec-fetch-site': 'same-site' }, false],
  [{ origin: 'http://portal.example' }, false],
  [{ origin: 'https://portal.example.other.example' }, false],
  [{ origin: 'null' }, false],
  [{ origin: '' }, false],
])('a WebSocket with %j may open: %s', (headers, allowed) => {
  expect(mayOpenSocket({ headers: { host: '127.0.0.1:4000', ...headers } }, settings)).toBe(allowed);
});
