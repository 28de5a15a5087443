// The flags that narrow a command to some clusters, namespaces or labels. Every command takes them from here.
import { Option, type Command } from 'commander';
import { collectNames } from './arguments.js';
import { EXIT, CommandError } from './command-error.js';

export interface ClusterOptions {
  cluster?: string;
  clusterSelector?: string;
}

export interface ScopeOptions extends ClusterOptions {
  namespace?: string[];
  allNamespaces?: boolean;
  selector?: string;
}

export function withClusterOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--cluster <name>', 'only this cluster (default: all)').conflicts('clusterSelector'),
    )
    .option(
      '--cluster-selector <selector>',
      'only clusters that match this label selector, such as env=prod',
    );
}

/** `objects` is what the command lists, in the plural. */
export function withScopeOptions(command: Command, objects: string, { namespaced = true } = {}): Command {
  withClusterOptions(command);
  if (namespaced) {
    command
      .option(
        '-n, --namespace <names>',
        'only these namespaces, separated by commas; may be repeated',
        collectNames,
      )
      .option('-A, --all-namespaces', 'every namespace, which is the default');
  }
  return command.option('-l, --selector <selector>', `only ${objects} that match this label selector`);
}

/** Returns the selected namespaces, or an empty list for all of them. As in kubectl, -A overrides -n. */
export const namespacesOf = ({ namespace = [], allNamespaces }: ScopeOptions): string[] =>
  allNamespaces ? [] : namespace;

/** Treats a cluster name that is given as an argument like --cluster. */
export function withClusterArgument<Options extends ClusterOptions>(
  name: string | undefined,
  options: Options,
): Options {
  if (name === undefined) return options;
  if ((options.cluster ?? name) !== name || options.clusterSelector !== undefined)
    throw new CommandError(
      "Give only one of a cluster's name, --cluster and --cluster-selector.",
      EXIT.usage,
    );
  return { ...options, cluster: name };
}

/** Adds the flags for a command that lists clusters, where -l means the same as --cluster-selector. */
export function withClusterListOptions(command: Command): Command {
  return withClusterOptions(command)
    .addOption(
      new Option('-l, --selector <selector>', 'the same as --cluster-selector').conflicts([
        'cluster',
        'clusterSelector',
      ]),
    )
    .hook('preAction', () => {
      const { selector } = command.opts<ScopeOptions>();
      if (selector !== undefined) command.setOptionValue('clusterSelector', selector);
    });
}
