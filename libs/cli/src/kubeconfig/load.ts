import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { z } from 'zod';
import {
  KubeconfigError,
  kubeconfigSchema,
  parseKubeconfigYaml,
  tidyKubeconfigText,
  type KubeconfigDocument,
} from '#kubernetes';
import { Failure } from '../failure.js';
import type { Host } from '../host.js';

export type KubeconfigFile = KubeconfigDocument & { path: string };

function readText(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new KubeconfigError(
      code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
        ? "is not UTF-8 text. Save it as UTF-8: PowerShell's > writes UTF-16, unlike `Out-File -Encoding utf8`."
        : `cannot be read: ${message}.`,
    );
  }
}

function readFile(path: string): KubeconfigFile {
  try {
    const { data, error } = kubeconfigSchema.safeParse(
      parseKubeconfigYaml(tidyKubeconfigText(readText(path))) ?? {},
    );
    if (data) return { ...data, path };
    const place = z.core.toDotPath(error.issues[0]?.path ?? []);
    throw new KubeconfigError(
      place ? `has a missing or malformed ${place}.` : 'is not a YAML or JSON mapping.',
    );
  } catch (error) {
    throw error instanceof KubeconfigError ? new Failure(`The kubeconfig ${path} ${error.message}`) : error;
  }
}

/** By kubectl's rules, and in its order: where two files define a name, the first wins. */
export function loadKubeconfig(flag: string | undefined, env: Host['env']): KubeconfigFile[] {
  if (flag) return [readFile(resolve(flag))];
  const paths = env.KUBECONFIG
    ? env.KUBECONFIG.split(delimiter).filter(Boolean)
    : [join(env.HOME || homedir(), '.kube', 'config')];
  const files = paths.filter((path) => existsSync(path)).map((path) => readFile(resolve(path)));
  if (files.length > 0) return files;
  throw new Failure(
    `There is no kubeconfig at ${paths.join(' or ')}. Give one in --kubeconfig or KUBECONFIG.`,
  );
}
