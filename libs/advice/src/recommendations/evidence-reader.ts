import { Injectable } from '@nestjs/common';
import { Any, DataSource } from 'typeorm';
import type { ContainerTemplate } from '#collection';
import type { Cluster } from '#clusters';
import { Settings } from '#config';
import { OomKills } from '#incidents';
import { eachResource, type ContainerResources } from '#kubernetes';
import { componentKeys, cpu, Level, memory, type Resource } from '#processing';
import {
  Calendar,
  Catalogue,
  ContainerGroups,
  groupBy,
  Pace,
  PercentileReader,
  Statistic,
  TotalReader,
  type ContainerGroup,
  type Source,
  type Span,
  type SubjectMatch,
} from '#storage';
import { Autoscaling, WorkloadSpec } from '../specs/entities.js';
import type { Evidence } from './evidence.js';
import { SettingsReader } from './settings-reader.js';

const WORKING_SET = memory.seriesField('workingSetBytes');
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

/** What a pod made from it would have: a request that is not set takes the limit, and a limit of 0 is none. */
const settingsOf = (listed: ContainerTemplate | null): ContainerResources => ({
  requests: eachResource((amount) => listed?.requests[amount] ?? listed?.limits[amount] ?? null),
  limits: eachResource((amount) => listed?.limits[amount] || null),
});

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
    private readonly current: SettingsReader,
    private readonly oomKills: OomKills,
    private readonly settings: Settings,
  ) {}

  /** For each container that a matching workload still has. */
  async read(cluster: Cluster, asked: Span, match: SubjectMatch): Promise<Evidence[]> {
    const clusterId = cluster.id;
    const [subjects, survey, autoscaling] = await Promise.all([
      this.subjects(cluster, asked, match),
      this.calendar.survey(clusterId, asked),
      this.dataSource.manager.findOneBy(Autoscaling, { clusterId }),
    ]);
    // A workload's own figures outlast its containers', and must not pass for their history.
    const keptFrom = survey.days.find(({ hasSamples }) => hasSamples)?.start ?? 0;
    const span = { start: Math.max(asked.start, keptFrom), end: asked.end };
    const source = (resource: Resource): Source => ({ clusterId, resource, survey });
    const containers = subjects.flatMap(({ group }) => group.members);
    const workloads = [...new Set(subjects.map(({ workload }) => workload))];
    const [percentiles, [peaks], [wholes], current] = await Promise.all([
      this.percentiles.read(source(cpu), span, containers, this.settings.cpuPercentile / 100),
      this.totals.read(source(memory), span, containers, [WORKING_SET], Statistic.MAX),
      this.totals.read(source(memory), span, workloads, [WORKING_SET], Statistic.MAX),
      this.current.read(
        clusterId,
        subjects.map(({ group }) => group),
      ),
    ]);
    const autoscaledOf = groupBy(autoscaling?.targets ?? [], keyOf);

    const found: Evidence[] = [];
    const pace = new Pace();
    for (const { workload, group, ...known } of subjects) {
      const { members, name, living, firstSeenAt, lastSeenAt } = group;
      const measured = members.map(({ id }) => peaks?.of(id));
      const podSeconds = measured.reduce((sum, statistics) => sum + (statistics?.seconds ?? 0), 0);
      const from = Math.max(span.start, firstSeenAt);
      const lifeSeconds = ((living === 0 && lastSeenAt !== null ? lastSeenAt : span.end) - from) / 1000;
      const averaged = living === 0 || BATCH_KINDS.includes(group.workloadKind);
      const targets =
        autoscaledOf.get(workload.key)?.filter(({ container }) => (container ?? name) === name) ?? [];
      found.push({
        ...known,
        workload,
        container: name,
        pods: members.length,
        replicas: averaged ? (podSeconds * 1000) / Math.max(1, span.end - from) : living,
        // Pods overlap, and a container may be younger than its workload.
        historySeconds: Math.floor(
          Math.max(0, Math.min(podSeconds, wholes?.of(workload.id)?.seconds ?? 0, lifeSeconds)),
        ),
        cpuCores: highest(members.map(({ id }) => percentiles.get(id))),
        peakBytes: highest(measured.map((statistics) => statistics?.get(Statistic.MAX))),
        current: current.get(members[0]?.id ?? 0) ?? settingsOf(known.listed),
        autoscaled: autoscaling && targets.map(({ resource }) => resource),
      });
      if (pace.isDue()) await pace.giveWay();
    }
    return found;
  }

  private async subjects(cluster: Cluster, during: Span, match: SubjectMatch) {
    const clusterId = cluster.id;
    const { namespace, workloadKind, workload = match.name } = match;
    const [workloads, groups, kills] = await Promise.all([
      this.catalogue.inNameOrder(
        { ...match, cluster, level: Level.WORKLOAD, during },
        Number.MAX_SAFE_INTEGER,
      ),
      this.groups.find({ cluster, during, namespace, workloadKind, workload }),
      this.oomKills.during(clusterId, during),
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
    const deleted = new Set(specs.filter((spec) => spec.deleted).map(({ key }) => key));
    const [groupsOf, killsOf] = [groupBy(groups, keyOf), groupBy(kills, keyOf)];

    return present.flatMap((workload) => {
      if (deleted.has(workload.key)) return [];
      const [own = [], killed = []] = [groupsOf.get(workload.key), killsOf.get(workload.key)];
      const template = templates.get(workload.key);
      // One that is killed as it starts may never be measured, and is the most at risk of all.
      const unmeasured = killed
        .filter((kill) => own.every(({ name }) => name !== kill.name))
        .map((kill): ContainerGroup => ({
          ...kill,
          members: [],
          living: 0,
          firstSeenAt: 0,
          lastSeenAt: null,
        }));
      return [...own, ...unmeasured].flatMap((group) => {
        const listed = template?.find(({ name }) => name === group.name) ?? null;
        const remains = group.living > 0 || (template ? listed : own.every(({ living }) => living === 0));
        const oomKill = killed.find(({ name }) => name === group.name) ?? null;
        return remains ? { workload, group, listed, oomKill, pooled: template?.[0]?.pooled ?? [] } : [];
      });
    });
  }
}
