import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { z } from 'zod';
import {
  KubeconfigError,
  kubeconfigSchema,
  parseKubeconfigYaml,
  normalizeKubeconfigText,
  type KubeconfigDocument,
} from '../client/kubeconfig-text.js';
import { ContextError } from './context-error.js';

export type KubeconfigFile = KubeconfigDocument & { path: string };

/** As in kubectl, the file is UTF-8 unless a byte-order mark says UTF-16, which PowerShell's > operator writes. */
function readText(path: string): string {
  try {
    return legacyHookDecode(readFileSync(path));
  } catch (error) {
    throw new KubeconfigError(`cannot be read: ${(error as Error).message}.`);
  }
}

export function readKubeconfigFile(path: string): KubeconfigFile {
  try {
    const text = readText(path);
    // Other encodings decode to these characters, which would silently corrupt a name.
    if (text.includes('\ufffd') || text.includes('\0'))
      throw new KubeconfigError('is neither UTF-8, nor UTF-16 with a byte-order mark. Save it as UTF-8.');
    const { data, error } = kubeconfigSchema.safeParse(
      parseKubeconfigYaml(normalizeKubeconfigText(text)) ?? {},
    );
    if (data) return { ...data, path };
    const place = z.core.toDotPath(error.issues[0]?.path ?? []);
    throw new KubeconfigError(
      place ? `has a missing or malformed ${place}.` : 'is not a YAML or JSON mapping.',
    );
  } catch (error) {
    throw error instanceof KubeconfigError
      ? new ContextError(`The kubeconfig ${path} ${error.message}`)
      : error;
  }
}
