import { DEFAULT_SOURCE } from '#platform/common';
import { readNamedFile, type KubeContext } from '#platform/kubernetes';
import type { ApiClient } from '../api/api-client.js';
import { toCommandError } from '../api/clusters.js';
import {
  createCluster,
  getCreateErrors,
  listClusters,
  updateCluster,
  type Cluster,
  type ConnectionInput,
  type Label,
} from '../api/operations.js';
import { CommandError } from '../command-error.js';
import type { AddOptions } from './add-options.js';
import { namesFor } from './names.js';

/** How a kubeconfig context will be registered in kubetide. */
export interface Registration {
  name: string;
  labels: Label[];
  cadvisor: AddOptions['cadvisor'];
  /** The connection, without credentials. */
  endpoint: ConnectionInput;
  /** The cluster that is already registered at this address, which will be updated. */
  existing?: Cluster;
}

const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Validates the name and labels on the server. Errors about credentials are ignored, because there are none yet. */
async function validate(api: ApiClient, { name, labels, endpoint, existing }: Registration): Promise<void> {
  const input = { name, labels, connection: { server: endpoint.server } };
  const { userErrors } = await api.run(getCreateErrors, { input });
  const errors = userErrors.filter(({ code, field }) =>
    code.endsWith('_TAKEN') ? !existing : !field?.includes('connection'),
  );
  if (errors.length === 0) return;
  const hint = errors.some(({ code }) => code === 'NAME_TAKEN') ? ' Choose another with --name.' : '';
  throw new CommandError(`It cannot be registered as "${name}": ${toCommandError(errors).message}${hint}`);
}

export async function planRegistration(
  api: ApiClient,
  context: KubeContext,
  options: AddOptions,
): Promise<Registration> {
  const { clusters } = await api.run(listClusters);
  const existing = clusters.find(({ server }) => server === context.server);
  if (existing && options.name !== undefined && !sameName(options.name, existing.name)) {
    throw new CommandError(`${context.server} is already registered, as "${existing.name}".`);
  }
  const isFree = (name: string): boolean => !clusters.some((cluster) => sameName(cluster.name, name));
  const given = options.label ?? [];
  const kept = existing?.labels.filter(({ key }) => !given.some((label) => label.key === key)) ?? [];

  const registration = {
    existing,
    name: existing?.name ?? options.name ?? namesFor(context.name).find(isFree) ?? context.name,
    labels: [...kept, ...given],
    cadvisor: options.cadvisor,
    endpoint: {
      server: context.server,
      source: options.source ?? existing?.source ?? DEFAULT_SOURCE,
      certificateAuthority: context.certificateAuthority ?? null,
      tlsServerName: context.cluster['tls-server-name'] ?? null,
      insecureSkipTlsVerify: Boolean(context.cluster['insecure-skip-tls-verify']),
      // A registered cluster keeps its proxy.
      proxyUrl: options.proxyUrl ?? (existing ? undefined : context.cluster['proxy-url']),
      kubeletCertificateAuthority:
        options.kubeletCa && readNamedFile('--kubelet-ca', options.kubeletCa, process.cwd()),
    },
  };
  await validate(api, registration);
  return registration;
}

export async function saveRegistration(
  api: ApiClient,
  { name, labels, cadvisor, existing }: Registration,
  connection: ConnectionInput,
): Promise<Cluster> {
  const { result } = existing
    ? await api.run(updateCluster, { id: existing.id, input: { labels, cadvisor, connection } })
    : await api.run(createCluster, { input: { name, labels, cadvisor, connection } });
  if (!result.cluster) throw toCommandError(result.userErrors);
  return result.cluster;
}
