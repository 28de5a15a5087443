import { Injectable } from '@nestjs/common';
import { Any, DataSource } from 'typeorm';
import { Settings } from '#config';
import { OomKills } from '#incidents';
import { toResources, type ContainerResources } from '#kubernetes';
import { componentKeys, cpu, Level, memory, type Resource } from '#processing';
import {
  Calendar,
  Catalogue,
  ContainerGroups,
  groupBy,
  PercentileReader,
  SampleReader,
  Statistic,
  TotalReader,
  type ContainerGroup,
  type Location,
  type Source,
  type Span,
  type StoredComponent,
  type SubjectMatch,
} from '#storage';
import { Autoscaling, WorkloadSpec } from '../specs/entities.js';
import type { Compute, Evidence } from './evidence.js';

const WORKING_SET = memory.seriesField('workingSetBytes');
const SETTINGS = [
  { resource: cpu, amount: 'cpuCores', fields: ['requestCores', 'limitCores'] },
  { resource: memory, amount: 'memoryBytes', fields: ['requestBytes', 'limitBytes'] },
] as const;
const BATCH_KINDS = ['CronJob', 'Job'];

type OfWorkload = Pick<ContainerGroup, 'namespace' | 'workloadKind' | 'workload'>;
const keyOf = ({ namespace, workloadKind, workload }: OfWorkload): string =>
  componentKeys.workload(namespace, workloadKind, workload);

function highest(values: readonly (number | null | undefined)[]): number | null {
  return values.reduce<number | null>(
    (most, value) => (typeof value === 'number' && value > (most ?? -1) ? value : most),
    null,
  );
}

/** Gathers what advice rests on. Nearly all of it comes from rollups. */
@Injectable()
export class EvidenceReader {
  constructor(
    private readonly dataSource: DataSource,
    private readonly catalogue: Catalogue,
    private readonly groups: ContainerGroups,
    private readonly calendar: Calendar,
    private readonly percentiles: PercentileReader,
    private readonly totals: TotalReader,
    private readonly samples: SampleReader,
    private readonly oomKills: OomKills,
    private readonly settings: Settings,
  ) {}

  /** For each container that a matching workload still has. */
  async read(clusterId: number, span: Span, match: SubjectMatch): Promise<Evidence[]> {
    const [subjects, survey, kills, autoscaling] = await Promise.all([
      this.subjects(clusterId, span, match),
      this.calendar.survey(clusterId, span),
      this.oomKills.during(clusterId, span),
      this.dataSource.manager.findOneBy(Autoscaling, { clusterId }),
    ]);
    const source = (resource: Resource): Source => ({ clusterId, resource, survey });
    const containers = subjects.flatMap(({ group }) => group.members);
    const workloads = [...new Set(subjects.map(({ workload }) => workload))];
    const [percentiles, [peaks], [wholes], current] = await Promise.all([
      this.percentiles.read(source(cpu), span, containers, this.settings.cpuPercentile / 100),
      this.totals.read(source(memory), span, containers, [WORKING_SET], Statistic.MAX),
      this.totals.read(source(memory), span, workloads, [WORKING_SET], Statistic.MAX),
      this.currentSettings(
        source,
        subjects.map(({ group }) => group),
      ),
    ]);
    const [killsOf, autoscaledOf] = [groupBy(kills, keyOf), groupBy(autoscaling?.targets ?? [], keyOf)];

    return subjects.map(({ workload, group, list }) => {
      const { members, name, living, firstSeenAt, lastSeenAt } = group;
      const measured = members.map(({ id }) => peaks?.of(id));
      const podSeconds = measured.reduce((sum, statistics) => sum + (statistics?.seconds ?? 0), 0);
      const from = Math.max(span.start, firstSeenAt);
      const lifeSeconds = ((living === 0 && lastSeenAt !== null ? lastSeenAt : span.end) - from) / 1000;
      const averaged = living === 0 || BATCH_KINDS.includes(group.workloadKind);
      const targets =
        autoscaledOf.get(workload.key)?.filter(({ container }) => (container ?? name) === name) ?? [];
      return {
        workload,
        container: name,
        pods: members.length,
        replicas: averaged ? (podSeconds * 1000) / (span.end - from) : living,
        // Pods overlap, and a container may be younger than its workload.
        historySeconds: Math.floor(
          Math.max(0, Math.min(podSeconds, wholes?.of(workload.id)?.seconds ?? 0, lifeSeconds)),
        ),
        cpuCores: highest(members.map(({ id }) => percentiles.get(id))),
        peakBytes: highest(measured.map((statistics) => statistics?.get(Statistic.MAX))),
        current: current.get(members[0]?.id ?? 0) as ContainerResources,
        oomKill: killsOf.get(workload.key)?.find((kill) => kill.name === name) ?? null,
        autoscaled:
          autoscaling &&
          (['cpu', 'memory'] as Compute[]).filter((name) =>
            targets.some(({ resource }) => resource === name),
          ),
        list,
      };
    });
  }

