import { X509Certificate } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';

interface Call {
  method: string;
  headers: Record<string, string>;
  body: string;
  redirect: 'manual';
  signal: AbortSignal;
}

/**
 * A fetch that trusts one certificate alone, whoever signed it and whatever it names: a local server is reached by an
 * address that its certificate seldom has. Node's own fetch takes no TLS options.
 */
export function pinnedFetch(certificate: string) {
  return async (url: string, { body, redirect, ...call }: Call): Promise<Response> => {
    try {
      const { raw } = new X509Certificate(certificate);
      const options: RequestOptions & { allowPartialTrustChain: boolean } = {
        ...call,
        agent: false,
        ca: certificate,
        allowPartialTrustChain: true,
        checkServerIdentity: (_host, peer) =>
          peer.raw.equals(raw) ? undefined : new Error("its certificate is not the local server's"),
      };
      const reply = await new Promise<IncomingMessage>((resolve, reject) => {
        request(url, options, resolve).on('error', reject).end(body);
      });
      return new Response(await text(reply), { status: reply.statusCode });
    } catch (error) {
      throw call.signal.aborted ? call.signal.reason : new TypeError('fetch failed', { cause: error });
    }
  };
}
