import { Injectable } from '@nestjs/common';
import { ApiError, currentWork } from '#platform/api';

/** The limits on reading live objects from a cluster. */
@Injectable()
export class LiveLimits {
  /** The deadline for all of one operation's reads from one cluster, counted from its first read. */
  readonly deadlineMs: number = 10_000;
  /** How long a cached reply is used, counted from when its request was sent to the API server. */
  readonly maxAgeMs: number = 5000;
  /** The limit applies per operation and cluster. */
  readonly concurrentRequests: number = 8;
  /** How many objects of one list may be read in full. */
  readonly objectsInList: number = 25_000;
  /** How many objects of one list may be read as metadata only. */
  readonly namesInList: number = 200_000;
  /**
   * The limit applies per operation and cluster. Objects link to each other, so a short query can ask for any number.
   */
  readonly objectsInReply: number = 100_000;
  /**
   * How many objects the API server may go through for one field of many objects, when each of those needs a list
   * request of its own. More than this cannot be read by the deadline.
   */
  readonly objectsSearched: number = 20_000_000;
  /** From this many pods, a cluster's pods are found in a watch's copy of them. It is the size of a list's page. */
  readonly podsWorthWatching: number = 500;
  /** The size of the reply cache across all clusters, measured as JSON. */
  readonly cacheBytes: number = 64 * 2 ** 20;
}

/** Ends the whole request with one error, in place of an error for each field that is still waiting. */
export function refuseRequest(message: string): never {
  const error = new ApiError('LIMIT_EXCEEDED', message);
  currentWork()?.stop('too_large', error);
  throw error;
}
