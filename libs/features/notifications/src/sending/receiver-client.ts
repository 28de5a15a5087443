import { isIP, type AddressInfo, type LookupFunction, type Server } from 'node:net';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Settings } from '#platform/config';
import { isLoopbackAddress, KubeError, lookupAllowed, outboundAgent } from '#platform/kubernetes';
import type { SendFailure } from './failure.js';
import { post, type Destination } from './post-json.js';

const refusal = (host: string): string =>
  `${host} is the machine that kubetide runs on, which only an admin's receiver may contact.`;

/** The socket uses the answer that was checked, so a name cannot change its address in between. */
const lookupRemote: LookupFunction = (hostname, options, callback) => {
  lookupAllowed(hostname, options, (error, found, family) => {
    const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
    if (!addresses.some(isLoopbackAddress)) callback(error, found, family);
    else callback(new KubeError('refused-address', refusal(hostname)) as Error, []);
  });
};

/**
 * Posts JSON to receivers. Sidecars and local services trust requests from loopback, so an operator's receiver cannot
 * reach it, unless the server itself can be reached only from there.
 */
@Injectable()
export class ReceiverClient {
  constructor(
    private readonly settings: Settings,
    private readonly http: HttpAdapterHost,
  ) {}

  async post(
    destination: Destination,
    json: unknown,
    { ofOperator, signal }: { ofOperator: boolean; signal?: AbortSignal },
  ): Promise<SendFailure | null> {
    const message = { headers: { 'content-type': 'application/json' }, body: JSON.stringify(json) };
    if (!ofOperator || this.isOnlyLocal()) return post(destination, message, signal);
    const url = new URL(destination.url);
    const host = url.hostname.replace(/^\[|\]$/g, '');
    if (isIP(host) && isLoopbackAddress(host)) return { message: refusal(url.host) };
    return post(destination, { ...message, agent: outboundAgent(url, { lookup: lookupRemote }) }, signal);
  }

  private isOnlyLocal(): boolean {
    const listening = (this.http.httpAdapter.getHttpServer() as Server).address() as AddressInfo | null;
    return !this.settings.publicUrl && /^(127\.|::1$)/.test(listening?.address ?? '');
  }
}
