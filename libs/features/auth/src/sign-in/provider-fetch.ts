import type { CustomFetch } from 'openid-client';
import { Agent, fetch } from 'undici';
import { trustContext } from '#platform/common';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;

/** Returns a fetch for the provider's endpoints. Without `ca`, it trusts the public CAs. */
export function providerFetch(ca: string | undefined): CustomFetch {
  const dispatcher = new Agent({
    connect: { secureContext: trustContext(ca) },
    maxResponseSize: MAX_REPLY_BYTES,
  });
  return (url, options) => fetch(url, { ...options, dispatcher }) as Promise<Response>;
}
