import { changedFields } from '../../forms/changed-fields.js';
import { withoutBlankRows, type Label } from '../../forms/label-rows.js';
import type { ConnectionInput, CreateInput, MetricSource, SavedCluster, UpdateInput } from '../operations.js';

export type ConnectionMethod = 'kubeconfig' | 'address' | 'relay';

/** The connection fields of the form. They include credentials, so they are never kept outside the form's state. */
export interface ConnectionDraft {
  method: ConnectionMethod;
  source: MetricSource;
  kubeconfig: string;
  context: string;
  server: string;
  token: string;
  clientCertificate: string;
  clientKey: string;
  certificateAuthority: string;
  clearCa: boolean;
  kubeletCertificateAuthority: string;
  clearKubeletCa: boolean;
  proxyUrl: string;
  tlsServerName: string;
  insecureSkipTlsVerify: boolean;
}

export interface ClusterDraft extends ConnectionDraft {
  name: string;
  labels: Label[];
  captureLogs: boolean;
  cadvisor: SavedCluster['cadvisor'];
  acceptRebuiltCluster: boolean;
}

export const clusterDraftOf = (saved?: SavedCluster): ClusterDraft => ({
  name: saved?.name ?? '',
  labels: saved?.labels.map(({ key, value }) => ({ key, value })) ?? [],
  captureLogs: saved?.captureLogs ?? true,
  cadvisor: saved?.cadvisor ?? 'AUTO',
  acceptRebuiltCluster: false,
  method: saved ? (saved.relay ? 'relay' : 'address') : 'kubeconfig',
  source: saved?.source ?? 'API_PROXY',
  kubeconfig: '',
  context: '',
  server: saved && !saved.relay ? saved.server : '',
  token: '',
  clientCertificate: '',
  clientKey: '',
  certificateAuthority: '',
  clearCa: false,
  kubeletCertificateAuthority: '',
  clearKubeletCa: false,
  proxyUrl: saved?.proxyUrl ?? '',
  tlsServerName: saved?.tlsServerName ?? '',
  insecureSkipTlsVerify: saved?.insecureSkipTlsVerify ?? false,
});

/** Omits a blank field. An update keeps a field that is omitted, but clears one that is null or blank. */
const unlessBlank = (text: string): string | undefined => (text.trim() ? text : undefined);
const caInput = (text: string, clear: boolean): string | null | undefined =>
  unlessBlank(text) ?? (clear ? null : undefined);

/** Only the fields that the form shows are sent. */
export function connectionInput(draft: ConnectionDraft): ConnectionInput {
  const { source, server, proxyUrl, tlsServerName, insecureSkipTlsVerify } = draft;
  if (draft.method === 'relay') return { source, relay: true };
  const kubeletCertificateAuthority =
    source === 'KUBELET' ? caInput(draft.kubeletCertificateAuthority, draft.clearKubeletCa) : undefined;
  if (draft.method === 'kubeconfig') {
    return {
      source,
      kubeletCertificateAuthority,
      proxyUrl,
      kubeconfig: draft.kubeconfig,
      context: unlessBlank(draft.context),
      // Unless the user sets these two, they must not override the kubeconfig's values.
      tlsServerName: unlessBlank(tlsServerName),
      insecureSkipTlsVerify: insecureSkipTlsVerify || undefined,
    };
  }
  return {
    source,
    kubeletCertificateAuthority,
    server,
    proxyUrl,
    tlsServerName,
    insecureSkipTlsVerify,
    token: unlessBlank(draft.token),
    clientCertificate: unlessBlank(draft.clientCertificate),
    clientKey: unlessBlank(draft.clientKey),
    certificateAuthority: caInput(draft.certificateAuthority, draft.clearCa),
  };
}

export const withoutBlankLabels = (draft: ClusterDraft): ClusterDraft => ({
  ...draft,
  labels: withoutBlankRows(draft.labels),
});

export const createInput = (draft: ClusterDraft): CreateInput => ({
  name: draft.name,
  labels: draft.labels,
  captureLogs: draft.captureLogs,
  cadvisor: draft.cadvisor,
  connection: connectionInput(draft),
});

/**
 * The edited connection fields, or undefined if there are none, so that a cluster whose credentials are lost can
 * still be renamed.
 */
export function connectionChanges(draft: ConnectionDraft, saved: SavedCluster): ConnectionInput | undefined {
  if (Boolean(saved.relay) !== (draft.method === 'relay')) return { relay: false, ...connectionInput(draft) };
  const opened = connectionInput(clusterDraftOf(saved));
  // A kubeconfig replaces everything but the source and the proxy, so the TLS options in the form are sent even if unchanged.
  const kept = draft.method === 'kubeconfig' ? { source: opened.source, proxyUrl: opened.proxyUrl } : opened;
  const changes = changedFields(kept, connectionInput(draft));
  return Object.keys(changes).length > 0 ? changes : undefined;
}

/** The labels that are new or have a new value. Duplicate keys are all included, so that the server reports them. */
export function changedLabels({ labels }: ClusterDraft, saved: SavedCluster): Label[] {
  return labels.filter(
    ({ key, value }) =>
      !saved.labels.some((label) => label.key === key && label.value === value) ||
      labels.filter((label) => label.key.trim() === key).length > 1,
  );
}

export function updateInput(draft: ClusterDraft, saved: SavedCluster): UpdateInput {
  const plainFields = ({ name, captureLogs, cadvisor, acceptRebuiltCluster }: ClusterDraft): UpdateInput => ({
    name,
    captureLogs,
    cadvisor,
    acceptRebuiltCluster,
  });
  const setLabels = changedLabels(draft, saved);
  const keys = new Set(draft.labels.map(({ key }) => key.trim()));
  const removeLabels = saved.labels.map(({ key }) => key).filter((key) => !keys.has(key));
  return {
    ...changedFields(plainFields(clusterDraftOf(saved)), plainFields(draft)),
    ...(setLabels.length > 0 && { setLabels }),
    ...(removeLabels.length > 0 && { removeLabels }),
    connection: connectionChanges(draft, saved),
  };
}

/**
 * Whether the stored credentials still apply. As on the server, they must be entered again after any change that
 * could send them somewhere new.
 */
export function keepsCredentials(draft: ConnectionDraft, saved: SavedCluster): boolean {
  const changes = connectionChanges(draft, saved) ?? {};
  const weakensTls = changes.insecureSkipTlsVerify === true || 'certificateAuthority' in changes;
  const proxyAddress = draft.proxyUrl.trim().replace(/\/\/.*@/, '//');
  return !(
    proxyAddress !== (saved.proxyUrl ?? '') ||
    changes.source === 'KUBELET' ||
    ['server', 'tlsServerName', 'kubeletCertificateAuthority'].some((name) => name in changes) ||
    (weakensTls && !saved.insecureSkipTlsVerify)
  );
}
