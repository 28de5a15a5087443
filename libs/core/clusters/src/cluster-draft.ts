import { isDeepStrictEqual } from 'node:util';
import type { Repository } from 'typeorm';
import { nameKey, nameProblem, normalizeName, UserErrorCode, type InputErrors } from '#platform/api';
import type { CredentialCipher } from '#platform/secrets';
import type { ClusterUpdateInput, ConnectionInput } from './cluster-inputs.js';
import type { ClusterEntity } from './cluster.entity.js';
import { FileConnection } from './file-connection/file-connection.js';
import { mergeLabels } from './input/labels.js';
import { mergeConnection } from './input/merge-connection.js';
import { isRelayed, relayChange, wantsRelay } from './relay/relay-setup.js';
import { columnsOfFile, columnsOfSetup, setupOfRow } from './stored-setup.js';

export type Columns = Partial<ClusterEntity>;

/** Only the configuration file can give a FileConnection. */
export type DraftInput = Omit<ClusterUpdateInput, 'connection'> & {
  connection?: ConnectionInput | FileConnection | null;
};

/** Validates an input, and computes the columns that it changes in `row`, which is null for a new cluster. */
export class ClusterDraft {
  /** The token that `columnsFor` generated for a new relay. */
  newRelayToken: string | undefined;

  constructor(
    private readonly rows: Repository<ClusterEntity>,
    private readonly cipher: CredentialCipher,
    private readonly row: ClusterEntity | null,
    private readonly errors: InputErrors,
  ) {}

  async columnsFor(input: Readonly<DraftInput>): Promise<Columns> {
    for (const field of ['name', 'connection', 'enabled', 'captureLogs', 'cadvisor'] as const) {
      if (input[field] === null) this.errors.at(field).add('cannot be cleared. Leave it out to keep it.');
    }
    const { name, connection, enabled, captureLogs, cadvisor } = input;
    const nameChanges = typeof name === 'string' && (await this.nameColumns(normalizeName(name)));
    const connectionChanges = connection && (await this.connectionColumns(connection));
    const labels = mergeLabels(input, this.row?.labels ?? {}, this.errors);
    return {
      ...nameChanges,
      ...connectionChanges,
      ...(labels && { labels }),
      ...(typeof enabled === 'boolean' && { enabled }),
      ...(typeof captureLogs === 'boolean' && { captureLogs }),
      ...(cadvisor && { cadvisor }),
      ...(input.acceptRebuiltCluster && { uid: null, connectionVersion: this.nextVersion }),
    };
  }

  private get nextVersion(): number {
    return (this.row?.connectionVersion ?? 0) + 1;
  }

  private async nameColumns(name: string): Promise<Columns> {
    const errors = this.errors.at('name');
    const problem = nameProblem(name);
    if (problem) {
      errors.add(problem);
      return {};
    }
    const columns = { name, nameKey: nameKey(name) };
    const other = await this.findOtherCluster({ nameKey: columns.nameKey });
    if (other) errors.add(`is taken by the cluster "${other.name}".`, UserErrorCode.NAME_TAKEN);
    return columns;
  }

  private async connectionColumns(input: ConnectionInput | FileConnection): Promise<Columns> {
    if (input instanceof FileConnection) return this.fileColumns(input);
    if (wantsRelay(input, this.row)) return this.relayColumns(input);
    const stored = this.row && setupOfRow(this.row, this.cipher);
    const { setup, server } = mergeConnection(input, stored, this.errors.at('connection'));
    if (server) await this.requireFreeServer(server.url, server.errors);
    // Sending the same connection again must not restart collection.
    if (!setup || isDeepStrictEqual(setup, stored)) return {};
    return { ...columnsOfSetup(setup, this.cipher), connectionVersion: this.nextVersion };
  }

  private async relayColumns(input: ConnectionInput): Promise<Columns> {
    const { row } = this;
    const errors = this.errors.at('connection');
    const { columns, newToken } = relayChange(input, row, errors);
    this.newRelayToken = newToken;
    const { relayTokenHash, source } = columns;
    const other = relayTokenHash && (await this.findOtherCluster({ relayTokenHash }));
    if (other) errors.at('relayToken').add(`is also the token of "${other.name}". Each relay needs its own.`);
    if (!row || !isRelayed(row) || row.source !== source)
      return { ...columns, connectionVersion: this.nextVersion };
    return relayTokenHash && relayTokenHash !== row.relayTokenHash ? { relayTokenHash } : {};
  }

  private async fileColumns(connection: FileConnection): Promise<Columns> {
    await this.requireFreeServer(connection.endpoint.server, this.errors.at('connection').at('server'));
    const columns = columnsOfFile(connection);
    const isSame = Object.entries(columns).every(
      ([name, value]) => this.row?.[name as keyof typeof columns] === value,
    );
    return isSame ? {} : { ...columns, connectionVersion: this.nextVersion };
  }

  private async requireFreeServer(server: string, errors: InputErrors): Promise<void> {
    const other = await this.findOtherCluster({ server });
    if (other) errors.add(`is already registered, as "${other.name}".`, UserErrorCode.SERVER_TAKEN);
  }

  private async findOtherCluster(
    where: { nameKey: string } | { server: string } | { relayTokenHash: string },
  ): Promise<ClusterEntity | null> {
    const found = await this.rows.findOneBy(where);
    return found?.id === this.row?.id ? null : found;
  }
}
