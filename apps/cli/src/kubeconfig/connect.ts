import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import { serverNameOptions, trustContexts } from '#platform/common';
import { ConnectionPool, KubeClient, TlsDialer, type RequestHeaders } from '#platform/kubernetes';
import { CommandError } from '../command-error.js';
import type { Host } from '../host.js';
import type { KubeContext, Credentials } from './context.js';
import { runLoginPlugin } from './login-plugin.js';
import { proxyTunnel } from './proxy-tunnel.js';

async function openPool(
  { name, server, certificateAuthority, cluster, user }: KubeContext,
  credentials: Credentials,
): Promise<ConnectionPool> {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name,
      server,
      caData: certificateAuthority,
      skipTLSVerify: Boolean(cluster['insecure-skip-tls-verify']),
    },
    {
      name,
      token: credentials.token,
      certData: credentials.clientCertificate,
      keyData: credentials.clientKey,
      username: user.username,
      password: user.password,
      authProvider: user['auth-provider'],
    },
  );
  const headers: RequestHeaders = {};
  if (user.as) headers['impersonate-user'] = user.as;
  if (user['as-uid']) headers['impersonate-uid'] = user['as-uid'];
  if (user['as-groups']) headers['impersonate-group'] = user['as-groups'];

  const options: RequestOptions = { headers };
  await config.applyToHTTPSOptions(options).catch(() => {
    // The original error is dropped, because its message may quote a token.
    throw new CommandError(
      "The kubeconfig's auth-provider gave no token. Sign in with kubectl, and try again.",
    );
  });
  if (options.auth) headers.authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`;

  const { ca, cert, key, rejectUnauthorized = true } = options;
  const contexts = trustContexts(ca?.toString(), { cert, key });
  const tls = {
    rejectUnauthorized,
    ...serverNameOptions(cluster['tls-server-name'] ?? new URL(server).hostname),
  };
  const tunnel = cluster['proxy-url'] ? proxyTunnel(new URL(cluster['proxy-url'])) : undefined;
  return new ConnectionPool(new TlsDialer(new URL(server), contexts, tls, tunnel), headers);
}

/**
 * Connects to the cluster with the operator's credentials. A login plugin may prompt, so nothing else may be using the
 * terminal.
 */
export async function connect(context: KubeContext, host: Host): Promise<KubeClient> {
  const { exec } = context.user;
  const { token, clientKey } = context.credentials;
  // As in kubectl, inline credentials take precedence over a plugin.
  const credentials =
    exec && !token && !clientKey ? await runLoginPlugin(exec, context, host) : context.credentials;
  const pool = await openPool(context, credentials);
  return new KubeClient({ server: context.server, token: credentials.token }, () => pool);
}
