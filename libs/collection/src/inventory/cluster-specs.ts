import { workloadSubject, type Labels, type Subject } from '#processing';
import type { Caches } from './caches.js';
import { controllerSubject, referenceTo, type Entry } from './entries.js';
import { chainFrom } from './owner-chain.js';
import type { Autoscaled, ContainerTemplate } from './templates.js';

export interface WorkloadTemplate {
  /** The controller's own. */
  key: string;
  /** The controller, or the custom resource that owns it. */
  subject: Subject;
  /** It stays the same array until the API server next speaks of the workload. */
  containers: ContainerTemplate[];
  podLabels: Labels;
}

/** What a cluster's workloads ask for, and what scales them. A list is null while its kind cannot be read. */
export class ClusterSpecs {
  constructor(private readonly caches: Caches) {}

  templates(wanted: (containers: ContainerTemplate[]) => boolean): WorkloadTemplate[] {
    const { Deployment, StatefulSet, DaemonSet, CronJob } = this.caches;
    return [Deployment, StatefulSet, DaemonSet, CronJob].flatMap((cache) =>
      (cache.current(({ containers }) => containers !== null && wanted(containers)) ?? []).map((entry) => ({
        key: controllerSubject(cache.kind.kind, entry).key,
        subject: this.workloadOf(cache.kind.kind, entry),
        containers: entry.containers ?? [],
        podLabels: entry.podLabels,
      })),
    );
  }

  /** An HPA may scale any link of a chain of owners. Each is given under the workload at the top. */
  autoscaled(): Autoscaled[] | null {
    const targets = this.caches.HorizontalPodAutoscaler.current()?.flatMap(({ autoscaled }) => autoscaled);
    const placed = targets?.map((target) => {
      const { namespace, workloadKind: kind, workload: name } = target;
      const top = chainFrom(this.caches, namespace, { group: null, kind, name }).at(-1);
      return top ? { ...target, workloadKind: top.kind, workload: top.name } : target;
    });
    return placed ?? null;
  }

  cronJobKeys(): string[] | null {
    return this.caches.CronJob.current()?.map((entry) => controllerSubject('CronJob', entry).key) ?? null;
  }

  /** What its pods are counted under. */
  private workloadOf(kind: string, entry: Entry): Subject {
    const { namespace } = referenceTo(entry);
    const top = chainFrom(this.caches, namespace, entry.owner).at(-1);
    return top ? workloadSubject(namespace, top.kind, top.name) : controllerSubject(kind, entry);
  }
}
