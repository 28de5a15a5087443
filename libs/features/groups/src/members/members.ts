import type { Resource, SummedField } from '#core/processing';
import type { Span, Summand } from '#core/storage';

/** The components whose stored series are added up. A summand's group is any text without a line break. */
export interface Summands {
  summands: readonly Summand[];
  /**
   * For what has no series of its own, and is known only as a total less its parts. Each group here is a
   * `remainderTerm`.
   */
  remainders?: readonly Summand[];
}

/** One way to add up a cluster's groups. */
export interface MemberSource {
  /** Identifies the summands and their groups in the cache, which callers with different API keys share. */
  cacheKey: string;
  load(): Promise<Summands>;
}

/** Says what belongs to which group in one cluster. */
export interface Members {
  /** The times at which `sourceFor` or `clusterPartAt` changes. */
  breaks: readonly number[];
  /** Returns the part of a group's identity that depends only on the cluster. It has no line break. */
  clusterPartAt(time: number): string;
  /** Returns null if nothing that is still stored can tell the groups apart in this hour or day. */
  sourceFor(period: Span, resource: Resource, fields: readonly SummedField[]): MemberSource | null;
}

export const hasBreakIn = ({ breaks }: Members, { start, end }: Span): boolean =>
  breaks.some((time) => time > start && time < end);

/** Identifies a group across clusters. */
export const groupId = (clusterPart: string, group: string): string => `${clusterPart}\n${group}`;

export const partsOfGroupId = (id: string) => id.split('\n') as [clusterPart: string, group: string];

export type RemainderTerm = [role: 'total' | 'part', namespace: string, group: string];

export const remainderTerm = (...term: RemainderTerm): string => JSON.stringify(term);
