import { useState, type ReactNode } from 'react';
import { Checkbox } from '../../forms/checkbox.js';
import { RadioGroup } from '../../forms/radio-group.js';
import { TextField } from '../../forms/text-field.js';
import type { FormState } from '../../forms/use-form.js';
import { errorAt } from '../../forms/user-errors.js';
import type { SavedCluster } from '../operations.js';
import { sources } from '../sources.js';
import { keepsCredentials, type ClusterDraft } from './draft.js';

const METHODS = {
  kubeconfig: { name: 'Paste a kubeconfig' },
  address: { name: 'Address and token' },
  relay: { name: 'A relay in the cluster' },
};
const ADVANCED = ['tlsServerName', 'clientCertificate', 'clientKey'];
const KEPT = 'Stored. Leave empty to keep it.';
const TOKEN_HINTS = {
  TOKEN: undefined,
  RELAY: undefined,
  CLIENT_CERTIFICATE: 'A client certificate is stored. A token would replace it.',
  FILE: 'The configuration file supplies the credentials. A token would replace them.',
  IN_CLUSTER: 'kubetide runs in this cluster, and uses its pod’s ServiceAccount. A token would replace that.',
};

interface Props {
  form: FormState<ClusterDraft>;
  saved?: SavedCluster;
}

export function ConnectionFields({ form, saved }: Props): ReactNode {
  const { draft, field } = form;
  return (
    <>
      {/* The source comes first, because the RBAC manifest depends on it. */}
      <RadioGroup legend="Source of metrics" options={sources} {...field('source')} />
      <RadioGroup
        legend="Connect by"
        options={METHODS}
        value={draft.method}
        onChange={(method) => {
          // A relay is close to the nodes, so it needs no nodes/proxy.
          const readsKubelets = method === 'relay' && draft.source === 'API_PROXY';
          form.change({ method, ...(readsKubelets && { source: 'KUBELET' }) });
          form.clearErrors();
        }}
      />
      {draft.method !== 'relay' && <DirectFields form={form} saved={saved} />}
    </>
  );
}

function DirectFields({ form, saved }: Props): ReactNode {
  const { draft, field, userErrors } = form;
  const byAddress = draft.method === 'address';
  const keptIf = (isStored = false): string | undefined => (isStored ? KEPT : undefined);
  // The server may still ask for the credentials again, such as when it cannot decrypt the stored ones.
  const keeps = saved && keepsCredentials(draft, saved) && !errorAt(userErrors, 'token');
  const keptCredentials = keeps ? saved.authentication : undefined;
  const neededAgain = saved && !keeps;
  const [advancedOpen, setAdvancedOpen] = useState(draft.insecureSkipTlsVerify || draft.tlsServerName !== '');
  const hasAdvancedError = ADVANCED.some((name) => errorAt(userErrors, name));

  return (
    <>
      {byAddress ? (
        <>
          <TextField
            label="Server"
            placeholder="https://k8s.example.com:6443"
            hint={
              saved &&
              'If you change the address, the proxy or the CA certificate, enter the credentials again.'
            }
            {...field('server')}
          />
          <TextField
            label="Token"
            rows={2}
            placeholder={neededAgain ? 'Enter the credentials again.' : keptIf(keptCredentials === 'TOKEN')}
            hint={keptCredentials && TOKEN_HINTS[keptCredentials]}
            {...field('token')}
          />
          <TextField
            label="CA certificate"
            rows={2}
            placeholder={keptIf(saved?.hasCertificateAuthority && !draft.clearCa)}
            hint="PEM or base64. Without one, the public CAs are trusted."
            {...field('certificateAuthority')}
          />
          {saved?.hasCertificateAuthority && (
            <Checkbox label="Clear the stored CA certificate" {...field('clearCa')} />
          )}
        </>
      ) : (
        <>
          <TextField label="Kubeconfig" rows={8} {...field('kubeconfig')} />
          <TextField
            label="Context"
            hint="Optional. The kubeconfig’s current context, if empty."
            {...field('context')}
          />
        </>
      )}
      {draft.source === 'KUBELET' && (
        <>
          <TextField
            label="Kubelet CA certificate"
            rows={2}
            placeholder={keptIf(saved?.hasKubeletCertificateAuthority && !draft.clearKubeletCa)}
            hint="Optional. The CA that signs the kubelets’ certificates, if it is not the cluster’s CA."
            {...field('kubeletCertificateAuthority')}
          />
          {saved?.hasKubeletCertificateAuthority && (
            <Checkbox label="Clear the stored kubelet CA certificate" {...field('clearKubeletCa')} />
          )}
        </>
      )}
      <TextField
        label="Proxy URL"
        placeholder="http://user:password@proxy.example.com:3128"
        hint={
          saved?.proxyUrl?.includes('://')
            ? 'Its user name and password are not shown. They are kept unless you change this field.'
            : 'Optional. An http, https or socks5 proxy, or “direct” for none. If empty, the kubeconfig’s proxy or the server’s HTTPS_PROXY applies.'
        }
        {...field('proxyUrl')}
      />
      <details
        open={advancedOpen || hasAdvancedError}
        onToggle={(event) => setAdvancedOpen(event.currentTarget.open)}
      >
        <summary>Advanced TLS options</summary>
        <div className="stack">
          <TextField
            label="TLS server name"
            hint="The name in the server’s certificate, if not the host in its address."
            {...field('tlsServerName')}
          />
          {byAddress && (
            <>
              <TextField
                label="Client certificate"
                rows={2}
                placeholder={keptIf(keptCredentials === 'CLIENT_CERTIFICATE')}
                hint="With its key, in place of a token. PEM or base64."
                {...field('clientCertificate')}
              />
              <TextField
                label="Client key"
                rows={2}
                placeholder={keptIf(keptCredentials === 'CLIENT_CERTIFICATE')}
                {...field('clientKey')}
              />
            </>
          )}
          <Checkbox
            label="Skip verification"
            hint="Accepts any certificate from the API server, so whoever can intercept the traffic can take the credentials."
            {...field('insecureSkipTlsVerify')}
          />
        </div>
      </details>
    </>
  );
}
