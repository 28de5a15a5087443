// A request about many clusters sends the same small statements for each, and sending one costs more than running it.
import DataLoader from 'dataloader';
import { chunk, once } from 'es-toolkit';
import type { DataSource } from 'typeorm';
import { currentRequest, groupBy, type RequestScope } from '#platform/common';
import { hasCitus } from './citus/workers.js';
import { isDamagedFile } from './failures.js';
import { entityColumns, readPrepared } from './prepared.js';

/** The most clusters that one statement reads. */
export const CLUSTERS_PER_STATEMENT = 32;

interface Read {
  text: string;
  values: unknown[];
}

type Loader = DataLoader<Read, object[] | Promise<object[]>>;

const TYPED_LIST = /\$2(?=::\w+\[\])/g;

const hasOwnList = ({ text, values }: Read): boolean =>
  Array.isArray(values[1]) && text.search(TYPED_LIST) >= 0;

const loaders = new WeakMap<RequestScope, Loader>();

/**
 * Runs a prepared statement whose $1 is a cluster's id. A request's concurrent calls that differ only in that id
 * share one statement. They may differ in $2 too, if it is a list and always has its type, as in `$2::integer[]`.
 */
export function readForCluster<Row extends object>(
  dataSource: DataSource,
  text: string,
  values: unknown[],
): Promise<Row[]> {
  const request = currentRequest();
  if (!request) return readPrepared(dataSource, text, values);
  const loader = loaders.get(request) ?? newLoader(dataSource);
  loaders.set(request, loader);
  return loader.load({ text, values }) as Promise<Row[]>;
}

/** Like `readForCluster`, for an entity's rows. `condition` is SQL whose parameters, from $2 on, are `values`. */
export function findForCluster<Entity extends object>(
  dataSource: DataSource,
  entity: new () => Entity,
  clusterId: number,
  condition = 'true',
  ...values: unknown[]
): Promise<Entity[]> {
  const { tableName } = dataSource.getMetadata(entity);
  const text = `SELECT ${entityColumns(dataSource, entity)} FROM ${tableName} WHERE cluster_id = $1 AND (${condition})`;
  return readForCluster(dataSource, text, [clusterId, ...values]);
}

function newLoader(dataSource: DataSource): Loader {
  const usesCitus = once(() => hasCitus(dataSource));

  /** Returns null if each read must have a statement of its own. */
  async function tryTogether(reads: readonly Read[]): Promise<object[][] | null> {
    // Citus cannot join a list of clusters with a distributed table. It sends one cluster's statement straight to a worker.
    if (reads.length === 1 || (await usesCitus())) return null;
    return readTogether(dataSource, reads as [Read, ...Read[]]).catch((error: unknown) => {
      // One cluster's damaged rows must not fail the other clusters.
      if (isDamagedFile(error)) return null;
      throw error;
    });
  }

  function startAll(reads: readonly Read[]): Promise<object[]>[] {
    const results = new Map<Read, Promise<object[]>>();
    const groups = groupBy(
      reads,
      (read) => read.text + JSON.stringify(read.values.slice(hasOwnList(read) ? 2 : 1)),
    ).values();
    for (const alike of [...groups].flatMap((group) => chunk(group, CLUSTERS_PER_STATEMENT))) {
      const together = tryTogether(alike);
      for (const [index, read] of alike.entries()) {
        const readAlone = () => readPrepared(dataSource, read.text, read.values);
        results.set(
          read,
          together.then((found) => found?.[index] ?? readAlone()),
        );
      }
    }
    return reads.map((read) => results.get(read) as Promise<object[]>);
  }

  // Waiting for the event loop gathers the reads that follow from replies on different connections.
  return new DataLoader((reads) => Promise.resolve(startAll(reads)), {
    cache: false,
    batchScheduleFn: (dispatch) => setImmediate(dispatch),
  });
}

/**
 * Returns the rows of each read. `OFFSET 0` makes PostgreSQL run the statement for one cluster after another, which
 * keeps its usual plan and the order of its rows.
 */
async function readTogether(dataSource: DataSource, reads: readonly [Read, ...Read[]]): Promise<object[][]> {
  const [first] = reads;
  let text = first.text.replaceAll(/\$1\b/g, 'given.cluster');
  const values = first.values.with(
    0,
    reads.map((read) => read.values[0]),
  );
  if (hasOwnList(first)) {
    text = text.replaceAll(TYPED_LIST, 'ARRAY(SELECT json_array_elements_text(($2::json[])[given.number]))');
    values[1] = reads.map((read) => JSON.stringify(read.values[1]));
  }
  const rows = await readPrepared<{ readNumber: number }>(
    dataSource,
    `SELECT given.number::integer AS "readNumber", found.* FROM unnest($1::integer[]) WITH ORDINALITY AS given (cluster, number),
       LATERAL (SELECT * FROM (${text}) AS one OFFSET 0) AS found`,
    values,
  );
  const found = reads.map((): object[] => []);
  for (const { readNumber, ...row } of rows) found[readNumber - 1]?.push(row);
  return found;
}
