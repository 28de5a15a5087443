import { CommandError } from '../command-error.js';
import type { ClusterOptions } from '../scope-options.js';
import type { ApiClient } from './api-client.js';
import {
  getCluster,
  listClusters,
  testConnection,
  type Cluster,
  type ConnectionInput,
  type ConnectionReport,
  type UserErrors,
} from './operations.js';

export const toCommandError = (errors: UserErrors): CommandError =>
  new CommandError(errors.map(({ message }) => message).join(' '));

export const isCollected = ({ collection: { state } }: Cluster): boolean =>
  state === 'HEALTHY' || state === 'DEGRADED';

export async function clusterNamed(api: ApiClient, name: string): Promise<Cluster> {
  const { cluster } = await api.run(getCluster, { name });
  if (!cluster) throw new CommandError(`No cluster is named "${name}". See \`kubetide cluster list\`.`);
  return cluster;
}

export async function chosenClusters(
  api: ApiClient,
  { cluster, clusterSelector }: ClusterOptions,
): Promise<Cluster[]> {
  if (cluster !== undefined) return [await clusterNamed(api, cluster)];
  return (await api.run(listClusters, { selector: clusterSelector })).clusters;
}

/** Returns the id of the cluster named by --cluster, if any. A fleet-wide query applies --cluster-selector itself. */
export async function chosenClusterId(
  api: ApiClient,
  { cluster }: ClusterOptions,
): Promise<string | undefined> {
  return cluster === undefined ? undefined : (await clusterNamed(api, cluster)).id;
}

/** Explains why `chosenClusters` found no cluster. */
export const whyNoCluster = ({ clusterSelector }: ClusterOptions): string =>
  clusterSelector ? 'No cluster matches.' : 'No cluster is registered. Run `kubetide cluster add`.';

export async function connectionReport(
  api: ApiClient,
  target: { id?: string; connection?: ConnectionInput },
): Promise<ConnectionReport> {
  const { result } = await api.run(testConnection, target);
  if (!result.report) throw toCommandError(result.userErrors);
  return result.report;
}

/** The last round's first problem, and how many more there are. */
export function firstProblem({ collection: { problems } }: Cluster): string | null {
  const [first] = problems;
  if (!first) return null;
  const more = problems.length > 1 ? ` (and ${problems.length - 1} more)` : '';
  return `${first.node === null ? '' : `Node ${first.node}: `}${first.message}${more}`;
}
