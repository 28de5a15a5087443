import { omit } from 'es-toolkit';
import { namesCredentialFiles, readFileConnection, type FileClusterInput } from '#core/clusters';
import type { InputErrors } from '#platform/api';
import type { WrittenConnection } from './file-schema.js';
import type { NamedFiles } from './named-files.js';

interface ReadConnection {
  /** Undefined for the cluster that kubetide runs in, and if there are errors. */
  connection?: FileClusterInput['connection'];
  /** The value that no other cluster may have, and the field that gives it. */
  identity?: { field: string; value: string };
}

const CREDENTIAL_FILES = ['tokenFile', 'clientCertificateFile', 'clientKeyFile'] as const;

function refuseOthers(
  written: WrittenConnection,
  kind: string,
  allowed: string[],
  errors: InputErrors,
): void {
  for (const field of Object.keys(written)) {
    if (field !== kind && !allowed.includes(field))
      errors.at(field).add(`cannot be given together with ${kind}.`);
  }
}

function readRelay(written: WrittenConnection, files: NamedFiles, errors: InputErrors): ReadConnection {
  refuseOthers(written, 'relay', ['relayTokenFile', 'source'], errors);
  if (!written.relayTokenFile) errors.at('relayTokenFile').add('is needed with relay.');
  const relayToken = files.textOf(written, 'relayToken', errors)?.trim();
  if (!relayToken) return {};
  return {
    connection: { relay: true, relayToken, source: written.source ?? null },
    identity: { field: 'relayTokenFile', value: relayToken },
  };
}

/** Reads the files that a connection names. It runs no program. */
export function readConnection(
  written: WrittenConnection,
  files: NamedFiles,
  errors: InputErrors,
): ReadConnection {
  if (written.inCluster) {
    refuseOthers(written, 'inCluster', [], errors);
    return { identity: { field: 'inCluster', value: '' } };
  }
  if (written.relay) return readRelay(written, files, errors);
  if (written.relayTokenFile) errors.at('relayTokenFile').add('can be used only with relay: true.');

  const input = {
    ...omit(written, [
      'inCluster',
      'relay',
      'relayTokenFile',
      'proxyUrlFile',
      'kubeletCertificateAuthorityFile',
    ]),
    proxyUrl: files.textOf(written, 'proxyUrl', errors),
    kubeletCertificateAuthority: files.textOf(written, 'kubeletCertificateAuthority', errors),
  };
  if (!namesCredentialFiles(omit(input, ['certificateAuthorityFile']))) {
    errors.add('needs tokenFile, clientKeyFile, kubeconfigFile, relay or inCluster.');
    return {};
  }
  for (const name of [written.kubeconfigFile, written.certificateAuthorityFile]) if (name) files.watch(name);
  const connection = readFileConnection(input, files.folder, errors);
  if (connection) return { connection, identity: { field: 'server', value: connection.endpoint.server } };

  // Valid credentials are read again whenever they are needed, so their frequent renewal need not reload the file.
  for (const field of CREDENTIAL_FILES) if (written[field]) files.watch(written[field]);
  return {};
}
