import { memoize } from 'es-toolkit';
import {
  componentKeys,
  Level,
  namespaceComponent,
  uidInPodKey,
  type ClusterFacts,
  type ComponentInfo,
  type Labels,
} from '#core/processing';
import { groupBy } from '#platform/common';
import type { LabelSources } from '#platform/kubernetes';
import { findEntry, type Caches } from './caches.js';
import { referenceTo, type ControllerEntry, type PodEntry } from './entries.js';

const NONE: Labels = {};

/**
 * Finds the current labels that a component in a namespace inherits from. A source is null if it is unknown, and empty
 * if the component has no such source. Use one finder for one round.
 */
export class LabelFinder {
  /** The cluster's pods by namespace. */
  private pods: Map<string, PodEntry[]> | undefined;

  constructor(
    private readonly facts: ClusterFacts,
    private readonly caches: Caches,
  ) {}

  sourcesOf(component: ComponentInfo): LabelSources {
    const { level, labels } = component;
    const namespace = this.facts.labelsOf(namespaceComponent(component.namespace ?? ''));
    if (level === Level.POD || level === Level.CONTAINER)
      return Object.assign(this.ofPod(component), { namespace });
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

  /** Many teams label only their pods. The template stands in for them while the workload has none. */
  private podLabelsOf({ key, namespace, name, workloadKind }: ComponentInfo): Labels | null {
    const entry: Partial<ControllerEntry> | undefined = findEntry(
      this.caches,
      workloadKind ?? '',
      `${namespace ?? ''}/${name}`,
    );
    return this.newestPodsIn(namespace ?? '').get(key)?.labels ?? entry?.templateLabels ?? null;
  }

  /** Returns pods by their workload's key. Finding owners is the slow part, so it is done only where it is needed. */
  private readonly newestPodsIn = memoize((namespace: string): Map<string, PodEntry> => {
    this.pods ??= groupBy([...this.caches.Pod.watch.items.values()], (pod) => pod.namespace);
    const newest = new Map<string, PodEntry>();
    for (const pod of this.pods.get(namespace) ?? []) {
      const workload = this.facts.pod(namespace, referenceTo(pod).name, pod.uid)?.workload;
      if (!workload) continue;
      const key = componentKeys.workload(namespace, workload.kind, workload.name);
      const earlier = newest.get(key);
      // A pod that has not started is newer than any that has.
      if (!earlier || (pod.startedAt ?? Infinity) >= (earlier.startedAt ?? Infinity)) newest.set(key, pod);
    }
    return newest;
  });
}
