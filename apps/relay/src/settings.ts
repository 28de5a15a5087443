import {
  certificatesIn,
  inClusterServerUrl,
  SERVICE_ACCOUNT_DIR,
  SOURCE_NAMES,
  type SourceName,
} from '#platform/common';
import {
  isLoopbackUrl,
  openServiceAccount,
  parseRelayUrl,
  RELAY_URL_RULE,
  relayTokenProblem,
  type ServiceAccountFiles,
} from '#platform/kubernetes/light';

export interface RelayFlags {
  url?: string;
  allowHttp?: boolean;
}

export interface RelaySettings {
  /** The kubetide server's URL, without a trailing slash. */
  url: string;
  token: string;
  /** PEM. It verifies the kubetide server. */
  serverCa?: string;
  /** The API server's URL, which may have a path. */
  apiServer: string;
  /** Returns the pod's current token and CA certificate. */
  serviceAccount: () => ServiceAccountFiles;
  kubeletCa?: string;
  /** If it is set, no other source is read. */
  source?: SourceName;
  logLevel: string;
}

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

/**
 * Returns the settings, or every problem with them. The server's own parser is not used, because its libraries would
 * take a tenth of the relay's memory.
 */
export function readSettings(flags: RelayFlags, environment: NodeJS.ProcessEnv): RelaySettings | string[] {
  const problems: string[] = [];
  const given = (name: string): string | undefined => environment[name]?.trim() || undefined;

  function certificates(name: string): string | undefined {
    const text = given(name);
    const pem = !text || text.includes('-----') ? text : Buffer.from(text, 'base64').toString();
    if (text && certificatesIn(pem ?? '').length === 0)
      problems.push(`${name} has no certificate in PEM form`);
    return pem;
  }

  const url = parseRelayUrl(flags.url ?? given('KUBETIDE_URL') ?? '');
  if (!url) problems.push(`--url ${RELAY_URL_RULE}`);
  else if (url.startsWith('http:') && !isLoopbackUrl(url) && !flags.allowHttp)
    problems.push('--url would send the token and all data without TLS. Use https://, or add --allow-http');

  const token = given('KUBETIDE_RELAY_TOKEN') ?? '';
  const tokenProblem = token
    ? relayTokenProblem(token)
    : 'is needed; `kubetide cluster add --relay` gives one';
  if (tokenProblem) problems.push(`KUBETIDE_RELAY_TOKEN ${tokenProblem}`);

  const apiServer = given('KUBETIDE_IN_CLUSTER_SERVER') ?? inClusterServerUrl(environment) ?? '';
  if (!apiServer) problems.push('KUBETIDE_IN_CLUSTER_SERVER is needed outside a pod');
  else if (!/^https:\/\//i.test(apiServer) || !URL.canParse(apiServer))
    problems.push('KUBETIDE_IN_CLUSTER_SERVER must be an https URL');

  const sourceText = given('KUBETIDE_IN_CLUSTER_SOURCE')?.toUpperCase().replaceAll('-', '_');
  const source = SOURCE_NAMES.find((name) => name === sourceText);
  if (sourceText && !source)
    problems.push('KUBETIDE_IN_CLUSTER_SOURCE must be API_PROXY, KUBELET or METRICS_API');

  const logLevel = given('KUBETIDE_LOG_LEVEL')?.toLowerCase() ?? 'info';
  if (!LOG_LEVELS.includes(logLevel))
    problems.push('KUBETIDE_LOG_LEVEL must be debug, info, warn, error or silent');

  const serverCa = certificates('KUBETIDE_RELAY_CA');
  const kubeletCa = certificates('KUBETIDE_IN_CLUSTER_KUBELET_CA');
  try {
    const serviceAccount = openServiceAccount(given('KUBETIDE_IN_CLUSTER_DIR') ?? SERVICE_ACCOUNT_DIR);
    if (!url || problems.length > 0) return problems;
    return { url, token, serverCa, apiServer, serviceAccount, kubeletCa, source, logLevel };
  } catch (error) {
    return [...problems, `The relay ${(error as Error).message}`];
  }
}
