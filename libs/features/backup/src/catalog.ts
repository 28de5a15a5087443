// Lists the schema's contents from PostgreSQL's catalog. Nothing is listed by hand, so a new table cannot be forgotten.
import type { ClientBase } from 'pg';
import type { Manifest, Table } from './manifest.js';

/**
 * A restore rebuilds `migrations`. `lease` and `replica` describe the running replicas, and which clusters each one
 * collects. Sessions are left out so that a restore cannot undo a sign-out.
 */
const EXCLUDED_TABLES = ['migrations', 'lease', 'replica', 'config_file_replica', 'person_session'];

/**
 * A condition on `pg_class AS class`. It excludes the tables that extensions such as PostGIS keep in the same schema.
 */
const IS_OURS = `class.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = class.oid AND deptype = 'e')`;

/** The tables whose rows a backup holds. Those of packed samples are `binary`, because text would double their size. */
export async function listTables(client: ClientBase): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT relname AS name,
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS columns,
       to_json(ARRAY(
         SELECT json_build_object('name', part.relname, 'bounds', pg_get_expr(part.relpartbound, part.oid),
                                  'options', coalesce(part.reloptions, '{}'))
         FROM pg_inherits JOIN pg_class AS part ON part.oid = inhrelid
         WHERE inhparent = class.oid ORDER BY part.relname)) AS partitions,
       relkind = 'p' AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = class.oid AND atttypid = 'bytea'::regtype) AS "binary"
     FROM pg_class AS class
     WHERE relkind IN ('r', 'p') AND NOT relispartition AND relname <> ALL ($1) AND ${IS_OURS} ORDER BY relname`,
    [EXCLUDED_TABLES],
  );
  return rows;
}

/** Lists the sequences. `lastValue` is null for a sequence that has never been used. */
export async function listSequences(
  client: ClientBase,
): Promise<{ name: string; lastValue: string | null }[]> {
  const { rows } = await client.query<Manifest['sequences'][number]>(
    `SELECT relname AS name, pg_sequence_last_value(oid)::text AS "lastValue" FROM pg_class AS class
     WHERE relkind = 'S' AND relname <> 'migrations_id_seq' AND ${IS_OURS} ORDER BY relname`,
  );
  return rows;
}

export async function listMigrations(client: ClientBase): Promise<string[]> {
  const found = await client.query(
    `SELECT FROM pg_class AS class WHERE relname = 'migrations' AND ${IS_OURS}`,
  );
  if (found.rowCount === 0) return [];
  const { rows } = await client.query<{ name: string }>('SELECT name FROM migrations ORDER BY id');
  return rows.map(({ name }) => name);
}
