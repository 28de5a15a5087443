import type { ClusterState, LabelFinder } from '#core/inventory';
import type { ComponentInfo, Labels } from '#core/processing';
import { selectableLabels } from '#platform/kubernetes';
import { subjectsOf } from '../alerts/shared-filesystem.js';
import type { ActiveAlert } from './check.js';

const NONE: Labels = {};

/** The last result for each set of own labels. Replicas share that object, and it lasts from round to round. */
const merged = new WeakMap<Labels, { workload: Labels; namespace: Labels; labels: Labels }>();

function merge(workload: Labels, own: Labels, namespace: Labels): Labels {
  const known = merged.get(own);
  if (known?.workload === workload && known.namespace === namespace) return known.labels;
  const labels = selectableLabels({ workload, own, namespace });
  merged.set(own, { workload, namespace, labels });
  return labels;
}

/** Gives the subjects of one round the labels that they inherit. */
export class SubjectLabels {
  private readonly finder: LabelFinder | undefined;
  private readonly lastKnown: Map<string, Labels | null>;

  constructor(state: ClusterState | null, active: readonly ActiveAlert[]) {
    this.finder = state?.labelFinder();
    this.lastKnown = new Map(active.flatMap(subjectsOf).map(({ key, labels }) => [key, labels]));
  }

  /**
   * An alert's last labels stand in for an object that is deleted or cannot be read, so that the alert stays with its
   * team. Nodes and clusters inherit nothing.
   */
  inherit(subject: ComponentInfo): ComponentInfo {
    const last = this.lastKnown.get(subject.key);
    if (subject.namespace === null) return { ...subject, labels: subject.labels ?? last ?? null };
    const { workload, own, namespace } = this.finder?.sourcesOf(subject) ?? { own: subject.labels };
    const unknown = last ?? NONE;
    return { ...subject, labels: merge(workload ?? unknown, own ?? unknown, namespace ?? unknown) };
  }
}
