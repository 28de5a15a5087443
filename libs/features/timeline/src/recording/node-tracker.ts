import { uniq, upperFirst } from 'es-toolkit';
import type { SpecReport } from '#core/collection';
import type { ClusterSpecs, ObjectEntry } from '#core/inventory';
import { componentKeys } from '#core/processing';
import type { KubernetesObject } from '#platform/kubernetes';
import { ChangeKind } from '../change-kind.js';
import type { NewChange } from '../storage/merge-changes.js';
import { TimelineWriter } from '../storage/timeline-writer.js';
import { shortList } from '../wording.js';
import { nodeDifferences, traitsOf, type NodeTraits } from './node-traits.js';
import { isSame, PendingVersions, since, type Version } from './pending-versions.js';
import type { Tracker } from './tracker.js';

const NODE_PREFIX = componentKeys.node('');
/** This state exists once the cluster's first list of nodes is stored. Those nodes were not added. */
const NODES_KNOWN = 'nodes';

interface NodeVersion extends Version {
  /** Null if the node was deleted. */
  traits: NodeTraits | null;
}

function changesBetween(before: NodeVersion | undefined, { uid, traits }: NodeVersion) {
  const removed = { kind: ChangeKind.NODE_REMOVED, summary: 'Removed from the cluster', details: {} };
  const added = { kind: ChangeKind.NODE_ADDED, summary: 'Joined the cluster', details: {} };
  if (!before?.traits) return traits ? [added] : [];
  if (!traits) return [removed];
  if (before.uid !== uid) return [removed, added];
  const differences = nodeDifferences(before.traits, traits);
  if (differences.length === 0) return [];
  const summary = upperFirst(shortList(differences.map(([, text]) => text)));
  return [
    {
      kind: ChangeKind.NODE_CHANGED,
      summary,
      details: { fields: uniq(differences.map(([field]) => field)) },
    },
  ];
}

/** Tracks the nodes that join, change and are deleted. */
export class NodeTracker implements Tracker {
  private readonly pending = new PendingVersions<NodeVersion>();
  /** The UID of each node that exists, by its key. */
  private readonly uids = new Map<string, string | null>();
  private hasStored = false;

  constructor(private readonly now: () => number) {}

  changed(node: KubernetesObject): void {
    if (node.kind !== 'Node') return;
    const { name = '', uid = null, resourceVersion = null } = node.metadata ?? {};
    const [key, traits] = [componentKeys.node(name), traitsOf(node)];
    this.uids.set(key, uid);
    if (this.pending.isNew(key, [uid, traits]))
      this.pending.add(key, { uid, resourceVersion, at: this.now(), traits });
  }

  removed(kind: string, { path, uid }: ObjectEntry): void {
    const key = componentKeys.node(path);
    if (kind !== 'Node' || this.uids.get(key) !== uid) return;
    this.uids.delete(key);
    this.pending.forget(key);
    this.noteDeleted(key);
  }

  async store({ clusterId, specs, write }: SpecReport): Promise<void> {
    if (!specs.hasListed('Node') || (this.hasStored && this.pending.entries().length === 0)) return;
    let nodes: [string, NodeVersion[]][] = [];
    await write(async (transaction) => {
      const writer = new TimelineWriter(transaction, clusterId);
      // Some nodes may have been deleted while no replica was watching.
      if (!this.hasStored)
        for (const key of await writer.stateKeys(NODE_PREFIX)) if (!this.uids.has(key)) this.noteDeleted(key);
      nodes = this.pending.entries();
      await this.save(writer, specs, nodes);
    });
    this.pending.remove(nodes);
    this.hasStored = true;
  }

  private noteDeleted(key: string): void {
    this.pending.add(key, { uid: null, resourceVersion: null, at: this.now(), traits: null });
  }

  private async save(
    writer: TimelineWriter,
    specs: ClusterSpecs,
    nodes: [string, NodeVersion[]][],
  ): Promise<void> {
    const stored = await writer.states<NodeVersion>([NODES_KNOWN, ...nodes.map(([key]) => key)]);
    const isFirstList = !stored.has(NODES_KNOWN);
    const states = new Map<string, object | null>(isFirstList ? [[NODES_KNOWN, {}]] : []);
    const changes: NewChange[] = [];
    for (const [key, versions] of nodes) {
      const name = key.slice(NODE_PREFIX.length);
      const subject = specs.componentOf({ group: '', kind: 'Node', namespace: '', name });
      let before = isFirstList ? versions[0] : stored.get(key);
      for (const version of since(stored.get(key), versions)) {
        changes.push(
          ...changesBetween(before, version).map((change) => ({ ...change, subject, at: version.at })),
        );
        before = version;
      }
      if (before && !isSame(before, stored.get(key))) states.set(key, before.traits && before);
    }
    await writer.saveStates(states);
    await writer.addChanges(changes, this.now());
  }
}
