// A client that reads one component after another would make a trip to the database for each. Once it has made enough
// of them to pay for one large read, all components of that level and time range are kept until the next round.
import { sumBy } from 'es-toolkit';
import { Level } from '#core/processing';
import {
  matchesComponent,
  type Catalog,
  type ComponentConditions,
  type ComponentEntity,
  type HistoryCache,
  type HistoryVersion,
} from '#core/storage';
import { groupBy, withMemory } from '#platform/common';
import { hasOnlyConditions } from './conditions.js';

/** This many lookups take about as long as reading a full index. */
export const LOOKUPS_BEFORE_INDEX = 200;
const MAX_COMPONENTS = 10_000;
/** The cache would refuse a much larger entry. */
const MAX_BYTES = 12 * 2 ** 20;

/** The heap that a component takes. It takes more for each character of its labels. */
const BYTES = { component: 900, labelCharacter: 3 };

export const componentBytes = (found: readonly ComponentEntity[]): number =>
  sumBy(found, ({ labels }) => BYTES.component + BYTES.labelCharacter * JSON.stringify(labels).length);

interface NameIndex {
  /** It is missing if there are too many components. */
  byName?: Map<string | null | undefined, ComponentEntity[]>;
  bytes: number;
}

/** Many containers have the same name, so they are indexed by their pod's. */
const indexedName = ({ level, name, pod }: ComponentConditions | ComponentEntity) =>
  level === Level.CONTAINER ? pod : name;

async function readIndex(catalog: Catalog, all: ComponentConditions): Promise<NameIndex> {
  const [excess] = await catalog.inNameOrder(all, 1, undefined, { offset: MAX_COMPONENTS });
  if (excess) return { bytes: 0 };
  const found = await withMemory(MAX_BYTES, () => catalog.inNameOrder(all, Number.MAX_SAFE_INTEGER));
  const bytes = componentBytes(found);
  return bytes > MAX_BYTES ? { bytes: 0 } : { byName: groupBy(found, indexedName), bytes };
}

/** Returns every match in name order, or undefined if the database has to be asked. */
export async function findInNameIndex(
  catalog: Catalog,
  cache: HistoryCache,
  version: HistoryVersion,
  conditions: ComponentConditions,
): Promise<ComponentEntity[] | undefined> {
  const { cluster, during, ...match } = conditions;
  const name = indexedName(conditions);
  if (!name || version.isCollecting || !hasOnlyConditions(match, 'name', 'namespace', 'pod', 'node'))
    return undefined;
  const key = JSON.stringify([cluster.visibleNamespaces, during?.start, during?.end, match.level]);
  // Unlike other entries, this one is changed in place.
  const lookups = await cache.ofRounds(version, {
    key: `lookups ${key}`,
    load: () => Promise.resolve({ count: 0 }),
    bytesOf: () => 0,
  });
  if (++lookups.count <= LOOKUPS_BEFORE_INDEX) return undefined;
  const { byName } = await cache.ofRounds(version, {
    key: `names ${key}`,
    load: () => readIndex(catalog, { cluster, during, level: match.level }),
    bytesOf: ({ bytes }) => bytes,
  });
  return byName && (byName.get(name) ?? []).filter((component) => matchesComponent(match, component));
}
