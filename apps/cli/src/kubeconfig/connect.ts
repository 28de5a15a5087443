import { decodePem, KubeClient, logIn, type KubeContext } from '#platform/kubernetes';
import type { Host } from '../host.js';

/**
 * Connects to the cluster with the operator's credentials. A login plugin may prompt, so nothing else may be using the
 * terminal.
 */
export async function connect(context: KubeContext, { env, stdin }: Host): Promise<KubeClient> {
  const { server, certificateAuthority, cluster } = context;
  // Despite its type, isTTY is undefined for a pipe.
  const { isTTY = false } = stdin as { isTTY?: boolean };
  return new KubeClient({
    server,
    certificateAuthority: decodePem(certificateAuthority),
    tlsServerName: cluster['tls-server-name'],
    insecureSkipTlsVerify: Boolean(cluster['insecure-skip-tls-verify']),
    proxyUrl: cluster['proxy-url'],
    ...(await logIn(context, { env, person: { hasTerminal: isTTY } })),
  });
}
