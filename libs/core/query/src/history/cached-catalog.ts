import { uniq } from 'es-toolkit';
import {
  UNMEASURED,
  type Cacheable,
  type Catalog,
  type ComponentConditions,
  type ComponentEntity,
  type ComponentLocation,
  type HistoryCache,
  type HistoryVersion,
  type Slot,
} from '#core/storage';
import { BULK_PAGE_SIZE } from '#platform/api';
import { componentBytes, findInNameIndex } from './name-index.js';

/** The heap that each result takes. */
const BYTES = { location: 56, slot: 120 };

/** The key includes the caller's namespaces, so that callers with different limits never share a result. */
const keyOf = ({ cluster, during, ...match }: ComponentConditions): string =>
  JSON.stringify([cluster.visibleNamespaces, during?.start, during?.end, match]);

/** One request's lookups in one cluster's catalog. Requests share the results, so they must not be changed. */
export class CachedCatalog {
  private version: Promise<HistoryVersion | undefined> | undefined;

  constructor(
    private readonly clusterId: number,
    private readonly catalog: Catalog,
    private readonly cache: HistoryCache,
  ) {}

  /** Gives the version that the request is reading. Until then, a result is reused only if nothing was committed. */
  useVersionOf(reading: Promise<{ version: HistoryVersion }>): void {
    this.version ??= reading.then(
      ({ version }) => version,
      () => undefined,
    );
  }

  inNameOrder(...[conditions, ...paging]: Parameters<Catalog['inNameOrder']>): Promise<ComponentEntity[]> {
    return this.get({
      key: `page ${keyOf(conditions)} ${JSON.stringify(paging)}`,
      load: () => this.readPage(conditions, ...paging),
      bytesOf: componentBytes,
    });
  }

  async count(conditions: ComponentConditions): Promise<number> {
    const { count } = await this.get({
      key: `count ${keyOf(conditions)}`,
      load: async () => ({ count: await this.catalog.count(conditions) }),
      bytesOf: () => 0,
    });
    return count;
  }

  locate(conditions: ComponentConditions): Promise<ComponentLocation[]> {
    return this.get({
      key: `locations ${keyOf(conditions)}`,
      load: () => this.catalog.locate(conditions),
      bytesOf: ({ length }) => BYTES.location * length,
    });
  }

  byIds(clusterId: number, ids: readonly number[]): Promise<ComponentEntity[]> {
    // The pages of a whole cluster are rarely read twice, and would push everything else out of the cache.
    if (ids.length >= BULK_PAGE_SIZE) return this.catalog.byIds(clusterId, ids);
    return this.get<ComponentEntity[]>({
      key: `ids ${ids.join()}`,
      // An incident can add or change an unmeasured component between rounds.
      accepts: (found) =>
        found.length === uniq(ids).length && found.every(({ shard }) => shard !== UNMEASURED),
      load: () => this.catalog.byIds(clusterId, ids),
      bytesOf: componentBytes,
    });
  }

  byKeys(clusterId: number, keys: readonly string[]): Promise<ComponentEntity[]> {
    return this.get({
      key: `keys ${JSON.stringify(keys)}`,
      load: () => this.catalog.byKeys(clusterId, keys),
      bytesOf: componentBytes,
    });
  }

  lastSlots(clusterId: number, shards: readonly number[]): Promise<Map<number, Slot>> {
    return this.get({
      key: `slots ${shards.join()}`,
      load: () => this.catalog.lastSlots(clusterId, shards),
      bytesOf: ({ size }) => BYTES.slot * size,
    });
  }

  private async readPage(...given: Parameters<Catalog['inNameOrder']>): Promise<ComponentEntity[]> {
    const [conditions, limit, after, { offset = 0, descending = false } = {}] = given;
    const version = after || descending ? undefined : await this.version;
    const found = version && (await findInNameIndex(this.catalog, this.cache, version, conditions));
    return found?.slice(offset, offset + limit) ?? this.catalog.inNameOrder(...given);
  }

  private async get<Value extends object>(value: Cacheable<Value>): Promise<Value> {
    const version = await this.version;
    if (version) return this.cache.ofCatalog(version, value);
    return this.cache.ofSnapshot({ ...value, key: `${this.clusterId} ${value.key}` });
  }
}
