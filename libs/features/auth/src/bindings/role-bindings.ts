import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { chunk, isEqual, once } from 'es-toolkit';
import pLimit from 'p-limit';
import { merge, type Observable } from 'rxjs';
import { Repository, type EntityManager } from 'typeorm';
import { ClusterRegistry, type Cluster } from '#core/clusters';
import { nameKey, normalizeName, type Rights } from '#platform/api';
import { entityColumns, readPrepared } from '#platform/database';
import { matchesSelector, parseLabelSelector } from '#platform/kubernetes';
import { Broadcast } from '#platform/replicas';
import { ApiKeyRole } from '../keys/api-key.js';
import { toRights } from '../rights.js';
import type { RoleBindingSpec } from './binding-schema.js';
import { RoleBinding } from './role-binding.js';

const ROWS_PER_INSERT = 1000;

/** Only ASCII is folded, since other letters, such as the Kelvin sign, could make two addresses equal. */
const emailKey = (email: string): string => email.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

const toRow = (spec: RoleBindingSpec, position: number): RoleBinding => ({
  position,
  groups: spec.groups ?? [],
  emails: spec.emails?.map(emailKey) ?? [],
  role: spec.role,
  clusters: spec.clusters?.map(normalizeName) ?? null,
  clusterSelector: spec.clusterSelector ?? null,
  namespaces: spec.namespaces ?? null,
  logs: spec.logs ?? spec.role === ApiKeyRole.ADMIN,
});

const toSpec = (row: RoleBinding): RoleBindingSpec => ({
  ...(row.groups.length > 0 && { groups: row.groups }),
  ...(row.emails.length > 0 && { emails: row.emails }),
  role: row.role,
  ...(row.clusters && { clusters: row.clusters }),
  ...(row.clusterSelector !== null && { clusterSelector: row.clusterSelector }),
  ...(row.namespaces && { namespaces: row.namespaces }),
  ...(row.logs && row.role !== ApiKeyRole.ADMIN && { logs: true }),
});

/** Keeps the clusters that a binding covers. */
export function coveredBy({ clusters, clusterSelector }: RoleBinding, all: readonly Cluster[]): Cluster[] {
  const names = clusters && new Set(clusters.map(nameKey));
  const selector = parseLabelSelector(clusterSelector ?? '');
  return all.filter(
    ({ name, labelMap }) => (names?.has(nameKey(name)) ?? true) && matchesSelector(selector, labelMap),
  );
}

/** Stores the role bindings, and works out what they allow a person. */
@Injectable()
export class RoleBindings {
  /** Emits when someone's rights may have changed on any replica, because the bindings or a cluster did. */
  readonly changes: Observable<unknown>;
  /** Lookups come before the request budget, so they must leave database connections for collection. */
  private readonly limitLookups = pLimit(2);

  constructor(
    @InjectRepository(RoleBinding) private readonly bindings: Repository<RoleBinding>,
    private readonly registry: ClusterRegistry,
    private readonly broadcast: Broadcast,
  ) {
    this.changes = merge(broadcast.of('bindings-changed'), registry.changes);
  }

  rows(manager = this.bindings.manager): Promise<RoleBinding[]> {
    return manager.find(RoleBinding, { order: { position: 'ASC' } });
  }

  /** Returns the bindings as the configuration file would have them. */
  async list(manager?: EntityManager): Promise<RoleBindingSpec[]> {
    return (await this.rows(manager)).map(toSpec);
  }

  /** Every replica hears of the change when the transaction commits. */
  async replaceAll(transaction: EntityManager, specs: readonly RoleBindingSpec[]): Promise<void> {
    await transaction.query('LOCK TABLE role_binding IN EXCLUSIVE MODE');
    const rows = specs.map(toRow);
    if (isEqual(rows.map(toSpec), (await this.rows(transaction)).map(toSpec))) return;
    await transaction.query('DELETE FROM role_binding');
    for (const some of chunk(rows, ROWS_PER_INSERT)) await transaction.insert(RoleBinding, some);
    await this.broadcast.sendAtCommit(transaction, 'bindings-changed');
  }

  /**
   * Returns what a person may do, or null if no binding matches. `email` must be null unless it is verified. Nothing
   * is cached, so changes to bindings and to clusters' labels apply at once.
   */
  rightsOf(person: { groups: readonly string[]; email: string | null }): Promise<Rights | null> {
    const { dataSource } = this.bindings.manager;
    // PostgreSQL refuses text with a NUL, and no binding has one.
    const storable = (texts: readonly string[]) => texts.filter((text) => !text.includes('\0'));
    return this.limitLookups(async () => {
      const matching = await readPrepared<RoleBinding>(
        dataSource,
        `SELECT ${entityColumns(dataSource, RoleBinding)} FROM role_binding
         WHERE groups && $1::text[] OR emails && $2::text[] ORDER BY position`,
        [storable(person.groups), storable(person.email ? [emailKey(person.email)] : [])],
      );
      if (matching.length === 0) return null;
      const clusters = once(() => this.registry.list());
      const idsOf = async (binding: RoleBinding) =>
        (binding.clusters ?? binding.clusterSelector) === null
          ? null
          : coveredBy(binding, await clusters()).map(({ id }) => id);
      return toRights(
        await Promise.all(
          matching.map(async (binding) => Object.assign(binding, { clusterIds: await idsOf(binding) })),
        ),
      );
    });
  }
}
