import type { PodReference } from '#core/processing';
import type { KubeEvent, KubernetesObject } from '#platform/kubernetes';
import type { ObjectEntry } from './object-entry.js';
import type { ContainerTemplate } from './templates.js';

/**
 * Follows the inventory's watches. It gets whole API objects, which are large, so it must not keep them. Each new list
 * shows every object again.
 */
export interface ObjectListener {
  /** Receives each object that is listed, changed or deleted, other than an event, before the inventory is updated. */
  changed?(object: KubernetesObject): void;
  /** If the object was replaced by one of the same name, `changed` has already had the new one. */
  removed?(kind: string, entry: ObjectEntry): void;
  /** Called when the requests or limits in the spec of an existing pod change. */
  resized?(pod: PodReference, before: ContainerTemplate[], after: ContainerTemplate[]): void;
  /** Called when a Warning event appears or repeats. `earlierCount` is 0 if these watches have not shown it before. */
  warned?(event: KubeEvent, earlierCount: number): void;
}
