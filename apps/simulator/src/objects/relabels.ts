import type { Relabel } from '../cluster-options.js';
import type { Topology } from '../model/topology.js';
import type { ApiObject, Collection } from './collection.js';
import type { Collections } from './collections.js';

const pathOf = ({ metadata: { namespace, name } }: ApiObject): string =>
  namespace ? `${namespace}/${name}` : name;

function relabeled(object: ApiObject, { labels: changes }: Relabel): ApiObject {
  const entries = Object.entries({ ...object.metadata.labels, ...changes });
  const labels = Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
  return { ...object, metadata: { ...object.metadata, labels } };
}

/** Throws if there is no such object at that time, because a test would otherwise pass without its relabel. */
function originOf(collection: Collection, { kind, name, at }: Relabel, { nodes }: Topology): unknown {
  const origin =
    kind === 'Node' && typeof name === 'number'
      ? nodes[name]
      : collection.origins.find((candidate) => {
          const object = collection.objectAt(candidate, at);
          return object && pathOf(object) === name;
        });
  if (!origin) throw new RangeError(`There is no ${kind} ${name} to relabel.`);
  return origin;
}

function withRelabel(collection: Collection, target: unknown, relabel: Relabel): Collection {
  const { at } = relabel;
  return {
    ...collection,
    objectAt(origin, time) {
      const object = collection.objectAt(origin, time);
      return object && origin === target && time >= at ? relabeled(object, relabel) : object;
    },
    nextChange: (origin, time) =>
      Math.min(
        collection.nextChange?.(origin, time) ?? Infinity,
        origin === target && time < at ? at : Infinity,
      ),
  };
}

/** Changes the labels of objects as `kubectl label` would, so the pods of a workload keep theirs. */
export function withRelabels(
  all: Collections,
  relabels: readonly Relabel[],
  topology: Topology,
): Collections {
  const collections = { ...all };
  for (const relabel of relabels.toSorted((a, b) => a.at - b.at)) {
    const collection = collections[relabel.kind];
    collections[relabel.kind] = withRelabel(collection, originOf(collection, relabel, topology), relabel);
  }
  return collections;
}