  private async subjects(clusterId: number, during: Span, match: SubjectMatch) {
    const { namespace, workloadKind, workload = match.name } = match;
    const [workloads, groups] = await Promise.all([
      this.catalogue.inNameOrder(
        { ...match, clusterId, level: Level.WORKLOAD, during },
        Number.MAX_SAFE_INTEGER,
      ),
      this.groups.find({ clusterId, during, namespace, workloadKind, workload }),
    ]);
    // A CronJob has gone between its runs.
    const present = workloads.filter(
      ({ goneAt, workloadKind }) => goneAt === null || workloadKind === 'CronJob',
    );
    const specs = await this.dataSource.manager.findBy(WorkloadSpec, {
      clusterId,
      key: Any(present.map(({ key }) => key)),
    });
    const templates = new Map(specs.map(({ key, containers }) => [key, containers]));
    const groupsOf = groupBy(groups, keyOf);

    return present.flatMap((workload: StoredComponent) => {
      const [own = [], template] = [groupsOf.get(workload.key), templates.get(workload.key)];
      return own.flatMap((group) => {
        const listed = template?.find(({ name }) => name === group.name);
        const remains = group.living > 0 || (template ? listed : own.every(({ living }) => living === 0));
        const list: Evidence['list'] = listed ? (listed.init ? 'initContainers' : 'containers') : null;
        return remains ? { workload, group, list } : [];
      });
    });
  }

  /** By the id of each group's newest member. They come from samples, since admission may alter a template's. */
  private async currentSettings(
    source: (resource: Resource) => Source,
    groups: readonly ContainerGroup[],
  ): Promise<Map<number, ContainerResources>> {
    const newest = groups.map(({ members, lastSeenAt }) => ({ ...(members[0] as Location), lastSeenAt }));
    const lastSlots = await this.catalogue.lastSlots(source(cpu).clusterId, [
      ...new Set(newest.map(({ shard }) => shard)),
    ]);
    const found = new Map(
      newest.map(({ id }) => [id, { requests: toResources(null), limits: toResources(null) }]),
    );
    const byRound = groupBy(
      newest,
      ({ lastSeenAt, shard }) => lastSeenAt ?? lastSlots.get(shard)?.start ?? 0,
    );
    const reads = [...byRound].flatMap(([start, components]) =>
      SETTINGS.map(({ resource, amount, fields }) => {
        const scan = {
          span: { start, end: start + 1 },
          components,
          fields: fields.map((name) => resource.seriesField(name)),
        };
        return this.samples.each(source(resource), scan, (id, _, [request = NaN, limit = NaN]) => {
          const { requests, limits } = found.get(id) as ContainerResources;
          requests[amount] = Number.isNaN(request) ? null : request;
          limits[amount] = Number.isNaN(limit) ? null : limit;
        });
      }),
    );
    await Promise.all(reads);
    return found;
  }
}
