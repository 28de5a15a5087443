import { z } from 'zod';
import type { InputErrors } from '#platform/api';
import {
  INVALID,
  parseField,
  TEXT_FIELDS,
  type ConnectionFields,
  type FieldValue,
  type TextField,
} from './connection-fields.js';
import { chooseContext, sectionsOf } from './kubeconfig-context.js';
import { parseKubeconfigDocument } from './kubeconfig-document.js';
import { isSet, refuseUnsupported } from './kubeconfig-refusals.js';

/** Only these keys and insecure-skip-tls-verify are ever copied from a kubeconfig. */
const ALLOWED: Record<TextField, [section: 'cluster' | 'user', key: string]> = {
  server: ['cluster', 'server'],
  certificateAuthority: ['cluster', 'certificate-authority-data'],
  tlsServerName: ['cluster', 'tls-server-name'],
  proxyUrl: ['cluster', 'proxy-url'],
  token: ['user', 'token'],
  clientCertificate: ['user', 'client-certificate-data'],
  clientKey: ['user', 'client-key-data'],
};

export const kubeconfigKey = (field: TextField): string => ALLOWED[field][1];

// kubectl reads YAML 1.1, in which yes and on are true.
const flag = z.union([z.boolean(), z.stringbool()]);

function readText(field: TextField, value: unknown, errors: InputErrors): FieldValue {
  if (!isSet(value)) return null;
  if (typeof value === 'string') return parseField(field, value, errors);
  errors.add('must be text. Put it in quotes.');
  return INVALID;
}

function readFlag(value: unknown, errors: InputErrors): boolean {
  if (!isSet(value)) return false;
  const { success, data = false } = flag.safeParse(value);
  if (!success) errors.add('must be true or false.');
  return data;
}

/**
 * Reads a whole connection from one context, and clears the fields that the context lacks. Returns undefined if the
 * context cannot be read. The Kubernetes client's loader is not used, because it reads the files that a kubeconfig
 * names.
 */
export function readKubeconfig(
  text: string,
  context: string | null,
  connectionErrors: InputErrors,
): ConnectionFields | undefined {
  const errors = connectionErrors.at('kubeconfig');
  const document = errors.attempt(() => parseKubeconfigDocument(text));
  if (!document) return undefined;
  if (document.contexts.length === 0) {
    errors.add('has no contexts. It needs one that names a cluster and a user.');
    return undefined;
  }
  const chosen = connectionErrors.at('context').attempt(() => chooseContext(document, context));
  const sections = chosen === undefined ? undefined : errors.attempt(() => sectionsOf(document, chosen));
  if (!sections) return undefined;

  const refused = refuseUnsupported(sections.cluster, sections.user, errors);
  const errorsOfKey = (key: string): InputErrors => errors.about(`The kubeconfig's ${key}`);
  const skipKey = 'insecure-skip-tls-verify';
  const fields: ConnectionFields = {
    errorsOf: (field) => errorsOfKey(kubeconfigKey(field)),
    insecureSkipTlsVerify: readFlag(sections.cluster[skipKey], errorsOfKey(skipKey)),
  };
  for (const field of TEXT_FIELDS) {
    const [section, key] = ALLOWED[field];
    const value = readText(field, sections[section][key], errorsOfKey(key));
    // Credentials of an unsupported kind must not also be reported as missing.
    fields[field] = refused && section === 'user' ? (value ?? INVALID) : value;
  }
  return fields;
}
