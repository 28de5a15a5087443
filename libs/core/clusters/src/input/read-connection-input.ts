import type { InputErrors } from '#platform/api';
import { trimPasted } from '#platform/secrets';
import type { ConnectionInput } from '../cluster-inputs.js';
import { isFilled, parseField, TEXT_FIELDS, type ConnectionFields } from './connection-fields.js';
import { readKubeconfig } from './kubeconfig.js';

function readSeparateFields(input: ConnectionInput, errors: InputErrors): ConnectionFields {
  const fields: ConnectionFields = {
    errorsOf: (field) => errors.at(field),
    insecureSkipTlsVerify: input.insecureSkipTlsVerify,
  };
  for (const field of TEXT_FIELDS) fields[field] = parseField(field, input[field], errors.at(field));

  if (isFilled(input.context)) errors.at('context').add('can be used only with a kubeconfig.');
  if (fields.token && (fields.clientCertificate || fields.clientKey)) {
    errors.at('token').add('cannot be given together with a client certificate or key. Choose one.');
  }
  return fields;
}

/** The two TLS options and the proxy override the kubeconfig's, as kubectl's flags do. */
export function overrideKubeconfig(
  input: ConnectionInput,
  errors: InputErrors,
  read: () => ConnectionFields | undefined,
): ConnectionFields | undefined {
  for (const field of TEXT_FIELDS) {
    if (field !== 'tlsServerName' && field !== 'proxyUrl' && isFilled(input[field])) {
      errors.at(field).add('cannot be given together with a kubeconfig. Give one or the other.');
    }
  }
  const tlsServerName = parseField('tlsServerName', input.tlsServerName, errors.at('tlsServerName'));
  const proxyUrl = parseField('proxyUrl', input.proxyUrl, errors.at('proxyUrl'));
  const fields = read();
  if (!fields) return undefined;
  return {
    ...fields,
    tlsServerName: tlsServerName ?? fields.tlsServerName,
    // The proxy belongs to kubetide's network, so a kubeconfig without one keeps the stored one.
    proxyUrl: proxyUrl ?? fields.proxyUrl ?? proxyUrl,
    insecureSkipTlsVerify: input.insecureSkipTlsVerify ?? fields.insecureSkipTlsVerify,
  };
}

/**
 * Parses the input, from its kubeconfig or its separate fields. Returns undefined if an error prevents further checks.
 */
export function readConnectionInput(
  input: ConnectionInput,
  errors: InputErrors,
): ConnectionFields | undefined {
  const { kubeconfig, context } = input;
  if (isFilled(kubeconfig)) {
    const name = isFilled(context) ? trimPasted(context) : null;
    return overrideKubeconfig(input, errors, () => readKubeconfig(kubeconfig, name, errors));
  }
  if (typeof input.kubeconfig === 'string' && !TEXT_FIELDS.some((field) => isFilled(input[field]))) {
    errors.at('kubeconfig').add('is empty.');
    return undefined;
  }
  return readSeparateFields(input, errors);
}
