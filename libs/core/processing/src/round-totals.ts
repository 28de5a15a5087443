import { memoize } from 'es-toolkit';
import { TimeSlice } from '#platform/common';
import type { PvcFacts, GroupFacts } from './facts.js';
import { fieldValue, knownOr, type Resource, type Values } from './fields.js';
import { pvcNameOf, filesystemUsage, volumeDevice, withoutInodeLimit } from './filesystems.js';
import { cpu, nodeResources, perResource, storage } from './resources/index.js';
import { Level } from './level.js';
import {
  derivedRow,
  RowFlag,
  WHOLE,
  type Labels,
  type Row,
  type Sample,
  type ComponentInfo,
} from './sample.js';
import { pvcComponent, componentKeys, namespaceComponent, workloadComponent } from './components.js';
import { NodeClassTotals, type SimilarNodes } from './node-class-totals.js';
import { addRow, appendSums, newSums } from './resource-sums.js';
import { SimilarPods, UsageShares } from './usage-shares.js';

const { usedBytes, claimBytes } = storage.indexes('usedBytes', 'claimBytes');

/** Returns the PVC that a pod's storage row measures, or null. */
export function pvcOf({ component, device }: Row): ComponentInfo | null {
  if (component.level !== Level.POD || component.namespace === null) return null;
  const pvc = pvcNameOf(device);
  return pvc === null ? null : pvcComponent(component.namespace, pvc);
}

/** The running total of the cluster, a namespace or a workload. */
interface Group {
  component: ComponentInfo;
  sums: Values;
  /** Whether all of its pods have finished. Undefined while it has none. */
  hasFinished: boolean | undefined;
  /** For usage shares, the pods that have no more specific group. */
  pods: Map<PodsKey, Map<SimilarNodes, SimilarPods>> | null;
}

/**
 * Pods are grouped by their labels object. A pod in a job's run is its own key, because each run has its own labels.
 */
type PodsKey = Labels | ComponentInfo | null;

/** Returns a pod's run as a workload component. Null if the workload is not a job, or has the same name as the run. */
function runOf({ namespace, workloadKind, workload, run }: ComponentInfo): ComponentInfo | null {
  return run && run !== workload ? workloadComponent(namespace ?? '', workloadKind ?? '', run) : null;
}

/** The totals that a pod's values are added to. */
interface Membership {
  groups: Group[];
  similarPods: SimilarPods;
}

/**
 * Sums one round's rows, new or stored, into totals for the cluster, its node classes, namespaces, workloads, PVCs and
 * usage shares.
 */
export class RoundTotals {
  private readonly groups: Group[] = [];
  private cluster: Group | undefined;
  private readonly nodeClasses = new NodeClassTotals();
  /** Workloads are keyed by name. Each name has a list, because workloads of different kinds may share it. */
  private readonly namespaces = new Map<string, { group: Group; workloads: Map<string, Group[]> }>();
  /** Caches each pod's groups, so that they are looked up once for a sample and not once for each resource. */
  private recentPods = new Map<ComponentInfo, Membership>();
  /** The newest reading of each PVC. A PVC counts once, however many pods mount it. */
  private readonly pvcReadings = new Map<string, Row<ComponentInfo>>();
  private readonly pods = { reported: 0, unmeasured: 0 };
  private readonly keysWithUnmeasuredPods = new Set<string>();

  constructor(
    private readonly clusterInfo: ComponentInfo,
    /** Node classes keep these labels, however many values they have. */
    private readonly poolLabels: readonly string[] = [],
  ) {}

  /** The fraction of pods that had values, among those on the nodes that were read. */
  get podCoverage(): number {
    const { reported, unmeasured } = this.pods;
    return unmeasured === 0 ? 1 : 1 - unmeasured / reported;
  }

  /** Whether the total of a namespace or workload is too low, because one of its pods had no values. */
  lacksPod({ key }: ComponentInfo): boolean {
    return this.keysWithUnmeasuredPods.has(key);
  }

  addSample({ rows, reservations = [] }: Sample): void {
    this.recentPods = new Map();
    const nodes = this.nodeClasses.placeSample(rows);
    for (const resource of nodeResources) this.addRows(resource, rows[resource.name], nodes);
    for (const [resource, row] of reservations) this.addPod(resource, row.component, row, nodes);
  }

  /** Adds one stored frame of a node. */
  add(resource: Resource, rows: readonly Row[]): void {
    this.addRows(resource, rows, this.nodeClasses.placeFrame(resource, rows));
  }

