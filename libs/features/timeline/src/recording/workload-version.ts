import type { ContainerTemplate, ObjectReference, QuotaScope } from '#core/inventory';
import { componentKeys } from '#core/processing';
import { changesBetween, RolloutField, type TemplateChange } from '../rollouts/changes.js';
import type { Version } from './pending-versions.js';
import { changedFields, ORDER, type Digests } from './template-digests.js';

/** What `timeline_state` holds for a workload. */
export interface WorkloadState extends Version {
  /** It rises whenever the pod template is edited. */
  generation: number | null;
  replicas: number | null;
  digests: Digests;
  /** Identifies the secret key of the digests. Digests that were made with different keys cannot be compared. */
  keyId: string;
  /** Set only for a workload that has no row in `workload_spec`. */
  containers?: ContainerTemplate[];
  /** For a controller that has an owner, the key of the workload that it is listed for. */
  ownerKey?: string;
}

export interface WorkloadVersion extends WorkloadState {
  /** The object that has the pod template. */
  controller: ObjectReference;
  /** The row for `workload_spec`. */
  spec?: { containers: ContainerTemplate[]; quotaScope: QuotaScope | null };
  /** For an Argo Rollout, the `namespace/name` of the ReplicaSet that stands for it. */
  replicaSet?: string;
  scaledByKeda?: boolean;
}

export const keyOf = ({ namespace, kind, name }: ObjectReference): string =>
  componentKeys.workload(namespace, kind, name);

/** What is known of a pod template. Data from 0.1.0 has only containers. */
interface KnownTemplate {
  state: WorkloadState | undefined;
  containers: ContainerTemplate[] | undefined;
}

/** Returns null if the template was not edited, or if there is nothing to compare it with. */
export function templateChange(before: KnownTemplate, after: KnownTemplate): TemplateChange | null {
  const [old, current] = [before.state, after.state];
  // An upgraded API server may fill in new defaults, which leaves the generation as it is.
  if (old?.generation && old.generation === current?.generation && old.uid === current.uid) return null;

  const [from, to] = [before.containers, after.containers];
  const changes = from && to ? changesBetween(from, to) : [];
  const addedOrRemoved = changes.filter(
    (change) => change.field === RolloutField.IMAGE && !(change.before && change.after),
  );
  const fields = current && old?.keyId === current.keyId ? changedFields(old.digests, current.digests) : [];
  const named = fields.filter(
    (field) => field !== ORDER && !addedOrRemoved.some(({ container }) => field.startsWith(`${container}: `)),
  );
  if (changes.length > 0 || named.length > 0) return { changes, otherFields: named };
  return fields.length > 0 ? { changes, otherFields: fields } : null;
}
