import { componentKeys, Level, podKey } from '#core/processing';
import type { ComponentRow, NamedComponent, Round } from '#core/storage';

/** The series of one component share a Labels object, which encoders use as a cache key. */
export type SeriesLabels = Readonly<Record<string, string>>;

export interface SeriesIdentity {
  level: Level;
  labels: SeriesLabels;
  /** The labels plus those of the workload, for a pod whose workload is known. */
  withOwner: SeriesLabels | null;
  /** The labels plus the exported Kubernetes labels. Null if it has none of those. */
  withExported: SeriesLabels | null;
}

/** One resource of a component, or of one of its interfaces, in one round. */
export interface Measurement {
  identity: SeriesIdentity;
  labels: SeriesLabels;
  row: ComponentRow;
}

export type FinishedRound = Round & { finishedAt: Date };

export const isFinished = (round: Round | null | undefined): round is FinishedRound => !!round?.finishedAt;

/**
 * The label names match kube-state-metrics and kubernetes-mixin. `uid` distinguishes a recreated pod from an earlier
 * one with the same name, which may still be running.
 */
function ownLabels({
  level,
  key,
  name,
  node,
  namespace,
  workloadKind,
  pod,
}: NamedComponent): Record<string, string | null | undefined> {
  const uidIn = (ownKey: string): string => ownKey.slice(podKey(node ?? '', '').length);
  switch (level) {
    case Level.CLUSTER:
      return {};
    case Level.NODE:
      return { node };
    case Level.NAMESPACE:
      return { namespace };
    case Level.WORKLOAD:
      return { namespace, workload: name, workload_type: workloadKind?.toLowerCase() };
    case Level.POD:
      return { namespace, pod, node, uid: uidIn(key) };
    case Level.CONTAINER: {
      const uid = uidIn(key.slice(0, -componentKeys.container('', name).length));
      return { namespace, pod, container: name, node, uid };
    }
    case Level.CLAIM:
      return { namespace, persistentvolumeclaim: name };
  }
}

export function identityOf(
  cluster: string,
  component: NamedComponent,
  exported: SeriesLabels,
): SeriesIdentity {
  const { level, workload, workloadKind } = component;
  const labels: Record<string, string> = { cluster };
  // Prometheus treats an empty label as absent, and remote write forbids it.
  for (const [name, value] of Object.entries(ownLabels(component))) if (value) labels[name] = value;
  const owned = level === Level.POD && workload && workloadKind;
  return {
    level,
    labels,
    withOwner: owned ? { ...labels, workload, workload_type: workloadKind.toLowerCase() } : null,
    withExported: Object.keys(exported).length > 0 ? { ...labels, ...exported } : null,
  };
}
