import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { InputErrors } from '#platform/api';
import { Clock } from '#platform/config';
import { KubeClient, sources, type Connection } from '#platform/kubernetes';
import { CredentialCipher } from '#platform/secrets';
import { CadvisorMode } from '../cadvisor-mode.js';
import type { ConnectionInput } from '../cluster-inputs.js';
import { ClusterEntity } from '../cluster.entity.js';
import { UNREADABLE_CREDENTIALS } from '../credentials-error.js';
import { toConnection } from '../endpoint.js';
import { FileConnections } from '../file-connection/file-connections.js';
import { identityProblem } from '../identity.js';
import { mergeConnection, type StoredSetup } from '../input/merge-connection.js';
import { NOT_IN_CLUSTER, OwnCluster } from '../own-cluster/own-cluster.js';
import { findRow, setupOfRow } from '../stored-setup.js';
import type { ConnectionReport, ConnectionTestPayload } from './connection-report.js';
import { failed } from './test-context.js';
import { runChecks } from './run-checks.js';

const REQUEST_TIMEOUT_MS = 10_000;
// Many gateways stop waiting for kubetide's own reply after 30 s.
const TEST_TIMEOUT_MS = 25_000;

/** Runs connection tests. A test saves nothing, not even the cluster's UID. */
@Injectable()
export class ConnectionTester implements OnModuleDestroy {
  /** For each running test, a function that closes its connections. */
  private readonly closers = new Set<() => void>();

  constructor(
    @InjectRepository(ClusterEntity) private readonly rows: Repository<ClusterEntity>,
    private readonly cipher: CredentialCipher,
    private readonly own: OwnCluster,
    private readonly files: FileConnections,
    private readonly clock: Clock,
  ) {}

  async test(id: string | null, input: ConnectionInput | null): Promise<Readonly<ConnectionTestPayload>> {
    const errors = new InputErrors();
    if (id === null && input === null) errors.at('connection').add('or id is needed, or both.');
    const row = id === null ? null : await findRow(this.rows, id, errors);
    if (errors.found) return { report: null, userErrors: errors.all };

    const stored = row && setupOfRow(row, this.cipher);
    const setup = (input && mergeConnection(input, stored, errors.at('connection')).setup) ?? stored;
    if (!setup || errors.all.length > 0) return { report: null, userErrors: errors.all };
    return { report: await this.report(setup, row), userErrors: [] };
  }

  onModuleDestroy(): void {
    for (const close of this.closers) close();
  }

  private connectionOf({
    endpoint,
    source,
    credentials,
    isOwnCluster,
    isFromFile,
  }: StoredSetup): Connection | null {
    if (isOwnCluster) return this.own.connection();
    if (isFromFile) return this.files.connectionFor(endpoint.server, source);
    return credentials && toConnection(endpoint, credentials);
  }

  private async report(setup: StoredSetup, row: ClusterEntity | null): Promise<Readonly<ConnectionReport>> {
    const connection = this.connectionOf(setup);
    if (!connection) {
      const checks = [
        failed('Stored credentials', setup.isOwnCluster ? NOT_IN_CLUSTER : UNREADABLE_CREDENTIALS),
      ];
      return { ok: false, kubernetesVersion: null, allowedSources: null, duplicateOf: null, checks };
    }
    const client = new KubeClient(connection);
    const source = sources[setup.source].create(client);
    const close = (): void => {
      source.close();
      client.close();
    };
    this.closers.add(close);
    // Closing makes the open requests fail, so the checks end and report what they have found so far.
    const deadline = setTimeout(close, TEST_TIMEOUT_MS);
    try {
      const readsCadvisor = row?.cadvisor !== CadvisorMode.OFF;
      const context = {
        client,
        connection,
        source,
        readsCadvisor,
        timeoutMs: REQUEST_TIMEOUT_MS,
        now: this.clock.now(),
      };
      return await runChecks(context, setup.source, (uid) => identityProblem(this.rows, row, uid));
    } finally {
      clearTimeout(deadline);
      close();
      this.closers.delete(close);
    }
  }
}
