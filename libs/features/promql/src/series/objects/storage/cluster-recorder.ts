import type { SpecReport } from '#core/collection';
import type { ObjectEntry, ObjectListener } from '#core/inventory';
import { isDnsName, TimeSlice } from '#platform/common';
import type { KubernetesObject } from '#platform/kubernetes';
import { isRecordedKind, RECORDED_KINDS, stateText } from '../states/index.js';
import { ChangedObjects } from './changed-objects.js';
import { READABLE_KINDS } from './object-state.entity.js';
import { StateChanges } from './state-changes.js';

/** Storing this many delays no query. */
const OBJECTS_PER_COMMIT = 1000;

/** Resolves to undefined if this replica has lost the cluster's lease. */
async function commit<Result>(
  { clusterId, slot, write }: SpecReport,
  work: (changes: StateChanges) => Promise<Result>,
): Promise<Result | undefined> {
  let result: Result | undefined;
  await write(async (transaction) => {
    result = await work(new StateChanges(transaction, clusterId, slot.start));
  });
  return result;
}

/** Follows one inventory, and stores what has changed after each round. A round without changes runs no statement. */
export class ClusterRecorder implements ObjectListener {
  private readonly byKind = new Map(RECORDED_KINDS.map((kind) => [kind as string, new ChangedObjects()]));
  private lastRoundStart = Infinity;
  private storedKinds: string | null = null;

  changed(object: KubernetesObject): void {
    const { kind = '', metadata: { namespace, name = '' } = {} } = object;
    if (!isRecordedKind(kind) || (namespace && !isDnsName(namespace))) return;
    this.byKind.get(kind)?.put(namespace ? [namespace, name].join('/') : name, stateText(kind, object));
  }

  removed(kind: string, { path }: ObjectEntry): void {
    this.byKind.get(kind)?.check(path);
  }

  /** `wasUnreachable` says that an earlier round has ended the stored list of readable kinds. */
  async store(report: SpecReport, wasUnreachable: boolean): Promise<void> {
    const { slot, specs } = report;
    if (wasUnreachable) this.storedKinds = null;
    if (slot.start < this.lastRoundStart && !(await commit(report, (changes) => changes.rewind()))) return;
    this.lastRoundStart = slot.start;

    const readable: string[] = [];
    for (const [kind, objects] of this.byKind) {
      await storeKind(report, kind, objects);
      if (objects.isReconciled && specs.isCurrent(kind)) readable.push(kind);
    }
    const common = JSON.stringify({ kinds: readable });
    if (common === this.storedKinds) return;
    this.storedKinds =
      (await commit(report, async (changes) => {
        await changes.save(READABLE_KINDS, new Map([['', { own: '{}', common }]]));
        return common;
      })) ?? null;
  }
}

async function storeKind(report: SpecReport, kind: string, objects: ChangedObjects): Promise<void> {
  const { specs } = report;
  // The objects of a list in progress are not in the inventory yet, and would be taken as deleted.
  const isSettled = (): boolean => specs.isCurrent(kind) && !specs.isListing(kind);
  if (!objects.isReconciled && isSettled()) {
    const paths = await commit(report, (changes) => changes.currentPaths(kind));
    if (!paths) return;
    await new TimeSlice().forEach(paths, (path) => objects.check(path));
    objects.isReconciled = true;
  }
  // Changes that arrive meanwhile must not keep the round from ending.
  for (let left = objects.size; left > 0 && isSettled(); left -= OBJECTS_PER_COMMIT) {
    const taken = objects.take(OBJECTS_PER_COMMIT, (path) => specs.has(kind, path));
    if (taken.size === 0) continue;
    let isStored: boolean | undefined;
    try {
      isStored = await commit(report, (changes) => changes.save(kind, taken).then(() => true));
    } finally {
      if (!isStored) objects.restore(taken);
    }
    if (!isStored) return;
  }
}
