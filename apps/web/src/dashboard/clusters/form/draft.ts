import type { ConnectionInput, CreateInput, SavedCluster, Source, UpdateInput } from '../operations.js';

export type Method = 'kubeconfig' | 'address';

/** What has been typed of a connection. It holds credentials, so it lives only in the form's state. */
export interface ConnectionDraft {
  method: Method;
  source: Source;
  kubeconfig: string;
  context: string;
  server: string;
  token: string;
  clientCertificate: string;
  clientKey: string;
  certificateAuthority: string;
  dropsAuthority: boolean;
  kubeletCertificateAuthority: string;
  dropsKubeletAuthority: boolean;
  tlsServerName: string;
  insecureSkipTlsVerify: boolean;
}

export interface Label {
  key: string;
  value: string;
}

export interface Draft {
  name: string;
  labels: Label[];
  captureLogs: boolean;
  acceptRebuiltCluster: boolean;
  connection: ConnectionDraft;
}

export const draftOf = (saved?: SavedCluster): Draft => ({
  name: saved?.name ?? '',
  labels: saved?.labels.map(({ key, value }) => ({ key, value })) ?? [],
  captureLogs: saved?.captureLogs ?? true,
  acceptRebuiltCluster: false,
  connection: {
    method: saved ? 'address' : 'kubeconfig',
    source: saved?.source ?? 'API_PROXY',
    kubeconfig: '',
    context: '',
    server: saved?.server ?? '',
    token: '',
    clientCertificate: '',
    clientKey: '',
    certificateAuthority: '',
    dropsAuthority: false,
    kubeletCertificateAuthority: '',
    dropsKubeletAuthority: false,
    tlsServerName: saved?.tlsServerName ?? '',
    insecureSkipTlsVerify: saved?.insecureSkipTlsVerify ?? false,
  },
});

/** An update keeps what is left out, and clears what is null or blank. */
const unlessBlank = (text: string): string | undefined => (text.trim() ? text : undefined);
const authority = (text: string, drops: boolean): string | null | undefined =>
  unlessBlank(text) ?? (drops ? null : undefined);

/** Only the fields that the form shows are sent. */
export function connectionInput(draft: ConnectionDraft): ConnectionInput {
  const { source, server, tlsServerName, insecureSkipTlsVerify } = draft;
  const kubeletCertificateAuthority =
    source === 'KUBELET'
      ? authority(draft.kubeletCertificateAuthority, draft.dropsKubeletAuthority)
      : undefined;
  if (draft.method === 'kubeconfig') {
    return {
      source,
      kubeletCertificateAuthority,
      kubeconfig: draft.kubeconfig,
      context: unlessBlank(draft.context),
      // Left alone, these two must not override the kubeconfig's.
      tlsServerName: unlessBlank(tlsServerName),
      insecureSkipTlsVerify: insecureSkipTlsVerify || undefined,
    };
  }
  return {
    source,
    kubeletCertificateAuthority,
    server,
    tlsServerName,
    insecureSkipTlsVerify,
    token: unlessBlank(draft.token),
    clientCertificate: unlessBlank(draft.clientCertificate),
    clientKey: unlessBlank(draft.clientKey),
    certificateAuthority: authority(draft.certificateAuthority, draft.dropsAuthority),
  };
}

export const withoutBlankLabels = (draft: Draft): Draft => ({
  ...draft,
  labels: draft.labels.filter(({ key, value }) => key.trim() || value.trim()),
});

export const createInput = ({ name, labels, captureLogs, connection }: Draft): CreateInput => ({
  name,
  labels,
  captureLogs,
  connection: connectionInput(connection),
});

/** An untouched connection is left out, so that a cluster whose credentials are lost can still be renamed. */
export function updateInput(draft: Draft, saved: SavedCluster): UpdateInput {
  const { connection, ...others } = createInput(draft);
  const untouched = JSON.stringify(connection) === JSON.stringify(connectionInput(draftOf(saved).connection));
  return { ...others, acceptRebuiltCluster: draft.acceptRebuiltCluster, ...(!untouched && { connection }) };
}
