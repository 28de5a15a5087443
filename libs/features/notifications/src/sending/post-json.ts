import {
  request as httpRequest,
  type Agent,
  type IncomingHttpHeaders,
  type IncomingMessage,
} from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { unescape } from 'node:querystring';
import { serverNameOptions, plainText, trustContext } from '#platform/common';
import { version } from '#platform/config';
import {
  chooseProxy,
  Deadline,
  isForwarded,
  loginError,
  outboundAgent,
  PROXY_LOGIN_NEEDED,
  throughProxy,
  type ProxyServer,
  transportError,
} from '#platform/kubernetes';
import type { ReceiverAddress } from '../receivers/receiver.entity.js';
import { replyFailure, type SendFailure } from './failure.js';

export const REQUEST_LIMIT_MS = 10_000;
const MAX_REPLY_BYTES = 1024;
const MAX_DETAIL_LENGTH = 200;

export interface Destination extends ReceiverAddress {
  certificateAuthority: string | null;
}

export interface Message {
  headers: Record<string, string>;
  body: string | Uint8Array;
  /** An `outboundAgent` that reuses connections. Set it only for messages that are safe to deliver twice. */
  agent?: Agent;
  /** Matches the text that may be quoted from an error reply's body. The default is Slack's error codes. */
  codes?: RegExp;
  /** Gets the headers of the reply, whatever its status. */
  onReply?: (headers: IncomingHttpHeaders) => void;
}

function authorization({ username, password }: URL, token: string | null): { authorization?: string } {
  if (token) return { authorization: `Bearer ${token}` };
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}

function send(
  url: URL,
  forwarder: ProxyServer | null,
  destination: Destination,
  { headers, body, agent }: Message,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const isHttps = url.protocol === 'https:';
  const options: RequestOptions = {
    method: 'POST',
    path: (forwarder ? url.origin : '') + url.pathname + url.search,
    headers: {
      ...headers,
      ...forwarder?.headers(),
      'user-agent': `kubetide/${version}`,
      ...authorization(url, destination.token),
    },
    // A reused connection may have been dropped, and a message that fails on one cannot safely be resent at once.
    agent: agent ?? outboundAgent(url),
    ...(isHttps && {
      secureContext: trustContext(destination.certificateAuthority ?? undefined),
      ...serverNameOptions(url.hostname),
    }),
    // This is explicit so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
    rejectUnauthorized: true,
    signal,
  };
  return new Promise((resolve, reject) => {
    // A request that is waiting for its proxy does not notice the signal.
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    (isHttps ? httpsRequest : httpRequest)(url.origin, options, resolve)
      .on('error', reject)
      // A protocol upgrade ends the request with neither a reply nor an error.
      .on('close', () => reject(new Error('The connection was closed without a reply')))
      .end(body);
  });
}

async function readStart(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const chunk of response.setEncoding('latin1') as AsyncIterable<string>) {
    text += chunk;
    if (text.length >= MAX_REPLY_BYTES) break;
  }
  return text;
}

/** Posts a message once, without retries. Returns null if the receiver accepted it. */
export async function post(
  destination: Destination,
  message: Message,
  signal?: AbortSignal,
): Promise<SendFailure | null> {
  const url = new URL(destination.url);
  let proxy: ProxyServer | null = null;
  const late = (): string =>
    `${url.host} did not answer within ${REQUEST_LIMIT_MS / 1000} s${throughProxy(proxy)}.`;
  const deadline = new Deadline(REQUEST_LIMIT_MS, late, signal);
  try {
    proxy = chooseProxy(url);
    const forwarder = isForwarded(url, proxy) ? proxy : null;
    const response = await send(url, forwarder, destination, message, deadline.signal);
    message.onReply?.(response.headers);
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) {
      // A connection is free for the next message once its reply has been read.
      if (message.agent) await readStart(response).catch(() => '');
      else response.destroy();
      return null;
    }
    // The status is enough even if the body is cut off.
    const body = await readStart(response).catch(() => '');
    if (forwarder && status === PROXY_LOGIN_NEEDED) throw loginError(forwarder, `HTTP ${status}`);
    // A forwarding proxy's own errors look the same as the receiver's.
    const sender = forwarder ? `${url.host}, or the proxy ${forwarder.address},` : url.host;
    return replyFailure(sender, status, response.headers, body, message.codes);
  } catch (error) {
    const cause =
      deadline.error ?? transportError(error, url.host, (text) => plainText(text, MAX_DETAIL_LENGTH));
    return { message: cause.message };
  } finally {
    deadline.release();
  }
}
