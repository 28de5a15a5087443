import { chunk, uniq } from 'es-toolkit';
import { Any, type EntityManager } from 'typeorm';
import { Level, type ComponentInfo } from '#core/processing';
import { SUBJECT_SQL } from '#features/incidents';
import { HOUR_MS } from '#platform/config';
import { RolloutEntity } from '../specs/entities.js';
import { ChangeEntity, StateEntity } from './entities.js';
import { mergeChanges, type NewChange, type RecentRow } from './merge-changes.js';
import { mergeRollouts, type NewRollout, type RecentRollout } from './merge-rollouts.js';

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
      `SELECT id, kind, key, namespace, group_key AS "groupKey", topic, count, pods,
              (extract(epoch FROM at) * 1000)::bigint AS at, (extract(epoch FROM last_at) * 1000)::bigint AS "lastAt"
       FROM timeline_change WHERE cluster_id = $1 AND kind = ANY($2) AND last_at >= $3 ORDER BY id`,
      [clusterId, uniq(changes.map(({ kind }) => kind)), new Date(now - HOUR_MS)],
    );
    const rows = mergeChanges(changes, recent).map(({ at, lastAt, ...draft }) => ({
      ...draft,
      at: new Date(at),
      lastAt: new Date(lastAt),
    }));
    await this.save(ChangeEntity, 'timeline_change_id', rows);
  }

  /** The rollouts of each workload must be oldest first. */
  async addRollouts(rollouts: readonly NewRollout[], now: number): Promise<void> {
    if (rollouts.length === 0) return;
    const recent = await this.transaction.query<RecentRollout[]>(
      `SELECT id, key, at, count, changes, other_fields AS "otherFields"
       FROM rollout WHERE cluster_id = $1 AND at >= $2 ORDER BY id`,
      [this.clusterId, new Date(now - HOUR_MS)],
    );
    await this.save(RolloutEntity, 'rollout_id', mergeRollouts(rollouts, recent));
  }

  /** Returns the pods with these names that the catalog has, including deleted ones. */
  async recordedPods(names: readonly string[]): Promise<ComponentInfo[]> {
    if (names.length === 0) return [];
    const rows = await this.transaction.query<{ pod: ComponentInfo }[]>(
      `SELECT ${SUBJECT_SQL} AS pod FROM component WHERE cluster_id = $1 AND pod = ANY($2) AND level = $3`,
      [this.clusterId, names, Level.POD],
    );
    return rows.map(({ pod }) => pod);
  }

  /** Updates the rows that have an id, and inserts the others. */
  private async save(
    entity: new () => object,
    sequence: string,
    drafts: readonly { id: number | null; subject: ComponentInfo }[],
  ): Promise<void> {
    const { clusterId, transaction } = this;
    const newIds = await transaction.query<{ id: number }[]>(
      `SELECT nextval('${sequence}') AS id FROM generate_series(1, $1::integer)`,
      [drafts.filter(({ id }) => id === null).length],
    );
    const rows = drafts.map(({ subject, id, ...draft }) => ({
      ...subject,
      ...draft,
      clusterId,
      id: id ?? newIds.shift()?.id,
    }));
    for (const some of chunk(rows, ROWS_PER_STATEMENT))
      await transaction.upsert(entity, some, ['clusterId', 'id']);
  }
}
