import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface ServiceAccountFiles {
  token: string;
  certificateAuthority: string;
}

function readFile(folder: string, name: string): string {
  const path = join(folder, name);
  const text = readFileSync(path, 'utf8').trim();
  if (!text) throw new Error(`${path} is empty`);
  return text;
}

const readFiles = (folder: string): ServiceAccountFiles => ({
  token: readFile(folder, 'token'),
  certificateAuthority: readFile(folder, 'ca.crt'),
});

/**
 * Returns a function that reads the ServiceAccount's token and CA certificate. It reads the files on every call,
 * because the kubelet rotates them by swapping a symlink, and they are on tmpfs. If one is missing or empty during a
 * swap, it returns the last good pair. An error's message follows the name of what needs the files.
 */
export function openServiceAccount(folder: string): () => ServiceAccountFiles {
  let lastGood: ServiceAccountFiles;
  try {
    lastGood = readFiles(folder);
  } catch (error) {
    throw new Error(
      `needs the pod's ServiceAccount: ${(error as Error).message}.\n` +
        '  Set automountServiceAccountToken to true, or KUBETIDE_IN_CLUSTER_DIR to the folder with token and ca.crt.',
      { cause: error },
    );
  }
  return () => {
    try {
      return (lastGood = readFiles(folder));
    } catch {
      return lastGood;
    }
  };
}
