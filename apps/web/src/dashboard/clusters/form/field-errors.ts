import type { Label } from '../../forms/label-rows.js';
import type { UserError } from '../../forms/user-errors.js';
import type { ConnectionDraft } from './draft.js';

const LABEL_PATH = /^labels\.\d+\./;
const FIELDS_BY_METHOD = {
  kubeconfig: ['kubeconfig', 'context'],
  address: ['server', 'token', 'certificateAuthority', 'clientCertificate', 'clientKey'],
};

/** The API nests these fields under `connection`, but the form's draft is flat. */
export const flattenConnectionErrors = (userErrors: readonly UserError[] = []): UserError[] =>
  userErrors.map(({ field, message }) => ({
    field: field?.filter((part) => part !== 'connection') ?? null,
    message,
  }));

/** An update sends only the changed labels, and its errors index into that list. This maps them to the form's rows. */
export function mapLabelErrorsToRows(
  userErrors: readonly UserError[],
  rows: readonly Label[],
  sent: readonly Label[],
): UserError[] {
  return userErrors.map((error) => {
    const [, list, index, part] = error.field ?? [];
    if (list !== 'setLabels' || !part) return error;
    const row = rows.findIndex((label) => label === sent[Number(index)]);
    return { ...error, field: ['labels', String(row), part] };
  });
}

export function hasField(path: string, { method, source }: ConnectionDraft): boolean {
  if (method === 'relay') return path === 'name' || LABEL_PATH.test(path);
  const shown = ['name', 'proxyUrl', 'tlsServerName', ...FIELDS_BY_METHOD[method]];
  if (source === 'KUBELET') shown.push('kubeletCertificateAuthority');
  return shown.includes(path) || LABEL_PATH.test(path);
}

/** The server treats a blank kubeconfig as none, and would ask for a server URL instead. */
export function requireKubeconfig({ method, kubeconfig }: ConnectionDraft): UserError[] {
  return method === 'kubeconfig' && !kubeconfig.trim()
    ? [{ field: ['kubeconfig'], message: 'Paste a kubeconfig.' }]
    : [];
}
