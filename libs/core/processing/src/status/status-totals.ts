import { componentKeys, namespaceComponent, workloadComponent } from '../components.js';
import type { GroupFacts } from '../facts.js';
import { knownOr, fieldValue, type Values } from '../fields.js';
import { status } from '../resources/index.js';
import { WHOLE, type ComponentInfo, type Row } from '../sample.js';
import type { ListedController } from './status-facts.js';

/** The status of one component in one round. */
export interface StatusRow extends Row<ComponentInfo> {
  /** See `PodStatus.status`. It is kept in the catalog, and has no history. */
  status: string | null;
}

export const STATUS = status.indexes('restartCount', 'restarts', 'readyPods', 'pendingPods', 'desiredPods');
const SUMMED = [STATUS.restarts, STATUS.readyPods, STATUS.pendingPods];

export function statusRow(component: ComponentInfo, text: string | null = null): StatusRow {
  const values = status.unknown();
  return { component, device: WHOLE, flags: 0, time: NaN, startTime: NaN, values, status: text };
}

/** Returns the row of a total that has no pods yet. */
export function emptyTotal(component: ComponentInfo): StatusRow {
  const row = statusRow(component);
  for (const index of SUMMED) row.values[index] = 0;
  return row;
}

export function addToTotal({ values }: StatusRow, pod: Values): void {
  for (const index of SUMMED) values[index] = fieldValue(values, index) + fieldValue(pod, index);
}

/** Sums one round's pods into the status of the cluster, its namespaces and its workloads. */
export class StatusTotals {
  private readonly cluster: StatusRow;
  private readonly namespaces = new Map<string, StatusRow>();
  private readonly workloads = new Map<string, StatusRow>();

  constructor(
    cluster: ComponentInfo,
    private readonly facts: Pick<GroupFacts, 'labelsOf'>,
  ) {
    this.cluster = emptyTotal(cluster);
  }

  addPod({ component, values }: StatusRow): void {
    const { workloadKind, workload, run = null } = component;
    const namespace = component.namespace ?? '';
    addToTotal(this.cluster, values);
    addToTotal(this.ofNamespace(namespace), values);
    if (workloadKind === null || workload === null) return;
    const total =
      this.workloads.get(componentKeys.workload(namespace, workloadKind, workload)) ??
      this.addWorkload({ ...workloadComponent(namespace, workloadKind, workload), run });
    addToTotal(total, values);
  }

  /** Call it after the pods. An owner without pods is left out, because its pods could be grouped under another name. */
  addController({ workload, isOwned, desiredPods }: ListedController): void {
    const known = this.workloads.get(workload.key);
    if (!known && isOwned) return;
    const { values } = known ?? this.addWorkload(workload);
    // Infinity marks a sum that has an unknown term.
    const sum = knownOr(fieldValue(values, STATUS.desiredPods), 0) + knownOr(desiredPods, Infinity);
    values[STATUS.desiredPods] = sum;
  }

  rows(): StatusRow[] {
    for (const { values } of this.workloads.values())
      if (values[STATUS.desiredPods] === Infinity) values[STATUS.desiredPods] = NaN;
    return [this.cluster, ...this.namespaces.values(), ...this.workloads.values()];
  }

  private ofNamespace(name: string): StatusRow {
    let total = this.namespaces.get(name);
    if (!total) this.namespaces.set(name, (total = this.newTotal(namespaceComponent(name))));
    return total;
  }

  private addWorkload(workload: ComponentInfo): StatusRow {
    this.ofNamespace(workload.namespace ?? '');
    const total = this.newTotal(workload);
    this.workloads.set(workload.key, total);
    return total;
  }

  private newTotal(component: ComponentInfo): StatusRow {
    return emptyTotal({ ...component, labels: this.facts.labelsOf(component) });
  }
}
