import type { ObjectEntry, ObjectListener, ObjectReference } from '#core/inventory';
import { toTime } from '#core/live';
import { toName } from '#features/incidents';
import { groupBy } from '#platform/common';
import { groupOf, type KubernetesObject, type V2HorizontalPodAutoscaler } from '#platform/kubernetes';
import { keyOf } from './workload-version.js';

/** An HPA updates its status right after it scales, but the two watches can be this far apart. */
const MATCH_WITHIN_MS = 30_000;
const MAX_SCALINGS = 20;

interface Scaling {
  replicas: number;
  /** The HPA's `lastScaleTime`, by the cluster's clock. */
  scaledAt: number | null;
  seenAt: number;
}

export interface Hpa {
  uid: string | undefined;
  name: string;
  target: ObjectReference;
  /** The status that it had when it was first seen, which may be from long before. */
  first: Scaling;
  later: Scaling[];
}

/** Remembers when each HPA last scaled its target, to tell its work from anyone else's. KEDA scales through an HPA too. */
export class HpaScalings implements ObjectListener {
  private readonly byPath = new Map<string, Hpa>();

  constructor(private readonly now: () => number) {}

  changed(object: KubernetesObject): void {
    if (object.kind !== 'HorizontalPodAutoscaler') return;
    const {
      metadata: { namespace = '', name = '', uid } = {},
      spec,
      status,
    } = object as V2HorizontalPodAutoscaler;
    const scaling = {
      replicas: status?.desiredReplicas ?? 0,
      scaledAt: toTime(status?.lastScaleTime),
      seenAt: this.now(),
    };
    const known = this.byPath.get(`${namespace}/${name}`);
    const { first, later } = known && known.uid === uid ? known : { first: scaling, later: [] };
    const hasScaled = scaling.scaledAt !== (later.at(-1) ?? first).scaledAt;
    const reference = spec?.scaleTargetRef;
    this.byPath.set(`${namespace}/${name}`, {
      uid,
      name,
      target: {
        namespace,
        group: groupOf(reference?.apiVersion),
        kind: toName(reference?.kind),
        name: toName(reference?.name),
      },
      first,
      later: hasScaled ? [...later, scaling].slice(-MAX_SCALINGS) : later,
    });
  }

  removed(kind: string, { path, uid }: ObjectEntry): void {
    if (kind === 'HorizontalPodAutoscaler' && this.byPath.get(path)?.uid === uid) this.byPath.delete(path);
  }

  targetOf(namespace: string, name: string): ObjectReference | undefined {
    return this.byPath.get(`${namespace}/${name}`)?.target;
  }

  /** Returns the HPAs by the key of their target. */
  byTarget(): Map<string, Hpa[]> {
    return groupBy([...this.byPath.values()], ({ target }) => keyOf(target));
  }
}

/** Whether an HPA set the number of replicas that was seen at `at`. The previous number was seen at `previousAt`. */
export function hasScaledTo(
  { first, later }: Hpa,
  replicas: number,
  at: number,
  previousAt: number,
): boolean {
  const scalings = (first.scaledAt ?? 0) > previousAt ? [first, ...later] : later;
  return scalings.some((each) => each.replicas === replicas && Math.abs(each.seenAt - at) <= MATCH_WITHIN_MS);
}
