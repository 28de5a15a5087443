import type { RequestHeaders } from '../client/connection-pool.js';
import { ContextError } from './context-error.js';
import { decodePem, type KubeContext } from './context.js';
import { runLoginPlugin, type PluginCredentials, type PluginHost } from './login-plugin.js';
import type { UserSection } from './sections.js';

/** What authenticates a context's requests. */
export interface Login extends PluginCredentials {
  headers: RequestHeaders;
}

/** As in kubectl, a token or a key in the kubeconfig takes precedence over a plugin. */
export const usesPlugin = ({ user, credentials }: KubeContext): boolean =>
  Boolean(user.exec ?? user['auth-provider']) && !credentials.token && !credentials.clientKey;

/** The Kubernetes client is loaded only here, because it takes 45 MB. */
async function providerToken({ name, server, user }: KubeContext): Promise<string | undefined> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { name, server, skipTLSVerify: false },
    { name, authProvider: user['auth-provider'] },
  );
  const headers: Record<string, string | undefined> = {};
  await config.applyToHTTPSOptions({ headers }).catch(() => {
    // The original error is dropped, because its message may quote a token.
    throw new ContextError(
      "The kubeconfig's auth-provider gave no token. Sign in with kubectl, and try again.",
    );
  });
  return headers.Authorization?.replace(/^Bearer /, '');
}

function userHeaders(user: UserSection): RequestHeaders {
  const basic = Buffer.from(`${user.username ?? ''}:${user.password ?? ''}`).toString('base64');
  return {
    ...(user.username && { Authorization: `Basic ${basic}` }),
    ...(user.as && { 'impersonate-user': user.as }),
    ...(user['as-uid'] && { 'impersonate-uid': user['as-uid'] }),
    ...(user['as-groups'] && { 'impersonate-group': user['as-groups'] }),
  };
}

/** Gets a context's credentials, running its login plugin if it has one. Rejects with a ContextError. */
export async function logIn(context: KubeContext, host: PluginHost): Promise<Login> {
  const { user, credentials } = context;
  const headers = userHeaders(user);
  if (user.exec && usesPlugin(context))
    return { ...(await runLoginPlugin(user.exec, context, host)), headers };
  return {
    token: credentials.token ?? (user['auth-provider'] ? await providerToken(context) : undefined),
    clientCertificate: decodePem(credentials.clientCertificate),
    clientKey: decodePem(credentials.clientKey),
    headers,
  };
}
