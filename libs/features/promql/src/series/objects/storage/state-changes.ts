import type { EntityManager } from 'typeorm';
import type { StateText } from './object-state.entity.js';

const CURRENT = `cluster_id = $1 AND kind = $2 AND ends_at = 'infinity'`;

/** The SQL statements that change one cluster's object states in one round. Each is idempotent. */
export class StateChanges {
  private readonly time: Date;

  constructor(
    private readonly transaction: EntityManager,
    private readonly clusterId: number,
    roundStart: number,
  ) {
    this.time = new Date(roundStart);
  }

  async currentPaths(kind: string): Promise<string[]> {
    const [{ paths }] = await this.transaction.query<[{ paths: string[] | null }]>(
      `SELECT json_agg(path) AS paths FROM object_state WHERE ${CURRENT}`,
      [this.clusterId, kind],
    );
    return paths ?? [];
  }

  /** Stores the states that differ from the stored ones. Null is an object that no longer exists. */
  async save(kind: string, states: ReadonlyMap<string, StateText | null>): Promise<void> {
    const { transaction, clusterId, time } = this;
    const stored = await transaction.query<(StateText & { path: string; startsAt: Date })[]>(
      `SELECT path, starts_at AS "startsAt", own, common FROM object_state WHERE ${CURRENT} AND path = ANY($3)`,
      [clusterId, kind, [...states.keys()]],
    );
    const added = new Map(states);
    const [ended, replaced]: [string[], string[]] = [[], []];
    for (const { path, startsAt, own, common } of stored) {
      const state = states.get(path);
      if (state?.own === own && state.common === common) added.delete(path);
      // A round can be retried, and then replaces what its first attempt stored.
      else (startsAt < time ? ended : replaced).push(path);
    }
    if (replaced.length > 0) {
      const values = [clusterId, kind, replaced];
      await transaction.query(`DELETE FROM object_state WHERE ${CURRENT} AND path = ANY($3)`, values);
    }
    if (ended.length > 0) {
      const values = [clusterId, kind, ended, time];
      await transaction.query(
        `UPDATE object_state SET ends_at = $4 WHERE ${CURRENT} AND path = ANY($3)`,
        values,
      );
    }
    const rows = [...added].flatMap(([path, state]) => (state ? { path, ...state } : []));
    if (rows.length === 0) return;
    await transaction.query(
      `INSERT INTO object_state (cluster_id, kind, ends_at, path, starts_at, own, common)
       SELECT $1, $2, 'infinity', path, $3, own, common
       FROM json_to_recordset($4) AS given (path text, own text, common text)`,
      [clusterId, kind, time, JSON.stringify(rows)],
    );
  }

  /**
   * Prepares for a round that may be earlier than stored states, as after a clock jump. If most rounds are later, it is
   * this round's time that is wrong, so nothing is changed and the result is false.
   */
  async rewind(): Promise<boolean> {
    const { transaction } = this;
    const values = [this.clusterId, this.time];
    const endsLater = `ends_at > $2 AND ends_at < 'infinity'`;
    const later = await transaction.query<unknown[]>(
      `SELECT 1 FROM object_state WHERE cluster_id = $1 AND (starts_at > $2 OR ${endsLater}) LIMIT 1`,
      values,
    );
    if (later.length === 0) return true;
    const [{ isBehind }] = await transaction.query<[{ isBehind: boolean }]>(
      `SELECT 2 * count(*) FILTER (WHERE slot > $2) > count(*) AS "isBehind" FROM round WHERE cluster_id = $1`,
      values,
    );
    if (isBehind) return false;
    for (const statement of [
      `DELETE FROM object_state WHERE cluster_id = $1 AND starts_at >= $2 AND ${endsLater}`,
      `UPDATE object_state SET ends_at = $2 WHERE cluster_id = $1 AND ${endsLater}`,
      'UPDATE object_state SET starts_at = $2 WHERE cluster_id = $1 AND starts_at > $2',
    ])
      await transaction.query(statement, values);
    return true;
  }
}
