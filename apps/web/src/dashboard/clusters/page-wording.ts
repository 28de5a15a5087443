/** The server words its messages for callers of the API, who see other names than these pages show. */
const REWORDINGS: [RegExp, string][] = [
  [/call clusterUpdate with acceptRebuiltCluster: true/g, 'edit it and tick “The cluster was rebuilt”'],
  [/with clusterUpdate/g, 'by editing the cluster'],
  [/clusterAccessManifest(\(source: \w+\))?/g, 'the access manifest'],
  [/\bkubeletCertificateAuthority\b/g, 'the kubelets’ authority'],
  [/\bcertificateAuthority\b/g, 'the certificate authority'],
  [/\bclientCertificate\b/g, 'the client certificate'],
  [/\bclientKey\b/g, 'the client key'],
  [/\btlsServerName\b/g, 'the TLS server name'],
  [/\binsecureSkipTlsVerify\b/g, '“Skip verification”'],
  [/^url\b/g, 'the URL'],
  [/^clusterSelector\b/g, 'the selector'],
  [/^threshold is a fraction .*/g, 'the threshold may be at most 200%.'],
  [/^(name|server|token|kubeconfig|context|key|value) (?=[a-z])/g, 'the $1 '],
];

export function pageWording(message: string): string {
  return REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), message).replace(
    /(^|\. )the /g,
    '$1The ',
  );
}
