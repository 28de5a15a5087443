import { Injectable } from '@nestjs/common';
import { findForCluster } from '#platform/database';
import { DataSource } from 'typeorm';
import type { AutoscaledResource, PolicyRules } from '#core/inventory';
import type { ContainerGroup } from '#core/storage';
import { groupBy } from '#platform/common';
import type { ContainerEvidence, NamespaceConstraints } from '../evidence/evidence.js';
import { workloadKeyOf } from '../evidence/pod-finder.js';
import { Autoscaling, ClusterPolicy, NamespacePolicy } from './entities.js';

const POLICY_KINDS = ['VerticalPodAutoscaler', 'ResourceQuota', 'LimitRange'] as const;

/** Looks up a cluster's stored policies by namespace or by container. */
export interface ClusterPolicies {
  of(namespace: string): NamespaceConstraints;
  scaledByHpa(group: ContainerGroup): ContainerEvidence['scaledByHpa'];
  setByVpa(group: ContainerGroup): ContainerEvidence['setByVpa'];
}

/** While ReplicationControllers cannot be read, only the name shows that `web-3` is a revision of DeploymentConfig `web`. */
const likelyOwnerOf = (group: ContainerGroup): ContainerGroup[] =>
  group.workloadKind === 'ReplicationController'
    ? [{ ...group, workloadKind: 'DeploymentConfig', workload: group.workload.replace(/-\d+$/, '') }]
    : [];

/** Returns a function that lists which of a container's resources are covered by any of the targets. */
function coverageBy(targets: readonly AutoscaledResource[]): (group: ContainerGroup) => string[] {
  if (targets.length === 0) return () => [];
  const byWorkload = groupBy(targets, workloadKeyOf);
  return (group) =>
    [group, ...likelyOwnerOf(group)]
      .flatMap((workload) => byWorkload.get(workloadKeyOf(workload)) ?? [])
      .filter(({ role }) => !role || !group.role || role === group.role)
      .filter(({ container, except }) =>
        container ? container === group.name : !except?.includes(group.name),
      )
      .map(({ resource }) => resource);
}

/** Reads what `PolicyRecorder` has stored. */
@Injectable()
export class PolicyReader {
  constructor(private readonly dataSource: DataSource) {}

  /** Reads the policies of one namespace, or of all if `namespace` is undefined. */
  async read(clusterId: number, namespace: string | undefined): Promise<ClusterPolicies> {
    const { dataSource } = this;
    const [[autoscaling], [cluster], rows] = await Promise.all([
      findForCluster(dataSource, Autoscaling, clusterId),
      findForCluster(dataSource, ClusterPolicy, clusterId),
      findForCluster(dataSource, NamespacePolicy, clusterId, '$2::text IS NULL OR namespace = $2', namespace),
    ]);
    const rulesOf = <Kind extends keyof PolicyRules>(kind: Kind) =>
      new Map(
        rows.filter((row) => row.kind === kind).map((row) => [row.namespace, row.rules as PolicyRules[Kind]]),
      );
    const [quotas, limitRules] = [rulesOf('ResourceQuota'), rulesOf('LimitRange')];
    const byHpa = coverageBy(autoscaling?.targets ?? []);
    const byVpa = coverageBy(
      [...rulesOf('VerticalPodAutoscaler').values(), ...rulesOf('Pod').values()].flat(),
    );
    const unreadable = [
      ...(autoscaling ? [] : (['HorizontalPodAutoscaler'] as const)),
      ...POLICY_KINDS.filter((kind) => cluster?.unreadable.includes(kind) ?? true),
    ];
    return {
      of: (name) => ({
        quotas: quotas.get(name) ?? [],
        limitRules: limitRules.get(name) ?? [],
        nodeSizes: cluster?.nodeSizes ?? null,
        unreadable,
      }),
      scaledByHpa: byHpa,
      setByVpa: byVpa,
    };
  }
}
