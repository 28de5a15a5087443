import { InvalidArgumentError, Option, type Command } from 'commander';
import { DEFAULT_SOURCE, SOURCE_NAMES } from '#platform/common';
import type { ServerOptions } from '../api/find-server.js';
import type { Label, Source } from '../api/operations.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { Terminal } from '../output/terminal.js';
import { withClusterArgument, withClusterListOptions } from '../scope-options.js';
import type { AddOptions, RelayOptions } from './add-options.js';
import { listRegistered, type ListOptions } from './list.js';
import { removeCluster } from './remove.js';
import { testClusters } from './test.js';
import { updateRegistered, type UpdateOptions } from './update.js';

function parseSource(text: string): Source {
  const source = SOURCE_NAMES.find((each) => each === text.toUpperCase().replace('-', '_'));
  if (!source) throw new InvalidArgumentError('Choose api-proxy, kubelet or metrics-api.');
  return source;
}

const sourceOption = (): Option =>
  new Option(
    '--source <source>',
    'where to read metrics: api-proxy, kubelet or metrics-api (default: api-proxy, or kubelet with --relay)',
  ).argParser(parseSource);

const CADVISOR_MODES = ['auto', 'every-round', 'every-5-minutes', 'off'];

function parseCadvisorMode(text: string): string {
  const mode = text.toLowerCase().replaceAll('_', '-');
  if (!CADVISOR_MODES.includes(mode)) throw new InvalidArgumentError(`Choose ${CADVISOR_MODES.join(', ')}.`);
  return mode.toUpperCase().replaceAll('-', '_');
}

const cadvisorOption = (note = ''): Option =>
  new Option(
    '--cadvisor <mode>',
    `how often to read throttling, disk IO, packets and page cache: ${CADVISOR_MODES.join(', ')}${note}`,
  ).argParser(parseCadvisorMode);

const noLogsOption = (): Option => new Option('--no-logs', 'do not grant permission to read container logs');

const relayUrlOption = (note = ' (default: the URL that this command uses)'): Option =>
  new Option('--relay-url <url>', `the server's URL, as the relay reaches it${note}`);

const imageOption = (): Option =>
  new Option('--image <image>', "kubetide's image, for the relay to run (default: kubetide:VERSION)");

const KUBECONFIG_OPTIONS = [
  'kubeconfig',
  'context',
  'allContexts',
  'kubeletCa',
  'useMyCredentials',
  'dryRun',
  'proxyUrl',
];

function collectLabels(text: string, earlier: Label[] = []): Label[] {
  const labels = text.split(',').map((pair) => {
    const [key, value, extra] = pair.split('=').map((part) => part.trim());
    if (!key || value === undefined || extra !== undefined)
      throw new InvalidArgumentError('Write it as KEY=VALUE.');
    return { key, value };
  });
  return [...earlier, ...labels];
}

export function addClusterCommands(program: Command, host: Host): void {
  const cluster = program
    .command('cluster')
    .alias('clusters')
    .description('add, list, test, update and remove clusters');

  clientCommand(
    cluster,
    'add',
    'create a ServiceAccount in a cluster from your kubeconfig, and register the cluster',
  )
    .option(
      '--kubeconfig <path>',
      'kubeconfig file to use (default: the files in KUBECONFIG, or else ~/.kube/config)',
    )
    .option('--context <name>', 'context to add (default: the current context, or the only one)')
    .addOption(new Option('--all-contexts', 'add every context').conflicts(['context', 'name']))
    .option('--name <name>', "the cluster's name in kubetide (default: derived from the context)")
    .option('--label <key=value>', 'label to give the cluster; may be repeated', collectLabels)
    .addOption(sourceOption())
    .option(
      '--kubelet-ca <path>',
      "PEM file with the CA that signs the kubelets' certificates (default: the cluster's CA)",
    )
    .option(
      '--proxy-url <url>',
      "http, https or socks5 proxy for the kubetide server to use, or direct (default: the kubeconfig's proxy-url, if the server can use it)",
    )
    .addOption(cadvisorOption(' (default: auto)'))
    .addOption(noLogsOption().conflicts('useMyCredentials'))
    .option(
      '--use-my-credentials',
      "register the context's own token or client certificate, and change nothing in the cluster",
    )
    .addOption(
      new Option(
        '--relay',
        'contact no cluster: register one that connects through a relay, and print its manifest',
      ).conflicts(KUBECONFIG_OPTIONS),
    )
    .addOption(relayUrlOption().implies({ relay: true }))
    .addOption(imageOption().implies({ relay: true }))
    .option('--dry-run', 'run the checks and show the permissions that would be granted, but change nothing')
    .option('-y, --yes', 'do not ask for confirmation')
    .action(async (options: AddOptions & ServerOptions) => {
      const session = openSession(options, host);
      if (options.relay) return (await import('./relay.js')).addRelayCluster(session, options);
      // Only this command needs the Kubernetes client, which is slow to load.
      const { addClusters } = await import('./add.js');
      await addClusters(session, options);
    });

  cluster
    .command('manifest')
    .description('print the RBAC manifest that `cluster add` applies, without contacting a server or cluster')
    .addOption(sourceOption())
    .addOption(noLogsOption())
    .option('--relay', "print the relay's manifest instead, without its token")
    .addOption(relayUrlOption('').implies({ relay: true }))
    .addOption(imageOption().implies({ relay: true }))
    .action(async (options: AddOptions) => {
      const { source, logs, relay } = options;
      const terminal = new Terminal(host);
      if (relay) (await import('./relay.js')).manifestPrinter(terminal, options)(source ?? 'KUBELET');
      else
        terminal.print(
          (await import('#platform/kubernetes')).rbacManifest({ source: source ?? DEFAULT_SOURCE, logs }),
        );
    });

  clientCommand(cluster, 'relay-token', "replace the token of a cluster's relay, and print its manifest")
    .argument('<name>', "the cluster's name")
    .option('--revoke', 'only revoke the token')
    .addOption(relayUrlOption())
    .addOption(imageOption())
    .addOption(noLogsOption())
    .option('-y, --yes', 'do not ask for confirmation')
    .action(async (name: string, options: RelayOptions & ServerOptions) => {
      const { changeRelayToken } = await import('./relay.js');
      await changeRelayToken(openSession(options, host), name, options);
    });

  const list = clientCommand(cluster, 'list', 'list the registered clusters and their collection status');
  withOutputOptions(withClusterListOptions(list))
    .alias('ls')
    .action((options: ListOptions & ServerOptions) => listRegistered(openSession(options, host), options));

  const test = clientCommand(
    cluster,
    'test',
    "test the server's connection to one cluster or all, and suggest fixes",
  );
  withOutputOptions(withClusterListOptions(test))
    .argument('[name]', 'the same as --cluster')
    .action((name: string | undefined, options: ListOptions & ServerOptions) =>
      testClusters(openSession(options, host), withClusterArgument(name, options)),
    );

  clientCommand(cluster, 'update', "change how often a cluster's cAdvisor metrics are read")
    .argument('<name>', "the cluster's name")
    .addOption(cadvisorOption().makeOptionMandatory())
    .action((name: string, options: UpdateOptions & ServerOptions) =>
      updateRegistered(openSession(options, host), name, options),
    );

  clientCommand(cluster, 'remove', "delete a cluster's credentials and history from kubetide")
    .aliases(['rm', 'delete'])
    .argument('<name>', "the cluster's name")
    .option('-y, --yes', 'do not ask for confirmation')
    .action((name: string, options: { yes?: boolean } & ServerOptions) =>
      removeCluster(openSession(options, host), name, options),
    );
}
