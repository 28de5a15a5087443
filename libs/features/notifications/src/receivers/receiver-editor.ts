import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import {
  identityOf,
  InputErrors,
  nameKey,
  nameProblem,
  normalizeName,
  refuseIfInConfigFile,
  UserErrorCode,
  type Caller,
} from '#platform/api';
import { Clock, Log } from '#platform/config';
import { LOCKS, takeLock } from '#platform/database';
import { NOT_LEASED } from '#platform/replicas';
import { CredentialCipher, blockKeyRotation } from '#platform/secrets';
import { OwnsClusterData, type ClusterDataOwner } from '#core/storage';
import { normalizeFilter } from '../alert-filter.js';
import { Severity } from '../alert-notification.js';
import { discardBacklog, holdBackUntold, resetBacklog } from '../outbox/backlog.js';
import {
  findRow,
  mergeTarget,
  parseSelector,
  readOptional,
  storedTarget,
  type ReceiverTarget,
} from './receiver-target.js';
import type { ReceiverCreateInput, ReceiverUpdateInput } from './receiver-inputs.js';
import { NOT_FAILING, receiverAudience, ReceiverEntity } from './receiver.entity.js';
import type { ReceiverDeletePayload, ReceiverPayload } from './receiver.js';
import { checkQuota, confine } from '../confine.js';
import { forgetClusterIn } from '../confinement.js';

const MAX_RECEIVERS_OF_OPERATOR = 50;

type Rows = Repository<ReceiverEntity>;
type Columns = Partial<ReceiverEntity>;

const DEFAULTS = {
  enabled: true,
  minimumSeverity: Severity.INFO,
  clusterSelector: null,
  filter: {},
  dropped: 0,
};

