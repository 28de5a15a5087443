import { X509Certificate } from 'node:crypto';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import type { ConnectionOptions } from 'node:tls';
import { serverNameOptions, trustContext } from '#platform/common';

interface Call {
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal;
  /** If it is given, only this certificate is trusted. */
  certificate: string | undefined;
}

/** Compares the certificate itself, because a local server's certificate seldom covers the address used to reach it. */
function pinnedTo(certificate: string): ConnectionOptions {
  const { raw } = new X509Certificate(certificate);
  return {
    checkServerIdentity: (_host, peer) =>
      peer.raw.equals(raw) ? undefined : new Error("its certificate is not the local server's"),
  };
}

const tlsOptions = ({ hostname }: URL, certificate: string | undefined) => ({
  secureContext: trustContext(certificate),
  ...(certificate ? { agent: false, ...pinnedTo(certificate) } : serverNameOptions(hostname)),
});

/** Sends a POST request, and follows no redirect. Node's fetch takes no TLS options, and is slow to load. */
export async function post(url: URL, { body, certificate, ...call }: Call) {
  const options = { ...call, method: 'POST' };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const request =
      url.protocol === 'https:'
        ? https.request(url, { ...options, ...tlsOptions(url, certificate) }, resolve)
        : http.request(url, options, resolve);
    request.on('error', reject).end(body);
  });
  return { status: reply.statusCode ?? 0, text: await text(reply) };
}
