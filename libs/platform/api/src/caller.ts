import { createParamDecorator } from '@nestjs/common';
import { currentRequest } from '#platform/common';
import type { Rights } from './scope.js';

/** The key or the person that made a request, and its permissions. */
export interface Caller extends Rights {
  /** The API key's id, or null for the server's own admin key and for a person. */
  readonly keyId: number | null;
  readonly name: string;
  /** Present after single sign-on. `subject` is the provider's id for the person, and `email` is a verified one. */
  readonly person?: {
    readonly subject: string;
    readonly email: string | null;
    readonly groups: readonly string[];
  };
}

/** Who a caller is, without its rights, which can change. It holds no secret, so it can be stored. */
export type Identity = Pick<Caller, 'keyId' | 'name' | 'person'>;

export const identityOf = ({ keyId, name, person }: Identity): Identity => ({ keyId, name, person });

/** Tells callers apart for their limits. A person has the same limits as a key, across all of their sessions. */
export const limitKeyOf = ({ keyId, person }: Pick<Caller, 'keyId' | 'person'>): number | string | null =>
  person ? `person ${person.subject}` : keyId;

export interface CallerContext {
  caller: Caller;
}

/**
 * Injects a signal that aborts when the request ends: its client has disconnected, or the server has stopped or
 * answered it. In a mutation, the signal never aborts.
 */
export const RequestSignal = createParamDecorator<undefined, AbortSignal>(
  () => currentRequest()?.signal ?? new AbortController().signal,
);

/** Injects the request's `Caller` into a resolver. */
export const CurrentCaller = createParamDecorator<undefined, Caller>(
  (_, host) => host.getArgByIndex<CallerContext>(2).caller,
);
