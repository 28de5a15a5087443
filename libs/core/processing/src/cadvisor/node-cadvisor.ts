import type { CadvisorReading } from '#platform/kubernetes';
import { fieldValue, knownOr, type Resource, type Values } from '../fields.js';
import type { PodComponents } from '../pod-components.js';
import { nodeResources } from '../resources/index.js';
import { WHOLE, type Row, type Sample, type SampledComponent } from '../sample.js';
import { Level } from '../level.js';
import type { KubeletSummary } from '../summary.js';
import { CADVISOR_METRICS, CadvisorRates, NO_VALUES } from './cadvisor-rates.js';

/** A rate over a longer time than this says little about the present, unless rounds are that far apart. */
const MAX_READ_GAP_MS = 15 * 60_000;

/** For each resource, where its fields are in a row's values and in cAdvisor's. */
const POSITIONS = new Map(
  nodeResources.map((resource) => [
    resource,
    resource.fromCadvisor.map(({ index, of }) => ({ index, column: CADVISOR_METRICS.indexOf(of) })),
  ]),
);

/** Repeats what cAdvisor last said about one node in each of its samples, until that is too old. */
export class NodeCadvisor {
  private rates: CadvisorRates | null = null;
  /** The last stored values by component key. After a restart, they stand in until there have been two reads. */
  private restored: { at: number; values: Map<string, Values> } | null = null;

  add(
    reading: CadvisorReading,
    readAt: number,
    maxAgeMs: number,
    isHostNetwork: (uid: string) => boolean,
  ): void {
    const maxGapMs = Math.max(MAX_READ_GAP_MS, maxAgeMs);
    const gapMs = readAt - (this.rates?.readAt ?? NaN);
    if (this.rates && gapMs > 0 && gapMs <= maxGapMs) {
      this.restored = null;
    } else {
      this.rates = new CadvisorRates();
      if (this.restored && readAt - this.restored.at <= maxGapMs) this.restored.at = readAt;
    }
    this.rates.add(reading, readAt, isHostNetwork);
  }

  /** Takes the values from stored rows, which must come oldest round first. */
  restore(resource: Resource, rows: readonly Row[], collectedAt: number): void {
    const positions = POSITIONS.get(resource) ?? [];
    const restored = (this.restored ??= { at: collectedAt, values: new Map<string, Values>() });
    restored.at = collectedAt;
    for (const { component, device, values } of rows) {
      if (device !== WHOLE) continue;
      const held = restored.values.get(component.key) ?? NO_VALUES.slice();
      for (const { index, column } of positions) held[column] = fieldValue(values, index);
      if (!held.every(Number.isNaN)) restored.values.set(component.key, held);
    }
  }

  /** Writes the values that are at most `maxAgeMs` old into a sample's rows. `pods` is keyed by UID. */
  addTo(
    sample: Sample,
    summary: KubeletSummary,
    pods: ReadonlyMap<string, PodComponents>,
    maxAgeMs: number,
  ): void {
    const isRecent = (time: number): boolean => Math.abs(sample.collectedAt - time) < maxAgeMs;
    if (this.restored && !isRecent(this.restored.at)) this.restored = null;
    const rates = this.rates && isRecent(this.rates.readAt) ? this.rates : null;
    if (!rates && !this.restored) return;

    const byComponent = new Map<SampledComponent | undefined, Values | undefined>();
    if (rates) {
      const ofPods = summary.pods.map((stats) => {
        const components = pods.get(stats.uid);
        const values = rates.ofPod(stats);
        byComponent.set(components?.pod, values.pod);
        for (const [index, { name }] of stats.containers.entries())
          byComponent.set(components?.container(name), values.containers[index]);
        return values;
      });
      const node = sample.components.find(({ level }) => level === Level.NODE);
      byComponent.set(node, rates.ofNode(summary.node, ofPods));
    }
    for (const [{ name }, positions] of POSITIONS) {
      for (const { component, device, values } of sample.rows[name]) {
        if (device !== WHOLE) continue;
        const current = byComponent.get(component) ?? NO_VALUES;
        const restored = this.restored?.values.get(component.key) ?? NO_VALUES;
        for (const { index, column } of positions)
          values[index] = knownOr(fieldValue(current, column), fieldValue(restored, column));
      }
    }
  }
}
