import { z } from 'zod';
import { SOURCE_NAMES } from '#platform/common';
import { version } from '#platform/config/light';
import { relayManifest } from '#platform/kubernetes';
import { isLoopbackUrl, parseRelayUrl, RELAY_URL_RULE } from '#platform/kubernetes/light';
import { clusterNamed, toCommandError } from '../api/clusters.js';
import { deleteCluster, type Source } from '../api/operations.js';
import type { Session } from '../client-command.js';
import { CommandError, EXIT } from '../command-error.js';
import type { Terminal } from '../output/terminal.js';
import type { AddOptions, RelayOptions } from './add-options.js';

const PAYLOAD = 'relayToken cluster { name source } userErrors { code field message }';
const data = z.object({
  result: deleteCluster.data.shape.result.extend({
    relayToken: z.string().nullable(),
    cluster: z.object({ name: z.string(), source: z.enum(SOURCE_NAMES) }).nullable(),
  }),
});
const createRelayCluster = {
  query: `mutation ($input: ClusterCreateInput!) { result: clusterCreate(input: $input) { ${PAYLOAD} } }`,
  data,
};
const replaceRelayToken = {
  query: `mutation ($id: ID!) { result: clusterRelayTokenReplace(id: $id) { ${PAYLOAD} } }`,
  data,
};
const revokeRelayToken = {
  query: `mutation ($id: ID!) { result: clusterRelayTokenRevoke(id: $id) { ${PAYLOAD} } }`,
  data,
};

type PrintManifest = (source: Source, token?: string | null) => void;

/** Checks the options first, so that a token is never made and then lost. */
export function manifestPrinter(terminal: Terminal, options: RelayOptions, serverUrl = ''): PrintManifest {
  const url = parseRelayUrl(options.relayUrl ?? serverUrl);
  if (!url) throw new CommandError(`--relay-url ${RELAY_URL_RULE}.`, EXIT.usage);
  const image = options.image?.trim() || `kubetide:${version}`;
  return (source, token) => {
    terminal.print(relayManifest({ url, image, source, logs: options.logs, token: token ?? undefined }));
    if (isLoopbackUrl(url))
      terminal.note(
        `Warning: a pod cannot reach ${url}. Change --url in the manifest, or next time give --relay-url.`,
      );
    if (!options.image)
      terminal.note(`The cluster must be able to pull the image ${image}. --image names another.`);
  };
}

/** Registers a cluster that will connect through a relay, and prints the relay's manifest. No cluster is contacted. */
export async function addRelayCluster({ api, terminal }: Session, options: AddOptions): Promise<void> {
  const { name, label: labels, cadvisor, source } = options;
  if (name === undefined) throw new CommandError("--relay needs --name, for the cluster's name.", EXIT.usage);
  const print = manifestPrinter(terminal, options, api.url);
  const input = { name, labels, cadvisor, connection: { relay: true, source } };
  const { result } = await api.run(createRelayCluster, { input });
  if (!result.cluster) throw toCommandError(result.userErrors);
  print(result.cluster.source, result.relayToken);
  terminal.note(
    `Added "${result.cluster.name}". Apply this manifest to it with \`kubectl apply -f\`. Its token is not shown again.`,
  );
}

export async function changeRelayToken(
  { api, terminal }: Session,
  given: string,
  options: RelayOptions & { revoke?: boolean; yes?: boolean },
): Promise<void> {
  const print = manifestPrinter(terminal, options, api.url);
  const { id, name } = await clusterNamed(api, given);
  terminal.note(
    `This disconnects the relay of "${name}". Nothing is collected until a relay has a new token.`,
  );
  await terminal.confirm(options.revoke ? 'Revoke its token?' : 'Replace its token?', options);
  const { result } = await api.run(options.revoke ? revokeRelayToken : replaceRelayToken, { id });
  if (!result.cluster) throw toCommandError(result.userErrors);
  if (result.relayToken) print(result.cluster.source, result.relayToken);
  terminal.note(
    options.revoke ? 'Revoked the token.' : 'Replaced the token. Apply this manifest to the cluster.',
  );
}
