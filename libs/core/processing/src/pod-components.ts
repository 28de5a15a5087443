import type { PodFacts, PodReference } from './facts.js';
import { Level } from './level.js';
import type { ComponentInfo } from './sample.js';
import { containerComponent, podKey } from './components.js';

/**
 * The components of a pod and its containers. The objects are reused until the pod changes, so they can be compared by
 * identity.
 */
export class PodComponents {
  private containers: readonly ComponentInfo[] = [];

  constructor(readonly pod: ComponentInfo) {}

  /**
   * Returns `known` if nothing has changed. `looksHostNetwork` is called only if the pod's spec has never been seen.
   */
  static update(
    known: PodComponents | undefined,
    node: string,
    { namespace, name, uid }: PodReference,
    facts: PodFacts | null,
    looksHostNetwork: () => boolean,
  ): PodComponents {
    const before = known?.pod;
    // Owners are often deleted before their pods. That must not move a pod to another workload.
    const owner = facts && (facts.workload.certain || !before?.workload) ? facts.workload : null;
    const workloadKind = owner?.kind ?? before?.workloadKind ?? null;
    const workload = owner?.name ?? before?.workload ?? null;
    const role = (owner ? owner.role : before?.role) ?? null;
    const run = (owner ? owner.run : before?.run) ?? null;
    const labels = facts?.labels ?? before?.labels ?? null;
    const hostNetwork =
      facts?.hostNetwork ??
      (before?.workload || before?.hostNetwork ? before.hostNetwork : looksHostNetwork());

    if (
      known &&
      before?.labels === labels &&
      before.hostNetwork === hostNetwork &&
      before.workload === workload &&
      before.workloadKind === workloadKind &&
      before.role === role &&
      before.run === run
    ) {
      return known;
    }
    const key = before?.key ?? podKey(node, uid);
    return new PodComponents({
      key,
      level: Level.POD,
      name,
      node,
      namespace,
      workloadKind,
      workload,
      pod: name,
      labels,
      hostNetwork,
      role,
      run,
    });
  }

  container(name: string): ComponentInfo {
    let component = this.containers.find((container) => container.name === name);
    // `push` would reserve room for 16 more.
    if (!component)
      this.containers = this.containers.concat((component = containerComponent(this.pod, name)));
    return component;
  }
}
