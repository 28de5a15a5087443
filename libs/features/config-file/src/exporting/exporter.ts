import { Injectable } from '@nestjs/common';
import { sortBy } from 'es-toolkit';
import { DataSource, IsNull, type EntityManager } from 'typeorm';
import { stringify } from 'yaml';
import { ClusterEntity } from '#core/clusters';
import { AlertRule } from '#features/alerting';
import { RoleBindings } from '#features/auth';
import { ReceiverEntity } from '#features/notifications';
import { PriceEntity } from '#features/prices';
import { nameKey, normalizeName } from '#platform/api';
import { CredentialCipher } from '#platform/secrets';
import { FileRecords } from '../applying/file-records.js';
import { BUILT_IN_RULES } from '../built-in-rules.js';
import type { Section } from '../reading/file-schema.js';
import { clusterEntry, priceEntry, receiverEntry, ruleEntry } from './entries.js';

const HEADER = `# A kubetide configuration file. It holds no secrets: create each file that a field such as tokenFile names.
# Then run \`kubetide config check\` on it.
`;

const byName = <Row extends { nameKey: string }>(rows: Row[]): Row[] => sortBy(rows, ['nameKey']);

function entryOf<Entry extends { name: string }>(
  entries: Entry[],
  row: { nameKey: string },
): Entry | undefined {
  return entries.find(({ name }) => nameKey(normalizeName(name)) === row.nameKey);
}

/** Writes the present state as a configuration file. The same state always gives the same text. */
@Injectable()
export class ConfigExporter {
  constructor(
    private readonly dataSource: DataSource,
    private readonly records: FileRecords,
    private readonly bindings: RoleBindings,
    private readonly cipher: CredentialCipher,
  ) {}

  async toYaml(): Promise<string> {
    const document = await this.dataSource.transaction('REPEATABLE READ', (manager) => this.read(manager));
    // Helm reads YAML 1.1, in which text such as OFF needs quotes.
    const text = stringify(document, { lineWidth: 0, aliasDuplicateObjects: false, compat: 'yaml-1.1' });
    // The library puts text with these control characters in double quotes, but does not escape them.
    return HEADER + text.replace(/[\x7f-\x9f]/g, (character) => `\\x${character.charCodeAt(0).toString(16)}`);
  }

  private async read(manager: EntityManager): Promise<Record<Section, unknown[]>> {
    const written = this.records.entriesOf(await this.records.applied(manager));
    const clusters = byName(await manager.find(ClusterEntity));
    // What an operator made is limited to their namespaces, and an entry in the file would not be.
    const rules = byName(await manager.findBy(AlertRule, { scope: IsNull() }));
    const receivers = byName(await manager.findBy(ReceiverEntity, { scope: IsNull() }));
    const names = new Map<number | null, string>(clusters.map(({ id, name }) => [id, name]));
    // The prices of a deleted cluster remain until its history has been erased.
    const prices = (await manager.find(PriceEntity)).filter(
      ({ clusterId }) => clusterId === null || names.has(clusterId),
    );
    return {
      clusters: clusters.map((row) =>
        clusterEntry(row, {
          written: entryOf(written.clusters, row)?.connection,
          hasProxyLogin: Boolean(this.cipher.open(row.sealedCredentials, row.server)?.proxyUrl),
        }),
      ),
      alertRules: rules.map(ruleEntry),
      deletedBuiltInRules: BUILT_IN_RULES.filter(
        (name) => !rules.some((rule) => rule.nameKey === nameKey(name)),
      ),
      receivers: receivers.map((row) => receiverEntry(row, entryOf(written.receivers, row))),
      prices: sortBy(prices, [
        ({ clusterId }) => names.get(clusterId) ?? '',
        ({ nodeSelector }) => nodeSelector ?? '',
        ({ from }) => from.getTime(),
      ]).map((price) => priceEntry(price, names.get(price.clusterId))),
      roleBindings: await this.bindings.list(manager),
    };
  }
}
