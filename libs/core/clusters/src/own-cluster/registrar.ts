import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { nameKey } from '#platform/api';
import { Clock, Log } from '#platform/config';
import { KubeError } from '#platform/kubernetes';
import { CadvisorMode } from '../cadvisor-mode.js';
import { ClusterEditor } from '../cluster-editor.js';
import type { ClusterEntity } from '../cluster.entity.js';
import { AuthenticationKind } from '../credentials.js';
import { WITHOUT_RELAY } from '../relay/relay-setup.js';
import { isOwnCluster, OwnCluster } from './own-cluster.js';
import type { OwnClusterSettings } from './own-cluster-settings.js';

type Rows = Repository<ClusterEntity>;

/** The address and the kubelet CA are stored only for display. Any stored credentials are removed. */
const connectionColumns = ({ server, source, kubeletCertificateAuthority }: OwnClusterSettings) => ({
  server,
  source,
  kubeletCertificateAuthority: kubeletCertificateAuthority ?? null,
  authentication: AuthenticationKind.IN_CLUSTER,
  certificateAuthority: null,
  tlsServerName: null,
  proxyUrl: null,
  insecureSkipTlsVerify: false,
  sealedCredentials: null,
  credentialsExpireAt: null,
  ...WITHOUT_RELAY,
});

/**
 * Updates the connection to match the settings, and keeps the name, labels and `enabled`. Returns null if nothing
 * changed.
 */
async function syncConnection(
  rows: Rows,
  row: ClusterEntity,
  setup: OwnClusterSettings,
): Promise<ClusterEntity | null> {
  const columns = connectionColumns(setup);
  // Two clusters cannot have the same address.
  if (await rows.existsBy({ server: columns.server })) columns.server = row.server;
  if (Object.entries(columns).every(([name, value]) => row[name as keyof typeof columns] === value))
    return null;
  const changes = { ...columns, connectionVersion: row.connectionVersion + 1 };
  await rows.update(row.id, changes);
  return Object.assign(row, changes);
}

/** Registers the cluster that kubetide runs in, or updates its connection, before collection begins. */
@Injectable()
export class OwnClusterRegistrar implements OnModuleInit {
  constructor(
    private readonly own: OwnCluster,
    private readonly editor: ClusterEditor,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async onModuleInit(): Promise<void> {
    const { setup } = this.own;
    if (!setup) return;
    const found = await this.own.uid();
    const uid = found instanceof KubeError ? null : found;
    await this.editor.commit('Set up the cluster that kubetide runs in', (rows) =>
      this.write(rows, setup, uid),
    );
  }

  private async write(
    rows: Rows,
    setup: OwnClusterSettings,
    uid: string | null,
  ): Promise<ClusterEntity | null> {
    const all = await rows.find();
    const entry = all.find(isOwnCluster);
    if (entry) return syncConnection(rows, entry, setup);

    const sameName = all.find((row) => row.nameKey === nameKey(setup.name));
    const sameUid = all.find((row) => uid !== null && row.uid === uid);
    if (sameName && sameName === sameUid) return syncConnection(rows, sameName, setup);

    const conflict = sameUid ?? sameName ?? all.find(({ server }) => server === setup.server);
    if (!conflict) return this.create(rows, setup);
    // Startup continues, because the other clusters must be collected and the operator needs the API to fix this.
    this.log.warn(
      { cluster: conflict.name },
      conflict === sameUid
        ? "The cluster that kubetide runs in is already registered. To use the pod's ServiceAccount, set KUBETIDE_IN_CLUSTER to its name"
        : 'The cluster that kubetide runs in is not registered, because another entry has its name or address. Change the one that conflicts, and restart',
    );
    return null;
  }

  private create(rows: Rows, setup: OwnClusterSettings): Promise<ClusterEntity> {
    return rows.save(
      rows.create({
        ...connectionColumns(setup),
        name: setup.name,
        nameKey: nameKey(setup.name),
        labels: {},
        enabled: true,
        captureLogs: true,
        cadvisor: CadvisorMode.AUTO,
        connectionVersion: 1,
        createdAt: new Date(this.clock.now()),
      }),
    );
  }
}
