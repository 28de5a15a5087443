import { Injectable } from '@nestjs/common';
import { isEqual } from 'es-toolkit';
import type { EntityManager } from 'typeorm';
import {
  fileChange,
  nameKey,
  nameProblem,
  normalizeName,
  type FileChange,
  type FileEntry,
} from '#platform/api';
import { Clock } from '#platform/config';
import { LOCKS, takeLock } from '#platform/database';
import { CredentialCipher } from '#platform/secrets';
import { CadvisorMode } from './cadvisor-mode.js';
import { ClusterDraft, type DraftInput } from './cluster-draft.js';
import { withPastLabels } from './cluster-editor.js';
import { ClusterEntity } from './cluster.entity.js';
import { FileConnection } from './file-connection/file-connection.js';
import { readLabels } from './input/labels.js';
import { isOwnCluster } from './own-cluster/own-cluster.js';
import { relayChange } from './relay/relay-setup.js';
import { relayTokenHash } from './relay/relay-token.js';

/** Without a connection, it stands for the cluster that kubetide runs in. */
export type FileClusterInput = DraftInput & { name: string };

type Entry = FileEntry<FileClusterInput>;

/** An update keeps what it omits, but a field that leaves the file goes back to its default. */
const OMITTED = { enabled: true, captureLogs: true, cadvisor: CadvisorMode.AUTO };

const AUDITED = [
  'name',
  'labels',
  'enabled',
  'captureLogs',
  'cadvisor',
  'server',
  'connectionVersion',
  'relayTokenHash',
  'inConfigFile',
] as const;

/** Adds the errors that can be found without a database. A FileConnection has been validated already. */
export function checkFileCluster({ input: { name, labels, connection }, errors }: Entry): void {
  const problem = nameProblem(normalizeName(name));
  if (problem) errors.at('name').add(problem);
  readLabels(labels ?? [], errors.at('labels'));
  if (connection && !(connection instanceof FileConnection))
    relayChange(connection, null, errors.at('connection'));
}

/** Finds an entry's row by its name or, if the cluster was renamed in the file, by its address or relay token. */
function rowOf(
  { name, connection }: FileClusterInput,
  all: ClusterEntity[],
  names: Set<string>,
): ClusterEntity | undefined {
  if (!connection) return all.find(isOwnCluster);
  const hasConnection = (row: ClusterEntity): boolean =>
    connection instanceof FileConnection
      ? row.server === connection.endpoint.server
      : row.relayTokenHash === relayTokenHash(connection.relayToken ?? '');
  return (
    all.find((row) => row.nameKey === nameKey(normalizeName(name))) ??
    all.find((row) => (row.inConfigFile || !row.enabled) && !names.has(row.nameKey) && hasConnection(row))
  );
}

/** Keeps the clusters in line with the configuration file. */
@Injectable()
export class FileClusters {
  constructor(
    private readonly cipher: CredentialCipher,
    private readonly clock: Clock,
  ) {}

  /**
   * Saves the entries, and pauses the clusters that have left the file. Key rotation must be blocked, and the changes
   * must be broadcast after the commit.
   */
  async apply(transaction: EntityManager, entries: Entry[]): Promise<FileChange[]> {
    await takeLock(transaction, LOCKS.clusters);
    const rows = transaction.getRepository(ClusterEntity);
    const all = await rows.find();
    const others = new Set(all);
    const names = new Set(entries.map(({ input }) => nameKey(normalizeName(input.name))));
    const changes: FileChange[] = [];
    const update = async (row: ClusterEntity, columns: Partial<ClusterEntity>): Promise<void> => {
      // Only these columns are written, because the collector records the UID without taking the lock.
      await rows.update(row.id, columns);
      changes.push(...fileChange('cluster', row, Object.assign({}, row, columns), AUDITED));
    };

    for (const { input, errors } of entries) {
      const row = rowOf(input, all, names);
      if (row) others.delete(row);
      if (!input.connection && !row)
        errors
          .at('connection')
          .at('inCluster')
          .add('needs KUBETIDE_IN_CLUSTER, which registers the cluster.');
      if (input.connection && row && isOwnCluster(row))
        errors.at('name').add('is that of the cluster that kubetide runs in. Give it only inCluster: true.');
      const draft = new ClusterDraft(rows, this.cipher, row ?? null, errors);
      const columns = { ...(await draft.columnsFor({ ...OMITTED, ...input })), inConfigFile: true };
      if (errors.found) continue;
      if (input.connection instanceof FileConnection) columns.relayTokenHash = null;

      const now = this.clock.now();
      if (!row) {
        const created = await rows.save(rows.create({ ...columns, createdAt: new Date(now) }));
        changes.push(...fileChange('cluster', null, created));
      } else if (isEqual(columns.labels, row.labels)) await update(row, columns);
      else await update(row, { ...columns, pastLabels: withPastLabels(row, now) });
    }
    for (const row of others) {
      if (row.inConfigFile) await update(row, { inConfigFile: false, enabled: false, relayTokenHash: null });
    }
    return changes;
  }
}
