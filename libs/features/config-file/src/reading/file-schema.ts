// The shape of the file. The rules for its values are those of the API, which `read-config.ts` applies. A field
// without a description gets that of its GraphQL input in the JSON Schema; run `npm run schema` after a change.
import { z } from 'zod';
import { CadvisorMode, MetricSource } from '#core/clusters';
import { Level } from '#core/processing';
import { metricEnum } from '#core/query';
import { AlertSignal, Comparison } from '#features/alerting';
import { roleBindingSchema } from '#features/auth';
import { ReceiverKind, Severity } from '#features/notifications';
import { duration } from '#platform/config';
import { BUILT_IN_RULES } from '../built-in-rules.js';

const text = z.string().optional();
const flag = z.boolean().optional();
const number = z.number().optional();
const labels = z.record(z.string(), z.string()).optional().describe('A map of label keys to values.');
const file = (contents: string) =>
  z
    .string()
    .trim()
    .min(1, 'must not be empty.')
    .optional()
    .describe(`The path of a file with ${contents}. It may be relative to the configuration file.`);

const connection = z.strictObject({
  server: text,
  tokenFile: file('a bearer token, which may be renewed at any time'),
  certificateAuthority: text,
  certificateAuthorityFile: file('certificateAuthority'),
  clientCertificate: text,
  clientCertificateFile: file('clientCertificate'),
  clientKeyFile: file("the client certificate's unencrypted key"),
  tlsServerName: text,
  insecureSkipTlsVerify: flag,
  kubeletCertificateAuthority: text,
  kubeletCertificateAuthorityFile: file('kubeletCertificateAuthority'),
  kubeconfigFile: file('a kubeconfig, which can use exec plugins and other files'),
  context: text,
  source: z.enum(MetricSource).optional(),
  proxyUrl: text,
  proxyUrlFile: file('a proxyUrl that has a password'),
  relay: flag,
  relayTokenFile: file("the relay's token, of at least 32 characters"),
  inCluster: flag.describe('Stands for the cluster that KUBETIDE_IN_CLUSTER registers. Give no other field.'),
});

const filter = z
  .strictObject({
    name: text,
    namespace: text,
    namespaces: z.array(z.string()).optional(),
    workload: text,
    workloadKind: text,
    pod: text,
    node: text,
    labelSelector: text,
    search: text,
  })
  .optional();

/** The schema of one entry of each section. */
export const ENTRIES = {
  clusters: z.strictObject({
    name: z.string(),
    labels,
    enabled: flag,
    captureLogs: flag,
    cadvisor: z.enum(CadvisorMode).optional(),
    connection,
  }),
  alertRules: z.strictObject({
    name: z.string(),
    description: text,
    labels,
    runbookUrl: text,
    enabled: flag,
    severity: z.enum(Severity).optional(),
    signal: z.enum(AlertSignal).optional(),
    level: z.enum(Level).optional(),
    metric: z.enum(Object.keys(metricEnum.type)).optional(),
    comparison: z.enum(Comparison).optional(),
    threshold: number,
    within: duration.optional(),
    duration: duration.optional(),
    filter,
    clusterSelector: text,
  }),
  deletedBuiltInRules: z.enum(BUILT_IN_RULES),
  receivers: z.strictObject({
    name: z.string(),
    kind: z.enum(ReceiverKind),
    url: text.describe('An http or https URL that is not secret. Otherwise, use urlFile.'),
    urlFile: file('the URL'),
    tokenFile: file('a bearer token'),
    certificateAuthority: text,
    certificateAuthorityFile: file('certificateAuthority'),
    enabled: flag,
    minimumSeverity: z.enum(Severity).optional(),
    clusterSelector: text,
    filter,
  }),
  prices: z.strictObject({
    cluster: text.describe('Only the cluster with this name. All clusters, if omitted.'),
    nodeSelector: text,
    from: text,
    timeZone: text,
    changeFinishedMonths: flag,
    end: flag.describe('Ends the earlier price at `from`. Give no amounts.'),
    nodeHour: number,
    coreHour: number,
    gibHour: number,
    gpuHour: number,
    claimGibHour: number,
    sentGib: number,
  }),
  roleBindings: roleBindingSchema,
};

export type Section = keyof typeof ENTRIES;
export const SECTIONS = Object.keys(ENTRIES) as Section[];

export type Entry<Name extends Section> = z.output<(typeof ENTRIES)[Name]>;
export type WrittenConnection = Entry<'clusters'>['connection'];

export const fileSchema = z.strictObject(
  Object.fromEntries(SECTIONS.map((name) => [name, z.array(ENTRIES[name]).optional()])),
);