/** Creates, updates and deletes receivers. */
@Injectable()
@OwnsClusterData()
export class ReceiverEditor implements ClusterDataOwner {
  constructor(
    @InjectRepository(ReceiverEntity) private readonly rows: Rows,
    private readonly cipher: CredentialCipher,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  eraseCluster(clusterId: number): Promise<void> {
    return forgetClusterIn(this.rows.manager, 'receiver', clusterId);
  }

  create(input: ReceiverCreateInput, caller: Caller): Promise<ReceiverPayload> {
    return this.commit('Added a receiver', async (rows, errors) => {
      checkQuota(caller, await rows.find(), MAX_RECEIVERS_OF_OPERATOR, 'receivers', errors.at('input'));
      return this.insertRow(rows, input, errors.at('input'), caller);
    });
  }

  update(id: string, input: ReceiverUpdateInput, caller: Caller): Promise<ReceiverPayload> {
    return this.commit('Updated a receiver', async (rows, errors) => {
      const row = await lockRow(rows, id, caller, errors);
      return row && this.updateRow(rows, row, input, errors.at('input'), caller);
    });
  }

  async delete(id: string, caller: Caller): Promise<ReceiverDeletePayload> {
    const { receiver, userErrors } = await this.commit('Deleted a receiver', async (rows, errors) => {
      const row = await lockRow(rows, id, caller, errors);
      if (row) await deleteRow(rows, row);
      return row;
    });
    return { deletedId: receiver?.id ?? null, userErrors };
  }

  /**
   * The transaction of `rows` must hold the receivers' lock. Returns null after adding an error. The configuration file
   * gives no `caller`, and its receivers are not confined.
   */
  async insertRow(
    rows: Rows,
    input: ReceiverCreateInput,
    errors: InputErrors,
    caller?: Caller,
  ): Promise<ReceiverEntity | null> {
    const columns = await nonTargetColumns(rows, input, null, errors);
    columns.scope = caller ? confine(caller, { filter: columns.filter ?? {} }, null, errors) : null;
    columns.owner = caller && columns.scope ? identityOf(caller) : null;
    const target = mergeTarget(input, null, null, errors);
    return target && rows.save(rows.create({ ...DEFAULTS, ...columns, ...this.targetColumns(target) }));
  }

  /** Like `insertRow`, for a row that the transaction has locked too. */
  async updateRow(
    rows: Rows,
    row: ReceiverEntity,
    input: ReceiverUpdateInput,
    errors: InputErrors,
    caller?: Caller,
  ): Promise<ReceiverEntity | null> {
    for (const field of ['name', 'enabled', 'minimumSeverity'] as const) {
      if (input[field] === null) errors.at(field).add('cannot be cleared. Leave it out to keep it.');
    }
    const columns = await nonTargetColumns(rows, input, row, errors);
    const scope = caller ? confine(caller, { filter: columns.filter ?? row.filter }, row, errors) : null;
    if (!isDeepStrictEqual(scope, row.scope)) columns.scope = scope;
    if (!caller || !scope) columns.owner = null;
    // A new owner need not wait for the next retry.
    else if (typeof input.url === 'string')
      Object.assign(columns, { owner: identityOf(caller), retryAt: null });
    const stored = storedTarget(row, this.cipher);
    // A receiver whose address cannot be decrypted can still be renamed or disabled.
    const changesTarget = [input.kind, input.url, input.token, input.certificateAuthority].some(
      (value) => value !== undefined,
    );
    const target = changesTarget ? mergeTarget(input, row, stored, errors) : null;
    if (errors.found) return null;

    if (target && !isDeepStrictEqual(target, stored)) {
      Object.assign(columns, this.targetColumns(target));
      if (target.url !== stored?.url || target.kind !== row.kind) {
        columns.lastSuccessAt = null;
        await resetBacklog(rows.manager, row.id, this.clock.now());
        // The backlog may be from a time when the receiver had a wider scope, and other operators.
        if (scope) await holdBackUntold(rows.manager, row.id);
      }
    }
    if (columns.filter && !isDeepStrictEqual(columns.filter, row.filter))
      await holdBackUntold(rows.manager, row.id);
    if (columns.enabled === false) {
      Object.assign(columns, NOT_FAILING, NOT_LEASED);
      await discardBacklog(rows.manager, row.id);
    }
    if (Object.keys(columns).length > 0) await rows.update(row.id, columns);
    return Object.assign(row, columns);
  }

  /**
   * Returns the columns for a new target. They end the lease, so that the result of a request to the old target is not
   * recorded for the new one.
   */
  private targetColumns({ kind, url, token, certificateAuthority }: ReceiverTarget): Columns {
    const { origin } = new URL(url);
    const sealedAddress = this.cipher.seal({ url, token }, receiverAudience(origin));
    const hasToken = token !== null;
    return { kind, origin, sealedAddress, hasToken, certificateAuthority, ...NOT_FAILING, ...NOT_LEASED };
  }

  /**
   * Runs `write` under a lock shared by all replicas. `write` returns the row that it wrote, or null after adding an
   * error.
   */
  private async commit(
    event: string,
    write: (rows: Rows, errors: InputErrors) => Promise<ReceiverEntity | null>,
  ): Promise<ReceiverPayload> {
    const errors = new InputErrors();
    const row = await this.rows.manager.transaction('READ COMMITTED', async (manager) => {
      await takeLock(manager, LOCKS.receivers);
      await blockKeyRotation(manager, this.cipher);
      return write(manager.withRepository(this.rows), errors);
    });
    if (row) this.log.info({ receiverId: row.id, receiver: row.name }, event);
    return { receiver: row, userErrors: errors.all };
  }
}

/** Locks a receiver's row. This waits for rounds that are queuing notifications for it, and blocks later ones. */
async function lockRow(
  rows: Rows,
  id: string,
  caller: Caller,
  errors: InputErrors,
): Promise<ReceiverEntity | null> {
  const row = await findRow(rows, id, caller, errors);
  if (!row || refuseIfInConfigFile(row, errors.at('id'))) return null;
  return rows.findOne({ where: { id: row.id }, lock: { mode: 'pessimistic_write' } });
}

export async function deleteRow(rows: Rows, { id }: ReceiverEntity): Promise<void> {
  await discardBacklog(rows.manager, id);
  await rows.delete(id);
}

/** Returns the columns that do not affect where messages go. */
export async function nonTargetColumns(
  rows: Pick<Rows, 'findOneBy'>,
  { name, enabled, minimumSeverity, filter, ...input }: Readonly<ReceiverUpdateInput>,
  row: ReceiverEntity | null,
  errors: InputErrors,
): Promise<Columns> {
  const clusterSelector = readOptional(input.clusterSelector, errors.at('clusterSelector'), parseSelector);
  return {
    ...(typeof name === 'string' && (await nameColumns(rows, normalizeName(name), row, errors.at('name')))),
    ...(typeof enabled === 'boolean' && { enabled }),
    ...(minimumSeverity && { minimumSeverity }),
    ...(clusterSelector !== undefined && { clusterSelector }),
    ...(filter !== undefined && { filter: normalizeFilter(filter, undefined, errors.at('filter')) }),
  };
}

async function nameColumns(
  rows: Pick<Rows, 'findOneBy'>,
  name: string,
  row: ReceiverEntity | null,
  errors: InputErrors,
): Promise<Columns> {
  const problem = nameProblem(name);
  if (problem) {
    errors.add(problem);
    return {};
  }
  const other = await rows.findOneBy({ nameKey: nameKey(name) });
  if (other && other.id !== row?.id) {
    errors.add(`is taken by the receiver "${other.name}".`, UserErrorCode.NAME_TAKEN);
  }
  return { name, nameKey: nameKey(name) };
}
