import type { Resource, ResourceName, Values } from './fields.js';
import type { Level } from './level.js';

/** The level of the totals behind usage reports (see usage-shares.ts). They are stored, but the API never lists them. */
export const USAGE_SHARE = 'USAGE_SHARE';

/** Every level that is stored: the public ones, and usage shares. */
export type StoredLevel = Level | typeof USAGE_SHARE;

export type Labels = Readonly<Record<string, string>>;

/** Identifies a component, which is anything that has history, and says where in the cluster it belongs. */
export interface ComponentInfo<Of extends StoredLevel = Level> {
  /** Identifies the component within its cluster. It is stored, so its format must not change. */
  readonly key: string;
  readonly level: Of;
  readonly name: string;
  readonly node: string | null;
  readonly namespace: string | null;
  /** For a pod or container, this is null until the pod's API object has been seen. */
  readonly workloadKind: string | null;
  readonly workload: string | null;
  readonly pod: string | null;
  /** The component's labels, or null if they are unknown. The labels that were last seen then still apply. */
  readonly labels: Labels | null;
  readonly hostNetwork: boolean;
  /**
   * For a pod or container: which part of its workload it is, such as a Spark driver. Pods with the same role are
   * replicas.
   */
  readonly role?: string | null;
  /**
   * For a pod or container of a batch job: the name of the run that it is part of. For a workload: the name of its
   * only run so far, and null once it has had another.
   */
  readonly run?: string | null;
}

/** A component or a usage share. A sample has rows for both, and `level` tells them apart. */
export type SampledComponent = ComponentInfo | ComponentInfo<typeof USAGE_SHARE>;

/** The `device` of a row that covers its whole component, and not one interface or filesystem. */
export const WHOLE = '';
/**
 * The `device` of a row that keeps the kubelet's CPU or memory reading when the series use other values, such as the
 * sum of a pod's containers. The text is stored, so it must not change.
 */
export const KUBELET_READING = 'overruled';

/** Bits of `Row.flags`. Stored, so their values must not change. */
export const RowFlag = {
  /** The row's reported fields are the kubelet's own values. */
  reading: 1,
  /** The network interface counts toward its component's total. */
  counted: 2,
  /** The pod has finished, or all of a total's pods have, so its lack of a limit does not cancel the limit of a total. */
  finished: 4,
  /** The pod is on a virtual node. */
  virtual: 8,
  /** The pod runs, but its source gave no value for it or for one of its containers. */
  unmeasured: 16,
} as const;

/** The values of one resource, for one component or one of its devices, in one round. */
export interface Row<Of extends SampledComponent = SampledComponent> {
  component: Of;
  /** A network interface, a filesystem, WHOLE or KUBELET_READING. */
  device: string;
  flags: number;
  /** When the kubelet measured, in ms since the epoch on its own clock; NaN if unknown. */
  time: number;
  /** When the component's counters started, on the same clock; NaN if unknown. */
  startTime: number;
  values: Values;
}

/** One scrape of a node, or one round's totals. */
export interface Sample {
  /** Milliseconds since the epoch, on kubetide's clock. */
  collectedAt: number;
  components: SampledComponent[];
  rows: Record<ResourceName, Row[]>;
  /**
   * The requests and limits of pods that the kubelet omits because no container is running. They count only in totals.
   */
  reservations?: [Resource, Row<ComponentInfo>][];
}

/** Creates a row for a whole component, with values that were computed and not read from the kubelet. */
export function derivedRow<Of extends SampledComponent>(component: Of, values: Values, flags = 0): Row<Of> {
  return { component, device: WHOLE, flags, time: NaN, startTime: NaN, values };
}
