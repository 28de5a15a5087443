import { Agent, buildConnector, type Dispatcher } from 'undici';
import { trustContext } from '#platform/common';
import { lookupAllowed } from '../client/refused-address.js';
import { isEncrypted } from './choose-proxy.js';
import { proxiedSocket } from './outbound-agent.js';

/** Like `outboundAgent`, for undici's `fetch` and any URL. With `ca`, it trusts only those certificates. */
export function outboundDispatcher(ca?: string): Dispatcher {
  const connect = buildConnector({
    secureContext: trustContext(ca),
    rejectUnauthorized: true,
    lookup: lookupAllowed,
  });
  return new Agent({
    connect: (options, callback) => {
      const url = new URL(`${options.protocol}//${options.host ?? options.hostname}`);
      proxiedSocket(url, { forwards: false }).then(
        (httpSocket) =>
          httpSocket && !isEncrypted(url)
            ? callback(null, httpSocket)
            : connect({ ...options, httpSocket }, callback),
        (error: unknown) => callback(error as Error, null),
      );
    },
  });
}
