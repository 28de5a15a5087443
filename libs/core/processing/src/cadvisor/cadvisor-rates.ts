import {
  CGROUP_METRICS,
  INTERFACE_METRICS,
  type CadvisorReading,
  type CgroupReading,
} from '#platform/kubernetes';
import { knownOr, unknownValues, type Values } from '../fields.js';
import { countedInterfaces } from '../interfaces.js';
import type { NetworkStats, NodeStats, PodStats } from '../summary.js';
import { addKnown } from '../total.js';
import { RateTable, rowNamed, type RateRow, type Run, type Runs } from './rate-table.js';

/** The order of the values that CadvisorRates returns. */
export const CADVISOR_METRICS = [...CGROUP_METRICS, ...INTERFACE_METRICS];
export const NO_VALUES = unknownValues(CADVISOR_METRICS.length);
const THROTTLING = (['periods', 'throttledPeriods', 'throttledSeconds'] as const).map((metric) =>
  CGROUP_METRICS.indexOf(metric),
);

/** The pod of the node's root cgroup, and the name of a pod's own cgroup. */
const [NODE, OWN] = ['', ''];
/** Starts the name of a cgroup in a pod whose containers have no labels. */
const UNNAMED = '/';

/** The values of a pod, and of its containers in the order of the summary. */
interface PodValues {
  pod: Values;
  containers: Values[];
}

/** Turns one node's successive cAdvisor readings into rates, and assigns them to the components in its summary. */
export class CadvisorRates {
  /** When the last reading arrived, on kubetide's clock. */
  readAt = NaN;
  /** The newest time in the last reading, on the node's clock. */
  private time = NaN;
  private cgroups = new RateTable(CGROUP_METRICS.map((metric) => metric === 'cacheBytes'));
  private interfaces = new RateTable(INTERFACE_METRICS.map(() => false));

  /** A host-network pod repeats all of its node's interfaces, so those are not kept. */
  add(reading: CadvisorReading, readAt: number, isHostNetwork: (uid: string) => boolean): void {
    const newest = reading.reduce((latest, { time }) => (time > latest ? time : latest), 0) || readAt;
    // If cAdvisor has stopped measuring, the values must expire.
    if (newest === this.time) return;
    const interval = { from: this.time, to: newest, elapsedMs: readAt - this.readAt };
    this.cgroups = this.cgroups.next(cgroupRuns(reading, newest), interval);
    const withOwnNetwork = reading.filter(({ pod }) => !isHostNetwork(pod));
    this.interfaces = this.interfaces.next(interfaceRuns(withOwnNetwork, newest), interval);
    this.time = newest;
    this.readAt = readAt;
  }

  /** A node has no CPU limit, so its throttling is that of its pods. */
  ofNode({ network }: NodeStats, pods: readonly PodValues[]): Values {
    const values = valuesOf(rowNamed(this.cgroups.rowsOf(NODE), OWN));
    for (const column of THROTTLING) {
      values[column] = NaN;
      for (const { pod } of pods) addKnown(values, column, pod[column] ?? NaN);
    }
    return this.withPackets(values, NODE, network);
  }

  ofPod({ uid, namespace, name, containers, network }: PodStats): PodValues {
    const key = this.cgroups.has(uid) ? uid : `${namespace}/${name}`;
    const rows = this.cgroups.rowsOf(key);
    const own = rowNamed(rows, OWN);
    const named = containers.map((container) => rowNamed(rows, container.name));
    const children = rows.filter((row) => named.includes(row) || row.name.startsWith(UNNAMED));
    const pod = podValues(own, children);
    const isOnlyContainer =
      containers.length === 1 && rows.every((row) => row === own || row.name.startsWith(UNNAMED));
    return {
      containers: isOnlyContainer ? [pod] : named.map(valuesOf),
      pod: this.withPackets(pod, key, network),
    };
  }

  /** Sums the interfaces whose bytes are counted. */
  private withPackets(values: Values, pod: string, network: NetworkStats): Values {
    const rows = this.interfaces.rowsOf(pod);
    for (const { name } of countedInterfaces(network, false)) {
      const row = rowNamed(rows, name);
      for (let column = 0; column < INTERFACE_METRICS.length; column++)
        addKnown(values, CGROUP_METRICS.length + column, row?.value(column) ?? NaN);
    }
    return values;
  }
}

function valuesOf(cgroup: RateRow | undefined): Values {
  const values = NO_VALUES.slice();
  for (let column = 0; cgroup && column < CGROUP_METRICS.length; column++)
    values[column] = cgroup.value(column);
  return values;
}

/**
 * A pod's own cgroup also covers containers that have ended, so it is preferred where it includes its children. It does
 * not for throttling, which counts only against its own limit, or for IO under cgroup v1 on older kernels.
 */
function podValues(own: RateRow | undefined, children: readonly RateRow[]): Values {
  const values = NO_VALUES.slice();
  for (let column = 0; column < CGROUP_METRICS.length; column++) {
    let childrenCount = 0;
    for (const child of children) {
      addKnown(values, column, child.value(column));
      childrenCount += knownOr(child.count(column), 0);
    }
    if (!own) continue;
    // The cgroups are measured at different times, so the pod's count may be somewhat behind.
    const includesChildren = !THROTTLING.includes(column) && 2 * own.count(column) >= childrenCount;
    const ofOwn = own.value(column);
    if (includesChildren) values[column] = knownOr(ofOwn, values[column] ?? NaN);
    else if (children.every((child) => Number.isNaN(child.count(column)))) values[column] = ofOwn;
  }
  return values;
}

function runsOf(runs: Runs, pod: string, name: string): Run[] {
  let byName = runs.get(pod);
  if (!byName) runs.set(pod, (byName = new Map<string, Run[]>()));
  let ofName = byName.get(name);
  if (!ofName) byName.set(name, (ofName = []));
  return ofName;
}

/** Where a pod's containers have names, its other cgroups are the sandbox and the runtime's helpers, and are left out. */
function cgroupRuns(reading: CadvisorReading, defaultTime: number): Runs {
  const podsWithNames = new Set(reading.filter(({ container }) => container).map(({ pod }) => pod));
  const runs: Runs = new Map();
  for (const cgroup of reading) {
    const { pod, child, container, time, startTime } = cgroup;
    if (child && !container && podsWithNames.has(pod)) continue;
    runsOf(runs, pod, container || (child && UNNAMED + child)).push({
      id: child,
      time: knownOr(time, defaultTime),
      startTime,
      counts: CGROUP_METRICS.map((metric) => cgroup[metric]),
    });
  }
  return runs;
}

/** A pod's cgroups share its interfaces, and several may report them. The one that was measured last is used. */
function interfaceRuns(cgroups: readonly CgroupReading[], defaultTime: number): Runs {
  const runs: Runs = new Map();
  for (const { pod, time, startTime, interfaces } of cgroups) {
    for (const item of interfaces) {
      const ofName = runsOf(runs, pod, item.name);
      if (ofName[0] && !(time > ofName[0].time)) continue;
      const counts = INTERFACE_METRICS.map((metric) => item[metric]);
      ofName[0] = { id: '', time: knownOr(time, defaultTime), startTime, counts };
    }
  }
  return runs;
}
