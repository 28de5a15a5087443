import { pageWording } from '../../api/page-wording.js';
import type { Fault } from '../operations.js';
import type { ConnectionDraft, Label } from './draft.js';

const FIELDS = {
  kubeconfig: ['kubeconfig', 'context'],
  address: ['server', 'token', 'certificateAuthority', 'clientCertificate', 'clientKey'],
};

/** Such as token or labels.0.key, whether the fault is a save's or a test's. */
export const placeOf = ({ field }: Fault): string =>
  (field ?? []).filter((part) => part !== 'input' && part !== 'connection').join('.');

/** An update sends only the changed labels, and its faults count among those. This points them at the form's rows. */
export function atLabelRows(
  faults: readonly Fault[],
  rows: readonly Label[],
  sent: readonly Label[],
): Fault[] {
  return faults.map((fault) => {
    const [, list, index, part] = fault.field ?? [];
    if (list !== 'setLabels' || !part) return fault;
    const row = rows.findIndex((label) => label === sent[Number(index)]);
    return { ...fault, field: ['labels', String(row), part] };
  });
}

export function errorAt(faults: readonly Fault[], place: string): string | undefined {
  const messages = faults
    .filter((fault) => placeOf(fault) === place)
    .map(({ message }) => pageWording(message));
  return messages.join(' ') || undefined;
}

export function hasField(fault: Fault, { method, source }: ConnectionDraft): boolean {
  const shown = ['name', 'tlsServerName', ...FIELDS[method]];
  if (source === 'KUBELET') shown.push('kubeletCertificateAuthority');
  return shown.includes(placeOf(fault)) || /^labels\.\d+\./.test(placeOf(fault));
}

/** The server takes a blank kubeconfig for none, and would ask for an address instead. */
export function blankKubeconfig({ method, kubeconfig }: ConnectionDraft): Fault[] {
  return method === 'kubeconfig' && !kubeconfig.trim()
    ? [{ field: ['kubeconfig'], message: 'Paste a kubeconfig.' }]
    : [];
}
