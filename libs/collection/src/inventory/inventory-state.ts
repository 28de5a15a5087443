import {
  nodeSubject,
  podSubject,
  workloadSubject,
  type ClusterFacts,
  type Subject,
  type Workload,
} from '#processing';
import type { ClusterState, NodeState, PodState, WorkloadState, WorkloadTemplate } from './cluster-state.js';
import {
  referenceTo,
  type AutoscalerEntry,
  type ControllerEntry,
  type Entry,
  type NodeEntry,
  type PodEntry,
} from './entries.js';
import type { KindCache } from './kind-cache.js';
import type { Autoscaled, ContainerTemplate } from './templates.js';

interface Caches {
  nodes: KindCache<NodeEntry>;
  pods: KindCache<PodEntry>;
  controllers: KindCache<ControllerEntry>[];
  autoscalers: KindCache<AutoscalerEntry>;
}

function subjectOf({ kind }: KindCache<ControllerEntry>, entry: ControllerEntry): Subject {
  const { namespace, name } = referenceTo(entry);
  return { ...workloadSubject(namespace, kind.kind, name), labels: entry.labels };
}

/** The top of an object's owner chain, if that is not the object itself. */
type TopOwner = (namespace: string, entry: Entry) => Workload | null;

/** The inventory, as the observers of rounds see it. */
export class InventoryState implements ClusterState {
  constructor(
    private readonly facts: ClusterFacts,
    private readonly caches: Caches,
    private readonly topOwner: TopOwner,
  ) {}

  nodes(): NodeState[] | null {
    const nodes = this.caches.nodes.current();
    return (
      nodes &&
      nodes.map(({ path, labels, ready, readiness, pressures }) => ({
        subject: nodeSubject(path, labels),
        ready,
        readiness,
        pressures,
      }))
    );
  }

  troubledPods(): PodState[] | null {
    const pods = this.caches.pods.current(({ trouble }) => trouble !== null);
    return (
      pods &&
      pods.flatMap((pod) => {
        const reference = referenceTo(pod);
        const facts = this.facts.pod(reference.namespace, reference.name, reference.uid);
        return pod.trouble ? { subject: podSubject(pod.node, reference, facts), ...pod.trouble } : [];
      })
    );
  }

  shortWorkloads(): WorkloadState[] | null {
    const found: WorkloadState[] = [];
    for (const cache of this.caches.controllers.filter(({ kind }) => kind.kind !== 'CronJob')) {
      const entries = cache.current(({ missing }) => missing !== null);
      if (!entries) return null;
      for (const entry of entries)
        if (entry.missing) found.push({ subject: subjectOf(cache, entry), ...entry.missing });
    }
    return found;
  }

  templates(wanted: (containers: ContainerTemplate[]) => boolean): WorkloadTemplate[] {
    return this.caches.controllers.flatMap((cache) =>
      (cache.current(({ containers }) => containers !== null && wanted(containers)) ?? []).map((entry) => ({
        key: subjectOf(cache, entry).key,
        subject: this.workloadOf(cache, entry),
        containers: entry.containers ?? [],
        podLabels: entry.podLabels,
      })),
    );
  }

  autoscaled(): Autoscaled[] | null {
    const targets = this.caches.autoscalers.current()?.flatMap(({ autoscaled }) => autoscaled);
    const placed = targets?.map((target) => {
      const cache = this.controllersOf(target.workloadKind);
      const entry = cache?.present(`${target.namespace}/${target.workload}`);
      const top = entry && this.topOwner(target.namespace, entry);
      return top ? { ...target, workloadKind: top.kind, workload: top.name } : target;
    });
    return placed ?? null;
  }

  cronJobKeys(): string[] | null {
    const cache = this.controllersOf('CronJob');
    return cache?.current()?.map((entry) => subjectOf(cache, entry).key) ?? null;
  }

  private controllersOf(name: string): KindCache<ControllerEntry> | undefined {
    return this.caches.controllers.find(({ kind }) => kind.kind === name);
  }

  /** What its pods are counted under. */
  private workloadOf(cache: KindCache<ControllerEntry>, entry: ControllerEntry): Subject {
    const { namespace } = referenceTo(entry);
    const top = this.topOwner(namespace, entry);
    return top ? workloadSubject(namespace, top.kind, top.name) : subjectOf(cache, entry);
  }
}
