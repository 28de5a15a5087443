import { Injectable } from '@nestjs/common';
import { toResources, type ContainerResources } from '#kubernetes';
import { cpu, memory } from '#processing';
import { Calendar, Catalogue, groupBy, SampleReader, type Location } from '#storage';

const SETTINGS = [
  { resource: cpu, amount: 'cpuCores', fields: ['requestCores', 'limitCores'] },
  { resource: memory, amount: 'memoryBytes', fields: ['requestBytes', 'limitBytes'] },
] as const;

/** A container, with the start of its last round. That is null while it is in each round of its shard. */
export type LastSeen = Location & { lastSeenAt: number | null };

/** Reads requests and limits from samples, since admission may alter a template's. */
@Injectable()
export class SettingsReader {
  constructor(
    private readonly catalogue: Catalogue,
    private readonly calendar: Calendar,
    private readonly samples: SampleReader,
  ) {}

  /** By the id of each container, if its last round has any. That of a pod that had finished has none. */
  async read(clusterId: number, containers: readonly LastSeen[]): Promise<Map<number, ContainerResources>> {
    const lastSlots = await this.catalogue.lastSlots(clusterId, [
      ...new Set(containers.map(({ shard }) => shard)),
    ]);
    const byRound = groupBy(
      containers,
      ({ lastSeenAt, shard }) => lastSeenAt ?? lastSlots.get(shard)?.start ?? 0,
    );
    // These rounds may be later than the window of a listing's second page, so they get a survey of their own.
    const starts = [...byRound.keys()].sort((a, b) => a - b);
    const survey = await this.calendar.survey(clusterId, {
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
        return this.samples.each(
          { clusterId, resource, survey },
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
