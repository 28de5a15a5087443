import type { KubernetesObject } from '@kubernetes/client-node';
import { plainText, records } from '#platform/common';
import { kinds, type Kind, type KindName } from './kinds.js';

const MAX_NAME_LENGTH = 253;

/** Real chains of owners have at most four links, so one that exceeds this is a loop. */
export const MAX_OWNER_LINKS = 10;
/** The annotation in which a mirror pod has the UID that the kubelet uses for its static pod. */
export const CONFIG_HASH = 'kubernetes.io/config.hash';
const STATIC_POD_UID = /^[\w.-]{1,253}$/;

export interface Owner {
  /** '' for the core API; null if the reference does not say. */
  group: string | null;
  kind: string;
  name: string;
}

/** Returns the API group of an `apiVersion`: '' for the core API, and null if there is no `apiVersion`. */
export function groupOf(apiVersion: string | undefined): string | null {
  return apiVersion ? apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/'))) : null;
}

/** An object's controller or, failing that, its first owner. */
export function ownerOf({ metadata }: KubernetesObject): Owner | null {
  const references = records(metadata?.ownerReferences);
  const owner = references.find(({ controller }) => controller) ?? references[0];
  if (!owner) return null;
  return {
    group: groupOf(owner.apiVersion),
    kind: plainText(owner.kind, MAX_NAME_LENGTH),
    name: plainText(owner.name, MAX_NAME_LENGTH),
  };
}

/** Compares the group too, since a custom resource may share a built-in kind's name, as Volcano's Job does. */
export const isOfKind = ({ group, kind }: Pick<Owner, 'group' | 'kind'>, known: Kind): boolean =>
  known.kind === kind && known.group === (group ?? known.group);

/** Returns the owner's entry in `kinds`, or null if its kind is not served as a live component. */
export function kindOfOwner(owner: Pick<Owner, 'group' | 'kind'>): (typeof kinds)[KindName] | null {
  return Object.values(kinds).find((known) => isOfKind(owner, known)) ?? null;
}

/**
 * Returns the UID by which the kubelet knows a pod. For a static pod, that is a hash and not its mirror pod's UID.
 * Anyone can put the annotation on a pod, with any value, but only a node owns a mirror pod.
 */
export function kubeletUid(pod: KubernetesObject): string {
  const hash = pod.metadata?.annotations?.[CONFIG_HASH];
  const isMirror =
    hash !== undefined && STATIC_POD_UID.test(hash) && (ownerOf(pod)?.kind ?? 'Node') === 'Node';
  return isMirror ? hash : (pod.metadata?.uid ?? '');
}
