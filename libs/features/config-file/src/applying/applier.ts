import { Injectable } from '@nestjs/common';
import { isEqual, omit } from 'es-toolkit';
import { DataSource, type EntityManager } from 'typeorm';
import { ClusterEntity, FileClusters } from '#core/clusters';
import { FileRules } from '#features/alerting';
import { recordFileChanges, RoleBindings } from '#features/auth';
import { FileReceivers } from '#features/notifications';
import { applyFilePrices } from '#features/prices';
import type { FileChange } from '#platform/api';
import { Clock, Log } from '#platform/config';
import { LOCKS, takeLock } from '#platform/database';
import { Broadcast } from '#platform/replicas';
import { blockKeyRotation, CredentialCipher } from '#platform/secrets';
import type { ConfigFileProblem } from '../problem.js';
import { EntryErrors } from '../reading/entry-errors.js';
import type { Entry } from '../reading/file-schema.js';
import type { Config } from '../reading/read-config.js';
import { cutOffSigns, shapeOf } from './cut-off.js';
import { AppliedFile } from './entities.js';
import { FileRecords } from './file-records.js';

const MAX_EARLIER_DIGESTS = 1000;
const TABLES = ['cluster', 'alert_rule', 'receiver', 'price'];

/** A valid file, with the digests that tell it from the files of other replicas. */
export type Revision = Pick<AppliedFile, 'digest' | 'textDigest'> & { config: Config };

/** Rolls back the transaction. */
class Refusal extends Error {
  constructor(readonly problems: ConfigFileProblem[]) {
    super();
  }
}

/** Writes a file to the database, whole or not at all. */
@Injectable()
export class ConfigApplier {
  constructor(
    private readonly dataSource: DataSource,
    private readonly records: FileRecords,
    private readonly clusters: FileClusters,
    private readonly rules: FileRules,
    private readonly receivers: FileReceivers,
    private readonly bindings: RoleBindings,
    private readonly cipher: CredentialCipher,
    private readonly broadcast: Broadcast,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  revisionOf(config: Config): Revision {
    const { source, clusters, receivers } = config;
    const connections = clusters.map(({ connection }) =>
      connection && 'digest' in connection ? connection.digest : connection,
    );
    return {
      config,
      textDigest: this.cipher.digest(source.text),
      digest: this.cipher.digest(JSON.stringify([source.text, connections, receivers])),
    };
  }

  /** Returns the problems that kept it from being applied. Does nothing if `replaced` is no longer the applied file. */
  async apply(revision: Revision, replaced: AppliedFile | null): Promise<ConfigFileProblem[]> {
    try {
      await this.commit('Applied the configuration file', replaced, (transaction) =>
        this.write(transaction, revision, replaced),
      );
      return [];
    } catch (error) {
      if (error instanceof Refusal) return error.problems;
      throw error;
    }
  }

  /** Makes everything editable again. Role bindings are removed, since only a file could revoke them later. */
  release(replaced: AppliedFile): Promise<void> {
    const message = 'KUBETIDE_CONFIG is no longer set, so what the file defined is editable again';
    return this.commit(message, replaced, async (transaction) => {
      for (const table of TABLES)
        await transaction.query(`UPDATE ${table} SET in_config_file = false WHERE in_config_file`);
      await transaction.delete(AppliedFile, replaced.id);
      const release = {
        mutation: 'configFileRelease',
        id: null,
        name: 'KUBETIDE_CONFIG was unset',
        arguments: {},
      };
      return [release, ...(await this.replaceBindings(transaction, []))];
    });
  }

  private async commit(
    message: string,
    replaced: AppliedFile | null,
    write: (transaction: EntityManager) => Promise<FileChange[]>,
  ): Promise<void> {
    const changes = await this.dataSource.transaction('READ COMMITTED', async (transaction) => {
      await takeLock(transaction, LOCKS.configFile);
      if ((await this.records.applied(transaction))?.digest !== replaced?.digest) return null;
      const written = await write(transaction);
      await recordFileChanges(transaction, written, new Date(this.clock.now()));
      return written;
    });
    if (!changes) return;
    this.log.info({ changes: changes.map((change) => omit(change, ['arguments'])) }, message);
    for (const { mutation, id } of changes) {
      if (mutation.startsWith('cluster') && id !== null) this.broadcast.send('cluster-changed', id);
    }
    await this.rules.afterCommit();
  }

  private async write(
    transaction: EntityManager,
    { config, digest, textDigest }: Revision,
    replaced: AppliedFile | null,
  ): Promise<FileChange[]> {
    const { source, written } = config;
    const errors = new EntryErrors(source);
    const earlier = replaced ? [...replaced.earlierDigests, replaced.textDigest, replaced.digest] : [];
    // A text that was applied before is known to be whole.
    const signs = replaced && !earlier.includes(textDigest) ? cutOffSigns(config, replaced.shape) : [];
    for (const sign of signs) source.addAtEnd(sign);

    const now = this.clock.now();
    await blockKeyRotation(transaction, this.cipher);
    const clusterChanges = await this.clusters.apply(
      transaction,
      errors.entries('clusters', config.clusters),
    );
    const clusters = await transaction.find(ClusterEntity);
    const rules = errors.entries('alertRules', config.alertRules);
    const changes = [
      ...clusterChanges,
      ...(await this.rules.apply(transaction, rules, written.deletedBuiltInRules)),
      ...(await this.receivers.apply(transaction, errors.entries('receivers', config.receivers))),
      ...(await applyFilePrices(transaction, errors.entries('prices', config.prices), clusters, now)),
      ...(await this.replaceBindings(transaction, written.roleBindings)),
    ];
    const problems = errors.problems();
    if (problems.length > 0) throw new Refusal(problems);

    await transaction.save(AppliedFile, {
      id: 1,
      digest,
      textDigest,
      earlierDigests: earlier.slice(-MAX_EARLIER_DIGESTS),
      shape: shapeOf(config),
      sealedEntries: this.cipher.seal({ clusters: written.clusters, receivers: written.receivers }, digest),
      appliedAt: new Date(now),
    });
    return changes;
  }

  private async replaceBindings(
    transaction: EntityManager,
    roleBindings: Entry<'roleBindings'>[],
  ): Promise<FileChange[]> {
    const before = await this.bindings.rows(transaction);
    await this.bindings.replaceAll(transaction, roleBindings);
    if (isEqual(before, await this.bindings.rows(transaction))) return [];
    return [
      { mutation: 'roleBindingsReplace', id: null, name: 'Role bindings', arguments: { roleBindings } },
    ];
  }
}
