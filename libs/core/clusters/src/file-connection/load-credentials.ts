import { InputErrors, InvalidValueError } from '#platform/api';
import { ContextError, logIn, usesPlugin, type Connection } from '#platform/kubernetes';
import { keyPairProblem, parseCertificates, parsePrivateKey } from '#platform/secrets';
import { credentialsExpiry } from '../credentials.js';
import { toConnection } from '../endpoint.js';
import type { FileConnection, FileContents } from './file-connection.js';
import { readFileConnection } from './read-file-connection.js';

export interface LoadedCredentials {
  connection: Connection;
  /** In ms since the epoch, or Infinity if they state no expiry. */
  expiresAt: number;
  isFromPlugin: boolean;
}

function readAgain(file: FileConnection): FileContents {
  const errors = new InputErrors();
  const contents = readFileConnection(file.input(), file.folder, errors)?.contents();
  if (!contents) throw new ContextError(errors.all.map(({ message }) => message).join(' '));
  if (contents.endpoint.server !== file.endpoint.server)
    throw new ContextError('The kubeconfig now names another server.');
  return contents;
}

function isValidPair({ clientCertificate, clientKey }: Connection): boolean {
  if (!clientCertificate || !clientKey) return !clientCertificate && !clientKey;
  try {
    return !keyPairProblem(
      parseCertificates(clientCertificate, 'key'),
      parsePrivateKey(clientKey, 'certificate'),
    );
  } catch (error) {
    if (error instanceof InvalidValueError) return false;
    throw error;
  }
}

/** Reads the connection's files again, and runs its login plugin if it has one. Rejects with a ContextError. */
export async function loadCredentials(file: FileConnection, signal: AbortSignal): Promise<LoadedCredentials> {
  const { endpoint, credentials, context } = readAgain(file);
  const { expiresAt, ...login } = context ? await logIn(context, { env: process.env, signal }) : {};
  const connection = { ...login, ...toConnection(endpoint, credentials) };
  const isFromPlugin = context !== undefined && usesPlugin(context);
  if (isFromPlugin && !isValidPair(connection))
    throw new ContextError(
      'The login plugin printed a client certificate and key that cannot be used together.',
    );
  // The stated time may be later than the one in the token or certificate itself.
  const times = [expiresAt, credentialsExpiry(connection)].map((time) => time?.getTime() ?? Infinity);
  return { connection, expiresAt: Math.min(...times), isFromPlugin };
}
