import { Injectable } from '@nestjs/common';
import { memoize } from 'es-toolkit';
import { DataSource } from 'typeorm';
import type { Span, VisibleCluster } from '#core/storage';
import { groupBy, TimeSlice } from '#platform/common';
import { readForCluster } from '#platform/database';
import type { RecordedKind, State } from './states/index.js';
import { READABLE_KINDS, type StateText } from './storage/object-state.entity.js';

/** Narrows a read. A list that is absent or null allows every value. */
export interface ObjectFilter {
  namespaces?: readonly string[] | null;
  names?: readonly string[] | null;
}

/** An object in a span in which it did not change. A Namespace is its own namespace, and a Node has none. */
export type ObjectPeriod<Kind extends RecordedKind> = Span &
  State<Kind> & { namespace: string; name: string };

type StoredPeriod = Span & StateText & { path: string };

/** Reads the stored states of API objects, within a caller's scope. */
@Injectable()
export class ObjectHistory {
  constructor(private readonly dataSource: DataSource) {}

  /** Returns the periods that overlap the span. Those of one name are in order of time. */
  async periods<Kind extends RecordedKind>(
    cluster: VisibleCluster,
    kind: Kind,
    span: Span,
    { namespaces, names }: ObjectFilter = {},
  ): Promise<ObjectPeriod<Kind>[]> {
    if (kind === 'Node' && cluster.visibleNamespaces) return [];
    const rows = await this.read(cluster.id, kind, span, [
      [1, cluster.visibleNamespaces],
      [1, kind === 'Node' ? null : namespaces],
      [kind === 'Node' || kind === 'Namespace' ? 1 : 2, names],
    ]);
    const parseCommon = memoize((json: string): unknown => JSON.parse(json));
    const periods: ObjectPeriod<Kind>[] = [];
    await new TimeSlice().forEach(rows, ({ path, start, end, own, common }) => {
      const [first = '', name = first] = path.split('/');
      const state = { own: JSON.parse(own) as unknown, common: parseCommon(common) } as State<Kind>;
      periods.push(Object.assign({ start, end, namespace: kind === 'Node' ? '' : first, name }, state));
    });
    return periods;
  }

  /** Returns the spans, in order, in which the objects of a kind could be read. At other times, states are unknown. */
  async readableSpans(clusterId: number, kind: RecordedKind, span: Span): Promise<Span[]> {
    const rows = await this.read(clusterId, READABLE_KINDS, span, []);
    return rows.filter(({ common }) => (JSON.parse(common) as { kinds: string[] }).kinds.includes(kind));
  }

  /**
   * Returns a function that finds a container's image at a time in the span. A kubelet reports a pod for a while after
   * its deletion, so a pod's last state goes on.
   */
  async images(cluster: VisibleCluster, span: Span, filter?: ObjectFilter) {
    const periods = await this.periods(cluster, 'Pod', span, filter);
    const byPath = groupBy(periods, ({ namespace, name }) => `${namespace}/${name}`);
    return (namespace: string, pod: string, container: string, at: number): string | undefined => {
      const states = byPath.get(`${namespace}/${pod}`) ?? [];
      const { containers = [], initContainers = [] } =
        (states.findLast(({ start }) => start <= at) ?? states[0])?.common ?? {};
      const found = [...containers, ...initContainers].find(({ name }) => name === container);
      return found?.status?.image ?? found?.image;
    };
  }

  /** `parts` gives the values that are allowed in each part of the path, counting from 1. */
  private read(
    clusterId: number,
    kind: string,
    { start, end }: Span,
    parts: [number, readonly string[] | null | undefined][],
  ): Promise<StoredPeriod[]> {
    const values: unknown[] = [clusterId, kind, new Date(start), new Date(end)];
    const terms = parts.map(([part, allowed]) => {
      // PostgreSQL refuses text with a NUL, which no name has.
      const storable = allowed?.filter((value) => !value.includes('\0'));
      return storable ? `AND split_part(path, '/', ${part}) = ANY($${values.push(storable)}::text[])` : '';
    });
    return readForCluster<StoredPeriod>(
      this.dataSource,
      `SELECT path, date_part('epoch', starts_at) * 1000 AS start, date_part('epoch', ends_at) * 1000 AS "end", own, common
       FROM object_state WHERE cluster_id = $1 AND kind = $2 AND ends_at > $3 AND starts_at < $4 ${terms.join(' ')}
       ORDER BY ends_at`,
      values,
    );
  }
}
