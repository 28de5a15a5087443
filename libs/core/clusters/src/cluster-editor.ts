import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { isEqual } from 'es-toolkit';
import { Repository } from 'typeorm';
import { InputErrors, refuseIfInConfigFile, type UserError } from '#platform/api';
import { Clock, Log, Settings } from '#platform/config';
import { LOCKS, takeLock } from '#platform/database';
import { Broadcast } from '#platform/replicas';
import { CredentialCipher, blockKeyRotation } from '#platform/secrets';
import { CadvisorMode } from './cadvisor-mode.js';
import { ClusterDraft } from './cluster-draft.js';
import type { ClusterCreateInput, ClusterUpdateInput } from './cluster-inputs.js';
import type { ClusterDeletePayload, ClusterPayload } from './cluster-payloads.js';
import { ClusterEntity } from './cluster.entity.js';
import { toCluster } from './cluster.js';
import { isOwnCluster } from './own-cluster/own-cluster.js';
import { isRelayed } from './relay/relay-setup.js';
import { newRelayToken, relayTokenHash } from './relay/relay-token.js';
import { findRow } from './stored-setup.js';

/** Returns the row that it wrote, or null if it wrote nothing. */
type Write = (rows: Repository<ClusterEntity>, errors: InputErrors) => Promise<Written | null>;

/** A row, with the relay's token if one was generated. Only the token's hash is stored. */
type Written = ClusterEntity & { relayToken?: string };

/** Every request loads the clusters' rows, so a script that changes a label every minute must not make them huge. */
const MAX_PAST_LABELS = 1000;

/** Returns the row's past labels with its present ones, which end now. The times rise even if the clock was set back. */
export function withPastLabels(
  { labels, pastLabels }: ClusterEntity,
  now: number,
): ClusterEntity['pastLabels'] {
  const earlier = pastLabels.map((past) => ({ ...past, endsAt: Math.min(past.endsAt, now) }));
  return [...earlier, { endsAt: now, labels }].slice(-MAX_PAST_LABELS);
}

/** A cluster's UID is no part of the configuration file, so this is allowed for a read-only cluster too. */
const onlyAcceptsRebuild = ({ acceptRebuiltCluster, ...others }: Readonly<ClusterUpdateInput>): boolean =>
  Boolean(acceptRebuiltCluster) && Object.values<unknown>(others).every((value) => value === undefined);

const withDefaults = (input: Readonly<ClusterCreateInput>): Readonly<ClusterUpdateInput> => ({
  ...input,
  labels: input.labels ?? [],
  enabled: input.enabled ?? true,
  captureLogs: input.captureLogs ?? true,
  cadvisor: input.cadvisor ?? CadvisorMode.AUTO,
});

/** Creates, updates and deletes clusters. */
@Injectable()
export class ClusterEditor {
  constructor(
    @InjectRepository(ClusterEntity) private readonly rows: Repository<ClusterEntity>,
    private readonly cipher: CredentialCipher,
    private readonly broadcast: Broadcast,
    private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  create(input: Readonly<ClusterCreateInput>): Promise<Readonly<ClusterPayload>> {
    return this.commit('Registered a cluster', async (rows, errors) => {
      const draft = new ClusterDraft(rows, this.cipher, null, errors.at('input'));
      const columns = await draft.columnsFor(withDefaults(input));
      if (errors.found) return null;
      const row = await rows.save(rows.create({ ...columns, createdAt: new Date(this.clock.now()) }));
      return Object.assign(row, { relayToken: draft.newRelayToken });
    });
  }

  /** Returns the errors that `create` would report, without saving anything. */
  async createErrors(input: Readonly<ClusterCreateInput>): Promise<Readonly<UserError>[]> {
    const errors = new InputErrors();
    await new ClusterDraft(this.rows, this.cipher, null, errors.at('input')).columnsFor(withDefaults(input));
    return errors.all;
  }

  update(id: string, input: ClusterUpdateInput): Promise<Readonly<ClusterPayload>> {
    return this.commit('Updated a cluster', async (rows, errors) => {
      const row = await findRow(rows, id, errors);
      if (!row || (!onlyAcceptsRebuild(input) && refuseIfInConfigFile(row, errors.at('id')))) return null;
      const draft = new ClusterDraft(rows, this.cipher, row, errors.at('input'));
      const columns = await draft.columnsFor(input);
      if (errors.found) return null;
      if (columns.labels && !isEqual(columns.labels, row.labels))
        columns.pastLabels = withPastLabels(row, this.clock.now());
      // Only the changed columns are written, because the collector records the UID without taking the lock.
      if (Object.keys(columns).length > 0) await rows.update(row.id, columns);
      return Object.assign(row, columns, { relayToken: draft.newRelayToken });
    });
  }

  changeRelayToken(id: string, change: 'replace' | 'revoke'): Promise<Readonly<ClusterPayload>> {
    const relayToken = change === 'replace' ? newRelayToken() : undefined;
    return this.commit(
      `${relayToken ? 'Replaced' : 'Revoked'} the token of a relay`,
      async (rows, errors) => {
        const row = await findRow(rows, id, errors);
        if (!row || refuseIfInConfigFile(row, errors.at('id'))) return null;
        if (!isRelayed(row)) {
          errors.at('id').addMessage('This cluster has no relay.');
          return null;
        }
        const columns = { relayTokenHash: relayToken ? relayTokenHash(relayToken) : null };
        await rows.update(row.id, columns);
        return Object.assign(row, columns, { relayToken });
      },
    );
  }

  async delete(id: string): Promise<Readonly<ClusterDeletePayload>> {
    const { cluster, userErrors } = await this.commit('Deleted a cluster', async (rows, errors) => {
      const row = await findRow(rows, id, errors);
      if (row && refuseIfInConfigFile(row, errors.at('id'))) return null;
      if (row && isOwnCluster(row) && this.settings.inCluster) {
        errors
          .at('id')
          .addMessage(
            'This is the cluster that kubetide runs in, so the next start would register it again. Pause it, or ' +
              'unset KUBETIDE_IN_CLUSTER first.',
          );
        return null;
      }
      if (row) await rows.update(row.id, { sealedCredentials: null, deletedAt: new Date(this.clock.now()) });
      return row;
    });
    return { deletedId: cluster?.id ?? null, userErrors };
  }

  /**
   * Runs `write` under a lock that all replicas share, so that what it has checked is still true when it writes. Then
   * logs and broadcasts the change.
   */
  async commit(logMessage: string, write: Write): Promise<Readonly<ClusterPayload>> {
    const errors = new InputErrors();
    const row = await this.rows.manager.transaction('READ COMMITTED', async (manager) => {
      await takeLock(manager, LOCKS.clusters);
      await blockKeyRotation(manager, this.cipher);
      return write(manager.withRepository(this.rows), errors);
    });
    if (row) {
      this.log.info({ clusterId: row.id, cluster: row.name }, logMessage);
      this.broadcast.send('cluster-changed', row.id);
    }
    return { cluster: row && toCluster(row), relayToken: row?.relayToken, userErrors: errors.all };
  }
}
