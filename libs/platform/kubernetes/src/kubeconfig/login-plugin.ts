import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { basename, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import pTimeout from 'p-timeout';
import { z } from 'zod';
import { parseJson } from '#platform/common';
import { ContextError } from './context-error.js';
import type { KubeContext } from './context.js';
import type { ExecSection } from './sections.js';

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';
const MAX_OUTPUT_LENGTH = 1024 * 1024;
/** A plugin may leave a background process that keeps its output open. */
const OUTPUT_WAIT_MS = 1000;
/** kubetide's settings hold its keys and passwords, and the database's password may be in PGPASSWORD. */
const OWN_VARIABLE = /^(KUBETIDE_|PGPASS)/i;
/** A plugin's output may hold secrets, so only these known causes are quoted from it. */
const KNOWN_CAUSE =
  /Unable to locate credentials|could not find default credentials|\b(AccessDenied|ExpiredToken|InvalidIdentityToken|InvalidClientTokenId|NoCredentialProviders|AADSTS\d{5,7}|invalid_grant|invalid_client|Read-only file system|Permission denied)\b/;

/** Where a plugin runs. */
export interface PluginHost {
  env: Record<string, string | undefined>;
  /** Set if a person is there, who sees the plugin's messages, and can answer its prompts on a terminal. */
  person?: { hasTerminal: boolean };
  /** Ends an unattended plugin, and the processes that it started. */
  signal?: AbortSignal;
}

/** The certificate and key are PEM. */
export interface PluginCredentials {
  token?: string;
  clientCertificate?: string;
  clientKey?: string;
  expiresAt?: Date;
}

const text = z
  .string()
  .nullish()
  .transform((value) => value?.trim() || undefined);
const execCredential = z.object({
  status: z
    .object({
      token: text,
      clientCertificateData: text,
      clientKeyData: text,
      expirationTimestamp: text.pipe(z.coerce.date<string>().optional()).catch(undefined),
    })
    .refine((status) => status.token ?? (status.clientCertificateData && status.clientKeyData)),
});

function execInfo(
  { apiVersion, provideClusterInfo }: ExecSection,
  context: KubeContext,
  interactive: boolean,
): string {
  const { extensions, 'certificate-authority': file, ...settings } = context.cluster;
  const cluster = {
    ...settings,
    'certificate-authority-data': context.certificateAuthority,
    config: extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension,
  };
  return JSON.stringify({
    apiVersion,
    kind: 'ExecCredential',
    spec: { interactive, ...(provideClusterInfo && { cluster }) },
  });
}

/** Keeps the start of a stream's text, and discards the rest. */
function collect(stream: Readable | null): () => string {
  let collected = '';
  stream?.setEncoding('utf8').on('data', (chunk: string) => {
    if (collected.length < MAX_OUTPUT_LENGTH) collected += chunk;
  });
  return () => collected;
}

function killGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // Windows has no process groups.
    child.kill('SIGKILL');
  }
}

function start(
  exec: ExecSection,
  context: KubeContext,
  host: PluginHost,
  interactive: boolean,
): ChildProcess {
  const isOnPath = basename(exec.command) === exec.command;
  return spawn(isOnPath ? exec.command : resolve(context.userFolder, exec.command), exec.args ?? [], {
    env: {
      ...Object.fromEntries(Object.entries(host.env).filter(([name]) => !OWN_VARIABLE.test(name))),
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: execInfo(exec, context, interactive),
    },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', host.person ? 'inherit' : 'pipe'],
    detached: !host.person,
  });
}

/** Resolves with what the plugin printed, once it has ended. */
async function outputOf(
  child: ChildProcess,
  signal?: AbortSignal,
): Promise<{ stdout: string; stderr: string }> {
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  const closed = new Promise((resolve) => child.once('close', resolve));
  try {
    await once(child, 'exit', { signal });
    await pTimeout(closed, { milliseconds: OUTPUT_WAIT_MS, message: false });
    return { stdout: stdout(), stderr: stderr() };
  } finally {
    if (signal?.aborted) killGroup(child);
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
}

/**
 * Runs an exec credential plugin. The Kubernetes client's own runner gives a plugin no terminal, no time limit and all
 * of the environment, and puts its output in errors.
 */
export async function runLoginPlugin(
  exec: ExecSection,
  context: KubeContext,
  host: PluginHost,
): Promise<PluginCredentials> {
  const plugin = `The login plugin ${exec.command}`;
  const interactive = host.person?.hasTerminal === true && exec.interactiveMode !== 'Never';
  if (exec.interactiveMode === 'Always' && !interactive)
    throw new ContextError(`${plugin} needs a terminal, and there is none.`);

  let child, output;
  try {
    child = start(exec, context, host, interactive);
    output = await outputOf(child, host.signal);
  } catch (error) {
    if (host.signal?.aborted) throw new ContextError(`${plugin} did not finish in time, and was stopped.`);
    const { code = 'unknown cause' } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'is not installed, or is not on the PATH' : `cannot be run (${code})`;
    throw new ContextError(`${plugin} ${cause}. ${exec.installHint ?? ''}`.trim());
  }
  if (child.exitCode !== 0) {
    const ending = child.signalCode ?? `exit code ${String(child.exitCode)}`;
    const cause = KNOWN_CAUSE.exec(output.stderr)?.[0];
    const advice = host.person ? ' Sign in, and try again.' : '';
    throw new ContextError(`${plugin} failed (${cause ? `${ending}, ${cause}` : ending}).${advice}`);
  }
  const status = execCredential.safeParse(parseJson(output.stdout)).data?.status;
  if (!status) throw new ContextError(`${plugin} printed no ExecCredential with a token or a certificate.`);
  return {
    token: status.token,
    clientCertificate: status.clientCertificateData,
    clientKey: status.clientKeyData,
    expiresAt: status.expirationTimestamp,
  };
}
