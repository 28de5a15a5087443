import { setMaxListeners } from 'node:events';
import type { EventEmitter } from 'node:stream';
import { createParamDecorator } from '@nestjs/common';

/** What a key may see. Null is all, now and in future. */
export interface Scope {
  readonly clusterIds: readonly number[] | null;
  readonly namespaces: readonly string[] | null;
}

/** Whose request it is. */
export interface Caller extends Scope {
  /** Null for the server's own admin key. */
  readonly keyId: number | null;
  readonly name: string;
  readonly isAdmin: boolean;
  readonly readsLogs: boolean;
}

export const seesCluster = ({ clusterIds }: Scope, id: number): boolean => clusterIds?.includes(id) ?? true;

/** What is in no namespace, as a node is, belongs to the whole cluster. */
export const seesNamespace = (
  { namespaces }: Pick<Scope, 'namespaces'>,
  namespace: string | null | undefined,
): boolean => namespaces === null || (typeof namespace === 'string' && namespaces.includes(namespace));

export interface CallerContext {
  caller: Caller;
  departure: AbortSignal;
}

/** Made once, since every reply would otherwise pay for a stack trace. */
const DEPARTED = new DOMException('The caller has left.', 'AbortError');

/** Aborts when `channel`, an HTTP response or a WebSocket, closes. */
export function departureOf(channel: EventEmitter): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  channel.once('close', () => controller.abort(DEPARTED));
  return controller.signal;
}

/** A signal that aborts when nobody is left to answer. */
export const Departure = createParamDecorator<undefined, AbortSignal>(
  (_, host) => host.getArgByIndex<CallerContext>(2).departure,
);

export const CurrentCaller = createParamDecorator<undefined, Caller>(
  (_, host) => host.getArgByIndex<CallerContext>(2).caller,
);
