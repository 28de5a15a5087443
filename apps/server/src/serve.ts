import { existsSync, rmSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import type { NestExpressApplication } from '@nestjs/platform-express';
import {
  adminKeyPath,
  Clock,
  createLog,
  listeningUrl,
  parseSettings,
  readOrCreateKey,
  removeServerFile,
  secretKeyPath,
  StartupError,
  version,
  writeServerFile,
  type GivenSettings,
  type Log,
  type SettingName,
  type Settings,
} from '#platform/config';
import { PrivatePostgresError, startPrivatePostgres } from '#platform/database/light';
import { Membership } from '#platform/replicas';
import { WrongSecretKeyError } from '#platform/secrets';
import { checkStart, listenError } from './check-start.js';
import { createApp } from './create-app.js';
import { explainFailedStart } from './explain-failed-start.js';
import { TlsCertificate } from './tls-certificate.js';

/** This is under Kubernetes' default grace period of 30 s, which leaves time to stop the database cleanly. */
const SHUTDOWN_TIMEOUT_MS = 20_000;

/** Extra work that runs inside the server, such as the demo. */
export interface ServerExtension {
  /** Runs after the server starts listening, and before it reports that it is ready. The signal aborts on shutdown. */
  prepare(signal: AbortSignal): Promise<void>;
  /** Runs before the server closes. */
  cleanUp(): Promise<void>;
}

/** Creates an extension. It is called after the migrations, and before collection begins. */
export type CreateExtension = (app: NestExpressApplication, log: Log) => Promise<ServerExtension>;

/** Runs the server until it is told to stop. */
export async function serve(
  flags: Partial<Record<SettingName, string>>,
  createExtension?: CreateExtension,
): Promise<void> {
  // A cluster's first rows stay in memory while they wait for the catalog. V8 would conclude that all rows are
  // long-lived and allocate later ones in the old generation, which costs a fifth of a round's time and hundreds of
  // megabytes.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // By default, the heap may grow to four times the live data before it is collected.
  setFlagsFromString('--heap-growing-percent=60');
  // Node 20 optimizes a small function only after thousands of calls, and most of a query's code runs once. Later
  // versions have a faster compiler for such code, and lack this flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=16000');
  const given = parseSettings(process.env, flags);
  const log = createLog(given.logLevel);
  const { tlsCertFile, tlsKeyFile } = given;
  const certificate =
    tlsCertFile && tlsKeyFile ? new TlsCertificate(tlsCertFile, tlsKeyFile, log) : undefined;
  // Signals are handled from the start, so that one during startup does not orphan the private PostgreSQL.
  const stopSignal = new Promise<string>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  const stopping = new AbortController();
  void stopSignal.then(() => stopping.abort());

  const database = await openDatabase(given, log);
  try {
    await checkStart(given);
    const createsSecretKey = !given.secretKey && !existsSync(secretKeyPath(given.dataDir));
    const settings = withKeys(given, certificate?.linkHost(given.listen.host));
    const options = { databaseUrl: database.url, settings, clock: new Clock(), log };
    const app = await createApp(options, certificate).catch((error: unknown) => {
      // The new key file is removed, or it would be mistaken for the missing key.
      if (createsSecretKey && error instanceof WrongSecretKeyError) rmSync(secretKeyPath(given.dataDir));
      throw explainFailedStart(error, given);
    });
    let extension: ServerExtension | undefined;
    try {
      extension = await createExtension?.(app, log);
      const url = await listen(app, given.listen);
      saveAddress(url, certificate, given, log);
      certificate?.on('renewed', () => saveAddress(url, certificate, given, log));
      await extension?.prepare(stopping.signal).catch((error: unknown) => {
        if (!stopping.signal.aborted) throw error;
      });
      // With TLS, the listen address is seldom a name in the certificate.
      const link = certificate
        ? (given.publicUrl ?? listeningUrl(app.getHttpServer(), settings.linkHost))
        : url;
      if (!stopping.signal.aborted) announce(link, given, settings, log);
      const cause = await Promise.race([stopSignal, app.get(Membership).mustStop]);
      if (cause instanceof StartupError) throw cause;
      log.info({ signal: cause }, 'Stopping');
    } finally {
      certificate?.removeAllListeners('renewed');
      await close(app, extension, log);
      removeServerFile(given.dataDir);
    }
  } finally {
    await database.stop();
  }
  log.info({}, 'Stopped');
  // A connection to an unreachable database would otherwise keep the process alive.
  process.exit(0);
}

async function openDatabase(
  { databaseUrl, dataDir, retentionDays, rollupRetentionDays }: GivenSettings,
  log: Log,
): Promise<{ url: string; stop(): Promise<void> }> {
  if (databaseUrl) return { url: databaseUrl, stop: () => Promise.resolve() };
  try {
    // Long-term rollups have one partition per week.
    return await startPrivatePostgres({ dataDir, log, historyDays: retentionDays + rollupRetentionDays / 7 });
  } catch (error) {
    throw error instanceof PrivatePostgresError ? new StartupError(error.message) : error;
  }
}

function withKeys({ adminKey, secretKey, dataDir, ...others }: GivenSettings, linkHost?: string): Settings {
  return {
    ...others,
    linkHost,
    adminKey: adminKey ?? readOrCreateKey(adminKeyPath(dataDir)),
    secretKey: secretKey ?? readOrCreateKey(secretKeyPath(dataDir)),
  };
}

/** Returns the URL at which this machine reaches the server. */
async function listen(app: NestExpressApplication, address: GivenSettings['listen']): Promise<string> {
  await app.init();
  await app.listen(address.port, address.host).catch((error: unknown) => {
    throw listenError(address, error);
  });
  return listeningUrl(app.getHttpServer());
}

/**
 * Saves the server's URL in the data folder, for the command line. A failure is only logged, because the folder need
 * not be writable when a database URL and both keys are set.
 */
function saveAddress(
  url: string,
  certificate: TlsCertificate | undefined,
  { dataDir }: GivenSettings,
  log: Log,
): void {
  try {
    writeServerFile(dataDir, url, certificate?.leaf.toString());
  } catch (error) {
    const cause = (error as Error).message;
    log.info({ cause }, 'The data folder cannot be written, so the command line needs --url');
  }
}

function announce(url: string, given: GivenSettings, { adminKey }: Settings, log: Log): void {
  const adminKeyIn = given.adminKey ? 'KUBETIDE_ADMIN_KEY' : adminKeyPath(given.dataDir);
  log.info({ url, playground: `${url}/playground`, adminKeyIn, version }, 'kubetide is ready');
  // The link holds the key, so it must never reach a log.
  if (!process.stdout.isTTY) return;
  const signIn = `#key=${encodeURIComponent(adminKey)}`;
  process.stdout.write(
    `\n  Dashboard, signed in:   ${url}/${signIn}` +
      `\n  Playground, signed in:  ${url}/playground${signIn}` +
      `\n  GraphQL:                ${url}/graphql` +
      `\n  Grafana data source:    ${url} (type Prometheus)` +
      `\n  The admin key is in:    ${adminKeyIn}\n\n`,
  );
}

async function close(
  app: NestExpressApplication,
  extension: ServerExtension | undefined,
  log: Log,
): Promise<void> {
  const timeout = new Promise<'timeout'>((resolve) =>
    setTimeout(resolve, SHUTDOWN_TIMEOUT_MS, 'timeout').unref(),
  );
  const cleanedUp = extension
    ?.cleanUp()
    .catch((error: unknown) => log.warn({ err: error }, 'Could not clean up before stopping'));
  await Promise.race([cleanedUp, timeout]);
  if ((await Promise.race([app.close(), timeout])) === 'timeout')
    log.warn({}, 'Gave up waiting for work in progress');
}
