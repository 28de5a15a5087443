// Lets code below the API find the current API request, without an extra argument in every call.
import { AsyncLocalStorage } from 'node:async_hooks';

/** Returns reserved memory, a read or a connection to the shared budget. */
export type Release = () => void;

/** One request's access to the budget that all requests share. Once the request has ended, each method rejects. */
export interface RequestScope {
  /** The id of the API key whose limits apply, text for a person, or null for the admin key. */
  readonly key: number | string | null;
  /** Aborts when the request has been answered or rejected, or its client has disconnected. */
  readonly signal: AbortSignal;
  /** Resolves when the request may use the event loop again for a few milliseconds. */
  takeTurn(): Promise<void>;
  /** Waits until the request may hold this much more memory for a while. */
  holdMemory(bytes: number): Promise<Release>;
  /** Waits until the request may fetch and decode this fraction of a batch of stored rows. */
  startRead(fraction: number): Promise<Release>;
  /** Waits until the request may use one more database connection. */
  takeConnection(): Promise<Release>;
}

const scopes = new AsyncLocalStorage<RequestScope | undefined>();

/** Returns undefined in collection, maintenance and all other background work. */
export const currentRequest = (): RequestScope | undefined => scopes.getStore();

export const withinRequest = <Result>(scope: RequestScope, work: () => Result): Result =>
  scopes.run(scope, work);

/** Runs work that must not be canceled with the request that starts it: a change to data, or a shared read. */
export const outsideRequest = <Result>(work: () => Result): Result => scopes.run(undefined, work);

/** Counts memory against the current request, if there is one, until the work ends. */
export async function withMemory<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
  const release = await currentRequest()?.holdMemory(bytes);
  return work().finally(release);
}

let priorityTasks = 0;

export const hasPriorityWork = (): boolean => priorityTasks > 0;

/** Runs the work, and until it ends makes requests leave most of the event loop's time to it. */
export function withPriorityOverRequests<Result>(work: () => Promise<Result>): Promise<Result> {
  priorityTasks++;
  return work().finally(() => priorityTasks--);
}
