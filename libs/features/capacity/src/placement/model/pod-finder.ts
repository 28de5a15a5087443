import { minBy } from 'es-toolkit';
import type { Labels } from '#core/processing';
import { matchesSelector, type LabelSelector } from '#platform/kubernetes';
import type { ClusterPod } from './types.js';

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Finds pods by label. Testing each selector against each pod would take minutes in a large cluster. */
export class PodFinder {
  /** For each namespace, its pods by their labels, which replicas share. */
  private readonly pods = new Map<string, Map<Labels, ClusterPod[]>>();
  /** For each namespace that has been searched, its sets of labels by each `key=value` in them. */
  private readonly indexes = new Map<string, Map<string, Labels[]>>();

  /** All pods must be added before the first search. */
  add(pod: ClusterPod): void {
    const byLabels = this.pods.get(pod.namespace) ?? new Map<Labels, ClusterPod[]>();
    this.pods.set(pod.namespace, byLabels);
    append(byLabels, pod.entry.labels, pod);
  }

  get namespaces(): string[] {
    return [...this.pods.keys()];
  }

  find(namespace: string, selector: LabelSelector): ClusterPod[] {
    const byLabels = this.pods.get(namespace);
    if (!byLabels) return [];
    const index = this.indexOf(namespace, byLabels);
    const choices = selector
      .filter(({ operator }) => operator === 'in')
      .map(({ key, values }) => [...new Set(values)].map((value) => index.get(`${key}=${value}`) ?? []));
    const narrowest = minBy(choices, (lists) => lists.reduce((sum, { length }) => sum + length, 0));
    return (narrowest?.flat() ?? [...byLabels.keys()])
      .filter((labels) => matchesSelector(selector, labels))
      .flatMap((labels) => byLabels.get(labels) ?? []);
  }

  private indexOf(namespace: string, byLabels: ReadonlyMap<Labels, unknown>): Map<string, Labels[]> {
    let index = this.indexes.get(namespace);
    if (!index) {
      this.indexes.set(namespace, (index = new Map<string, Labels[]>()));
      for (const labels of byLabels.keys())
        for (const [key, value] of Object.entries(labels)) append(index, `${key}=${value}`, labels);
    }
    return index;
  }
}
