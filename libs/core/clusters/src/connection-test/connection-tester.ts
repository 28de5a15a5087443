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
import type { MetricSource } from '../metric-source.js';
import { NOT_IN_CLUSTER, OwnCluster } from '../own-cluster/own-cluster.js';
import { RELAY_NOT_SAVED } from '../relay/relay-problems.js';
import { isRelayed, relaySource, wantsRelay } from '../relay/relay-setup.js';
import { Relays } from '../relay/relays.js';
import { findRow, setupOfRow } from '../stored-setup.js';
import type { ConnectionReport, ConnectionTestPayload } from './connection-report.js';
import { failed, type Finding } from './test-context.js';
import { runChecks } from './run-checks.js';

const REQUEST_TIMEOUT_MS = 10_000;
// Many gateways stop waiting for kubetide's own reply after 30 s.
const TEST_TIMEOUT_MS = 25_000;

function failedReport(name: string, finding: Finding): Readonly<ConnectionReport> {
  const checks = [failed(name, finding)];
  return { ok: false, kubernetesVersion: null, allowedSources: null, duplicateOf: null, checks };
}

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
    private readonly relays: Relays,
    private readonly clock: Clock,
  ) {}

  async test(id: string | null, input: ConnectionInput | null): Promise<Readonly<ConnectionTestPayload>> {
    const errors = new InputErrors();
    if (id === null && input === null) errors.at('connection').add('or id is needed, or both.');
    const row = id === null ? null : await findRow(this.rows, id, errors);
    if (errors.found) return { report: null, userErrors: errors.all };

    if (wantsRelay(input, row)) return this.testRelay(input, row, errors);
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
    if (connection) return this.run(connection, setup.source, row);
    return failedReport('Stored credentials', setup.isOwnCluster ? NOT_IN_CLUSTER : UNREADABLE_CREDENTIALS);
  }

  private async testRelay(
    input: ConnectionInput | null,
    row: ClusterEntity | null,
    errors: InputErrors,
  ): Promise<Readonly<ConnectionTestPayload>> {
    const source = relaySource(input, row, errors.at('connection'));
    if (errors.all.length > 0) return { report: null, userErrors: errors.all };
    if (!row || !isRelayed(row)) return { report: failedReport('Relay', RELAY_NOT_SAVED), userErrors: [] };
    // Such a relay reads the kubelets through the API server, so it needs the permissions of that source.
    const isProxied = source === 'KUBELET' && this.relays.sourceOf(row.id) === 'API_PROXY';
    const report = await this.run(this.relays.connectionTo(row.id), isProxied ? 'API_PROXY' : source, row);
    return { report, userErrors: [] };
  }

  private async run(
    connection: Connection,
    sourceName: MetricSource,
    row: ClusterEntity | null,
  ): Promise<Readonly<ConnectionReport>> {
    const client = new KubeClient(connection);
    const source = sources[sourceName].create(client);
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
      return await runChecks(context, sourceName, (uid) => identityProblem(this.rows, row, uid));
    } finally {
      clearTimeout(deadline);
      close();
      this.closers.delete(close);
    }
  }
}
