import { uniq } from 'es-toolkit';
import pLimit from 'p-limit';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, Repository } from 'typeorm';
import { ClusterRegistry } from '#core/clusters';
import { InputErrors, nameKey, nameProblem, parseId, normalizeName, UserErrorCode } from '#platform/api';
import { Clock, DAY_MS } from '#platform/config';
import { entityColumns, LOCKS, readPrepared, SNAPSHOT_SQL, takeLock } from '#platform/database';
import { MAX_SCOPE_ITEMS, NAMESPACE } from '../rights.js';
import {
  ApiKey,
  ApiKeyRole,
  type ApiKeyCreatePayload,
  type ApiKeyInput,
  type ApiKeyPayload,
} from './api-key.js';
import { digestOf, newSecret } from './secret.js';

const MAX_KEYS = 10_000;
const MAX_LIFETIME_MS = 36_500 * DAY_MS;
const LAST_USED_RESOLUTION_MS = 60_000;

type FoundKey = ApiKey & { snapshot: string | null };

/** Creates, lists, looks up and revokes API keys. */
@Injectable()
export class ApiKeys {
  /**
   * Keys are checked before the request budget applies, so this keeps a flood of requests from using the database
   * connections that collection needs.
   */
  private readonly limitLookups = pLimit(2);

  constructor(
    @InjectRepository(ApiKey) private readonly keys: Repository<ApiKey>,
    private readonly registry: ClusterRegistry,
    private readonly clock: Clock,
  ) {}

  list(revoked: boolean): Promise<ApiKey[]> {
    return this.keys.find({
      where: revoked ? {} : { revokedAt: IsNull() },
      order: { id: 'DESC' },
      take: MAX_KEYS,
    });
  }

  /** Also fetches the database's snapshot, which often saves the request every other trip. */
  async findByDigest(digest: Buffer): Promise<FoundKey | undefined> {
    const { dataSource } = this.keys.manager;
    const text = `SELECT ${entityColumns(dataSource, ApiKey)}, ${SNAPSHOT_SQL} AS snapshot FROM api_key WHERE digest = $1`;
    return (await this.limitLookups(() => readPrepared<FoundKey>(dataSource, text, [digest])))[0];
  }

  findById(id: number): Promise<ApiKey | null> {
    return this.keys.findOneBy({ id });
  }

  /** Updates a key's `lastUsedAt`, at most once a minute. */
  async recordUse({ id, lastUsedAt }: ApiKey, now: number): Promise<void> {
    if (lastUsedAt && Math.abs(now - lastUsedAt.getTime()) < LAST_USED_RESOLUTION_MS) return;
    // A failure is ignored, so that keys still work for reading when the database's disk is full.
    await this.keys.update(id, { lastUsedAt: new Date(now) }).catch(() => undefined);
  }

  async create(input: ApiKeyInput): Promise<ApiKeyCreatePayload> {
    const errors = new InputErrors().at('input');
    const now = this.clock.now();
    const known = new Set((await this.registry.list()).map(({ id }) => id));
    const { secret, hint } = newSecret();
    const draft = {
      ...readPermissions(input, known, errors),
      expiresAt: readExpiry(input, now, errors),
      digest: digestOf(secret),
      hint,
      createdAt: new Date(now),
    };

    const apiKey = await this.keys.manager.transaction(async (transaction) => {
      await takeLock(transaction, LOCKS.apiKeys);
      const keys = transaction.withRepository(this.keys);
      if ((await keys.countBy({ revokedAt: IsNull() })) >= MAX_KEYS)
        errors.add(`would pass the limit of ${MAX_KEYS} keys.`);
      if (!errors.found && (await keys.existsBy({ nameKey: draft.nameKey, revokedAt: IsNull() }))) {
        errors
          .at('name')
          .add('belongs to another key. Choose another name, or revoke that key.', UserErrorCode.NAME_TAKEN);
      }
      return errors.found ? null : keys.save(keys.create(draft));
    });
    return { apiKey, secret: apiKey && secret, userErrors: errors.all };
  }

  /** Revokes a key. Revoking it again has no effect. */
  async revoke(text: string): Promise<ApiKeyPayload> {
    const errors = new InputErrors();
    const id = parseId(text) ?? 0;
    await this.keys.update({ id, revokedAt: IsNull() }, { revokedAt: new Date(this.clock.now()) });
    const apiKey = await this.keys.findOneBy({ id });
    if (!apiKey) errors.at('id').addNotFound('key');
    return { apiKey, userErrors: errors.all };
  }
}

function readPermissions(input: ApiKeyInput, knownClusters: ReadonlySet<number>, errors: InputErrors) {
  const name = normalizeName(input.name);
  const problem = nameProblem(name);
  if (problem) errors.at('name').add(problem);
  const role = input.role ?? ApiKeyRole.VIEWER;
  const isAdmin = role === ApiKeyRole.ADMIN;
  if (isAdmin && input.logs === false)
    errors.at('logs').add('cannot be withheld from an admin, who could make another key.');

  const readScope = <Item>(
    field: string,
    given: Item[] | undefined,
    isValid: (item: Item) => boolean,
    invalidMessage: string,
  ): Item[] | null => {
    if (!given) return null;
    if (isAdmin) errors.at(field).add('cannot limit an admin, who could make another key.');
    // If an empty list meant no limit, a mistake could grant access to everything.
    else if (given.length === 0) errors.at(field).add('must not be empty. Omit it to grant all.');
    else if (given.length > MAX_SCOPE_ITEMS) errors.at(field).add(`may list at most ${MAX_SCOPE_ITEMS}.`);
    else if (!given.every(isValid)) errors.at(field).add(invalidMessage);
    return uniq(given);
  };
  return {
    name,
    nameKey: nameKey(name),
    role,
    logs: input.logs ?? isAdmin,
    clusterIds: readScope(
      'clusterIds',
      input.clusterIds?.map((id) => parseId(id) ?? 0),
      (id) => knownClusters.has(id),
      'has an id that no cluster has.',
    ),
    namespaces: readScope(
      'namespaces',
      input.namespaces?.map((text) => text.trim()),
      (text) => NAMESPACE.test(text),
      'must be whole names of namespaces, one to an item, in lower case and without wildcards.',
    ),
  };
}

function readExpiry(
  { expiresAt = null, expiresIn = null }: ApiKeyInput,
  now: number,
  errors: InputErrors,
): Date | null {
  if (expiresAt === null && expiresIn === null) return null;
  const end = expiresAt ?? now + (expiresIn ?? 0);
  const given = errors.at(expiresAt === null ? 'expiresIn' : 'expiresAt');
  if (expiresAt !== null && expiresIn !== null) errors.add('takes only one of expiresAt and expiresIn.');
  else if (end <= now) given.add('must be in the future.');
  else if (end - now > MAX_LIFETIME_MS) given.add('may reach at most a hundred years ahead.');
  return new Date(end);
}
