import { chunk, uniq } from 'es-toolkit';
import { Any, type EntityManager } from 'typeorm';
import { HOUR_MS } from '#platform/config';
import { ChangeEntity, StateEntity } from './entities.js';
import { mergeChanges, type NewChange, type RecentRow } from './merge-changes.js';

const ROWS_PER_STATEMENT = 500;

/** Writes one cluster's changes, and the states that they were derived from, in one transaction. */
export class TimelineWriter {
  constructor(
    private readonly transaction: EntityManager,
    private readonly clusterId: number,
  ) {}

  async states<State>(keys: readonly string[]): Promise<Map<string, State>> {
    const rows = await this.transaction.findBy(StateEntity, { clusterId: this.clusterId, key: Any(keys) });
    return new Map(rows.map(({ key, state }) => [key, state as State]));
  }

  async stateKeys(prefix: string): Promise<string[]> {
    const rows = await this.transaction.query<{ key: string }[]>(
      'SELECT key FROM timeline_state WHERE cluster_id = $1 AND starts_with(key, $2)',
      [this.clusterId, prefix],
    );
    return rows.map(({ key }) => key);
  }

  /** A state of null deletes the row. */
  async saveStates(states: ReadonlyMap<string, object | null>): Promise<void> {
    const { clusterId, transaction } = this;
    const rows = [...states].flatMap(([key, state]) => (state ? { clusterId, key, state } : []));
    for (const some of chunk(rows, ROWS_PER_STATEMENT))
      await transaction.upsert(StateEntity, some, ['clusterId', 'key']);
    const deleted = [...states.keys()].filter((key) => !states.get(key));
    if (deleted.length > 0) await transaction.delete(StateEntity, { clusterId, key: Any(deleted) });
  }

  /** `now` is in ms since the epoch. */
  async addChanges(changes: readonly NewChange[], now: number): Promise<void> {
    if (changes.length === 0) return;
    const { clusterId, transaction } = this;
    const recent = await transaction.query<RecentRow[]>(
      `SELECT id, kind, key, namespace, group_key AS "groupKey", topic, count,
              (extract(epoch FROM at) * 1000)::bigint AS at, (extract(epoch FROM last_at) * 1000)::bigint AS "lastAt"
       FROM timeline_change WHERE cluster_id = $1 AND kind = ANY($2) AND last_at >= $3 ORDER BY id`,
      [clusterId, uniq(changes.map(({ kind }) => kind)), new Date(now - HOUR_MS)],
    );
    const drafts = mergeChanges(changes, recent);
    const newIds = await transaction.query<{ id: number }[]>(
      `SELECT nextval('timeline_change_id') AS id FROM generate_series(1, $1::integer)`,
      [drafts.filter(({ id }) => id === null).length],
    );
    const rows = drafts.map(({ subject, id, at, lastAt, ...draft }) => ({
      ...subject,
      ...draft,
      clusterId,
      id: id ?? newIds.shift()?.id,
      at: new Date(at),
      lastAt: new Date(lastAt),
    }));
    for (const some of chunk(rows, ROWS_PER_STATEMENT))
      await transaction.upsert(ChangeEntity, some, ['clusterId', 'id']);
  }
}