  /** Returns the totals as a sample. Nothing can be added afterwards. */
  async toSample(collectedAt: number, facts: GroupFacts): Promise<Sample> {
    const sample: Sample = { collectedAt, components: [], rows: perResource(() => []) };
    // If no node was read there are no totals, not even for PVCs, because the cached PVCs may be out of date.
    if (!this.cluster) return sample;
    const addComponent = (group: ComponentInfo): ComponentInfo => {
      const component = { ...group, labels: group.labels ?? facts.labelsOf(group) };
      sample.components.push(component);
      return component;
    };
    const shares = new UsageShares();
    const namespaceLabels = memoize((name: string | null) => facts.labelsOf(namespaceComponent(name ?? '')));
    const timeSlice = new TimeSlice();

    this.nodeClasses.appendTo(sample, this.poolLabels);
    await timeSlice.forEach(this.groups, (group) => {
      const component = addComponent(group.component);
      appendSums(sample, component, group.sums, group.hasFinished ? RowFlag.finished : 0);
      if (!group.pods) return;
      const inherited = namespaceLabels(component.namespace);
      const own = component.level === Level.WORKLOAD ? component.labels : null;
      for (const byNodes of group.pods.values()) {
        for (const [{ classId }, similarPods] of byNodes) {
          const run = runOf(similarPods.pod);
          shares.addPods(similarPods, classId, (run && facts.labelsOf(run)) ?? own, inherited);
        }
      }
    });

    const bound = new Map<string, PvcFacts>();
    // The list is copied, because the watch can replace a PVC while this yields, and it would then count twice.
    await timeSlice.forEach([...(facts.claims?.() ?? [])], (pvc) => {
      bound.set(componentKeys.claim(pvc.namespace, pvc.name), pvc);
      shares.addPvc(pvc, namespaceLabels(pvc.namespace));
    });
    await timeSlice.forEach(this.pvcReadings.values(), (reading) => {
      const component = addComponent(reading.component);
      const pvc = bound.get(component.key);
      const values = filesystemUsage(
        pvc?.hasNoInodeLimit ? withoutInodeLimit(reading.values) : reading.values,
      );
      values[claimBytes] = pvc?.bytes ?? NaN;
      sample.rows.storage.push(derivedRow(component, values), { ...reading, component });
    });
    await shares.appendTo(sample, timeSlice);
    return sample;
  }

  private addRows(resource: Resource, rows: readonly Row[], nodes: SimilarNodes): void {
    for (const row of rows) {
      if (row.device !== WHOLE) {
        if (resource === storage) this.notePvcReading(row);
      } else if (row.component.level === Level.NODE) {
        addRow((this.cluster ??= this.newGroup(this.clusterInfo)).sums, resource, row.values, true);
        nodes.add(resource, row.values);
      } else if (row.component.level === Level.POD) {
        const groups = this.addPod(resource, row.component, row, nodes);
        if (resource === cpu) this.countPod(row, groups);
      }
    }
  }

  private addPod(
    resource: Resource,
    component: ComponentInfo,
    { values, flags }: Row,
    nodes: SimilarNodes,
  ): Group[] {
    let membership = this.recentPods.get(component);
    if (!membership)
      this.recentPods.set(
        component,
        (membership = this.membershipOf(component, nodes, (flags & RowFlag.virtual) !== 0)),
      );
    const finished = (flags & RowFlag.finished) !== 0;
    for (const group of membership.groups) {
      addRow(group.sums, resource, values, finished);
      if (resource === cpu) group.hasFinished = finished && group.hasFinished !== false;
    }
    membership.similarPods.add(resource.name, values);
    return membership.groups;
  }

  private countPod({ flags }: Row, groups: readonly Group[]): void {
    this.pods.reported++;
    if (!(flags & RowFlag.unmeasured)) return;
    this.pods.unmeasured++;
    for (const { component } of groups) this.keysWithUnmeasuredPods.add(component.key);
  }

  private membershipOf(pod: ComponentInfo, nodes: SimilarNodes, virtual: boolean): Membership {
    const groups = this.groupsOf(pod);
    const group = groups.at(-1) as Group;
    const byKey = (group.pods ??= new Map<PodsKey, Map<SimilarNodes, SimilarPods>>());
    const key = runOf(pod) ? pod : pod.labels;
    let byNodes = byKey.get(key);
    if (!byNodes) byKey.set(key, (byNodes = new Map<SimilarNodes, SimilarPods>()));
    let similarPods = byNodes.get(nodes);
    if (!similarPods) byNodes.set(nodes, (similarPods = new SimilarPods(pod, virtual)));
    return { groups, similarPods };
  }

  private groupsOf({ namespace: name, workloadKind, workload, run = null }: ComponentInfo): Group[] {
    const namespace = name ?? '';
    let known = this.namespaces.get(namespace);
    if (!known)
      this.namespaces.set(
        namespace,
        (known = { group: this.newGroup(namespaceComponent(namespace)), workloads: new Map() }),
      );
    if (workloadKind === null || workload === null) return [known.group];

    let sameName = known.workloads.get(workload);
    if (!sameName) known.workloads.set(workload, (sameName = []));
    let owner = sameName.find((group) => group.component.workloadKind === workloadKind);
    if (!owner)
      sameName.push(
        (owner = this.newGroup({ ...workloadComponent(namespace, workloadKind, workload), run })),
      );
    else if (owner.component.run !== null && owner.component.run !== run)
      owner.component = { ...owner.component, run: null };
    return [known.group, owner];
  }

  private newGroup(component: ComponentInfo): Group {
    const group: Group = { component, sums: newSums(), hasFinished: undefined, pods: null };
    this.groups.push(group);
    return group;
  }

  private notePvcReading(row: Row): void {
    const component = pvcOf(row);
    if (!component) return;
    const previous = this.pvcReadings.get(component.key);
    if (previous && freshness(previous) >= freshness(row)) return;
    // Each pod has its own name for the volume, so the PVC's name is used instead.
    const device = volumeDevice({ name: component.name, claim: component.name });
    const { flags, time, startTime, values } = row;
    this.pvcReadings.set(component.key, { component, device, flags, time, startTime, values });
  }
}

const freshness = ({ time, values }: Row): number =>
  Number.isNaN(fieldValue(values, usedBytes)) ? -1 : knownOr(time, 0);
