import type { V1NodeSelectorTerm } from '@kubernetes/client-node';
import type { PodEntry } from '#core/inventory';
import { MIGRATED_DRIVERS, type SchedulingFacts } from '../facts/scheduling-facts.js';

export interface PodVolumes {
  /** The CSI driver of each volume that has one. */
  drivers: string[];
  /** A node must match one term of each list. */
  affinities: V1NodeSelectorTerm[][];
  /** Why its volumes keep the pod on its node, as the end of a sentence that starts with the pod. */
  staysBecause: string | null;
}

const UNREADABLE = 'has a volume that kubetide may not read';

/** Returns what a pod's volumes ask of a node. */
export function volumesOf(
  { volumeNames, volumes, attachLimits }: SchedulingFacts,
  namespace: string,
  { claims, scheduling }: PodEntry,
  sharedClaims: ReadonlySet<string>,
): PodVolumes {
  const drivers = (scheduling.volumes ?? []).flatMap(
    ({ type, driver }) => driver ?? MIGRATED_DRIVERS[type] ?? [],
  );
  const affinities: V1NodeSelectorTerm[][] = [];
  let staysBecause: string | null = null;
  for (const claim of new Set(claims.map(({ name }) => `${namespace}/${name}`))) {
    const volume = volumes?.get(volumeNames?.get(claim) ?? '');
    if (!volume) {
      staysBecause = volumes && volumeNames ? 'has a PVC that is not bound' : UNREADABLE;
      continue;
    }
    if (volume.driver) drivers.push(volume.driver);
    affinities.push(...volume.affinities);
    if (!volume.modelled) staysBecause = 'has a PersistentVolume of a type that is not modelled';
    else if (!volume.shareable && sharedClaims.has(claim))
      staysBecause = 'shares a ReadWriteOnce volume with another pod';
  }
  if (attachLimits || drivers.length === 0) return { drivers, affinities, staysBecause };
  return { drivers: [], affinities, staysBecause: UNREADABLE };
}
