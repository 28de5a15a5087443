import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Cluster } from '#core/clusters';
import { componentKeys, Level } from '#core/processing';
import {
  Catalog,
  ContainerGroups,
  type ContainerGroup,
  type Span,
  type ComponentEntity,
  type ComponentMatch,
} from '#core/storage';
import { OomKills, type OomKill } from '#features/incidents';
import { WorkloadSpec } from '#features/timeline';
import { groupBy, TimeSlice } from '#platform/common';
import { DAY_MS } from '#platform/config';
import { findForCluster } from '#platform/database';
import type { PodEvidence } from './evidence.js';

/** A recurring job counts as ended once it has missed this many runs and a day has passed. */
const MISSED_RUNS = 3;

/** The pods of one workload that have the same role, with the containers that they still have. */
export interface FoundPods extends Pick<
  PodEvidence,
  'workload' | 'role' | 'controllerKind' | 'batch' | 'template' | 'quotaScope'
> {
  groups: (ContainerGroup & { kills: OomKill[] })[];
}

type WorkloadIdentity = Pick<ContainerGroup, 'namespace' | 'workloadKind' | 'workload'>;

export const workloadKeyOf = ({ namespace, workloadKind, workload }: WorkloadIdentity): string =>
  componentKeys.workload(namespace, workloadKind, workload);

/** Returns the built-in controller that the role names, or else the workload. */
function controllerOf(group: WorkloadIdentity & Pick<ContainerGroup, 'role'>): WorkloadIdentity {
  const [workloadKind, workload] = group.role?.split('/') ?? [];
  return workloadKind && workload ? { namespace: group.namespace, workloadKind, workload } : group;
}

/**
 * Whether a recurring job is expected to run again. The only sign that its schedule was deleted is that its runs stop.
 */
function isDueAgain({ runs, firstSeenAt, lastSeenAt }: ContainerGroup, now: number): boolean {
  if (runs < 2) return false;
  const last = lastSeenAt ?? now;
  return now - last <= Math.max(DAY_MS, (MISSED_RUNS * (last - firstSeenAt)) / (runs - 1));
}

/**
 * Returns the kills that apply to a container. An eviction applies to all of a pod's containers, and a kill with no
 * stored role applies to all roles. In those cases the amounts of memory are dropped.
 */
const killsOf = ({ name, role }: ContainerGroup, kills: readonly OomKill[]): OomKill[] =>
  kills.flatMap((kill) => {
    if (kill.name === name && kill.role === role) return kill;
    const mayBeItsOwn = (kill.name === name || kill.cause === 'EVICTION') && (kill.role ?? role) === role;
    return mayBeItsOwn ? { ...kill, limitBytes: null, usedBytes: null } : [];
  });

/**
 * Returns empty groups for containers that have kills but no samples. A container that is killed as it starts may never
 * be measured, and is the most at risk.
 */
function unmeasuredGroups(groups: readonly ContainerGroup[], kills: readonly OomKill[]): ContainerGroup[] {
  const lacking = kills.filter(
    (kill) => kill.cause !== 'EVICTION' && groups.every((group) => killsOf(group, [kill]).length === 0),
  );
  return [...new Map(lacking.map((kill) => [`${kill.role}/${kill.name}`, kill])).values()].map((kill) => ({
    ...kill,
    members: [],
    living: 0,
    nodes: [],
    runs: 0,
    firstSeenAt: 0,
    newestSeenFrom: 0,
    lastSeenAt: null,
  }));
}

/** Finds the containers to size: those of each role that each matching workload still has. */
@Injectable()
export class PodFinder {
  constructor(
    private readonly dataSource: DataSource,
    private readonly catalog: Catalog,
    private readonly groups: ContainerGroups,
    private readonly kills: OomKills,
  ) {}

  async find(cluster: Cluster, during: Span, match: ComponentMatch): Promise<FoundPods[]> {
    const clusterId = cluster.id;
    const { namespace, workloadKind, workload = match.name } = match;
    const [workloads, groups, kills] = await Promise.all([
      this.catalog.inNameOrder({ ...match, cluster, level: Level.WORKLOAD, during }, Number.MAX_SAFE_INTEGER),
      this.groups.find({ cluster, during, namespace, workloadKind, workload }),
      this.kills.during(clusterId, during),
    ]);
    const keys = new Set([...groups, ...kills].map((group) => workloadKeyOf(controllerOf(group))));
    const stored = await findForCluster(this.dataSource, WorkloadSpec, clusterId, 'key = ANY($2::text[])', [
      ...keys,
    ]);
    const specs = new Map(stored.map((spec) => [spec.key, spec]));
    const [groupsOf, killsByWorkload] = [groupBy(groups, workloadKeyOf), groupBy(kills, workloadKeyOf)];

    const found: FoundPods[] = [];
    const timeSlice = new TimeSlice();
    for (const each of workloads) {
      const [own = [], killed = []] = [groupsOf.get(each.key), killsByWorkload.get(each.key)];
      const all = [...own, ...unmeasuredGroups(own, killed)].map((group) =>
        Object.assign(group, { kills: killsOf(group, killed) }),
      );
      const isIdle = own.every(({ living }) => living === 0);
      const byRole = groupBy(all, ({ role }) => role);
      for (const ofRole of byRole.values())
        found.push(
          ...podsOfRole(each, ofRole, { specs, isIdle, isOnlyRole: byRole.size === 1, now: during.end }),
        );
      if (timeSlice.isUsedUp()) await timeSlice.yield();
    }
    return found;
  }
}

/**
 * Returns the role's pods, or nothing if the role no longer exists. `isIdle` means that none of the workload's
 * containers is running.
 */
function podsOfRole(
  workload: ComponentEntity,
  ofRole: FoundPods['groups'],
  {
    specs,
    isIdle,
    isOnlyRole,
    now,
  }: { specs: ReadonlyMap<string, WorkloadSpec>; isIdle: boolean; isOnlyRole: boolean; now: number },
): FoundPods[] {
  const [first] = ofRole;
  if (!first) return [];
  const controller = controllerOf(first);
  const controllerKind = controller.workloadKind;
  const spec = specs.get(workloadKeyOf(controller));
  if (spec?.deleted) return [];

  const isRunning = ofRole.some(({ living }) => living > 0);
  // A CronJob has no pod between its runs. Neither does a role whose containers die as they start.
  const isPresent =
    controllerKind === 'CronJob' ||
    (workload.goneAt === null &&
      workload.idleSince === null &&
      (isIdle || isRunning || ofRole.every(({ members }) => members.length === 0)));
  const groups = ofRole.filter(
    (group) =>
      group.living > 0 ||
      isDueAgain(group, now) ||
      (isPresent && (spec ? spec.containers.some(({ name }) => name === group.name) : !isRunning)),
  );
  if (groups.length === 0) return [];
  const batch = ['CronJob', 'Job'].includes(controllerKind) || groups.some(({ runs }) => runs > 1);
  // A static or bare pod is a workload by itself, so it needs no role to tell it from other pods.
  const isLonePod = controllerKind === 'Pod' && isOnlyRole && !batch;
  return [
    {
      workload,
      role: isLonePod ? null : first.role,
      controllerKind,
      batch,
      template: spec?.containers ?? null,
      quotaScope: spec?.quotaScope ?? null,
      groups,
    },
  ];
}
