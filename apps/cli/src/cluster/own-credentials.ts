import type { KubeContext, ContextCredentials } from '#platform/kubernetes';
import { CommandError } from '../command-error.js';

const INSTEAD = 'Leave out --use-my-credentials, and kubetide gets its own ServiceAccount.';

/** Returns the context's credentials, or throws if the server could not keep using them. */
export function ownCredentials({ user, credentials }: KubeContext): ContextCredentials {
  if (user.as)
    throw new CommandError(`This context impersonates another user, which the server cannot do. ${INSTEAD}`);
  if (credentials.token) return { token: credentials.token };
  if (credentials.clientCertificate) return credentials;
  const plugin = user.exec?.command ?? user['auth-provider']?.name;
  throw new CommandError(
    plugin
      ? `This context's credentials come from the login plugin ${plugin}. They expire, and the server cannot renew them. ${INSTEAD}`
      : `This context has neither a token nor a client certificate. ${INSTEAD}`,
  );
}
