import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { readKubeconfigFile, type KubeconfigFile } from '#platform/kubernetes';
import { CommandError } from '../command-error.js';
import type { Host } from '../host.js';

/**
 * Loads the kubeconfig files by kubectl's rules and in its order. If two files define the same name, the first is used.
 */
export function loadKubeconfig(flag: string | undefined, env: Host['env']): KubeconfigFile[] {
  if (flag) return [readKubeconfigFile(resolve(flag))];
  const paths = env.KUBECONFIG
    ? env.KUBECONFIG.split(delimiter).filter(Boolean)
    : [join(env.HOME || homedir(), '.kube', 'config')];
  const files = paths.filter((path) => existsSync(path)).map((path) => readKubeconfigFile(resolve(path)));
  if (files.length > 0) return files;
  throw new CommandError(
    `There is no kubeconfig at ${paths.join(' or ')}. Give one in --kubeconfig or KUBECONFIG.`,
  );
}

export function chooseContexts(
  files: KubeconfigFile[],
  options: { context?: string; allContexts?: boolean },
): string[] {
  const names = [...new Set(files.flatMap(({ contexts }) => contexts.map(({ name }) => name)))];
  if (names.length === 0)
    throw new CommandError(`There is no context in ${files.map(({ path }) => path).join(' or ')}.`);
  if (options.allContexts) return names;

  const current = files.map((file) => file['current-context']).find(Boolean);
  const chosen = options.context ?? current ?? (names.length === 1 ? names[0] : undefined);
  if (chosen !== undefined && names.includes(chosen)) return [chosen];
  const lacking = chosen === undefined ? 'current-context' : `context "${chosen}"`;
  throw new CommandError(`The kubeconfig has no ${lacking}. Give --context one of: ${names.join(', ')}.`);
}
