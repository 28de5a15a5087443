import { isString, memoize, pickBy } from 'es-toolkit';
import { CadvisorMode } from '#core/clusters';
import { CadvisorSchedule } from '#core/collection';
import { ReplayedInventory } from '#core/inventory';
import {
  ClusterProcessor,
  Level,
  perResource,
  resources,
  storedValue,
  WHOLE,
  type SampledComponent,
} from '#core/processing';
import { seriesName, type Series, type SeriesLevel, type SimulatedCluster } from '#simulator';
import { MINUTE } from '../harness/time.js';

/** For each level of a node's rows, the series name of each field. */
const namesAt = memoize((level: SampledComponent['level']) =>
  perResource(({ name, fromCadvisor }) =>
    fromCadvisor.map((field) => ({
      field,
      name: seriesName(level.toLowerCase() as SeriesLevel, name, field.name),
    })),
  ),
);

/**
 * Gives the cAdvisor metrics that kubetide stores for a cluster that it collects every minute. It stores no counters of
 * these, but only rates that it repeats between reads, so they come from its own processing.
 */
export class CadvisorSeries {
  /** Nearly all nodes begin at the same time, so they share one. */
  private readonly inventoryAt = memoize((time: number) => {
    const inventory = new ReplayedInventory(this.cluster);
    inventory.advanceTo(time);
    return inventory;
  });
  private readonly processor = new ClusterProcessor();
  private readonly schedule: CadvisorSchedule;
  private readonly labels = new WeakMap<SampledComponent, Series['labels']>();

  constructor(private readonly cluster: SimulatedCluster) {
    this.schedule = new CadvisorSchedule(CadvisorMode.AUTO, cluster.topology.nodes.length, MINUTE);
    this.processor.cadvisorMaxAgeMs = this.schedule.maxAgeMs;
  }

  /** Returns a function that gives the node's series in each of its rounds from `start` on, which must come in order. */
  async ofNode(name: string, start: number): Promise<(time: number) => Series[]> {
    const { cluster, processor, schedule } = this;
    const inventory = this.inventoryAt(start);
    const node = (await inventory.nodesToRead())?.find((candidate) => candidate.name === name);
    return (time) => {
      const summary = node && schedule.covers(node) && cluster.summary(name, time);
      if (!summary) return [];
      const reading = schedule.isDue(node, time / MINUTE) && cluster.cadvisor(name, time);
      if (reading) processor.addCadvisor(name, reading, time);
      const { rows } = processor.process(summary, node, inventory, time);
      const series = [];
      for (const { name: resource } of resources) {
        for (const { component, device, values } of rows[resource]) {
          if (device !== WHOLE) continue;
          for (const { field, name } of namesAt(component.level)[resource]) {
            const value = storedValue(values, field) / (field.scale ?? 1);
            if (!Number.isNaN(value)) series.push({ name, labels: this.labelsOf(component), value });
          }
        }
      }
      return series;
    };
  }

  private labelsOf(component: SampledComponent): Series['labels'] {
    let labels = this.labels.get(component);
    if (!labels) {
      const { level, node, namespace, workload, pod, name } = component;
      const all = {
        cluster: this.cluster.name,
        node,
        namespace,
        workload,
        pod,
        container: level === Level.CONTAINER && name,
      };
      labels = pickBy(all, isString) as Series['labels'];
      this.labels.set(component, labels);
    }
    return labels;
  }
}
