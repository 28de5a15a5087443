import { UserErrorCode, type InputErrors } from '#platform/api';
import type { Section } from './kubeconfig-context.js';

const USE_MANIFEST =
  'Apply clusterAccessManifest to the cluster, and register it with the token that this creates.';
const FLATTEN = '`kubectl config view --raw --minify --flatten` embeds the content instead.';

type Refusal = [keys: string[], reason: string];

const UNSUPPORTED_IN_CLUSTER: Refusal[] = [
  [['certificate-authority'], `kubetide reads no files. ${FLATTEN}`],
];

const UNSUPPORTED_IN_USER: Refusal[] = [
  [['exec'], `kubetide runs no programs. ${USE_MANIFEST}`],
  [['auth-provider'], `kubetide has no authentication plugins. ${USE_MANIFEST}`],
  [['client-certificate', 'client-key'], `kubetide reads no files. ${FLATTEN}`],
  [['tokenFile', 'token-file'], "kubetide reads no files. Put the file's content in token."],
  [['username', 'password'], `kubetide does not use basic authentication. ${USE_MANIFEST}`],
  [['as', 'as-uid', 'as-groups', 'as-user-extra'], `kubetide does not use impersonation. ${USE_MANIFEST}`],
];

/** Tools that generate kubeconfigs write unused keys as null, "", [] or {}. */
export function isSet(value: unknown): boolean {
  if (value === undefined || value === null || value === '') return false;
  return typeof value !== 'object' || Object.keys(value).length > 0;
}

function refuse(section: Section, refusals: Refusal[], errors: InputErrors): boolean {
  let refused = false;
  for (const [keys, reason] of refusals) {
    const used = keys.filter((key) => isSet(section[key]));
    if (used.length === 0) continue;
    errors.add(`uses ${used.join(' and ')}, but ${reason}`, UserErrorCode.UNSUPPORTED_CREDENTIALS);
    refused = true;
  }
  return refused;
}

/**
 * Adds an error for each unsupported setting, and returns whether there were any. Ignoring one would make kubetide
 * connect differently from kubectl.
 */
export function refuseUnsupported(cluster: Section, user: Section, errors: InputErrors): boolean {
  return [
    refuse(cluster, UNSUPPORTED_IN_CLUSTER, errors),
    refuse(user, UNSUPPORTED_IN_USER, errors),
  ].includes(true);
}
