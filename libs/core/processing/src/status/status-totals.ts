import { namespaceComponent, workloadComponent } from '../components.js';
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

export function addToTotal({ values }: StatusRow, part: Values): void {
  const { restarts, readyPods, pendingPods } = STATUS;
  values[restarts] = fieldValue(values, restarts) + fieldValue(part, restarts);
  values[readyPods] = fieldValue(values, readyPods) + fieldValue(part, readyPods);
  values[pendingPods] = fieldValue(values, pendingPods) + fieldValue(part, pendingPods);
}

interface NamespaceTotals {
  total: StatusRow;
  /** Workloads of different kinds can share a name. Finding one by its name saves building a key for each pod. */
  workloadsByName: Map<string, StatusRow[]>;
}

/** Sums one round's pods into the status of the cluster, its namespaces and its workloads. */
export class StatusTotals {
  private readonly namespaces = new Map<string, NamespaceTotals>();
  private readonly workloads: StatusRow[] = [];

  constructor(
    private readonly cluster: ComponentInfo,
    private readonly facts: Pick<GroupFacts, 'labelsOf'>,
  ) {}

  addPod({ component, values }: StatusRow): void {
    const { workloadKind, workload, run = null } = component;
    const namespace = component.namespace ?? '';
    const total =
      workloadKind === null || workload === null
        ? this.ofNamespace(namespace).total
        : (this.findWorkload(component) ??
          this.addWorkload({ ...workloadComponent(namespace, workloadKind, workload), run }));
    addToTotal(total, values);
  }

  /** Call it after the pods. An owner without pods is left out, because its pods could be grouped under another name. */
  addController({ workload, isOwned, desiredPods }: ListedController): void {
    const known = this.findWorkload(workload);
    if (!known && isOwned) return;
    const { values } = known ?? this.addWorkload(workload);
    // Infinity marks a sum that has an unknown term.
    const sum = knownOr(fieldValue(values, STATUS.desiredPods), 0) + knownOr(desiredPods, Infinity);
    values[STATUS.desiredPods] = sum;
  }

  /** Call it once, at the end. It adds the workloads to their namespaces, and those to the cluster. */
  finish(): StatusRow[] {
    for (const { component, values } of this.workloads) {
      if (values[STATUS.desiredPods] === Infinity) values[STATUS.desiredPods] = NaN;
      addToTotal(this.ofNamespace(component.namespace ?? '').total, values);
    }
    const cluster = emptyTotal(this.cluster);
    const namespaces = [...this.namespaces.values()].map(({ total }) => total);
    for (const { values } of namespaces) addToTotal(cluster, values);
    return [cluster, ...namespaces, ...this.workloads];
  }

  private ofNamespace(name: string): NamespaceTotals {
    let totals = this.namespaces.get(name);
    if (!totals) {
      totals = { total: this.newTotal(namespaceComponent(name)), workloadsByName: new Map() };
      this.namespaces.set(name, totals);
    }
    return totals;
  }

  private findWorkload({ namespace, workloadKind, workload }: ComponentInfo): StatusRow | undefined {
    const namesakes = this.namespaces.get(namespace ?? '')?.workloadsByName.get(workload ?? '');
    return namesakes?.find(({ component }) => component.workloadKind === workloadKind);
  }

  private addWorkload(workload: ComponentInfo): StatusRow {
    const { workloadsByName } = this.ofNamespace(workload.namespace ?? '');
    const total = this.newTotal(workload);
    workloadsByName.set(workload.name, [...(workloadsByName.get(workload.name) ?? []), total]);
    this.workloads.push(total);
    return total;
  }

  private newTotal(component: ComponentInfo): StatusRow {
    return emptyTotal({ ...component, labels: this.facts.labelsOf(component) });
  }
}
