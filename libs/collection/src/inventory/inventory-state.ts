import { nodeSubject, podSubject, workloadSubject, type ClusterFacts, type Subject } from '#processing';
import type { ClusterState, NodeState, PodState, WorkloadState, WorkloadTemplate } from './cluster-state.js';
import {
  referenceTo,
  type AutoscalerEntry,
  type ControllerEntry,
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

/** The inventory, as the observers of rounds see it. */
export class InventoryState implements ClusterState {
  constructor(
    private readonly facts: ClusterFacts,
    private readonly caches: Caches,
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
        subject: subjectOf(cache, entry),
        containers: entry.containers ?? [],
        podLabels: entry.podLabels,
      })),
    );
  }

  autoscaled(): Autoscaled[] | null {
    return this.caches.autoscalers.current()?.flatMap(({ autoscaled }) => autoscaled) ?? null;
  }
}
