// Builders of API objects and kubelet replies, with only what a test cares about spelled out.
import { T0 } from './manual-clock.js';

export const MIB = 2 ** 20;
export const GIB = 2 ** 30;
const BOOTED = T0 - 86_400_000;

const iso = (time) => new Date(time).toISOString().replace('.000', '');

export function node(name, { cpu = '4', memory = '8Gi', ready = true, labels = {}, os = 'linux' } = {}) {
  return {
    kind: 'Node',
    metadata: { name, labels },
    status: {
      capacity: { cpu, memory },
      allocatable: { cpu, memory },
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'Unknown' }],
      nodeInfo: { operatingSystem: os },
    },
  };
}

const API_VERSIONS = { Node: 'v1', Pod: 'v1', Job: 'batch/v1', CronJob: 'batch/v1' };

/** `owner` is 'Kind/name', or 'group/version/Kind/name' for a custom resource. */
export function object(kind, name, { namespace = 'shop', owner = '', labels = {} } = {}) {
  const [ownerName, ownerKind, ...version] = owner.split('/').reverse();
  const apiVersion = version.reverse().join('/') || (API_VERSIONS[ownerKind] ?? 'apps/v1');
  const ownerReferences = owner ? [{ apiVersion, kind: ownerKind, name: ownerName, controller: true }] : [];
  return { kind, metadata: { name, namespace, labels, ownerReferences } };
}

export function pod(name, options = {}) {
  const { uid = `uid-${name}`, node = 'a', requests, limits, phase = 'Running', annotations, spec } = options;
  const { kind, metadata } = object('Pod', name, options);
  return {
    kind,
    metadata: { ...metadata, uid, annotations },
    spec: { nodeName: node, containers: [{ name: 'main', resources: { requests, limits } }], ...spec },
    status: { phase },
  };
}

/** CPU and memory blocks at `time` of something that has used `cores` steadily since `startTime`. */
export function compute(time, { cores = 0.1, memory = 10 * MIB, startTime = BOOTED } = {}) {
  return {
    startTime: iso(startTime),
    cpu: {
      time: iso(time),
      usageNanoCores: cores * 1e9,
      usageCoreNanoSeconds: Math.round((time - startTime) * cores * 1e6),
    },
    memory: { time: iso(time), workingSetBytes: memory },
  };
}

/** A network block at `time`, from each interface's steady bytes received per second. It sends half as many. */
export function traffic(time, rates, name = 'eth0') {
  const seconds = (time - BOOTED) / 1000;
  const interfaces = Object.entries(rates).map(([name, rate]) => ({
    name,
    rxBytes: rate * seconds,
    txBytes: (rate * seconds) / 2,
    rxErrors: 0,
    txErrors: 0,
  }));
  return { time: iso(time), name, interfaces };
}

export function disk(time, usedBytes, rest = {}) {
  const capacityBytes = rest.capacityBytes ?? 100 * GIB;
  const inodes = { inodes: 1000, inodesFree: 400, inodesUsed: 10 };
  return {
    time: iso(time),
    usedBytes,
    capacityBytes,
    availableBytes: capacityBytes - usedBytes,
    ...inodes,
    ...rest,
  };
}

export function containerStats(name, time, options = {}) {
  return { name, ...compute(time, options), rootfs: disk(time, 3 * MIB), logs: disk(time, MIB) };
}

export function podStats(name, time, options = {}) {
  const { namespace = 'shop', uid = `uid-${name}`, received = 100, override } = options;
  return {
    podRef: { name, namespace, uid },
    ...compute(time, options),
    containers: [containerStats('main', time, options)],
    network: traffic(time, { eth0: received }),
    'ephemeral-storage': disk(time, 5 * MIB),
    ...override,
  };
}

export function summary(time, pods = [], options = {}) {
  return {
    node: {
      ...compute(time, { cores: 1, memory: 2 * GIB, ...options }),
      network: traffic(time, { eth0: 10_000 }),
      fs: disk(time, 25 * GIB),
      runtime: { imageFs: disk(time, 5 * GIB) },
      ...options.override,
    },
    pods,
  };
}
