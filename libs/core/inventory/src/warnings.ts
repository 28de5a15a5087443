import type { Kind, WatchedList } from '#platform/kubernetes';

/** The data that comes from each kind. It completes the sentence "This affects ...". */
const AFFECTED_DATA: Partial<Record<Kind['kind'], string>> = {
  Node: 'the list of nodes',
  Pod: 'the requests, limits, owners, labels and status of pods',
  PersistentVolumeClaim: 'the labels, sizes and cost of PVCs',
  Event: 'the Warning events in the timeline',
  ReplicaSet: 'the grouping of pods by Deployment',
  Job: 'the grouping of pods by CronJob',
  HorizontalPodAutoscaler: 'recommendations for workloads that have an HPA',
  VerticalPodAutoscaler:
    "recommendations for workloads that have a VPA, unless their pods' annotations show it",
  ResourceQuota: 'recommendations to remove a CPU limit or raise a request',
  LimitRange: 'the requests and limits that recommendations may set',
};

/** Returns a warning for each kind that cannot be read at present, which says what data is stale or missing. */
export function warningsAbout(
  lists: readonly { kind: Kind; watch: Pick<WatchedList<unknown>, 'error' | 'listed'> }[],
): string[] {
  return lists.flatMap(({ kind, watch: { error, listed } }) => {
    // An expired resourceVersion is routine, and the kind is listed again at once.
    if (!error || error.kind === 'gone') return [];
    if (error.kind === 'not-found' && kind.kind === 'VerticalPodAutoscaler') return [];
    const affected = AFFECTED_DATA[kind.kind] ?? `the labels and owners of ${kind.resource}`;
    const effect = listed ? 'they may be out of date' : 'they are unknown';
    return `Cannot read ${kind.resource}, so ${effect}. This affects ${affected}. ${error.message}`;
  });
}
