import { useState, type ReactNode } from 'react';
import type { Fault, SavedCluster } from '../operations.js';
import { sources } from '../sources.js';
import { Checkbox } from './checkbox.js';
import { keepsCredentials, type ConnectionDraft } from './draft.js';
import { errorAt } from './faults.js';
import { RadioGroup } from './radio-group.js';
import { TextField } from './text-field.js';

const METHODS = { kubeconfig: { name: 'Paste a kubeconfig' }, address: { name: 'Address and token' } };
const ADVANCED = ['tlsServerName', 'clientCertificate', 'clientKey'];
const KEPT = 'Stored. Leave empty to keep it.';
const TOKEN_HINTS = {
  TOKEN: undefined,
  CLIENT_CERTIFICATE: 'A client certificate is stored. A token would replace it.',
  IN_CLUSTER:
    'kubetide runs in this cluster, and uses its pod’s service account. A token would replace that.',
};

type NamesOf<Value> = {
  [Name in keyof ConnectionDraft]: Value extends ConnectionDraft[Name] ? Name : never;
}[keyof ConnectionDraft];

interface ConnectionFieldsProps {
  draft: ConnectionDraft;
  saved?: SavedCluster;
  faults: readonly Fault[];
  onChange: (changes: Partial<ConnectionDraft>) => void;
}

export function ConnectionFields({ draft, saved, faults, onChange }: ConnectionFieldsProps): ReactNode {
  const byAddress = draft.method === 'address';
  const keptIf = (isStored = false): string | undefined => (isStored ? KEPT : undefined);
  // The server has the last word: it also asks again for credentials that it cannot decrypt.
  const keeps = saved && keepsCredentials(draft, saved) && !errorAt(faults, 'token');
  const keptCredentials = keeps ? saved.authentication : undefined;
  const neededAgain = saved && !keeps;
  const text = (name: NamesOf<string>) => ({
    value: draft[name],
    error: errorAt(faults, name),
    onChange: (value: string) => onChange({ [name]: value }),
  });
  const tick = (name: NamesOf<boolean>) => ({
    checked: draft[name],
    onChange: (checked: boolean) => onChange({ [name]: checked }),
  });

  const [advancedOpen, setAdvancedOpen] = useState(draft.insecureSkipTlsVerify || draft.tlsServerName !== '');
  const advancedFault = ADVANCED.some((name) => errorAt(faults, name));

  return (
    <>
      {/* First, since the access manifest depends on it. */}
      <RadioGroup
        legend="Source of metrics"
        options={sources}
        value={draft.source}
        onChange={(source) => onChange({ source })}
      />
      <RadioGroup
        legend="Connect by"
        options={METHODS}
        value={draft.method}
        onChange={(method) => onChange({ method })}
      />
      {byAddress ? (
        <>
          <TextField
            label="Server"
            placeholder="https://k8s.example.com:6443"
            hint={saved && 'Another address or authority needs the credentials again.'}
            {...text('server')}
          />
          <TextField
            label="Token"
            rows={2}
            placeholder={neededAgain ? 'Enter the credentials again.' : keptIf(keptCredentials === 'TOKEN')}
            hint={keptCredentials && TOKEN_HINTS[keptCredentials]}
            {...text('token')}
          />
          <TextField
            label="Certificate authority"
            rows={2}
            placeholder={keptIf(saved?.hasCertificateAuthority && !draft.dropsAuthority)}
            hint="PEM or base64. Without one, the public authorities are trusted."
            {...text('certificateAuthority')}
          />
          {saved?.hasCertificateAuthority && (
            <Checkbox label="Forget the stored authority" {...tick('dropsAuthority')} />
          )}
        </>
      ) : (
        <>
          <TextField label="Kubeconfig" rows={8} {...text('kubeconfig')} />
          <TextField
            label="Context"
            hint="Optional. The kubeconfig’s current context, if empty."
            {...text('context')}
          />
        </>
      )}
      {draft.source === 'KUBELET' && (
        <>
          <TextField
            label="Kubelets’ authority"
            rows={2}
            placeholder={keptIf(saved?.hasKubeletCertificateAuthority && !draft.dropsKubeletAuthority)}
            hint="Optional. What signs the kubelets’ certificates, if not the cluster’s own authority."
            {...text('kubeletCertificateAuthority')}
          />
          {saved?.hasKubeletCertificateAuthority && (
            <Checkbox label="Forget the kubelets’ stored authority" {...tick('dropsKubeletAuthority')} />
          )}
        </>
      )}
      <details
        open={advancedOpen || advancedFault}
        onToggle={(event) => setAdvancedOpen(event.currentTarget.open)}
      >
        <summary>Advanced TLS options</summary>
        <div className="stack">
          <TextField
            label="TLS server name"
            hint="The name in the server’s certificate, if not the host in its address."
            {...text('tlsServerName')}
          />
          {byAddress && (
            <>
              <TextField
                label="Client certificate"
                rows={2}
                placeholder={keptIf(keptCredentials === 'CLIENT_CERTIFICATE')}
                hint="With its key, in place of a token. PEM or base64."
                {...text('clientCertificate')}
              />
              <TextField
                label="Client key"
                rows={2}
                placeholder={keptIf(keptCredentials === 'CLIENT_CERTIFICATE')}
                {...text('clientKey')}
              />
            </>
          )}
          <Checkbox
            label="Skip verification"
            hint="Accepts any certificate from the API server, so whoever can intercept the traffic can take the credentials."
            {...tick('insecureSkipTlsVerify')}
          />
        </div>
      </details>
    </>
  );
}
