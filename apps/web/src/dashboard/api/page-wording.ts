import type { CombinedError } from 'urql';

/** The API's names of input fields and arguments, and what the dashboard calls them. */
const FIELD_NAMES: Record<string, string> = {
  kubeletCertificateAuthority: 'the kubelet CA certificate',
  certificateAuthority: 'the CA certificate',
  clientCertificate: 'the client certificate',
  clientKey: 'the client key',
  tlsServerName: 'the TLS server name',
  proxyUrl: 'the proxy URL',
  insecureSkipTlsVerify: '“Skip verification”',
  clusterSelector: 'the cluster selector',
  labelSelector: 'the label selector',
  nodeSelector: 'the node selector',
  workloadKind: 'the workload kind',
  clusterIds: 'the list of clusters',
  runbookUrl: 'the runbook URL',
  timeZone: 'the time zone',
};

/** Field names that are also ordinary words, and so are replaced only at the start of a sentence. */
const LEADING_FIELD_NAMES: Record<string, string> = {
  url: 'the URL',
  labels: 'the list of labels',
  namespaces: 'the list of namespaces',
  within: 'the period',
  contains: 'the filter',
  input: 'this',
  from: 'the start',
};
const PLAIN_FIELD_NAMES =
  'name server token kubeconfig context key value label threshold metric level duration description comment search month kind filter';

export const SOURCE_NAMES = {
  API_PROXY: 'API server proxy',
  KUBELET: 'Kubelets directly',
  METRICS_API: 'Metrics API',
};

const anyOf = (names: object): string => Object.keys(names).join('|');
/** Matches at the start of any sentence, since one error may hold several messages. */
const atStart = ({ source }: RegExp): RegExp => new RegExp(`(?<=^|\\. )${source}`, 'g');

/**
 * Most server messages suit both the dashboard and API callers. These patterns match the ones that do not.
 * A test checks that each still matches a message.
 */
export const REWORDINGS: [RegExp, string][] = [
  [/call clusterUpdate with acceptRebuiltCluster: true/g, 'edit it and tick “The cluster was rebuilt”'],
  [/set changeFinishedMonths/, 'tick “Change finished months”'],
  [/with clusterUpdate/g, 'by editing the cluster'],
  [/clusterAccessManifest(\(source: \w+\))?/g, 'the RBAC manifest'],
  [/Use a shorter range, a longer step, a smaller page or fewer fields\./, 'Try a shorter range.'],
  [/narrow the query by namespace, node or labelSelector/, 'open one of its namespaces or nodes'],
  [/Narrow it by a condition that the API server applies, such as namespace/, 'Open one of its namespaces'],
  [/Lower first, or nest fewer lists/, 'Open one of its namespaces'],
  [
    /^An operation may cost at most .*/,
    'This is too much to read at once. Choose fewer clusters or a shorter range.',
  ],
  [/^Variable "[^"]+" got an invalid value( at "[^"]+")?: /, ''],
  [/^No cluster has that (name or )?id\./, 'There is no such cluster. It may have been deleted.'],
  [/^clusterIds has an id that no cluster has/, 'One of the chosen clusters has been deleted'],
  [/^filter\.\w+ must be the id of a component.*/, 'This link names nothing that kubetide has measured.'],
  [/the kind must be SLACK/, 'the kind must be Slack'],
  [/, such as 2026-11, or last/, ', such as 2026-11'],
  [atStart(/threshold is a fraction for \w+: write 0\.9 for 90%/), 'The threshold may be at most 200%'],
  [atStart(/namespaces must be whole names of namespaces, one to an item/), 'Give whole names of namespaces'],
  [atStart(/Grouping by LABEL needs label/), 'Grouping by label needs a label key'],
  [atStart(/Group by WORKLOAD/), 'Group by workload'],
  [atStart(/prices\.\w+/), 'A price'],
  [atStart(/A DateTime/), 'A time'],
  [atStart(/A Duration/), 'A length of time'],
  [atStart(/(?:filter|range)\.(\w+)/), 'the $1'],
  [/(Selector): /, '$1 is not valid. '],
];

/** Turns a field name that starts a sentence into words. */
const LEADING_NAME_REWORDINGS: [RegExp, string][] = [
  ...Object.entries(LEADING_FIELD_NAMES).map(([name, words]): [RegExp, string] => [
    atStart(new RegExp(`${name} `)),
    `${words} `,
  ]),
  [atStart(new RegExp(`(${PLAIN_FIELD_NAMES.replaceAll(' ', '|')}) (?=[a-z])`)), 'the $1 '],
];

/** Quoted names and commands come from users and clusters, and stay as they are. */
const QUOTED = '"[^"]*"|`[^`]*`';
const API_NAMES = new RegExp(
  `${QUOTED}|(?:\\bthe )?\\b(${anyOf(FIELD_NAMES)})\\b|\\b(${anyOf(SOURCE_NAMES)})\\b`,
  'g',
);

/** Rewords a server message for the dashboard, replacing API names with the labels that the user sees. */
export function pageWording(message: string): string {
  return [...REWORDINGS, ...LEADING_NAME_REWORDINGS]
    .reduce((text, [pattern, words]) => text.replace(pattern, words), message)
    .replace(API_NAMES, (match, field?: string, source?: keyof typeof SOURCE_NAMES) =>
      source ? `“${SOURCE_NAMES[source]}”` : (FIELD_NAMES[field ?? ''] ?? match),
    )
    .replace(/(^|\. )th(e|is) /g, '$1Th$2 ');
}

export function errorText(error: CombinedError): string {
  const [first] = error.graphQLErrors;
  if (!first) return 'The kubetide server did not answer. Check that it is running.';
  // The dashboard's queries are checked against the schema of the version that it came with.
  if (first.extensions.code === 'GRAPHQL_VALIDATION_FAILED') {
    return 'The server now runs another version of kubetide. Reload the page.';
  }
  return pageWording(first.message);
}
