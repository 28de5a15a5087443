import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';
import { cpu, memory } from '#core/processing';
import { Calendar, Catalog, SampleReader, type ComponentLocation } from '#core/storage';
import { groupBy } from '#platform/common';
import { toResources, type ContainerResources } from '#platform/kubernetes';
import { areKnownReplicas } from './replica-check.js';
import type { FoundPods } from './pod-finder.js';

const SETTINGS = [
  { resource: cpu, amount: 'cpuCores', fields: ['requestCores', 'limitCores'] },
  { resource: memory, amount: 'memoryBytes', fields: ['requestBytes', 'limitBytes'] },
] as const;

/** A container, with the start time of a round that measured it. Null means the last round of its shard. */
type ContainerInRound = ComponentLocation & { round: number | null };

/** Reads requests and limits from samples, because admission may change the values in the template. */
@Injectable()
export class SettingsReader {
  constructor(
    private readonly catalog: Catalog,
    private readonly calendar: Calendar,
    private readonly samples: SampleReader,
  ) {}

  /**
   * Returns requests and limits by container id, for the newest container of each group. If the pods are not known to
   * be replicas, it reads every running container so that they can be compared.
   */
  async read(clusterId: number, found: readonly FoundPods[]): Promise<Map<number, ContainerResources>> {
    const latest = found.flatMap((pods) =>
      pods.groups.flatMap(({ members, living, lastSeenAt }) =>
        members
          .slice(0, areKnownReplicas(pods) ? 1 : Math.max(1, living))
          .map(({ id, level, shard }, index) => ({
            id,
            level,
            shard,
            round: index === 0 ? lastSeenAt : null,
          })),
      ),
    );
    const settings = await this.readAt(clusterId, latest);
    // A round has no requests or limits for a pod that had already finished.
    const finished = found
      .flatMap(({ batch, groups }) => (batch ? groups : []))
      .flatMap(({ members: [newest], newestSeenFrom }) =>
        newest && !settings.has(newest.id) ? { ...newest, round: newestSeenFrom } : [],
      );
    return finished.length === 0
      ? settings
      : new Map([...settings, ...(await this.readAt(clusterId, finished))]);
  }

  /** Reads each container in its round, and omits those that have no requests or limits there. */
  private async readAt(
    clusterId: number,
    containers: readonly ContainerInRound[],
  ): Promise<Map<number, ContainerResources>> {
    const lastSlots = await this.catalog.lastSlots(clusterId, uniq(containers.map(({ shard }) => shard)));
    const byRound = groupBy(containers, ({ round, shard }) => round ?? lastSlots.get(shard)?.start ?? 0);
    // These rounds may be later than the window of a second page of results, so their stored forms are looked up
    // separately.
    const starts = [...byRound.keys()].sort((a, b) => a - b);
    const storedForms = await this.calendar.storedForms(clusterId, {
      start: starts[0] ?? 0,
      end: (starts.at(-1) ?? 0) + 1,
    });

    const found = new Map<number, ContainerResources>();
    const reads = [...byRound].flatMap(([start, components]) =>
      SETTINGS.map(({ resource, amount, fields }) => {
        const scan = {
          span: { start, end: start + 1 },
          components,
          fields: fields.map((name) => resource.seriesField(name)),
        };
        return this.samples.forEachSample(
          { clusterId, resource, storedForms },
          scan,
          (id, _, [request = NaN, limit = NaN]) => {
            if (Number.isNaN(request) && Number.isNaN(limit)) return;
            const settings = found.get(id) ?? { requests: toResources(null), limits: toResources(null) };
            settings.requests[amount] = Number.isNaN(request) ? null : request;
            settings.limits[amount] = Number.isNaN(limit) ? null : limit;
            found.set(id, settings);
          },
        );
      }),
    );
    await Promise.all(reads);
    return found;
  }
}
