import {
  componentKeys,
  Level,
  nodeComponent,
  podComponent,
  type ClusterFacts,
  type ComponentInfo,
} from '#core/processing';
import type { Clock } from '#platform/config';
import { cacheOf, type Caches } from './caches.js';
import { Disruptions } from './disruptions.js';
import { controllerComponent, referenceTo, type PodEntry } from './entries.js';
import { LabelFinder } from './label-finder.js';
import { isDisrupted, isFlapping, type NodeStatuses } from './node-statuses.js';
import type { PvcTraits, NodeHealth, PodTrouble, ReplicaCounts } from './troubles.js';

export interface NodeState extends NodeHealth {
  subject: ComponentInfo;
  ready: boolean;
  flapping: boolean;
  /** Whether the node is joining, in maintenance or being removed, and is still within the time allowed for that. */
  disrupted: boolean;
}

export interface PodState extends PodTrouble {
  subject: ComponentInfo;
  /** Whether an expected node disruption explains why the pod is not ready. */
  disrupted: boolean;
}

export interface WorkloadState extends ReplicaCounts {
  subject: ComponentInfo;
  /** Whether expected node disruptions explain all of the missing replicas. */
  disrupted: boolean;
}

export interface PvcState extends Pick<PvcTraits, 'selectedNode'> {
  /** Whether pods on several nodes may mount it. */
  multiNode: boolean;
  readOnly: boolean;
}

/** Derives a PVC's state. `isWritten` returns whether any pod may have it mounted for writing. */
export const pvcState = ({ accessModes, selectedNode }: PvcTraits, isWritten: () => boolean): PvcState => ({
  selectedNode,
  multiNode: accessModes.includes('ReadWriteMany'),
  readOnly: accessModes.includes('ReadOnlyMany') && (accessModes.length === 1 || !isWritten()),
});

const pvcKeysOf = (pod: PodEntry, wanted: (mount: PodEntry['claims'][number]) => boolean): string[] =>
  pod.claims.filter(wanted).map(({ name }) => componentKeys.claim(pod.namespace, name));

/**
 * Reports the health of a cluster's objects. A list is null while its kind cannot be read, because the cache may be
 * stale.
 */
export class ClusterState {
  constructor(
    private readonly facts: ClusterFacts,
    private readonly caches: Caches,
    private readonly statuses: NodeStatuses,
    private readonly clock: Clock,
  ) {}

  get podsAreCurrent(): boolean {
    return this.caches.Pod.watch.isCurrent;
  }

  /** Whether a pod, or a container's pod, exists and is neither finished nor being deleted. */
  isPodActive({ key, namespace, pod: name }: ComponentInfo): boolean {
    const [, , uid = ''] = key.split('/');
    const pod = this.caches.Pod.present(`${namespace ?? ''}/${name ?? ''}`);
    return pod?.uid === uid && !pod.finished && !pod.terminating;
  }

  /** Whether a node, workload or pod is known to be deleted. A pod that has finished counts too. */
  isDeleted(component: ComponentInfo): boolean {
    const { level, namespace, name, pod, workloadKind } = component;
    if (pod !== null) return this.podsAreCurrent && !this.isPodActive(component);
    const cache = cacheOf(this.caches, level === Level.NODE ? 'Node' : (workloadKind ?? ''));
    return (
      cache?.watch.isCurrent === true && !cache.present(namespace === null ? name : `${namespace}/${name}`)
    );
  }

  nodes(): NodeState[] | null {
    const now = this.clock.now();
    const nodes = this.caches.Node.current();
    return (
      nodes &&
      nodes.map(({ path, labels, ready, health }) => {
        const status = this.statuses.get(path);
        return {
          subject: nodeComponent(path, labels),
          ready,
          flapping: status !== undefined && isFlapping(status, now),
          disrupted: status !== undefined && isDisrupted(status, now),
          ...health,
        };
      })
    );
  }

  unhealthyPods(): PodState[] | null {
    const pods = this.caches.Pod.current(({ trouble }) => trouble !== null);
    const disruptions = this.disruptions();
    return (
      pods &&
      pods.flatMap((pod) => {
        if (!pod.trouble) return [];
        const reference = referenceTo(pod);
        const facts = this.facts.pod(reference.namespace, reference.name, reference.uid);
        const subject = podComponent(pod.node, reference, facts);
        return { subject, disrupted: disruptions.explainPod(pod), ...pod.trouble };
      })
    );
  }

  /** Returns the workloads that lack replicas or whose rollout has stalled, and the kinds that cannot be read. */
  workloadsMissingReplicas(): { short: WorkloadState[]; unknownKinds: string[] } {
    const { Deployment, StatefulSet, DaemonSet } = this.caches;
    const disruptions = this.disruptions();
    const [short, unknownKinds]: [WorkloadState[], string[]] = [[], []];
    for (const cache of [Deployment, StatefulSet, DaemonSet]) {
      const { kind } = cache.kind;
      const entries = cache.current(({ missing }) => missing !== null);
      if (!entries) unknownKinds.push(kind);
      for (const entry of entries ?? []) {
        if (!entry.missing) continue;
        const subject = controllerComponent(kind, entry);
        const missingCount = Math.max(1, entry.missing.desired - entry.missing.available);
        const disrupted = disruptions.explainShortage(kind, subject.key, missingCount);
        short.push({ subject, disrupted, ...entry.missing });
      }
    }
    return { short, unknownKinds };
  }

  /** Returns the keys of the PVCs that unhealthy pods mount. */
  pvcsOfUnhealthyPods(): Set<string> | null {
    const pods = this.caches.Pod.current(({ trouble }) => trouble !== null);
    return pods && new Set(pods.flatMap((pod) => pvcKeysOf(pod, () => true)));
  }

  /** Returns a function that looks up a PVC's current state, or null for an unknown PVC. */
  pvcs(): (pvc: ComponentInfo) => PvcState | null {
    let written: Set<string> | undefined;
    const isWritten = (key: string): boolean =>
      !this.podsAreCurrent || (written ??= this.pvcsMountedForWriting()).has(key);
    return ({ key, namespace, name }) => {
      const traits = this.caches.PersistentVolumeClaim.present(`${namespace ?? ''}/${name}`)?.traits;
      return traits ? pvcState(traits, () => isWritten(key)) : null;
    };
  }

  labelFinder(): LabelFinder {
    return new LabelFinder(this.facts, this.caches);
  }

  private pvcsMountedForWriting(): Set<string> {
    const pods = this.caches.Pod.current(({ claims, finished }) => claims.length > 0 && !finished) ?? [];
    return new Set(pods.flatMap((pod) => pvcKeysOf(pod, ({ readOnly }) => !readOnly)));
  }

  private disruptions(): Disruptions {
    return new Disruptions(this.caches, this.statuses, this.clock.now());
  }
}
