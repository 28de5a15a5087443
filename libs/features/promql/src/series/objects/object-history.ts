import { Injectable } from '@nestjs/common';
import { memoize } from 'es-toolkit';
import { DataSource } from 'typeorm';
import { ceilTo, floorTo, HistoryCache, type Span, type VisibleCluster } from '#core/storage';
import { groupBy, TimeSlice } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import { readForCluster } from '#platform/database';
import { PromqlError } from '../../engine/errors.js';
import type { RecordedKind, State } from './states/index.js';
import { READABLE_KINDS, type StateText } from './storage/object-state.entity.js';

const ROWS_PER_PAGE = 5000;
/** About 200 MB of memory. */
const MAX_PERIODS = 400_000;
/** The heap that a period takes, besides twice the length of its JSON. */
const PERIOD_BYTES = 250;
/** How long a kubelet may still report a deleted pod. */
const REPORTED_FOR_MS = 300_000;

/** Narrows a read. A list that is absent allows every value. */
interface ObjectFilter {
  namespaces?: readonly string[];
  names?: readonly string[];
}

/** The values that are allowed in a part of the path, counting from 1. */
type PathPart = [position: number, allowed: readonly string[] | null | undefined];

type Period<Fields> = Span & Fields & { namespace: string; name: string };

/** An object in a span in which it did not change. A Namespace is its own namespace, and a Node has none. */
export type ObjectPeriod<Kind extends RecordedKind> = Period<State<Kind>>;

type StoredPeriod = Span & StateText & { path: string };

/** Reads the stored states of API objects, within a caller's scope. Requests share the results, so never change them. */
@Injectable()
export class ObjectHistory {
  constructor(
    private readonly dataSource: DataSource,
    private readonly cache: HistoryCache,
  ) {}

  /** Returns the periods that overlap the span. Those of one name are in order of time. */
  async periods<Kind extends RecordedKind>(
    cluster: VisibleCluster,
    kind: Kind,
    span: Span,
    { namespaces, names }: ObjectFilter = {},
  ): Promise<ObjectPeriod<Kind>[]> {
    if (kind === 'Node' && cluster.visibleNamespaces) return [];
    return this.read<State<Kind>>(cluster.id, kind, span, [
      [1, cluster.visibleNamespaces],
      [1, kind === 'Node' ? null : namespaces],
      [kind === 'Node' || kind === 'Namespace' ? 1 : 2, names],
    ]);
  }

  /** Returns the spans, in order, in which the objects of a kind could be read. At other times, states are unknown. */
  async readableSpans(clusterId: number, kind: RecordedKind, span: Span): Promise<Span[]> {
    const periods = await this.read<{ common: { kinds: string[] } }>(clusterId, READABLE_KINDS, span, []);
    return periods.filter(({ common }) => common.kinds.includes(kind));
  }

  /**
   * Returns a function that finds a container's image at a time in the span. A kubelet reports a pod for a while after
   * its deletion, so a pod's last state goes on.
   */
  async images(cluster: VisibleCluster, span: Span, filter?: ObjectFilter) {
    const periods = await this.periods(
      cluster,
      'Pod',
      { ...span, start: span.start - REPORTED_FOR_MS },
      filter,
    );
    const byName = groupBy(periods, ({ name }) => name);
    return (namespace: string, pod: string, container: string, at: number): string | undefined => {
      const states = byName.get(pod)?.filter((period) => period.namespace === namespace) ?? [];
      const state = (states.findLast(({ start }) => start <= at) ?? states[0])?.common;
      const isIt = ({ name }: { name?: string }): boolean => name === container;
      const found = state?.containers?.find(isIt) ?? state?.initContainers?.find(isIt);
      return found?.status?.image ?? found?.image;
    };
  }

  /** Whole hours are read, so that a dashboard's panels and refreshes share them. */
  private async read<Fields>(
    clusterId: number,
    kind: string,
    span: Span,
    parts: PathPart[],
  ): Promise<Period<Fields>[]> {
    const hours = { start: floorTo(span.start, HOUR_MS), end: ceilTo(span.end, HOUR_MS) };
    const { periods } = await this.cache.ofSnapshot({
      key: `objects ${JSON.stringify([clusterId, kind, hours, parts])}`,
      load: () => parse(kind, this.pages(clusterId, kind, hours, parts)),
      bytesOf: ({ bytes }) => bytes,
    });
    const found: Span[] = periods.filter(({ start, end }) => start < span.end && end > span.start);
    return found as Period<Fields>[];
  }

  /** The newest come first, so that a period that a round ends between two pages is not missed. */
  private async *pages(
    clusterId: number,
    kind: string,
    { start, end }: Span,
    parts: PathPart[],
  ): AsyncGenerator<StoredPeriod[]> {
    for (let last: StoredPeriod | undefined; ;) {
      const values: unknown[] = [clusterId, kind, new Date(start), new Date(end)];
      const parameter = (value: unknown): string => `$${values.push(value)}`;
      const terms = parts.map(([position, allowed]) => {
        // PostgreSQL refuses text with a NUL, which no name has.
        const storable = allowed?.filter((value) => !value.includes('\0'));
        return storable ? `AND split_part(path, '/', ${position}) = ANY(${parameter(storable)}::text[])` : '';
      });
      if (last) {
        const endsAt = last.end === Infinity ? 'infinity' : new Date(last.end);
        terms.push(`AND (ends_at, path) < (${parameter(endsAt)}, ${parameter(last.path)})`);
      }
      const rows = await readForCluster<StoredPeriod>(
        this.dataSource,
        `SELECT path, date_part('epoch', starts_at) * 1000 AS start, date_part('epoch', ends_at) * 1000 AS "end", own, common
         FROM object_state WHERE cluster_id = $1 AND kind = $2 AND ends_at > $3 AND starts_at < $4 ${terms.join(' ')}
         ORDER BY ends_at DESC, path DESC LIMIT ${ROWS_PER_PAGE}`,
        values,
      );
      yield rows;
      if (rows.length < ROWS_PER_PAGE) return;
      last = rows.at(-1);
    }
  }
}

async function parse(kind: string, pages: AsyncIterable<StoredPeriod[]>) {
  const periods: Period<{ own: unknown; common: unknown }>[] = [];
  let bytes = 0;
  const parseText = (json: string): unknown => {
    bytes += 2 * json.length;
    return JSON.parse(json);
  };
  const parseCommon = memoize(parseText);
  const earliestStarts = new Map<string, number>();
  for await (const rows of pages) {
    await new TimeSlice().forEach(rows, ({ path, start, end, own, common }) => {
      // A period that has ended since an earlier page comes again.
      if (earliestStarts.get(path) === start) return;
      earliestStarts.set(path, start);
      const [first = '', name = first] = path.split('/');
      const namespace = kind === 'Node' ? '' : first;
      periods.push({ start, end, namespace, name, own: parseText(own), common: parseCommon(common) });
    });
    if (periods.length > MAX_PERIODS) {
      const problem = `the query would read more than ${MAX_PERIODS} states of the kind ${kind}`;
      throw new PromqlError('execution', `${problem}; select a namespace or shorten the range`);
    }
  }
  return { periods: periods.reverse(), bytes: bytes + PERIOD_BYTES * periods.length };
}
