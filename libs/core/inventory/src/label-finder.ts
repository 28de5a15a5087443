import {
  componentKeys,
  Level,
  namespaceComponent,
  uidInPodKey,
  type ClusterFacts,
  type ComponentInfo,
  type Labels,
} from '#core/processing';
import type { LabelSources } from '#platform/kubernetes';
import { findEntry, type Caches } from './caches.js';
import { referenceTo, type ControllerEntry, type PodEntry } from './entries.js';

const NONE: Labels = {};

/**
 * Finds the current labels that a component in a namespace inherits from. A source is null if it is unknown, and empty
 * if the component has no such source. Use one finder for one round.
 */
export class LabelFinder {
  private newestPods: Map<string, PodEntry> | undefined;

  constructor(
    private readonly facts: ClusterFacts,
    private readonly caches: Caches,
  ) {}

  sourcesOf(component: ComponentInfo): LabelSources {
    const { level, labels } = component;
    const namespace = this.facts.labelsOf(namespaceComponent(component.namespace ?? ''));
    if (level === Level.POD || level === Level.CONTAINER) return { ...this.ofPod(component), namespace };
    const own = this.facts.labelsOf(component) ?? labels;
    if (level !== Level.WORKLOAD) return { workload: NONE, own, namespace };
    const ofPods = this.podLabelsOf(component);
    // A custom resource is not watched, so only its pods have labels.
    return { workload: own ?? (ofPods && NONE), own: ofPods, namespace };
  }

  private ofPod({ key, level, name, pod, labels, ...component }: ComponentInfo): LabelSources {
    const { namespace, workloadKind, workload } = component;
    const podKey = level === Level.CONTAINER ? key.slice(0, -name.length - 1) : key;
    const current = this.facts.pod(namespace ?? '', pod ?? '', uidInPodKey(podKey));
    const own = current?.labels ?? labels;
    if (workloadKind === 'Pod') return { workload: NONE, own };
    const labelsOf = (owner: string | null | undefined) =>
      findEntry(this.caches, workloadKind ?? '', `${namespace ?? ''}/${owner ?? ''}`)?.labels;
    // Each run of a recurring Job has its own labels.
    const ofOwner = labelsOf(current?.workload.run ?? component.run) ?? labelsOf(workload);
    return { workload: ofOwner ?? (current?.workload.certain ? NONE : null), own };
  }

  /** Many teams label only the pod template. It is known even while the workload has no pods. */
  private podLabelsOf({ key, namespace, name, workloadKind }: ComponentInfo): Labels | null {
    const entry: Partial<ControllerEntry> | undefined = findEntry(
      this.caches,
      workloadKind ?? '',
      `${namespace ?? ''}/${name}`,
    );
    return entry?.templateLabels ?? (this.newestPods ??= this.findNewestPods()).get(key)?.labels ?? null;
  }

  private findNewestPods(): Map<string, PodEntry> {
    const newest = new Map<string, PodEntry>();
    for (const pod of this.caches.Pod.watch.items.values()) {
      const { namespace, name, uid } = referenceTo(pod);
      const workload = this.facts.pod(namespace, name, uid)?.workload;
      if (!workload) continue;
      const key = componentKeys.workload(namespace, workload.kind, workload.name);
      if ((pod.startedAt ?? 0) >= (newest.get(key)?.startedAt ?? 0)) newest.set(key, pod);
    }
    return newest;
  }
}
