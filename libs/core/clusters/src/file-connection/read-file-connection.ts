import { resolve } from 'node:path';
import type { InputErrors } from '#platform/api';
import { DEFAULT_SOURCE } from '#platform/common';
import {
  ContextError,
  readContext,
  readKubeconfigFile,
  readNamedFile,
  usesPlugin,
  type KubeContext,
} from '#platform/kubernetes';
import { isFilled, parseField, TEXT_FIELDS, type ConnectionFields } from '../input/connection-fields.js';
import { chooseContext } from '../input/kubeconfig-context.js';
import { kubeconfigKey } from '../input/kubeconfig.js';
import { mergeConnection, mergeEndpoint, mergeKubeletCa } from '../input/merge-connection.js';
import { mergeCredentials } from '../input/merge-credentials.js';
import { proxyLogin } from '../input/proxy-login.js';
import { overrideKubeconfig } from '../input/read-connection-input.js';
import {
  FILE_FIELDS,
  FileConnection,
  type FileConnectionInput,
  type FileContents,
} from './file-connection.js';

const INLINE_FIELDS = ['token', 'clientCertificate', 'clientKey', 'certificateAuthority'] as const;

function attempt<Value>(errors: InputErrors, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ContextError)) throw error;
    errors.addMessage(error.message);
    return undefined;
  }
}

function readSeparateFiles(
  input: FileConnectionInput,
  folder: string,
  errors: InputErrors,
): FileContents | undefined {
  const errorsBefore = errors.all.length;
  const inline = { ...input };
  for (const field of INLINE_FIELDS) {
    const fileField = `${field}File` as const;
    const path = input[fileField];
    if (!path) continue;
    const fileErrors = errors.at(fileField);
    if (isFilled(input[field]))
      fileErrors.add(`cannot be given together with ${field}. Give one or the other.`);
    const text = attempt(fileErrors, () => readNamedFile(fileField, path, folder, 'utf8'));
    if (text !== undefined && parseField(field, text, fileErrors) === null)
      fileErrors.add('names an empty file.');
    inline[field] = text;
  }
  return errors.all.length > errorsBefore ? undefined : mergeConnection(inline, null, errors).setup;
}

function readChosenContext(path: string, name: string | null, errors: InputErrors): KubeContext | undefined {
  const fileErrors = errors.at('kubeconfigFile');
  const file = attempt(fileErrors, () => readKubeconfigFile(path));
  if (!file) return undefined;
  if (file.contexts.length === 0) {
    fileErrors.add('has no contexts. It needs one that names a cluster and a user.');
    return undefined;
  }
  const chosen = errors.at('context').attempt(() => chooseContext(file, name));
  const context = chosen === undefined ? undefined : attempt(fileErrors, () => readContext([file], chosen));
  // The client library runs these providers' programs synchronously, with all of kubetide's environment.
  if (context?.user['auth-provider'] && !context.user.exec && usesPlugin(context)) {
    fileErrors.add(
      'uses auth-provider, which cannot run unattended. Use an exec login plugin, such as kubelogin.',
    );
    return undefined;
  }
  return context;
}

function fieldsOfContext(context: KubeContext, errors: InputErrors): ConnectionFields {
  const { server, certificateAuthority, cluster, credentials } = context;
  const values = {
    server,
    certificateAuthority,
    tlsServerName: cluster['tls-server-name'],
    proxyUrl: cluster['proxy-url'],
    ...credentials,
  };
  const fields: ConnectionFields = {
    errorsOf: (field) => errors.about(`The kubeconfig's ${kubeconfigKey(field)}`),
    insecureSkipTlsVerify: Boolean(cluster['insecure-skip-tls-verify']),
  };
  for (const field of TEXT_FIELDS) fields[field] = parseField(field, values[field], fields.errorsOf(field));
  return fields;
}

function readFromKubeconfig(
  path: string,
  input: FileConnectionInput,
  errors: InputErrors,
): FileContents | undefined {
  for (const field of [...FILE_FIELDS, 'kubeconfig'] as const) {
    if (field !== 'kubeconfigFile' && input[field])
      errors.at(field).add('cannot be given together with kubeconfigFile. Give one or the other.');
  }
  const context = readChosenContext(path, input.context || null, errors);
  const fields = overrideKubeconfig(
    input,
    errors,
    () => context && fieldsOfContext(context, errors.at('kubeconfigFile')),
  );
  if (!context || !fields) return undefined;
  const endpoint = mergeEndpoint(fields, mergeKubeletCa(input, undefined, errors), undefined);
  const credentials = usesPlugin(context) ? {} : mergeCredentials(fields, {}, null);
  if (!endpoint || !credentials) return undefined;
  return {
    endpoint,
    source: input.source ?? DEFAULT_SOURCE,
    credentials: { ...credentials, ...proxyLogin(fields.proxyUrl, null) },
    context,
  };
}

/** Validates a connection and reads the files that it names, from `folder` if they are relative. It runs no program. */
export function readFileConnection(
  input: FileConnectionInput,
  folder: string,
  errors: InputErrors,
): FileConnection | undefined {
  const errorsBefore = errors.all.length;
  const contents = input.kubeconfigFile
    ? readFromKubeconfig(resolve(folder, input.kubeconfigFile), input, errors)
    : readSeparateFiles(input, folder, errors);
  return contents && errors.all.length === errorsBefore
    ? new FileConnection(input, folder, contents)
    : undefined;
}
