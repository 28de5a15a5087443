import { setMaxListeners } from 'node:events';
import type { EventEmitter } from 'node:stream';
import { createParamDecorator } from '@nestjs/common';

export interface CallerContext {
  departure: AbortSignal;
}

/** Made once, since every reply would otherwise pay for a stack trace. */
const DEPARTED = new DOMException('The caller has left.', 'AbortError');

/** The GraphQL context of a caller who is answered on `channel`: an HTTP response or a WebSocket. */
export function callerContext(channel: EventEmitter): CallerContext {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  channel.once('close', () => controller.abort(DEPARTED));
  return { departure: controller.signal };
}

/** A signal that aborts when nobody is left to answer. */
export const Departure = createParamDecorator<undefined, AbortSignal>(
  (_, host) => host.getArgByIndex<CallerContext>(2).departure,
);
