import { dirname } from 'node:path';
import { z } from 'zod';
import { ContextError } from './context-error.js';
import type { KubeconfigFile } from './kubeconfig-file.js';
import { readNamedFile } from './named-file.js';
import { clusterSection, userSection, type ClusterSection, type UserSection } from './sections.js';

/** Certificates and keys are PEM in base64. */
export interface ContextCredentials {
  token?: string;
  clientCertificate?: string;
  clientKey?: string;
}

/** One context of the operator's kubeconfig, including the contents of the files that it refers to. */
export interface KubeContext {
  name: string;
  /** The API server's URL, without a trailing slash. */
  server: string;
  certificateAuthority?: string;
  credentials: ContextCredentials;
  cluster: ClusterSection;
  user: UserSection;
  /** The folder that relative paths in `user` are resolved against. */
  userFolder: string;
}

const PLACEHOLDERS = ['REDACTED', 'DATA+OMITTED'];

export const decodePem = (base64: string | undefined): string | undefined =>
  base64 && Buffer.from(base64, 'base64').toString();

function firstNamed<Entry extends { name: string }>(
  files: KubeconfigFile[],
  entriesOf: (file: KubeconfigFile) => Entry[],
  kind: string,
  name: string | null | undefined,
): Entry & { path: string } {
  if (!name) throw new ContextError(`The context names no ${kind}.`);
  for (const file of files) {
    const [entry, duplicate] = entriesOf(file).filter((each) => each.name === name);
    if (duplicate)
      throw new ContextError(`The kubeconfig ${file.path} has more than one ${kind} named "${name}".`);
    if (entry) return { ...entry, path: file.path };
  }
  throw new ContextError(`The kubeconfig lacks the ${kind} "${name}", which the context names.`);
}

function parseSection<Section>(
  schema: z.ZodType<Section>,
  section: object | null | undefined,
  owner: string,
): Section {
  const { success, data, error } = schema.safeParse(section ?? {});
  if (success) return data;
  throw new ContextError(
    `${owner} has a missing or malformed ${z.core.toDotPath(error.issues[0]?.path ?? [])}.`,
  );
}

/** Returns the inline value, or else the file's content. */
function inlineOrFile(
  key: string,
  inline: string | undefined,
  file: string | undefined,
  folder: string,
  encoding?: BufferEncoding,
): string | undefined {
  if (inline && PLACEHOLDERS.includes(inline)) {
    throw new ContextError(
      `The kubeconfig holds the placeholder ${inline}. Save it again with \`kubectl config view --raw\`.`,
    );
  }
  return inline || !file ? inline : readNamedFile(key, file, folder, encoding);
}

export function readContext(files: KubeconfigFile[], name: string): KubeContext {
  const { context } = firstNamed(files, ({ contexts }) => contexts, 'context', name);
  const clusterEntry = firstNamed(files, ({ clusters }) => clusters, 'cluster', context?.cluster);
  const userEntry = firstNamed(files, ({ users }) => users, 'user', context?.user);
  const cluster = parseSection(
    clusterSection,
    clusterEntry.cluster,
    `The cluster "${clusterEntry.name}" in ${clusterEntry.path}`,
  );
  const user = parseSection(userSection, userEntry.user, `The user "${userEntry.name}" in ${userEntry.path}`);

  const { protocol, origin, pathname } = new URL(cluster.server);
  if (protocol !== 'https:')
    throw new ContextError(`${origin} must use https://, or credentials would travel unencrypted.`);
  const userFolder = dirname(userEntry.path);
  const userPem = (key: 'client-certificate' | 'client-key') =>
    inlineOrFile(key, user[`${key}-data`], user[key], userFolder);
  const caKey = 'certificate-authority';
  return {
    name,
    server: origin + pathname.replace(/\/+$/, ''),
    certificateAuthority: inlineOrFile(
      caKey,
      cluster[`${caKey}-data`],
      cluster[caKey],
      dirname(clusterEntry.path),
    ),
    credentials: {
      token: inlineOrFile('tokenFile', user.token, user.tokenFile, userFolder, 'utf8'),
      clientCertificate: userPem('client-certificate'),
      clientKey: userPem('client-key'),
    },
    cluster,
    user,
    userFolder,
  };
}
