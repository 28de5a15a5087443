import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Cluster } from '#core/clusters';
import type { ComponentInfo } from '#core/processing';
import {
  Histories,
  spanCursor,
  toComponentMatch,
  toSpan,
  type ClusterHistory,
  type Component,
} from '#core/query';
import type { Span } from '#core/storage';
import { toSearch } from '#features/incidents';
import { badInput, cutPage, decodeCursor, pageSize } from '#platform/api';
import { Clock } from '#platform/config';
import type { ChangeKind } from './change-kind.js';
import { Change, type ChangePage } from './schema/change.js';
import type { TimelineArgs } from './schema/inputs.js';
import { ChangeReader, type FoundChange } from './storage/change-reader.js';

const cursorSchema = z.object({
  span: spanCursor,
  change: z.tuple([spanCursor.shape.end, z.int32(), z.int()]),
});

function toChange(history: ClusterHistory, found: FoundChange): Change {
  history.budget.components.spend(1);
  return new Change(history, found);
}

/** Reads the timeline, within the scope of the caller's API key. */
@Injectable()
export class Timeline {
  constructor(
    private readonly reader: ChangeReader,
    private readonly histories: Histories,
    private readonly clock: Clock,
  ) {}

  /** Returns the entries that concern a component, as `Component.timeline` does, the newest first. */
  async around(
    { history, stored }: Component,
    span: Span,
    { kinds, limit = 200 }: { kinds?: ChangeKind[]; limit?: number } = {},
  ): Promise<Change[]> {
    const found = await this.reader.newestFirst(
      { clusters: [history.cluster], span, kinds, around: stored },
      limit,
    );
    return found.map((each) => toChange(history, each));
  }

  /** `request` comes from the parameter decorator `Execution`. */
  async page(
    request: object,
    clusters: readonly Cluster[],
    args: TimelineArgs,
    around?: ComponentInfo,
  ): Promise<ChangePage> {
    if (typeof args.filter?.alive === 'boolean')
      throw badInput('filter.alive does not apply to the timeline.');
    const size = pageSize(args.first);
    const cursor = decodeCursor(args.after, cursorSchema);
    const span = cursor?.span ?? toSpan(args.range, this.clock.now());
    const conditions = {
      clusters,
      span,
      around,
      match: toComponentMatch(args.filter),
      kinds: args.kinds?.length ? args.kinds : null,
      text: toSearch(args.search),
    };
    const found = await this.reader.newestFirst(conditions, size + 1, cursor?.change);
    const { items, pageInfo } = cutPage(found, size, ({ sortKey }) => ({ span, change: sortKey }));
    const byId = new Map(clusters.map((cluster) => [cluster.id, cluster]));
    const count = () => this.reader.count(conditions);
    return {
      items: items.map((each) =>
        toChange(this.histories.of(request, byId.get(each.clusterId) as Cluster), each),
      ),
      pageInfo,
      get totalCount() {
        return count();
      },
    };
  }
}
