import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { withinScope, type Cluster } from '#core/clusters';
import { Histories, toSpan, toComponentMatch } from '#core/query';
import { badInput, cutPage, decodeCursor, logScope, pageOffset, pageSize, type Rights } from '#platform/api';
import { Clock } from '#platform/config';
import { Incident, type IncidentPage } from './schema/incident.js';
import type { IncidentsArgs } from './schema/inputs.js';
import { IncidentReader, type StoredIncident } from './storage/incident-reader.js';

const MAX_SEARCH_LENGTH = 1000;

const time = z
  .int()
  .min(0)
  .max(2 ** 48);
const cursorSchema = z.object({
  span: z.object({ start: time, end: time }),
  incident: z.tuple([time, z.int()]),
});

/** Validates the argument `search`. Returns null if it is blank. */
export function toSearch(search: string | null | undefined): string | null {
  const text = search?.trim() ?? '';
  if (text.length > MAX_SEARCH_LENGTH)
    throw badInput(`search may be at most ${MAX_SEARCH_LENGTH} characters.`);
  return text.replaceAll('\r\n', '\n') || null;
}

/**
 * Looks up and pages the incidents of any number of clusters. `request` comes from the parameter decorator
 * `Execution`.
 */
@Injectable()
export class IncidentPages {
  constructor(
    private readonly log: IncidentReader,
    private readonly histories: Histories,
    private readonly clock: Clock,
  ) {}

  async page(
    request: object,
    clusters: readonly Cluster[],
    args: IncidentsArgs,
    rights: Rights,
  ): Promise<IncidentPage> {
    const size = pageSize(args.first);
    const cursor = decodeCursor(args.after, cursorSchema);
    const span = cursor?.span ?? toSpan(args.range, this.clock.now());
    const text = toSearch(args.search);
    const conditions = {
      // A search reads logs, so it covers only the namespaces whose logs the caller may read.
      clusters:
        text === null ? clusters : clusters.flatMap((each) => withinScope(logScope(rights), each) ?? []),
      span,
      match: toComponentMatch(args.filter),
      alive: args.filter?.alive ?? null,
      kinds: args.kinds?.length ? args.kinds : null,
      text,
    };
    const found = await this.log.newestFirst(conditions, size + 1, cursor?.incident, pageOffset(args.offset));
    const { items, pageInfo } = cutPage(found, size, ({ at, id }) => ({
      span,
      incident: [at.getTime(), id],
    }));
    let counting: ReturnType<IncidentReader['count']> | undefined;
    const counts = () => (counting ??= this.log.count(conditions));
    return {
      items: items.map((stored) => this.toIncident(request, clusters, stored)),
      pageInfo,
      get totalCount() {
        return counts().then(({ incidents }) => incidents);
      },
      get occurrenceCount() {
        return counts().then(({ occurrences }) => occurrences);
      },
    };
  }

  async one(request: object, clusters: readonly Cluster[], id: number): Promise<Incident | null> {
    const stored = await this.log.find(
      clusters.map((cluster) => cluster.id),
      id,
    );
    return stored ? this.toIncident(request, clusters, stored) : null;
  }

  private toIncident(request: object, clusters: readonly Cluster[], stored: StoredIncident): Incident {
    const history = this.histories.of(request, clusters.find(({ id }) => id === stored.clusterId) as Cluster);
    history.budget.components.spend(1);
    return new Incident(history, stored);
  }
}
