import { MAX_OWNER_LINKS, type Owner } from '#kubernetes';
import type { Workload } from '#processing';
import type { Entry } from './entries.js';

/** An owner's object; `missing` if its kind is kept but it is not there; `unkept` for any other kind. */
export type OwnerLookup = (owner: Owner) => Entry | 'missing' | 'unkept';

/** The top of a pod's owner chain, or the pod itself. */
export function workloadOf(podName: string, pod: Entry, lookUp: OwnerLookup): Workload {
  let top = { kind: 'Pod', name: podName };
  let { owner } = pod;
  // A Node owns its static pods, but is no workload.
  for (let links = 0; owner && !(owner.kind === 'Node' && !owner.group) && links < MAX_OWNER_LINKS; links++) {
    top = { kind: owner.kind, name: owner.name };
    const found = lookUp(owner);
    if (typeof found === 'string') return { ...top, certain: found === 'unkept' };
    owner = found.owner;
  }
  return { ...top, certain: true };
}
