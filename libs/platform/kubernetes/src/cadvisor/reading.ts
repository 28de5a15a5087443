/** `cacheBytes` is a gauge, and the others are counters. */
export const CGROUP_METRICS = [
  'periods',
  'throttledPeriods',
  'throttledSeconds',
  'readBytes',
  'writeBytes',
  'reads',
  'writes',
  'cacheBytes',
] as const;
export type CgroupMetric = (typeof CGROUP_METRICS)[number];

export const INTERFACE_METRICS = [
  'receivePackets',
  'transmitPackets',
  'receiveDrops',
  'transmitDrops',
] as const;
export type InterfaceMetric = (typeof INTERFACE_METRICS)[number];

/** The counters of one network interface. */
export interface InterfaceReading extends Record<InterfaceMetric, number> {
  name: string;
}

/** What cAdvisor reports for a node's root cgroup, a pod's cgroup, or a cgroup directly in a pod's. NaN means unknown. */
export interface CgroupReading extends Record<CgroupMetric, number> {
  /** The UID that the kubelet uses for the pod, or NAMESPACE/NAME if the runtime gives none. Empty for the node. */
  pod: string;
  /** Tells the cgroups in one pod apart, such as two runs of a container. Empty for the pod's own, and for the node. */
  child: string;
  /** The container's name. Empty for any other cgroup, and if the runtime omits the label. */
  container: string;
  /** When cAdvisor measured, in ms since the epoch on the node's clock. */
  time: number;
  /** When the cgroup was created, on the same clock. */
  startTime: number;
  /** The interfaces that have had any packets. */
  interfaces: InterfaceReading[];
}

/** One reply of a kubelet's /metrics/cadvisor. Each cgroup appears once, and each of its disk operations counts once. */
export type CadvisorReading = readonly CgroupReading[];
