import { InputErrors, nameProblem, normalizeName } from '#platform/api';
import { StartupError, type Settings } from '#platform/config';
import { openServiceAccount } from '#platform/kubernetes/light';
import { parseCertificates } from '#platform/secrets';
import { parseServer } from '../input/server-url.js';
import type { MetricSource } from '../metric-source.js';

/** The validated KUBETIDE_IN_CLUSTER settings, which describe the cluster that kubetide runs in. */
export interface OwnClusterSettings {
  name: string;
  server: string;
  source: MetricSource;
  kubeletCertificateAuthority: string | undefined;
  /** Returns the pod's current token and CA certificate. */
  latest: ReturnType<typeof openServiceAccount>;
}

/** Returns null if KUBETIDE_IN_CLUSTER is not set. Throws a StartupError if the settings cannot be used. */
export function readOwnClusterSettings(
  settings: Pick<Settings, keyof Settings & `inCluster${string}`>,
): OwnClusterSettings | null {
  const { inCluster, inClusterServer = '', inClusterKubeletCa, inClusterSource, inClusterDir } = settings;
  if (!inCluster) return null;

  const errors = new InputErrors();
  const name = normalizeName(inCluster);
  const problem = nameProblem(name);
  if (problem) errors.at('KUBETIDE_IN_CLUSTER').add(problem);
  const server = errors.at('KUBETIDE_IN_CLUSTER_SERVER').attempt(() => parseServer(inClusterServer));
  const kubeletCertificateAuthority =
    inClusterKubeletCa &&
    errors.at('KUBETIDE_IN_CLUSTER_KUBELET_CA').attempt(() => parseCertificates(inClusterKubeletCa));
  if (!server || errors.found) {
    const problems = errors.all.map(({ message }) => message);
    throw new StartupError(['These settings are not valid:', ...problems].join('\n  '));
  }
  try {
    return {
      name,
      server,
      source: inClusterSource,
      kubeletCertificateAuthority,
      latest: openServiceAccount(inClusterDir),
    };
  } catch (error) {
    throw new StartupError(`KUBETIDE_IN_CLUSTER ${(error as Error).message}`);
  }
}
