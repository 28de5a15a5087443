import { nodeSubject, podSubject, type ClusterFacts, type Subject } from '#processing';
import type { Caches } from './caches.js';
import { controllerSubject, referenceTo } from './entries.js';
import type { NodeHealth, PodTrouble, Replicas } from './troubles.js';

export interface NodeState extends NodeHealth {
  subject: Subject;
  ready: boolean;
}

export interface PodState extends PodTrouble {
  subject: Subject;
}

export interface WorkloadState extends Replicas {
  subject: Subject;
}

/** The health of a cluster's objects. A list is null while its kind cannot be read, and so may be out of date. */
export class ClusterState {
  constructor(
    private readonly facts: ClusterFacts,
    private readonly caches: Caches,
  ) {}

  nodes(): NodeState[] | null {
    const nodes = this.caches.Node.current();
    return (
      nodes &&
      nodes.map(({ path, labels, ready, health }) => ({
        subject: nodeSubject(path, labels),
        ready,
        ...health,
      }))
    );
  }

  troubledPods(): PodState[] | null {
    const pods = this.caches.Pod.current(({ trouble }) => trouble !== null);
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
    const { Deployment, StatefulSet, DaemonSet } = this.caches;
    const found: WorkloadState[] = [];
    for (const cache of [Deployment, StatefulSet, DaemonSet]) {
      const entries = cache.current(({ missing }) => missing !== null);
      if (!entries) return null;
      for (const entry of entries)
        if (entry.missing)
          found.push({ subject: controllerSubject(cache.kind.kind, entry), ...entry.missing });
    }
    return found;
  }
}
