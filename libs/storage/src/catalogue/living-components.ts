import { Level, type Labels, type Subject } from '#processing';
import type { CatalogueChanges, Location } from './catalogue-changes.js';
import type { StoredComponent } from './entities.js';

interface Entry extends Location {
  subject: Subject;
}

/** Keeps a query for one total from decoding thousands, and a small cluster from storing many tiny frames. */
const TOTALS_PER_SHARD = 256;
/** A level's shards are its first, then that less SHARD_STRIDE, and so on. */
const SHARD_STRIDE = 8;
const FIRST_SHARD: Partial<Record<Level, number>> = {
  [Level.CLUSTER]: -1,
  [Level.NAMESPACE]: -2,
  [Level.WORKLOAD]: -3,
  [Level.CLAIM]: -4,
};

/**
 * One cluster's living components, in memory, so that a steady round writes nothing to the catalogue. It changes
 * along with a transaction: if that fails, it must be loaded again.
 */
export class LivingComponents {
  /** By node, then by key. Totals and claims are under null. */
  private readonly byNode = new Map<string | null, Map<string, Entry>>();

  constructor(stored: readonly StoredComponent[]) {
    for (const { clusterId, id, shard, firstSeenAt, lastSeenAt, goneAt, ...subject } of stored) {
      this.on(subject.node).set(subject.key, { id, shard, subject });
    }
  }

  subjectsById(): Map<number, Subject> {
    const entries = [...this.byNode.values()].flatMap((members) => [...members.values()]);
    return new Map(entries.map(({ id, subject }) => [id, subject]));
  }

  locate({ node, key }: Subject): Location {
    const entry = this.byNode.get(node)?.get(key);
    if (!entry) throw new Error(`${key} is not in the catalogue`);
    return entry;
  }

  /** Records those of the subjects that are new or have changed. */
  async admit(changes: CatalogueChanges, subjects: readonly Subject[]): Promise<void> {
    const changed = subjects.filter((subject) => {
      const known = this.byNode.get(subject.node)?.get(subject.key);
      return !known || differs(subject, known.subject);
    });
    if (changed.length === 0) return;

    // Nodes go first, since their ids are the shards of their pods and containers.
    await this.record(
      changes,
      changed.filter(({ level }) => level === Level.NODE),
      () => null,
    );
    const nodeShards = new Map(
      subjects
        .filter(({ level }) => level === Level.NODE)
        .map((node) => [node.node, this.locate(node).shard]),
    );
    const nextTotalsShard = this.totalsShardAllocator();
    await this.record(
      changes,
      changed.filter(({ level }) => level !== Level.NODE),
      ({ node, level }) => nodeShards.get(node) ?? nextTotalsShard(level),
    );
  }

  /** Records the departure of the members of these nodes (null for totals and claims) that do not stay. */
  async dismiss(
    changes: CatalogueChanges,
    nodes: Iterable<string | null>,
    stays: (subject: Subject) => boolean,
  ): Promise<void> {
    const ids: number[] = [];
    for (const node of nodes) {
      const members = this.on(node);
      for (const { id, subject } of members.values()) {
        if (stays(subject)) continue;
        ids.push(id);
        members.delete(subject.key);
      }
      if (members.size === 0) this.byNode.delete(node);
    }
    await changes.depart(ids);
  }

  nodes(): string[] {
    return [...this.byNode.keys()].filter((node) => node !== null);
  }

  private async record(
    changes: CatalogueChanges,
    subjects: readonly Subject[],
    shardOf: (subject: Subject) => number | null,
  ): Promise<void> {
    const locations = await changes.arrive(subjects.map((subject) => ({ subject, shard: shardOf(subject) })));
    for (const subject of subjects) {
      const location = locations.get(subject.key);
      if (location) this.on(subject.node).set(subject.key, { ...location, subject });
    }
  }

  /** Hands out places in the first shard of a level that has room. */
  private totalsShardAllocator(): (level: Level) => number {
    let sizes: Map<number, number> | undefined;
    return (level) => {
      if (!sizes) {
        sizes = new Map();
        for (const { shard } of this.on(null).values()) sizes.set(shard, (sizes.get(shard) ?? 0) + 1);
      }
      let shard = FIRST_SHARD[level];
      if (shard === undefined) throw new Error(`A ${level} came without its node`);
      while ((sizes.get(shard) ?? 0) >= TOTALS_PER_SHARD) shard -= SHARD_STRIDE;
      sizes.set(shard, (sizes.get(shard) ?? 0) + 1);
      return shard;
    };
  }

  private on(node: string | null): Map<string, Entry> {
    let members = this.byNode.get(node);
    if (!members) {
      members = new Map();
      this.byNode.set(node, members);
    }
    return members;
  }
}

/** What is unknown now is no change. */
function differs(now: Subject, known: Subject): boolean {
  return (
    now.name !== known.name ||
    now.hostNetwork !== known.hostNetwork ||
    (now.workload !== null && (now.workload !== known.workload || now.workloadKind !== known.workloadKind)) ||
    (now.labels !== null && !sameLabels(now.labels, known.labels ?? {}))
  );
}

function sameLabels(a: Labels, b: Labels): boolean {
  if (a === b) return true;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => a[key] === b[key]);
}
